import json
import subprocess
import sys
from pathlib import Path

import pytest

import grammarkit as gk

GRAMMAR = "# Mine.\n<e> ::= <e>+<e> | sin(<e>)  | cos(<e>) | <v>  # the usual\n<v> ::= x\n"
RANKS = json.dumps({"worth": {"<e>": {"sin(<e>)": 0.5, "cos(<e>)": 0.125}}})


@pytest.fixture(autouse=True)
def files(run):
    Path("g.bnf").write_text(GRAMMAR)
    Path("r.json").write_text(RANKS)


def test_commands_chain_through_pipes(run):
    extended = run("extend", "g.bnf", "--add", "tanh")
    assert extended.err == "added <e> ::= tanh(<e>)\n"
    regrouped = run("restructure", "-", "--to", "arity", stdin=extended.out)
    pruned = run("prune", "-", "--ranks", "r.json", stdin=regrouped.out)
    sentences = run("sample", "-", "-n", 50, stdin=pruned.out).out
    assert len(sentences.splitlines()) == 50
    assert "tanh" in sentences
    assert "cos" not in sentences


def test_prune_reports_beside_the_grammar(run):
    status, out, err = run("prune", "g.bnf", "--ranks", "-", stdin=RANKS)
    assert (status, out) == (0, GRAMMAR.replace("  | cos(<e>)", ""))
    assert "sin(<e>)  0.500  " + "█" * 20 in err
    assert "cos(<e>)  0.125  █████ " in err
    assert "pruned: ranked 2 of 2" in err
    assert "- cos(<e>)" in err
    assert run("prune", "g.bnf", "--ranks", "r.json", "-q").err == ""


def test_a_failure_in_place_leaves_the_original(run):
    assert run("prune", "g.bnf", "--ranks", "r.json", "--keep", "tan", "-o", "g.bnf").status == 1
    assert Path("g.bnf").read_text() == GRAMMAR
    assert run("prune", "g.bnf", "--ranks", "r.json", "-o", "g.bnf").status == 0
    assert "cos" not in Path("g.bnf").read_text()


@pytest.mark.parametrize(
    "words",
    [
        "prune g.bnf",
        "prune - --ranks -",
        "prune g.bnf --ranks r.json -o r.json",
        "prune g.bnf --ranks r.json --runs 3",
        "rank g.bnf --data diabetes -o g.bnf",
        "map g.bnf 0 1",
    ],
)
def test_wrong_usage(run, words):
    Path("g.bnf").write_text("<s> ::= <e>\n<e> ::= a | b" if "map" in words else GRAMMAR)
    assert run(*words.split()).status == 2


def test_rank_from_a_population(run):
    Path("p.csv").write_text("phenotype,fitness\nsin(x),1\ncos(x),2\n")
    status, out, err = run("rank", "g.bnf", "--population", "p.csv", "--scheme", "nfr")
    assert (status, json.loads(out)["worth"]["<e>"]["sin(<e>)"]) == (0, 0.5)
    assert "2 rows: 2 distinct, 0 ambiguous, 0 skipped" in err
    assert "Functions" in err


def test_the_main_job_in_one_command(run):
    small = ["--scheme", "fpr", "--runs", 2, "--generations", 2, "--population-size", 50]
    words = ["prune", "extended", "--data", "diabetes", "--only", "terminals", "-n", 3, *small]
    status, out, err = run(*words, "--save-ranks", "learnt.json")
    assert (status, len(gk.parse(out)["<idx>"].productions)) == (0, 7)
    assert "x[2] bmi" in err
    assert run("prune", "extended", "--ranks", "learnt.json", *words[4:8]).out == out


def test_encode_and_map(run):
    genome = run("encode", "g.bnf", "sin(x+x)", "--dialect", "ponyge2").out
    assert genome == "1 0 3 0 3 0\n"
    assert run("map", "g.bnf", "-", "--codons", "eager", stdin=genome).out == "sin(x+x)\n"
    assert run("map", "g.bnf", "[1, 3]", "--codons", "lazy")[1:] == (
        "sin(x)\n",
        "used 2 of 2 codons\n",
    )
    assert run("encode", "g.bnf", "-", stdin="x\r\n").out == "3\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("map g.bnf 0", "runs out"),
        ("map g.bnf 1.5", "whole numbers"),
        ("encode g.bnf x+", "too early"),
    ],
)
def test_faulty_input(run, words, cause):
    status, out, err = run(*words.split())
    assert (status, out) == (1, "")
    assert cause in err


def test_commands_without_data_import_nothing_heavy():
    commands = [
        "sample g.bnf",
        "map g.bnf 3 0",
        "encode g.bnf x",
        "extend g.bnf",
        "restructure g.bnf --to arity",
        "prune g.bnf --ranks r.json",
    ]
    script = (
        "import sys; from grammarkit.cli.main import main\n"
        f"assert not any(main(words.split()) for words in {commands})\n"
        "sys.exit(' '.join({'numba', 'pandas', 'sklearn', 'matplotlib'} & {*sys.modules}) or 0)"
    )
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
