import pytest
from hypothesis import given

import grammarkit as gk
from grammarkit.grammar import analysis
from grammarkit.passes import DropUnreachable, Extend, Inline, Prune, Remove, Restructure
from support.grammars import PLAIN_TEXT, grammars
from support.languages import alternatives, short_sentences

TEXT = "<e> ::= <e><o><e> | sin(<e>) | x\n<o> ::= + | -\n<spare> ::= z"


def test_passes_chain_from_left_to_right():
    ranks = gk.Ranks({"<expr>": {"tanh(<expr>)": 1, "exp(<expr>)": 0, "cos(<expr>)": 0.5}})
    chain = Extend("tanh") | Restructure("arity") | Prune(ranks, count=2)
    expected = ["sin(<expr>)", "pow(<expr>,2)", "sqrt(<expr>)", "tanh(<expr>)"]
    assert alternatives(chain(gk.load("mixed")), "<expr1>") == expected
    assert hash(chain) == hash(Extend("tanh") | Restructure("arity") | Prune(ranks, count=2))


def test_remove_takes_orphans_too():
    assert Remove("<e><o><e>")(gk.parse(TEXT)) == gk.parse("<e> ::= sin(<e>) | x\n<spare> ::= z")


@pytest.mark.parametrize(
    ("names", "why"),
    [(["+", "-"], "<o> would have no production"), (["x"], "<e>"), (["y"], "no production y")],
)
def test_remove_refuses(names, why):
    with pytest.raises(gk.GrammarError, match=why):
        Remove(*names)(gk.parse(TEXT))


def test_drop_unreachable():
    assert list(DropUnreachable()(gk.parse(TEXT)).by_name) == ["<e>", "<o>"]


def test_inline_gives_every_combination():
    inlined = Inline("d")(gk.parse("<s> ::= <d>.<d> | <d>\n<d> ::= 0 | 1"))
    assert inlined == gk.parse("<s> ::= 0.0 | 0.1 | 1.0 | 1.1 | 0 | 1")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("<d> ::= a", "start rule"),
        ("<s> ::= <d>\n<d> ::= <d>a | b", "uses itself"),
        ("<s> ::= x<d>\n<d> ::= GE_RANGE:n", "needs a value"),
        ("<s> ::= <d><d><d><d>\n<d> ::= GE_RANGE:1000", "limit"),
    ],
)
def test_inline_refuses(text, why):
    with pytest.raises(gk.GrammarError, match=why):
        Inline("<d>")(gk.parse(text))


@given(grammars(PLAIN_TEXT))
def test_inlining_and_dropping_keep_the_language(grammar):
    language = short_sentences(grammar, 4).keys()
    free = sorted(grammar.by_name.keys() - analysis.recursive(grammar) - {grammar.start})
    for step in (DropUnreachable(), Inline(*free[:1])):
        changed = step(grammar)
        assert short_sentences(changed, 4).keys() == language
        assert gk.parse(str(changed)) == changed


def test_names_that_are_not_text_are_wrong_usage():
    with pytest.raises(gk.SettingsError, match="each production as text"):
        Remove(["sin"])
    with pytest.raises(gk.SettingsError, match="named by text"):
        Inline(["<var>"])(gk.load("mixed"))
