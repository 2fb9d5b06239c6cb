import csv
import json
import sys
from pathlib import Path

import pytest

import grammarkit as gk
from support.evolution import SUMS

PROBLEM = """
def score(text):
    print("scoring")
    return abs(len(text) - 20) + text.count("g")

def fragile(text):
    return 1 / 0

def impatient(text, calls=[]):
    calls.append(text)
    if len(calls) == 50:
        raise KeyboardInterrupt
    return len(text)

LIMIT = 3
"""
QUICK = ("--population-size", 30)


@pytest.fixture(autouse=True)
def problem(run, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("g.bnf").write_text(str(SUMS))
    Path("problem.py").write_text(PROBLEM)
    yield
    sys.modules.pop("problem", None)


@pytest.mark.parametrize("spec", ["problem:score", "./problem.py:score"])
def test_only_the_best_phenotype_goes_to_standard_output(run, spec):
    status, out, err = run("evolve", "g.bnf", "--fitness", spec, "--target", 0, *QUICK)
    assert (status, len(out.strip()), "g" in out) == (0, 20, False)
    assert "Fitness 0 " in err
    assert err.endswith("It reached the target.\n")


def test_everything_that_a_run_can_save(run):
    words = ["--pruning", "dynamic", "--recommender", "worth", "--keep", "f", "--json"]
    words += ["--history", "h.csv", "--save-ranks", "r.json", "--save-grammar", "p.bnf"]
    outcome = run(
        "evolve", "g.bnf", "--fitness", "problem:score", "--generations", 20, *words, *QUICK
    )
    found, pruned = json.loads(outcome.out), gk.load("p.bnf")
    assert gk.decode(pruned, found["genome"]).phenotype == found["phenotype"]
    assert "<e> ::= g(<e>)" in found["pruned"]
    assert {*map(str, set(SUMS.choices()) - set(pruned.choices()))} == set(found["pruned"])
    assert "Generation 5\n  pruned <e> ::= " in outcome.err
    assert gk.Ranks.load("r.json").match(SUMS)
    rows = list(csv.DictReader(Path("h.csv").read_text().splitlines()))
    assert (len(rows), float(rows[-1]["best"])) == (21, found["fitness"])


def test_ctrl_c_prints_the_best_and_the_run_resumes(run):
    words = [
        "evolve",
        "g.bnf",
        "--fitness",
        "problem:impatient",
        "--generations",
        9,
        "--maximize",
        *QUICK,
    ]
    status, out, err = run(*words, "--checkpoint", "c.json")
    assert (status, "It was interrupted." in err) == (130, True)
    assert gk.encode(SUMS, out.strip())
    assert run(*words, "--checkpoint", "c.json", "--resume") == run(*words)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["problem"], 2, "MODULE:FUNCTION"),
        (["absent:f"], 1, "no module 'absent'"),
        (["absent.py:f"], 1, "no file absent.py"),
        (["problem:scor"], 1, "it defines score, fragile"),
        (["problem:LIMIT"], 1, "name a function"),
        (["broken:f"], 1, 'importing broken failed:\nTraceback (most recent call last):\n  File "'),
        (["problem:fragile"], 1, "return 1 / 0"),
        (["problem:score", "--only", "all"], 2, "only needs pruning"),
        (["problem:score", "-o", "problem.py"], 2, "overwrite"),
        (["problem:score", "--save-grammar", "g.bnf"], 2, "overwrite"),
        (["problem:score", "--crossover-rate", 2], 2, "from 0 to 1"),
    ],
)
def test_faults(run, words, status, message):
    Path("broken.py").write_text("import a_package_that_is_absent")
    outcome = run("evolve", "g.bnf", "--fitness", *words)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
    assert "grammarkit/" not in outcome.err


def test_tune_with_a_fitness(run):
    words = ["--strategy", "blind", "--recommender", "worth", "--runs", 3, *QUICK]
    status, out, err = run("tune", "g.bnf", "--fitness", "problem:score", *words)
    assert (status, len(list(gk.parse(out).choices())), "g(" in out) == (0, 6, False)
    assert "Stage 1: 10 productions; mean best fitness " in err
    assert "in 3 runs of 5 generations\n  pruned <e> ::= g(<e>)" in err
    assert "Pruned 4 productions." in err


def test_tune_with_data_keeps_the_files_layout(run):
    words = ["--preset", "ali2021", "--runs", 2, "--strategy", "blind", "-o", "t.bnf", *QUICK]
    assert run("tune", "autoge", "--data", "keijzer-6", *words)[:2] == (0, "")
    before, after = str(gk.load("autoge")), Path("t.bnf").read_text()
    assert before.count("\n") - after.count("\n") == 6
    assert "GE_RANGE:dataset_n_vars" in after


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--data", "diabetes", "--noisy"], "--noisy needs --fitness"),
        (["--fitness", "problem:score", "--metric", "mae"], "--metric needs --data"),
    ],
)
def test_tune_refuses_what_would_have_no_effect(run, words, message):
    outcome = run("tune", "g.bnf", *words)
    assert (outcome.status, message in outcome.err) == (2, True)
