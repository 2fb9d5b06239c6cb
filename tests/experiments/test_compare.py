import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedKFold

import grammarkit as gk
from grammarkit.errors import FileError
from grammarkit.evolution.dynamic import DynamicPruning
from grammarkit.experiments.store import Store

pytestmark = pytest.mark.filterwarnings("ignore:with . runs? of each")

SMALL = {"population_size": 30, "generations": 6, "folds": 3, "repeats": 1, "n_jobs": 1}
WORDS = gk.parse("<w> ::= <l> | <l><w>\n<l> ::= a | b | c")
X = np.random.default_rng(0).uniform(1, 3, (36, 2))
Y = X[:, 0] * np.sin(3 * X[:, 1])
FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    """Drawing takes longer than these runs; the command's tests cover it."""
    monkeypatch.setattr("grammarkit.experiments.compare.report_comparison", lambda *_: None)


def outcomes(runs):
    return runs.drop(columns=runs.filter(like="seconds").columns)


def new_runs(folder, variants="baseline", data=(X, Y), **changes):
    done = []
    gk.compare(
        variants, data, results=folder, progress=lambda *_: done.append(1), **SMALL | changes
    )
    return len(done)


def test_a_run_is_the_regressor_on_scikit_learns_fold():
    runs = gk.compare(["baseline", "extended"], (X, Y), seed=4, **SMALL)
    folds = list(RepeatedKFold(n_splits=3, n_repeats=1, random_state=4).split(X))
    assert runs.groupby("run")["seed"].nunique().tolist() == [1, 1, 1]
    for row in runs.itertuples():
        train, test = folds[row.run]
        model = gk.SymbolicRegressor(
            grammar=row.variant, population_size=30, generations=6, random_state=row.seed
        ).fit(X[train], Y[train])
        assert row.best == model.formula_
        assert row.test_error == pytest.approx(
            np.mean((model.predict(X[test]) - Y[test]) ** 2) ** 0.5
        )


def test_pruning_first_never_sees_the_test_rows():
    _, test = next(RepeatedKFold(n_splits=3, n_repeats=1, random_state=0).split(X))
    spoilt = Y.copy()
    spoilt[test] = np.exp(X[test, 0])
    first = {"scheme": "fpr", "runs": 2, "population_size": 30, "count": 3}
    clean, other = (
        gk.compare("extended", (X, y), prune_first=first, runs=1, **SMALL).iloc[0]
        for y in (Y, spoilt)
    )
    assert len(clean["pruned"]) == 3
    assert (clean["worth"], clean["best"]) == (other["worth"], other["best"])
    assert clean["test_error"] != other["test_error"]


def test_workers_and_the_store_change_no_result(tmp_path):
    variants = {"plain": "extended", "pruned": {"grammar": "extended", "pruning": "dynamic"}}
    alone = gk.compare(variants, (X, Y), **SMALL)
    for n_jobs in 2, 1:
        again = gk.compare(variants, (X, Y), results=tmp_path, **SMALL | {"n_jobs": n_jobs})
        pd.testing.assert_frame_equal(outcomes(again), outcomes(alone))


def test_only_runs_that_are_the_same_in_all_respects_are_reused(tmp_path):
    assert new_runs(tmp_path) == 3
    before = {path: path.read_bytes() for path in tmp_path.glob("runs/*")}
    assert new_runs(tmp_path, {"renamed": "baseline"}, crossover_rate=0.9) == 0
    assert new_runs(tmp_path, repeats=2) == 3
    assert new_runs(tmp_path, "baseline-aq") == 3
    assert new_runs(tmp_path, data=(X, Y + np.eye(len(Y))[0] * 1e-9)) == 3
    for change in {"seed": 1}, {"tournament_size": 2}, {"linear_scaling": False}:
        assert new_runs(tmp_path, **change) == 3
    assert all(path.read_bytes() == content for path, content in before.items())


