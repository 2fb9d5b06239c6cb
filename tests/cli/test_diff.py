import json
from pathlib import Path


def test_the_exit_status_tells_of_a_difference_only_on_request(run):
    assert run("diff", "extended", "baseline").status == 0
    assert run("diff", "extended", "baseline", "--exit-code").status == 1
    assert run("diff", "extended", "extended", "--exit-code").status == 0
    assert run("diff", "-", "-").status == 2


def test_json(run):
    found = json.loads(run("diff", "mixed", "balanced", "--json").out)
    assert [len(found[kind]) for kind in ("added", "removed", "moved", "reweighted")] == [
        2,
        0,
        6,
        1,
    ]
    assert found["rules_added"] == ["<expr1>", "<expr2>"]
    assert found["search"]["before"]["chance_to_map"] < found["search"]["after"]["chance_to_map"]


def test_colour_goes_to_a_terminal_and_never_to_a_file(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[31m  - cos(<expr>)" in run("diff", "extended", "baseline").out
    run("diff", "extended", "baseline", "-o", "report.txt")
    assert "  - cos(<expr>)      e.g. cos(x[0])\n" in Path("report.txt").read_text()


def test_all_lists_what_is_otherwise_summarised(run):
    Path("a.bnf").write_text("<s> ::= GE_RANGE:50")
    words = "diff", "a.bnf", "-"
    assert "  - 37 " not in run(*words, stdin="<s> ::= 0").out
    assert "  - 37 " in run(*words, "--all", stdin="<s> ::= 0").out


def test_version_1_of_the_json_stays_as_it_is(run):
    sample = Path(__file__).parents[1] / "formats" / "diff-1.json"
    Path("old.bnf").write_text("<s> ::= a | b | c")
    out = run("diff", "old.bnf", "-", "--json", stdin="<s> ::= a | a | <t>\n<t> ::= b").out
    assert json.loads(out) == json.loads(sample.read_text())
