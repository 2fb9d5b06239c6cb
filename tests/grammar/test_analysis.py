import itertools

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.grammar import analysis, lint, odds, sentences
from grammarkit.grammar.depths import Depths
from grammarkit.grammar.figures import codon_bias, figures
from grammarkit.grammar.ir import Choice, Terminal
from grammarkit.grammar.matching import Matcher
from support.grammars import PLAIN_TEXT, grammars

SMALL = grammars(PLAIN_TEXT, max_rules=4)


def choices_within(grammar, name, depth):
    """The productions in derivations of at most this depth, or None if there is none."""
    found = None
    for production in set(grammar[name].productions) if depth else ():
        below = [choices_within(grammar, used, depth - 1) for used in set(production.uses)]
        if None not in below:
            found = (found or set()).union({Choice(name, production)}, *below)
    return found


@given(SMALL)
def test_graph_facts_agree_with_networkx(grammar):
    graph = nx.DiGraph(dict(grammar.graph))
    closure = nx.transitive_closure(graph)
    on_cycle = set(nx.nodes_with_selfloops(closure))
    assert analysis.reachable(grammar) == {grammar.start, *closure[grammar.start]}
    assert analysis.recursive(grammar) == on_cycle
    assert analysis.unbounded(grammar) == {name for name in graph if on_cycle & set(closure[name])}


@given(grammars(PLAIN_TEXT))
def test_small_and_large_graphs_give_the_same_cycles(grammar):
    # The tail can reach a cycle, and so makes the graph count as large.
    tail = {f"<t{n}>": [f"<t{min(n + 1, 149)}>"] for n in range(150)}
    small, large = (analysis.cycles({**grammar.graph, **more}) for more in ({}, tail))
    assert sorted(map(sorted, [*small, {"<t149>"}])) == sorted(map(sorted, large))


@given(grammars(PLAIN_TEXT))
def test_minimum_and_recursive_depth_agree_with_a_search(grammar):
    depths = Depths(grammar)
    within = {limit: choices_within(grammar, grammar.start, limit) for limit in range(1, 6)}
    assert depths.minimum == min(limit for limit, usable in within.items() if usable)
    recursing = [
        limit for limit, usable in within.items() if any(map(depths.recurses, usable or ()))
    ]
    assert min(recursing, default=6) == min(depths.recursive() or 6, 6)
    lengths = analysis.shortest(grammar)
    assert analysis.nullable(grammar) == {name for name in lengths if not lengths[name][0]}


