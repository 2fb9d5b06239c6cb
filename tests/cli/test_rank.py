import json

import pytest

import grammarkit as gk

FITNESS = "grammarkit.evolution.examples.pipeline:fitness"
QUICK = ("--runs", 3, "--population-size", 100, "--generations", 8)


def test_the_main_job_gives_a_reason_for_each_production_that_goes(run):
    status, out, err = run("prune", "extended", "--data", "diabetes", "--save-ranks", "r.json")
    gone = 11 - len(gk.parse(out)["<expr>"].productions)
    assert (status, err.count("pruned: ")) == (0, gone)
    assert gone
    assert "standard error of 8 runs" in err
    assert run("prune", "extended", "--ranks", "r.json").out == out


@pytest.mark.parametrize(("words", "scheme"), [((), "evidence"), (("--scheme", "nfr"), "nfr")])
def test_ranks_from_any_fitness(run, words, scheme):
    status, out, _ = run("rank", "pipeline", "--fitness", FITNESS, *QUICK, *words)
    ranks = json.loads(out)
    assert (status, ranks["scheme"], len(ranks["runs"]["<list>"]["xs"])) == (0, scheme, 3)
    assert ranks["worth"]["<list>"]["<list>.square()"] > ranks["worth"]["<list>"]["<list>.even()"]


@pytest.mark.parametrize(("words", "scheme"), [((), "evidence"), (("--preset", "ali2023"), "fpr")])
def test_the_ranks_that_evolve_saves(run, words, scheme):
    run("evolve", "pipeline", "--fitness", FITNESS, *QUICK[2:], "--save-ranks", "r.json", *words)
    assert gk.Ranks.load("r.json").scheme == scheme


def test_shorten(run):
    words = ("--data", "pagie-1", "--only", "all", "--shorten", "--generations", 3)
    status, out, err = run("prune", "baseline", *words, "--population-size", 30)
    assert status == 0
    assert "trial runs" in err
    assert len(list(gk.parse(out).choices())) < 13


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("rank extended --data diabetes --scheme evidence --subset all", "fpr and nfr"),
        ("rank extended --population p.csv --scheme evidence --subset all", "fpr or nfr"),
        ("rank extended --data diabetes --maximise", "needs --fitness"),
        (f"rank pipeline --fitness {FITNESS} --metric mae", "needs --data"),
        (f"rank pipeline --fitness {FITNESS} --better higher", "needs --population"),
        ("prune extended --ranks r.json --shorten", "needs --data"),
        ("prune extended --data diabetes --shorten -n 2", "no -n"),
    ],
)
def test_options_that_do_not_belong_together(run, words, told):
    status, out, err = run(*words.split())
    assert (status, out) == (2, "")
    assert told in err


def test_a_long_report_tells_why_those_that_it_leaves_out_went(run):
    grammar = gk.load("extended", params={"dataset_n_vars": 100})
    worth = [float(str(choice.production) in ("7", "50")) for choice in grammar.choices()]
    ranks = gk.Ranks.from_runs(
        list(grammar.choices()), [worth] * 3, scheme="evidence", params=grammar.params
    )
    ranks.save("r.json")
    _, out, err = run(
        "prune", "extended", "--ranks", "r.json", "--only", "terminals", "--keep", "<var>"
    )
    assert "<idx> ::= 7 | 50" in out
    assert "90 more, each pruned: none of 3 runs needed it" in err
