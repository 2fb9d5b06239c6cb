from collections import Counter

import pytest
from hypothesis import given

import grammarkit as gk
from grammarkit.grammar.ir import Choice
from support.grammars import grammars


def summary(a, b):
    return [
        (change.kind, str(change.choice)) for change in gk.diff(gk.parse(a), gk.parse(b)).changes
    ]


def test_layout_and_the_order_of_rules_are_ignored():
    a = gk.parse("<s> ::= <a>|<b>\n<a> ::= GE_RANGE:2\n<b> ::= x")
    assert not gk.diff(a, gk.parse("# c\n<s> ::= <a>\n | <b>\n<b> ::= 'x'\n<a> ::= 0 | 1"))


def test_each_kind_of_change():
    before = "<s> ::= a | b | c | f(<s>, 1) | gone"
    after = "<s> ::= a | b | b | f(<s>,1) | <t>\n<t> ::= c"
    assert sorted(summary(before, after)) == [
        ("added", "<s> ::= <t>"),
        ("moved", "<t> ::= c"),
        ("removed", "<s> ::= gone"),
        ("respelled", "<s> ::= f(<s>,1)"),
        ("reweighted", "<s> ::= b"),
    ]


def test_an_ambiguous_move_is_not_guessed():
    found = summary(
        "<s> ::= <a>|<b>|x\n<a> ::= 1\n<b> ::= 2", "<s> ::= <a>|<b>\n<a> ::= 1|x\n<b> ::= 2|x"
    )
    assert [kind for kind, _ in found] == ["removed", "added", "added"]


def test_order_and_start_are_differences():
    assert gk.diff(gk.parse("<s> ::= a | b"), gk.parse("<s> ::= b | a")).reordered == ("<s>",)
    assert not gk.diff("arity", "balanced").reordered
    assert "<expr> -> <op>" in str(gk.diff("mixed", gk.load("mixed", start="op")))


def test_examples_and_the_effect_on_the_search():
    found = gk.diff(gk.parse("<e> ::= <e><e><e> | x"), gk.parse("<e> ::= -<e> | x"))
    assert (found.removed[0].example, found.added[0].example) == ("xxx", "-x")
    # The chance that the first ever ends is the least root of p = (1 + p ** 3) / 2.
    assert found.search[0].odds.chance == pytest.approx((5**0.5 - 1) / 2, abs=1e-3)
    assert found.search[1].odds.chance == pytest.approx(1)


def test_an_open_range_takes_the_value_that_the_other_side_was_given():
    assert not gk.diff("extended", gk.load("extended", params={"dataset_n_vars": 5}))


def test_an_open_range_against_listed_values():
    open_range, listed = gk.parse("<i> ::= GE_RANGE:n"), gk.parse("<i> ::= 0 | 2 | 4")
    found = gk.diff(open_range, listed)
    assert [str(change.choice.production) for change in found.changes] == ["1", "3"]
    assert "from 5 up are removed too" in str(found)
    assert "from 5 up are added too" in str(gk.diff(listed, open_range))
    assert gk.diff(open_range, gk.parse("<i> ::= 0 | 1"))


def test_the_report_stays_short_when_most_variables_go():
    everything = gk.parse("<v> ::= " + " | ".join(f"x[{n}]" for n in range(500)))
    report = str(
        gk.diff(everything, gk.parse("<v> ::= " + " | ".join(f"x[{n}]" for n in range(0, 500, 10))))
    )
    assert len(report.splitlines()) < 25
    assert max(map(len, report.splitlines())) <= 88
    assert all(text in report for text in ("450 removed", "x[1..9]", "50 kept", "x[490]"))


@given(grammars(), grammars())
def test_the_changes_turn_one_grammar_into_the_other(a, b):
    def weights(grammar):
        return Counter(Choice(rule.name, p) for rule in grammar.rules for p in rule.productions)

    found, patched = gk.diff(a, b), weights(a)
    for change in found.changes:
        patched[change.old] -= change.old_weight
        patched[change.new] += change.new_weight
    assert patched == weights(b)
    assert bool(found) == (a != b)
    assert all(line.isprintable() for line in str(found).split("\n"))
    assert not gk.diff(a, a)
