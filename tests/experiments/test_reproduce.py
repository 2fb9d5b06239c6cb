from pathlib import Path

import pandas as pd
import pytest

from grammarkit.data.synthetic import PROBLEMS
from grammarkit.experiments import ali2021, ali2023, published
from grammarkit.experiments.page import Page
from grammarkit.experiments.runner import Arm
from grammarkit.passes.prune import candidates


def shrink(monkeypatch, paper, keep):
    """The paper's design with token populations, on the sets to `keep`, and with no figures."""
    studies = paper.studies

    def small(arm):
        variant = arm.variant.with_settings(population_size=10)
        if isinstance(variant.prune_first, frozendict):
            cheap = {"scheme": "fpr", "runs": 1, "population_size": 10, "generations": 1}
            first = frozendict(variant.prune_first, **cheap)
            variant = type(variant)(variant.name, variant.grammar, variant.settings, first)
        return Arm(arm.problem, variant, 2)

    def shrunk(*arguments):
        found = studies(*arguments).items()
        return {name: [small(a) for a in arms if keep in a.problem.name] for name, arms in found}

    monkeypatch.setattr(paper, "studies", shrunk)
    monkeypatch.setattr(Page, "figure", lambda *_: None)


def test_ali2023_sets_our_figures_beside_the_papers(run, monkeypatch):
    shrink(monkeypatch, ali2023, "diabetes")
    done = run("reproduce", "ali2023", "--quick", "-j", 1)
    assert done.status == 0
    assert "left out: airfoil, concrete" in done.err
    table = pd.read_csv("ali2023/tables/table4_test_error.csv").set_index("variant")["median"]
    assert table["baseline (paper)"] == 55.33
    assert table[["baseline", "pruned", "extended", "random", "evidence"]].gt(40).all()
    savings = pd.read_csv("ali2023/tables/table5.csv").iloc[0]
    assert savings["error, scaled (paper)"] == -2.5
    expected = 100 * (1 - table["pruned"] / table["baseline"])
    assert savings["error, scaled"] == pytest.approx(expected, abs=0.051)


def test_a_set_that_is_not_the_papers_gets_no_published_figure(run, monkeypatch):
    shrink(monkeypatch, ali2023, "airfoil")
    Path("airfoil.csv").write_text("a,b\n" + "".join(f"{n},{n * n % 7}\n" for n in range(30)))
    done = run("reproduce", "ali2023", "--data", ".", "--quick", "-j", 1)
    assert "has 30 rows and 1 features, and the paper's set 1503 and 5" in done.err
    assert "(paper)" not in Path("ali2023/tables/table4_test_error.csv").read_text()


@pytest.mark.filterwarnings("ignore:left out")
def test_the_sets_as_published_are_reduced_as_in_the_paper(reference):
    def sets(folder):
        arms = ali2023.studies(reference / "data" / folder, True, 0)["table4"]
        return {arm.problem.name: arm.problem.X for arm in arms}

    raw, reduced = sets("paper/unreduced"), sets("paper")
    assert list(reduced) == list(ali2023.SHAPES)
    for name in "ccrime", "bioava":
        assert list(raw[name]) == list(reduced[name])


def test_ali2021_gives_the_three_tables(run, monkeypatch):
    shrink(monkeypatch, ali2021, "keijzer-6")
    assert run("reproduce", "ali2021", "--quick", "-j", 1).status == 0
    for name in "table4_test_error", "table5_effective_length":
        table = pd.read_csv(f"ali2021/tables/{name}.csv").query("data == 'keijzer-6'")
        assert table.groupby("source")["structure"].nunique().tolist() == [3, 3]
    suggestions = pd.read_csv("ali2021/tables/table2.csv").query("data == 'keijzer-6'")
    assert suggestions[["paper first", "fpr first"]].sum().tolist() == [100, 2]


def test_each_original_grammar_has_its_problems_functions():
    for name, problem in PROBLEMS.items():
        grammar = ali2021.original_grammar(name)
        assert len(candidates(grammar)) + len(grammar["<op>"].productions) == len(problem.functions)


def test_the_published_savings_follow_from_the_published_medians():
    lengths = published.ali2023_results().query("measure == 'effective_length'")
    medians = lengths.pivot(index=["table", "data"], columns="variant", values="median")
    worked_out = 100 * (1 - medians["pruned"] / medians["baseline-aq"].fillna(medians["baseline"]))
    printed = published.ali2023_savings().query("measure == 'effective_length'")
    gaps = (printed.set_index(["table", "data"])["saving"] - worked_out).abs()
    # The paper's own Tables 3 and 5 disagree here.
    assert list(gaps[gaps > 0.02].index) == [(3, "ccrime"), (3, "dowchem"), (3, "pollution")]
