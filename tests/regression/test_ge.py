import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.regression.metrics import error_of
from grammarkit.regression.objective import PLAIN, SCALED, FormulaObjective, Scoring
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.search import search
from grammarkit.regression.task import Task
from support.formulas import formulas, sentences_of

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(0.5, 3, (300, 2))
Y = 3 * X[:, 0] * np.sin(X[:, 1]) + 2
SUMS = gk.parse("<e> ::= (<e> + <e>) | (<e> * <e>) | sin(<e>) | x[0] | x[1]")
FORMULAS = formulas(["x0", "x1", "2"], ["sin({})", "log({})"], ["({} - {})", "{} * {}", "{} / {}"])


def found(grammar, y=Y, x=X, functions=(), **options):
    options = SearchOptions(grammar=grammar, **{"generations": 25} | options)
    return search(Task.of_arrays(x, y, functions), options, seed=0)


@given(
    st.lists(FORMULAS, min_size=1, max_size=10),
    st.sampled_from(["rmse", "mae", "error", "f1"]),
    st.sampled_from([PLAIN, SCALED]),
    st.sampled_from([0.1, 0.5, 2, np.inf]),
    st.sampled_from([50, 300, 5000]),
)
def test_a_loss_is_the_finished_formulas_error_or_a_bound_above_the_cutoff(
    texts, metric, regime, cutoff, rows
):
    x, y = np.resize(X, (rows, X.shape[1])), np.resize(Y, rows)
    y = y if metric in ("rmse", "mae") else np.where(y > 5, 4.0, 2.0)
    plain = Task.of_arrays(x, y)
    task = Task(plain.columns, y, plain.language, plain.usable, np.linspace(1, 2, len(y)))
    objective = FormulaObjective(task, Scoring(metric))
    for text, loss in zip(
        texts, objective.score(sentences_of(*texts), regime, cutoff), strict=True
    ):
        if not np.isfinite(objective.formula(text, PLAIN).evaluate(task.columns)).all():
            assert loss > cutoff or loss == np.inf
        elif loss < np.inf:
            values = objective.formula(text, regime).evaluate(task.columns)
            error = error_of(metric, values, y, task.weights)
            assert loss == pytest.approx(error, 1e-6, 1e-6) or cutoff < loss <= error


def test_the_front_ignores_a_gain_that_is_only_rounding():
    objective = FormulaObjective(Task.of_arrays(X, Y), Scoring())
    objective.score(sentences_of("x0", "x0 * (1 + 1e-12)", "x0 * (1 - 1e-12)"), PLAIN, np.inf)
    assert [found.sentence for found in objective.front()] == ["x0"]


@pytest.mark.parametrize("scaling", [True, False])
def test_a_best_that_only_rounding_keeps_finite_gives_way(scaling):
    x = X[X[:, 0] * X[:, 0] * X[:, 0] != X[:, 0] ** 3][:, :1]
    # Only the first power is multiplied out, and only in the search.
    fragile = "1/(x0**3 - x0**(3 + 0*x0))"
    y = 1 / (x[:, 0] * x[:, 0] * x[:, 0] - x[:, 0] ** 3)
    options = {"preset": "ali2021", "pruning": None, "linear_scaling": scaling, "generations": 1}
    outcome = found(gk.parse(f"<e> ::= {fragile} | x0"), y, x, **options)
    assert outcome.evolution.phenotype == fragile
    assert outcome.best.sentences == ("x0",)
    with pytest.raises(gk.EvolutionError, match="infinite on some row"):
        found(gk.parse(f"<e> ::= {fragile}"), y, x, **options)


@pytest.mark.parametrize("value", [3, 0.1, 7e9])
def test_a_constant_target_gives_that_constant(value):
    assert float(found(SUMS, np.full(len(X), value), generations=2).best.formula.text) == value


def test_an_exact_formula_is_found_and_is_a_scaled_sentence():
    outcome = found(SUMS)
    assert outcome.best.error < 1e-9
    assert outcome.best.formula.size == 8
    assert gk.encode(SUMS, outcome.best.sentences[0])
    assert outcome.best in outcome.front


def test_the_front_falls_in_error_as_it_grows_and_knows_its_lengths():
    front = found(SUMS, Y + RANDOM.normal(size=len(Y)), max_size=11).front
    sizes, errors = [each.formula.size for each in front], [each.error for each in front]
    assert len(front) > 1
    assert sizes == sorted(set(sizes))
    assert errors == sorted(errors, reverse=True)
    assert sizes[-1] <= 11
    for each in front:
        assert each.effective_length == len(gk.encode(SUMS, each.sentences[0]))


