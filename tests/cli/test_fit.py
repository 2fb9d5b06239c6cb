import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import grammarkit as gk
from grammarkit.data.datasets import load_dataset
from grammarkit.experiments.problems import TableProblem
from grammarkit.experiments.variants import Variant
from grammarkit.regression.assessment import assess, hold_out
from grammarkit.regression.options import SearchOptions

MODEL = Path(__file__).parents[1] / "formats" / "model-1.json"


@pytest.fixture
def houses(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"town": rng.choice(["Bath", "York"], 50), "Area (m²)": rng.integers(40, 120, 50) + 0.5}
    )
    table["price"] = 2 * table["Area (m²)"] + 50 * (table.town == "York")
    table.to_csv("houses.csv", sep=";", decimal=",", index=False)
    return table


def predicted(text):
    return [float(line) for line in text.splitlines()[1:]]


def test_fit_then_predict(run, houses):
    status, out, err = run("fit", "houses.csv", "-o", "model.json", "--report", "report.html")
    assert status == 0 and "the target is price (the last column" in err
    stored = json.loads(Path("model.json").read_text())
    assert out.startswith(f"price = {stored['formula']}\n")
    assert "Area_m2 is 'Area (m²)'" in out and "town_York is 1 where 'town' is 'York'" in out
    assert "fitted on 40 of the 50 rows" in out and "RMSE on 10 held-out rows" in out
    assert "categories, which become indicators: town (2)" in err
    assert all(part in Path("report.html").read_text() for part in ("Residuals", "Front", "Ranks"))
    out = run("predict", "model.json", "houses.csv").out
    assert predicted(out) == pytest.approx(houses.price.tolist(), rel=1e-4)


def test_empty_columns_and_row_numbers_are_pointed_out(run, houses):
    houses.assign(notes=None).to_csv("indexed.csv")
    err = run("fit", "indexed.csv", "--target", "price", "--drop", "town").err
    assert "column 0 counts the rows" in err and "left out (no values): notes\n" in err


def test_a_header_of_numbers_gets_the_option_that_settles_it(run):
    assert "use --header" in run("fit", "-", stdin="400,450,y\n1,2,3\n2,3,5\n4,1,7\n").err


def test_all_rows_or_a_test_file(run, houses):
    assert (
        "fitted on all 50 rows.\nRMSE on those same" in run("fit", "houses.csv", "--holdout", 0).out
    )
    houses[:7].to_csv("test.csv", index=False)
    assert "all 50 rows.\nRMSE on 7 held-out" in run("fit", "houses.csv", "--test", "test.csv").out
    assert run("fit", "houses.csv", "--holdout", 20).status == 2


def test_a_grammar_constrains_the_formula(run, houses):
    Path("g.bnf").write_text("<e> ::= x[0] | x[1]\n")
    out = run("fit", "houses.csv", "--grammar", "g.bnf", "--linear-scaling", "never").out
    assert out.startswith("price = Area_m2\n")


def test_without_a_header_the_target_may_be_there_or_not(run, houses):
    houses[["price", "town", "Area (m²)"]].to_csv("bare.csv", header=False, index=False)
    assert "x1 is column 2" in run("fit", "bare.csv", "--target", 0, "-o", "m.json").out
    assert predicted(run("predict", "m.json", "bare.csv").out) == pytest.approx(
        houses.price.tolist()
    )
    assert predicted(run("predict", "m.json", "-", stdin="York,50\n").out) == pytest.approx([150])
    assert "needs its 2 columns" in run("predict", "m.json", "-", stdin="1,2,3,4\n").err


def test_inputs_are_never_overwritten(run, houses):
    before = Path("houses.csv").read_bytes()
    assert run("fit", "houses.csv", "-o", "./houses.csv").status == 2
    assert run("predict", MODEL, "houses.csv", "-o", "houses.csv").status == 2
    assert Path("houses.csv").read_bytes() == before


def test_held_out_rows_reach_neither_model():
    data = hold_out(load_dataset("diabetes"), None, seed=0)
    assert len(data.y_test) == 89 and not data.X.index.intersection(data.X_test.index).size
    found = assess(data, SearchOptions(generations=1), (), seed=0)
    assert sorted(found.task.target) == sorted(data.y)
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-6, 5, 50))).fit(data.X, data.y)
    assert found.linear_error() == pytest.approx(found.error(ridge.predict(data.X_test)), rel=0.02)


