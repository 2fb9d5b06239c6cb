"""Faults that users of other GE tools have reported about grammars, as a user meets them."""

import json
from pathlib import Path

import pytest

import grammarkit as gk
from grammarkit.grammar.depths import Depths
from grammarkit.passes import Remove


def language(text):
    return set(gk.sample(gk.parse(text), 50))


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("<s> ::= <num> | x\n<num> := 1 | 2", "2:7", "write <num> ::="),
        ("<s> ::= <nmu> | x\n<num> ::= 1 | 2", "1:9", "did you mean <num>?"),
        ("<s> ::= a | <loop>\n<loop> ::= (<loop>)", "2:1", "<loop> never ends"),
    ],
)
def test_a_mistyped_or_never_ending_rule_is_an_error(run, text, place, words):
    status, _, err = run("check", "-", stdin=text)
    assert status == 1
    assert f"<stdin>:{place}: error" in err
    assert words in err


def test_a_pass_cannot_take_the_last_way_out():
    with pytest.raises(gk.GrammarError, match="<loop>"):
        Remove("b")(gk.parse("<s> ::= a | <loop>\n<loop> ::= (<loop>) | b"))


def test_a_bracket_that_opens_no_name_is_text():
    assert language("<s> ::= y<-<e>\n<e> ::= 1 | 2") == {"y<-1", "y<-2"}


def test_a_terminal_and_a_rule_can_share_a_name():
    grammar = gk.parse('<s> ::= k<k> | "<k>"\n<k> ::= 7')
    afresh = gk.Grammar(grammar.rules, grammar.start)
    assert language(str(grammar)) == language(str(afresh)) == {"k7", "<k>"}


def test_quotes_protect_a_bar_a_hash_and_an_assignment():
    assert language('<s> ::= a "|" b\n | c"#""::="') == {"a | b", "c#::="}


@pytest.mark.parametrize(("count", "body"), [(60, "<r{0}>a | <r{0}>b"), (5000, "<r{0}>")])
def test_long_chains_are_analysed(run, count, body):
    rules = "".join(f"<r{n}> ::= {body.format(n + 1)}\n" for n in range(count))
    out = run("check", "-", "--json", stdin=f"{rules}<r{count}> ::= z").out
    figures = json.loads(out)["grammars"][0]["figures"]
    assert figures["minimum_depth"] == figures["maximum_depth"] == count + 1


def test_sampling_does_not_list_the_language():
    assert len(gk.sample(gk.parse("<t> ::= [<t><t><t>] | p | q"), 5, depth=8)) == 5


def test_codon_zero_is_kept():
    grammar = gk.parse("<s> ::= <b><b>\n<b> ::= n | y")
    found = gk.decode(grammar, [0, 1])
    assert (found.phenotype, found.used_codons) == ("ny", 2)
    assert list(gk.encode(grammar, "ny")) == [0, 1]


def test_depth_means_the_same_to_analysis_and_sampling():
    grammar = gk.parse("<l> ::= <l>,<i> | <i>\n<i> ::= u | v")
    assert Depths(grammar).minimum == 2
    assert set(gk.sample(grammar, 20, depth=2)) == {"u", "v"}
    assert {text.count(",") for text in gk.sample(grammar, 20, depth=6, full=True)} == {4}


@pytest.mark.parametrize("text", ["<e> ::= <e> | <e>+<e> | x", "<e> ::= <f> | x\n<f> ::= <e>"])
def test_a_self_deriving_rule_draws_a_warning_and_mapping_ends(run, text):
    status, _, err = run("check", "-", stdin=text)
    assert status == 0
    assert "1:9: warning: <e> can derive itself" in err
    assert gk.decode(gk.parse(text), [0] * 50, wraps=3) is None


def test_full_sampling_of_a_finite_grammar():
    grammar = gk.parse("<s> ::= <d><d>\n<d> ::= 4 | 5")
    assert set(gk.sample(grammar, 50, depth=9, full=True)) == {"44", "45", "54", "55"}
    with pytest.raises(gk.Error, match="2"):
        gk.sample(grammar, depth=1)


def test_asking_for_more_distinct_sentences_than_there_are_ends(run):
    status, out, _ = run("sample", "-", "-n", 200, "--unique", stdin="<e> ::= x | y")
    assert (status, sorted(out.split())) == (0, ["x", "y"])


def test_a_very_deep_phenotype_maps():
    found = gk.decode(gk.parse("<e> ::= sin(<e>) | x"), [0] * 2000 + [1])
    assert found.phenotype == "sin(" * 2000 + "x" + ")" * 2000


def test_a_rule_wider_than_a_byte_is_reported_and_stays_in_reach(run):
    Path("wide.bnf").write_text("<s> ::= GE_RANGE:300")
    assert "never choose the last 44" in run("check", "wide.bnf").err
    grammar = gk.load("wide.bnf")
    assert gk.decode(grammar, gk.encode(grammar, "299")).phenotype == "299"