def test_without_scaling_the_formula_is_the_sentence():
    best = found(SUMS, linear_scaling=False).best
    assert best.formula.text == best.sentences[0].replace("[", "").replace("]", "")


@pytest.mark.parametrize("scaling", [True, False])
def test_constants_are_fitted(scaling):
    grammar = gk.parse("<e> ::= c[0] * exp(c[1] * <v>) + c[2]\n<v> ::= x[0] | x[1]")
    best = found(
        grammar, 4 * np.exp(-0.7 * X[:, 1]) - 1, linear_scaling=scaling, generations=1
    ).best
    assert best.error < 1e-5
    assert "c[" not in best.formula.text


def test_a_two_valued_target_is_classified_and_the_user_is_told(caplog):
    bits = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)])
    grammar = gk.parse("<e> ::= (<e> & <e>) | (<e> ^ <e>) | ~<e> | x[0] | x[1] | x[2]")
    parity = bits.sum(axis=1) % 2
    with caplog.at_level(logging.INFO, "grammarkit"):
        outcome = found(grammar, parity, bits)
    assert "error rate" in caplog.text
    assert (outcome.metric, outcome.best.error, outcome.best.formula.size) == ("error", 0, 5)
    labelled = found(grammar, 5 + 2 * parity, bits).best.formula
    assert labelled.evaluate(bits.T.astype(float)).tolist() == (5 + 2 * parity).tolist()


def test_every_fault_of_a_formula_grammar_is_named_with_its_line():
    grammar = gk.parse("<e> ::= x0\n | cube(<e>)\n | sin(<e>, <e>)\n | x9\n | <e>^2\n | <e> <e>")
    with pytest.raises(gk.GrammarError) as caught:
        found(grammar)
    faults = {each.location.line: each.message for each in caught.value.diagnostics}
    assert "unknown function cube" in faults[2]
    assert "sin takes 1 argument" in faults[3]
    assert "unknown variable x9" in faults[4]
    assert "exclusive or" in faults[5]
    assert any("is no formula" in each.message for each in caught.value.diagnostics)


def test_a_defined_function_is_used():
    grammar = gk.parse("<e> ::= cube(<e>) | x0 | x1")
    assert found(grammar, X[:, 1] ** 3, functions=("cube(a) = a*a*a",)).best.error < 1e-9


def test_the_ceiling_belongs_to_the_2023_preset_alone():
    prices = 1e6 * RANDOM.uniform(size=len(X))
    assert found(SUMS, prices, generations=2).best.error > 10_000
    assert found(SUMS, prices, generations=2, preset="ali2023", error_ceiling=None).best
    with pytest.raises(gk.EvolutionError, match="error ceiling of 10000"):
        found(SUMS, prices, generations=2, preset="ali2023")


def test_a_pole_between_the_rows_is_refused_outside_the_presets():
    x = np.array([[-2.0], [-1], [1], [2], [3]])
    grammar = gk.parse("<e> ::= 1/x | x")
    assert found(grammar, 1 / x[:, 0], x, generations=1).best.sentences == ("x",)
    by_paper = found(grammar, 1 / x[:, 0], x, generations=1, preset="ali2021", pruning=None)
    assert by_paper.best.sentences == ("1/x",)


def test_a_column_that_is_left_out_is_never_used():
    task = Task.of_arrays(X, X[:, 0])
    task = Task(task.columns, task.target, task.language, (False, True))
    outcome = search(task, SearchOptions(grammar=SUMS, generations=3), seed=0)
    assert all(each.formula.columns_used == (1,) for each in outcome.front)


@pytest.mark.parametrize(
    "options",
    [
        {"search": "terms", "preset": "ali2023"},
        {"metric": "r2"},
        {"metric": "f1"},
        {"metric": "error"},
        {"linear_scaling": "yes"},
        {"max_size": 0},
        {"population_size": 0},
    ],
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(gk.SettingsError):
        found(SUMS, **options)


@pytest.mark.parametrize("scheme", ["fpr", "nfr"])
def test_frequency_ranks_cover_every_production_and_ignore_the_number_of_workers(scheme):
    keywords = {"scheme": scheme, "runs": 3, "generations": 5, "population_size": 100}
    ranks = gk.rank("extended", X, Y, **keywords)
    assert ranks == gk.rank("extended", X, Y, n_jobs=2, **keywords)
    assert ranks != gk.rank("extended", X, Y, seed=1, **keywords)
    assert (ranks.scheme, ranks.params) == (scheme, {"dataset_n_vars": 2})
    grammar = gk.load("extended", params=ranks.params)
    assert ranks.match(grammar).keys() == set(grammar.choices())
    assert len(ranks.runs["<expr>"]["sin(<expr>)"]) == 3
