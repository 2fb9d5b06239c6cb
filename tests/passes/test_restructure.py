import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.grammar import analysis
from grammarkit.passes import Restructure
from grammarkit.passes.expression import find_expression
from grammarkit.passes.restructure import STRUCTURES
from support.corpus import readable_grammars
from support.grammars import PLAIN_TEXT, grammars
from support.languages import alternatives, short_sentences

WEIGHTED = "<e> ::= <e>+<e> | sin(<e>) | sin(<e>) | cos(<e>) | x | x | x | 1"


@pytest.mark.parametrize(("before", "after"), list(itertools.product(STRUCTURES, repeat=2)))
def test_table_1(before, after):
    assert Restructure(after)(gk.load(before)) == gk.load(after)


@given(grammars(PLAIN_TEXT), st.lists(st.sampled_from(STRUCTURES), min_size=1, max_size=2))
def test_the_language_stays(grammar, structures):
    language = short_sentences(grammar, 4).keys()
    for rule in analysis.recursive(grammar):
        try:
            find_expression(grammar, rule)
        except gk.GrammarError:
            continue
        changed = grammar
        for structure in structures:
            changed = Restructure(structure, rule)(changed)
        assert short_sentences(changed, 4).keys() == language
        assert gk.parse(str(changed)) == changed


def test_weights_stay_within_each_group_and_come_back():
    balanced = Restructure("balanced")(gk.parse(WEIGHTED))
    assert alternatives(balanced, "<e>") == ["<e1>", "<e0>", "<e2>", "<e0>"]
    assert alternatives(balanced, "<e1>") == ["sin(<e>)", "sin(<e>)", "cos(<e>)"]
    assert alternatives(balanced, "<e0>") == ["x", "x", "x", "1"]
    assert Restructure("mixed")(balanced) == gk.parse(WEIGHTED)


def test_a_group_listed_twice_counts_double():
    grammar = gk.parse("<e> ::= <a> | <a> | <b> | x\n<a> ::= sin(<e>)\n<b> ::= exp(<e>)")
    regrouped = Restructure("arity")(grammar)
    assert alternatives(regrouped, "<e1>") == ["sin(<e>)", "sin(<e>)", "exp(<e>)"]


def test_names_that_are_taken_or_the_users_own():
    grammar = gk.parse("<e> ::= <ops> | f(<e>) | <e1>\n<ops> ::= <e>+<e> | <e>*<e>\n<e1> ::= x | y")
    assert alternatives(Restructure("arity")(grammar), "<e>") == ["<e1_>", "<ops>", "<e1>"]


def test_an_open_range_among_the_endings_counts_as_one_choice():
    balanced = Restructure("balanced")(gk.parse("<e> ::= f(<e>) | GE_RANGE:n"))
    assert alternatives(gk.parse(str(balanced), params={"n": 3}), "<e>") == ["<e1>", "<e0>"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("<b> ::= not(<b>) | <n> == 0\n<n> ::= <n>+<n> | x", "several expression rules: <b>, <n>"),
        ("<s> ::= <d>+<d>\n<d> ::= 1 | 2", "no rule is an operand"),
        ("<s> ::= <s><d> | <d>\n<d> ::= a | b", "<s> can recur, but with no operator"),
    ],
)
def test_it_says_why_it_does_not_apply(text, why):
    with pytest.raises(gk.GrammarError, match=why):
        Restructure("arity")(gk.parse(text))


def test_rule_chooses_among_several():
    grammar = gk.parse("<b> ::= not(<b>) | <n> == 0\n<n> ::= <n>+<n> | x")
    changed = Restructure("arity", "n")(grammar)
    assert (alternatives(changed, "<n>"), changed["<b>"]) == (["<n2>", "x"], grammar["<b>"])


def test_public_regression_grammars(reference):
    words = (
        "Keijzer",
        "Vladislavleva",
        "Dow",
        "Pagie",
        "Korns",
        "Banknote.bnf",
        "housing",
        "quint",
    )
    chosen = [
        g for name, g in readable_grammars(reference).items() if any(w in name for w in words)
    ]
    assert len(chosen) > 10
    for grammar, structure in itertools.product(chosen, STRUCTURES):
        changed = Restructure(structure)(grammar)
        assert gk.parse(str(changed), dialect=grammar.dialect, params=grammar.params) == changed
        for one, other in ((grammar, changed), (changed, grammar)):
            for sentence in gk.sample(one, 3, depth=5):
                assert gk.decode(other, gk.encode(other, sentence)).phenotype == sentence
        if structure == "balanced":
            top = changed[find_expression(changed).rule].productions
            cycle = analysis.recursive(changed)
            assert sum(not cycle.isdisjoint(p.uses) for p in top) * 2 == len(top)