def test_a_damaged_run_is_done_again(tmp_path):
    new_runs(tmp_path)
    cut, edited, _ = sorted(tmp_path.glob("runs/*"))
    cut.write_text(cut.read_text()[:99])
    edited.write_text(edited.read_text().replace('"test_error": ', '"test_error": -'))
    with pytest.warns(gk.Notice, match="is damaged"):
        assert new_runs(tmp_path) == 2


_WANTED = ["abc"]


def distance(word):
    return abs(len(word) - len(_WANTED[0]))


def test_results_of_a_fitness_whose_data_has_changed_are_refused(tmp_path, monkeypatch):
    assert new_runs(tmp_path, WORDS, None, fitness=distance) == 3
    assert new_runs(tmp_path, WORDS, None, fitness=distance) == 0
    monkeypatch.setitem(globals(), "_WANTED", ["abcabc"])
    with pytest.raises(gk.DataError, match="gives 3 for the best of a stored run, which scored 0"):
        new_runs(tmp_path, WORDS, None, fitness=distance)


def test_a_failed_run_is_told_and_tried_again(tmp_path):
    flag = tmp_path / "fail"

    def fitness(word):
        if flag.exists():
            flag.unlink()
            raise ConnectionError("the simulator is down")
        return len(word)

    flag.touch()
    with pytest.warns(gk.Notice, match=r"(?s)1 run of #1 failed.*the simulator is down"):
        runs = gk.compare([WORDS], fitness=fitness, results=tmp_path, **SMALL)
    assert runs["fitness"].isna().tolist() == [True, False, False]
    assert new_runs(tmp_path, WORDS, None, fitness=fitness) == 1


@pytest.mark.parametrize(
    ("variants", "keywords", "message"),
    [
        ([], {}, "nothing to compare"),
        ("baseline", {"data": None}, "either data or a fitness"),
        ("baseline", {"generation": 3}, "did you mean generations"),
        ("baseline", {"folds": 40}, "too few for 40 folds"),
        ("baseline", {"data": (X, Y[1:])}, "a finite number for each"),
        ("baseline", {"runs": 10**9}, "runs must be"),
        ({"a": {"grammar": "baseline", "seed": 1}}, {}, "the experiment sets it"),
        ({"a": "baseline", "b": {"grammar": "baseline", "metric": "mae"}}, {}, "rmse and by mae"),
        ([gk.parse("<e> ::= x[7]")], {}, r"x\[7\]"),
    ],
)
def test_a_faulty_design_is_refused_before_any_run(tmp_path, variants, keywords, message):
    with pytest.raises(gk.Error, match=message):
        gk.compare(variants, results=tmp_path / "out", **{"data": (X, Y)} | SMALL | keywords)
    assert not (tmp_path / "out").exists()


def test_someone_elses_report_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(FileError, match="would be overwritten"):
        Store(tmp_path)


def test_the_report_of_another_design_is_kept(tmp_path):
    for design in "a", "a", "b", "a":
        Store(tmp_path).publish({"design": design}, {"report.html": design})
    kept = sorted(path.read_text() for path in tmp_path.glob("earlier/*/report.html"))
    assert (kept, (tmp_path / "report.html").read_text()) == (["a", "b"], "a")


def test_version_1_of_the_results_folder_opens(tmp_path):
    folder = shutil.copytree(FORMATS / "results-1", tmp_path / "results")
    (path,) = folder.glob("runs/*.json")
    settings = json.loads(path.read_text())["settings"]
    assert Store(folder).load(settings)["metric"] == "rmse"
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(gk.DataError, match="upgrade grammarkit"):
        Store(folder).load(settings)


def test_a_grammar_without_functions_has_all_its_productions_ranked():
    grammar = gk.parse("<w> ::= <l> | <l><w>\n<l> ::= a | b | c | d | e")
    pruning = DynamicPruning(after=1, interval=1, recommender="worth", acceptable_drop=1)
    runs = gk.compare(
        [grammar], fitness=len, runs=2, n_jobs=1, population_size=20, generations=5, pruning=pruning
    )
    assert runs["suggested"].map(len).min() > 1
    assert runs["worth"].map(len).tolist() == [7, 7]
