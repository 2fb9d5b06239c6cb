import json
import re
from pathlib import Path

import pytest

FAULTY = "<s> ::= <nmu> | <loop> | <s> | 'a\n<num> ::= 1\n<loop> ::= (<loop>)\n<t> := 2\n"


def test_every_fault_is_shown_with_its_line_a_caret_and_a_remedy(run):
    Path("g.bnf").write_text(FAULTY)
    status, out, err = run("check", "g.bnf")
    assert (status, out) == (1, "")
    for place in ("1:9: error", "1:26: warning", "1:32: warning", "2:1: warning", "4:5: error"):
        assert f"g.bnf:{place}" in err
    assert "      |         ^^^^^\n  help: did you mean <num>?" in err


def test_a_flood_of_faults_is_counted_in_full_and_keeps_its_cause(run):
    chain = "".join(f"<r{n}> ::= a<r{n + 1}>\n" for n in range(199))
    err = run("check", "-", stdin=f"{chain}<r199> ::= (<r199>)").err
    assert "<r199> never ends: every alternative leads back" in err
    assert "150 more of the kind 'never-ending'" in err
    assert err.endswith("<stdin>: 200 errors\n")


def test_json_has_the_faults_and_figures_of_each_file(run):
    status, out, _ = run("check", "-", "mixed", "absent.bnf", "--json", stdin=FAULTY)
    faulty, sound, absent = json.loads(out)["grammars"]
    assert status == 1
    assert [report["ok"] for report in (faulty, sound, absent)] == [False, True, False]
    assert faulty["diagnostics"][0] | {"code": "undefined", "line": 1} == faulty["diagnostics"][0]
    assert sound["figures"]["rules"][0]["productions"][1] == {
        "text": "sin(<expr>)",
        "class": "function",
        "weight": 1,
        "recursive": True,
        "minimum_depth": 4,
        "within_limit": True,
    }


def test_the_figures_are_readable(run):
    status, out, err = run("check", "extended", "--max-depth", 3)
    assert (status, err) == (0, "")
    assert "minimum 3, recursive from 4" in out
    assert "14 productions cannot be reached within depth 3" in out
    assert "the minimum is 3" in run("check", "extended", "--max-depth", 2).out


def test_as_a_hook_it_is_silent_on_success_and_strict_on_request(run):
    assert run("check", "--quiet", "mixed", "arity") == (0, "", "")
    unreachable = "<s> ::= a\n<t> ::= b"
    assert run("check", "--quiet", "-", stdin=unreachable).status == 0
    assert run("check", "--quiet", "--strict", "-", stdin=unreachable).status == 1


def test_a_rule_wider_than_the_codons_draws_a_warning(run):
    words = "check", "mixed", "--param", "dataset_n_vars=300"
    assert "never choose the last 44" in run(*words).err
    assert run(*words, "--dialect", "ponyge2").err == run(*words, "--codon-values", 300).err == ""


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        (r"<op> ::= + | \eb_div_\eb", "sge"),
        ("<e> ::= and_(<e>,  <e>) | x", "grape"),
        ("<e> ::= 8'h0 | 8'h1x", "grape"),
        ("<e> ::= 'lda' <f>\n<f> ::= mul | pdiv", "grape"),
        ("<e> ::= x['age'] | 1", "grape"),
        ('<e> ::= "<f>"\n<f> ::= 1', "grape"),
        (r'<e> ::= "a \<= b"', "libge"),
        ("<e> ::= <GECodonValue>", "libge"),
    ],
)
def test_a_file_that_its_own_tool_reads_otherwise_draws_a_warning(run, text, dialect):
    assert f"add --dialect {dialect}" in run("check", "-", stdin=text).err
    assert "--dialect" not in run("check", "-", "--dialect", dialect, stdin=text).err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<e> ::= x[:, 0]\n<e> ::= 1", "PonyGE2 refuses a second definition"),
        ("# <old> ::= a\n<e> ::= 1", "comment above the first rule"),
    ],
)
def test_what_ponyge2_would_trip_over_draws_a_warning(run, text, expected):
    assert expected in run("check", "-", stdin=text).err


@pytest.mark.parametrize(
    "text",
    [
        "<e> ::= and_(<e>,<e>) | x[0]",
        """<e> ::= "q = 3'b000;" | 'f("a")' """,
        """<e> ::= p["'"open"'"] | 1""",
        "<e> ::= mul(<e>, 'a') | pdiv(<e>, x[:, 0]) | 1",
    ],
)
def test_a_file_that_reads_alike_in_its_own_tool_draws_none(run, text):
    assert run("check", "-", stdin=text).err == ""


def test_the_report_gives_each_class_its_share_of_the_rule(run):
    out = run("check", "-", stdin="<e> ::= <e>+<e> | <e>+<e> | <e>*<e> | sin(<e>) | x").out
    assert out.startswith("<stdin>: no faults")
    assert "arithmetic  60%  <e>+<e> (x2) | <e>*<e>" in out
    assert re.search(r"<e> +5 +80% +1 +2 +1\.40 +2\.0%", out)
    assert "most run out of codons" in out
    assert "256 values, lazy (a rule with one alternative spends none)\n" in out


def test_version_1_of_the_json_stays_as_it_is(run):
    sample = Path(__file__).parents[1] / "formats" / "check-1.json"
    out = run("check", "-", "--json", stdin="<s> ::= (<s>) | x\n<t> ::= y").out
    assert json.loads(out) == json.loads(sample.read_text())


def test_the_pre_commit_hooks_run_on_several_files(run):
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    checking, formatting = (entry.split() for entry in re.findall("entry: grammarkit (.*)", hooks))
    Path("good.bnf").write_text("<s>::=a|b")
    Path("bad.bnf").write_text("<s> ::= <t>")
    assert run(*checking, "good.bnf") == (0, "", "")
    for hook in (checking, formatting):
        status, _, err = run(*hook, "bad.bnf", "good.bnf")
        assert status == 1
        assert "bad.bnf:1:9: error" in err
    assert Path("good.bnf").read_text() == "<s> ::= a | b\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("<e> ::= x | y\n  sin(<e>) | z", 2),
        ("<e> ::= x | cos(<e>)\r\n  (<e>)", 2),
        ("<e> ::= x | '-'\n\nnotes on the run", 3),
        ("<e> ::= x | max(<e>\n  <e>)", None),
        ("<e> ::= x | <e> +\n  <e>", None),
        ("<e> ::= x | if a:{:b\n  c:}", None),
        ("<e> ::= a = 1\nb = 2", None),
    ],
)
def test_a_forgotten_bar(run, text, line):
    [report] = json.loads(run("check", "-", "--json", stdin=text).out)["grammars"]
    found = [d["line"] for d in report["diagnostics"] if d["code"] == "missing-bar"]
    assert found == ([line] if line else [])


def test_a_rule_that_quotes_hide_is_named_as_such(run):
    err = run("check", "-", stdin='<s> ::= id="<i>"\n#<old> ::= <gone>\n<i> ::= 1 | 2').err
    assert "it is used only inside quotes" in err


@pytest.mark.parametrize(
    "words", ["check g.bnf", "diff mixed g.bnf", "sample g.bnf", "map g.bnf 0", "encode g.bnf a"]
)
def test_a_result_that_is_no_grammar_never_replaces_one(run, words):
    Path("g.bnf").write_text("<s> ::= a | b")
    status, _, err = run(*words.split(), "-o", "./g.bnf")
    assert (status, Path("g.bnf").read_text()) == (2, "<s> ::= a | b")
    assert "would overwrite" in err