def test_predict_matches_by_name_and_keeps_every_row(run):
    table = "Floor_Area,extra,town\n10,a,york\nNA,?,?\n20,c,Hull\n"
    status, out, err = run("predict", MODEL, "-", stdin=table)
    assert (status, predicted(out)) == (0, [70, 120, 40])
    assert "'Hull'" in err
    assert predicted(run("predict", MODEL, "-", "--size", 3, stdin=table).out) == [150] * 3


def test_predict_names_all_missing_columns(run):
    status, _, err = run("predict", MODEL, "-", stdin="a,b\n1,2\n")
    assert status == 1 and "needs the columns 'town', 'floor area'; the table has a, b" in err


def test_a_spelling_of_missing_stays_with_the_model(run, houses):
    assert predicted(run("predict", MODEL, "-", stdin="town,floor area\nBath,-999\n").out) == [120]
    run("fit", "houses.csv", "--missing", "none", "-o", "m.json")
    assert json.loads(Path("m.json").read_text())["missing"] == ["none"]


def test_kept_columns_keep_their_codes(run):
    table = "id,rooms,town,floor area\n007,,York,10\n\n12345678901234567890,2,Bath,20\nEnd\n"
    assert run("predict", MODEL, "-", "--keep", stdin=table).out.splitlines()[1:] == [
        "007,,York,10,70.0",
        "12345678901234567890,2,Bath,20,40.0",
    ]
    assert "--keep shows" in run("predict", MODEL, "-", stdin=table).err


def test_a_target_of_two_words(run, houses):
    houses.assign(price=np.where(houses["Area (m²)"] > 80, "high", "low")).to_csv(
        "t.csv", index=False
    )
    status, out, err = run("fit", "t.csv", "-o", "m.json")
    assert status == 0 and "0 is 'high', 1 is 'low'" in err and "the error rate is" in out
    new = "town,Area (m²)\nYork,45\nYork,115\n"
    assert run("predict", "m.json", "-", stdin=new).out.split()[-2:] == ["low", "high"]


def test_the_formula_is_shown_although_the_disk_is_full(run, houses, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    status, out, err = run("fit", "houses.csv", "-o", "m.json")
    assert status == 1 and out.startswith("price = ") and "cannot write m.json" in err


def test_kept_text_is_inert_in_a_spreadsheet(run):
    out = run("predict", MODEL, "-", "--keep", stdin="=n,town,floor area\n=1+1,York,-1.5\n").out
    assert out.splitlines() == ["'=n,town,floor area,predicted price", "'=1+1,York,-1.5,47.0"]


def test_the_commands_do_without_scikit_learn(run, houses):
    code = (
        "import sys; from grammarkit.cli.main import main;"
        "assert not main(['fit', 'houses.csv', '-o', 'm.json']);"
        "assert not main(['predict', 'm.json', 'houses.csv']);"
        "assert not {'sklearn', 'matplotlib', 'sympy'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.fixture
def rare_category(run):
    """Only one row, which the default seed holds out, is in A. So x[4] is D in the whole table."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.uniform(1, 3, 60), "c": rng.choice(list("BCDE"), 60)})
    table.loc[np.random.default_rng(0).permutation(60).argmin(), "c"] = "A"
    table.assign(y=5.0 * (table.c == "D") + 3 * (table.c == "E")).to_csv("rare.csv", index=False)
    Path("rare.bnf").write_text("<e> ::= x[4] | x[1] | c_A\n")


@pytest.mark.parametrize("search", ["ge", "terms"])
def test_holding_out_a_category_moves_no_position(run, rare_category, search):
    words = ["--grammar", "rare.bnf", "--search", search, "-o", "model.json"]
    status, out, err = run("fit", "rare.csv", *words)
    assert status == 0 and "x[1] = c_A" in err and "x[4] = c_D" in err
    assert "c_D" in out and "c_A" not in out and "c_E" not in out
    assert run("predict", "model.json", "rare.csv").status == 0


def test_folds_that_lack_a_category_move_no_position(rare_category):
    data, grammar = load_dataset("rare.csv"), gk.load("rare.bnf")
    problem = TableProblem("rare", data.X, data.y, [np.flatnonzero(data.X.c == "A")], [0])
    variant = Variant("", grammar, frozendict(generations=2), {"only": "terminals", "runs": 3})
    assert "c_D" in problem.solve(variant, 0, problem.learn(variant, 0))["best"]