@given(SMALL, st.integers(1, 4))
def test_a_depth_limit_shuts_out_what_no_tree_of_that_depth_uses(grammar, limit):
    depths, usable = Depths(grammar), choices_within(grammar, grammar.start, limit)
    live = {choice for choice in grammar.choices() if choice.rule in analysis.reachable(grammar)}
    assert (usable is not None) == (depths.minimum <= limit)
    assert set(depths.beyond(limit)) == live - (usable or set())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<s> ::= <d><d>\n<d> ::= 4 | 5", "4 sentences"),
        ('<s> ::= <d><d>\n<d> ::= a | "" | a', "3 sentences"),
        ("<s> ::= a\n<unused> ::= a<unused> | a", "1 sentence"),
        ("<s> ::= " + "<d>" * 20 + "\n<d> ::= 0 | 1", "at most 1,048,576 sentences"),
        ("<s> ::= <s> | a", "finite"),
        ('<s> ::= <s><e> | a\n<e> ::= ""', "finite"),
        ("<s> ::= <s><s> | a", "infinite"),
        ("<s> ::= <t> | a\n<t> ::= <s>!", "infinite"),
    ],
)
def test_language_size(text, expected):
    assert str(sentences.language(gk.parse(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "<e> ::= <e> | <e>+<e> | x",
        "<a> ::= <b> | x\n<b> ::= <a>",
        '<a> ::= <n><a> | x\n<n> ::= "" | y',
    ],
)
def test_a_rule_that_derives_itself_draws_a_warning(text):
    (warning,) = lint.warnings(gk.parse(text))
    assert (warning.code, warning.location.line, warning.location.column) == ("self-deriving", 1, 9)


@pytest.mark.parametrize("codons", ["lazy", "eager"])
@pytest.mark.parametrize(
    "text",
    ["<e> ::= <e><e> | x", "<s> ::= <t><t>\n<t> ::= <u> | a\n<u> ::= <s>!", "<s> ::= a"],
)
def test_the_odds_are_those_of_trying_every_genome(monkeypatch, text, codons):
    monkeypatch.setattr(odds, "GENOME_LENGTH", 9)
    grammar = gk.parse(text)
    found = [gk.decode(grammar, g, codons=codons) for g in itertools.product([0, 1], repeat=9)]
    used = sorted(mapped.used_codons for mapped in found if mapped)
    expected = pytest.approx(len(used) / len(found)), used[(len(used) - 1) // 2], True
    assert odds.mapping_odds(grammar, codons) == expected


def test_sampled_odds_are_close_to_the_exact_ones(monkeypatch):
    exact = odds.mapping_odds(gk.load("extended"))
    monkeypatch.setattr(odds, "_MOST_TERMS", 0)
    sampled = odds.mapping_odds(gk.load("extended"))
    assert not sampled.exact
    assert sampled.chance == pytest.approx(exact.chance, abs=0.02)
    assert sampled.median_codons == pytest.approx(exact.median_codons, abs=1)


def test_codon_bias():
    assert codon_bias(4, 256) == 0
    assert codon_bias(3, 256) == pytest.approx(86 / 85 - 1)
    assert codon_bias(300, 256) is None


def test_depths_of_a_grammar_worked_out_by_hand():
    found = figures(gk.parse("<s> ::= <l>\n<l> ::= <l>,<i> | <i>\n<i> ::= u | v"), depth_limit=3)
    assert (found.minimum_depth, found.recursive_depth, found.maximum_depth) == (3, 4, None)
    assert [p.text for r in found.rules for p in r.productions if not p.within_limit] == ["<l>,<i>"]


@pytest.mark.parametrize(
    ("count", "body", "size"),
    [(60, "<r{0}>a | <r{0}>b", 2**60), (5000, "<r{0}>", 1), (2000, "<r{0}><r{0}> | a", None)],
)
def test_long_chains_need_neither_recursion_nor_exponential_time(count, body, size):
    rules = [f"<r{n}> ::= {body.format(n + 1)}" for n in range(count)]
    grammar = gk.parse("\n".join([*rules, f"<r{count}> ::= z"]))
    found = figures(grammar)
    assert (found.maximum_depth, found.language.size) == (count + 1, size)
    assert lint.warnings(grammar) == []


@given(grammars(PLAIN_TEXT, max_rules=3, finite=True))
def test_an_example_is_a_shortest_sentence_that_uses_its_production(grammar):
    def derive(name):
        """The shortest sentence for each set of productions used."""
        found = {}
        for production in set(grammar[name].productions):
            partial = {frozenset([Choice(name, production)]): ""}
            for symbol in production.symbols:
                tails = (
                    {frozenset(): symbol.text}
                    if isinstance(symbol, Terminal)
                    else derive(symbol.name)
                )
                pairs = [(a | b, x + y) for a, x in partial.items() for b, y in tails.items()]
                partial = dict(sorted(pairs, key=lambda pair: -len(pair[1])))
            found |= partial
        return found

    derivations, examples = derive(grammar.start), sentences.Examples(grammar)
    for choice in grammar.choices():
        lengths = [len(text) for used, text in derivations.items() if choice in used]
        example = examples.of(choice)
        assert (None if example is None else len(example)) == min(lengths, default=None)


def test_keys_match_exactly_then_without_blanks_then_in_any_rule():
    matcher = Matcher(gk.parse("<a> ::= f(<b>, 1) | x | a b | a  b\n<b> ::= x | y\n<c> ::= 'p|q'"))
    assert str(matcher.find("<b>", "x")) == "<b> ::= x"
    assert str(matcher.find("<a>", "f(<b>,1)")) == "<a> ::= f(<b>, 1)"
    assert str(matcher.find("<gone>", "y")) == "<b> ::= y"
    assert matcher.find("<c>", "p|q") == matcher.find("<c>", '"p|q"') is not None
    assert matcher.find("<gone>", "x") is None
    assert matcher.find("<a>", "ab") is None
    assert list(matcher.match([("<gone>", "y"), ("<b>", "y")])) == [("<b>", "y")]
    assert str(matcher.nearest("<a>", "g(<b>, 1)")) == "<a> ::= f(<b>, 1)"
