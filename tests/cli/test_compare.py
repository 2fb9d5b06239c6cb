import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

SMALL = ("--population-size", 30, "--generations", 6, "-j", 1)
PROBLEM = """
import os, pathlib, signal

def score(word):
    if "DIE" in os.environ and len(list(pathlib.Path("cut/runs").glob("*.json"))) == 5:
        os.kill(os.getpid(), signal.SIGKILL)
    return word.count("ab") - len(word) / 9
"""


def test_a_comparison_on_data_writes_every_kind_of_figure(run):
    name = "<b>=$x_&.bnf"
    Path(name).write_text(run("fmt", "extended").out)
    done = run(
        "compare", "baseline", name, "--data", "koza-1", "--runs", 3, *SMALL,
        "--set", "pruning=none,dynamic",
    )  # fmt: skip
    assert done.status == 0
    assert "no difference can be significant; this test needs at least 7" in done.err
    assert "<b>=$x_& pruning=dynamic" in done.out
    assert "koza-1: no clear difference in test error or effective length" in done.out
    kinds = {path.stem.rstrip("_0123456789") for path in Path("compare/figures").iterdir()}
    assert kinds == {
        *("spread", "convergence", "size_against_error", "pruned", "ranks", "suggestions", "time")
    }
    html = Path("compare/report.html").read_text()
    assert "<b>" not in html
    assert "+ cos(&lt;expr&gt;)" in html
    assert r"\textless{}b\textgreater{}=\$x\_\&" in Path("compare/tables/size.tex").read_text()
    runs = pd.read_csv("compare/tables/runs.csv")
    medians = pd.read_csv("compare/tables/test_error.csv").set_index("variant")["median"]
    expected = runs.groupby("variant")["test_error"].median()
    assert medians.to_dict() == pytest.approx(expected.to_dict())


def test_after_kill_9_the_same_command_gives_the_same_tables(run, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    Path("killed_problem.py").write_text(PROBLEM)
    Path("a.bnf").write_text("<w> ::= <l> | <l><w>\n<l> ::= a | c")
    Path("b.bnf").write_text("<w> ::= <l> | <l><w>\n<l> ::= a | b")
    words = ["compare", "a.bnf", "b.bnf", "--fitness", "killed_problem:score", "--maximise"]
    words += map(str, ["--runs", 8, *SMALL])
    with monkeypatch.context() as patch:
        patch.setenv("DIE", "1")
        killed = subprocess.run([sys.executable, "-m", "grammarkit", *words, "-o", "cut"])
    assert killed.returncode == -signal.SIGKILL
    resumed, whole = run(*words, "-o", "cut"), run(*words, "-o", "whole")
    assert "5 of 16 results are stored already" in resumed.err
    assert "score: b beats a in fitness" in whole.out
    assert resumed.out == whole.out
    cut, uncut = (
        {path.name: path.read_bytes() for path in Path(folder, "tables").iterdir()}
        for folder in ("cut", "whole")
    )
    assert "fitness.csv" in cut
    assert cut == uncut


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--data", "absent.csv"], 1, "absent.csv"),
        (["--data", "koza-1", "--set", "pruning"], 2, "NAME=VALUE"),
        (["--data", "koza-1", "--set", "mutation=gene"], 2, "mutation must be one of"),
        (["--data", "koza-1", "--maximise"], 2, "is for a fitness"),
        (["--fitness", "builtins:len", "--metric", "mae"], 2, "is for data"),
    ],
)
def test_wrong_input_gets_a_message(run, monkeypatch, words, status, message):
    monkeypatch.setattr("sys.path", list(sys.path))
    done = run("compare", "baseline", "extended", *words)
    assert (done.status, done.out) == (status, "")
    assert message in done.err
