import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.genome.decode import derivation_of, flat_grammar
from grammarkit.passes import Remove
from support.evolution import choices_used, prunings
from support.grammars import PLAIN_TEXT, grammars

GRAMMAR = gk.parse("<e> ::= f(<e>) | g(<e>) | <e>+<e> | <v>\n<v> ::= x | y")
GENOMES = st.lists(st.lists(st.integers(0, 1000), min_size=1, max_size=25), min_size=5, max_size=10)


@settings(max_examples=120)
@given(
    grammars(PLAIN_TEXT), GENOMES, st.sampled_from(["lazy", "eager"]), st.integers(0, 2), st.data()
)
def test_whoever_did_not_use_the_production_keeps_the_phenotype(
    grammar, genomes, codons, wraps, data
):
    mapping = {"codons": codons, "wraps": wraps}
    gone, smaller = data.draw(prunings(grammar))
    flat = flat_grammar(grammar, codons)
    for genome in genomes:
        derivation, used = derivation_of(flat, genome, wraps)
        moved = gk.larm(genome, grammar, smaller, **mapping)
        if derivation is None or gone in choices_used(flat, derivation):
            assert moved is None
        else:
            found = gk.decode(smaller, moved, **mapping)
            assert found.phenotype == gk.decode(grammar, genome, **mapping).phenotype
            assert moved[found.used_codons :] == genome[used:]


@given(grammars(PLAIN_TEXT), GENOMES, st.sampled_from(["lazy", "eager"]), st.data())
def test_prunings_in_a_row_equal_one_pruning_of_both(grammar, genomes, codons, data):
    _, smaller = data.draw(prunings(grammar))
    _, smallest = data.draw(prunings(smaller))
    for genome in genomes:
        once = gk.larm(genome, grammar, smallest, codons=codons, wraps=1)
        halfway = gk.larm(genome, grammar, smaller, codons=codons, wraps=1)
        twice = None if halfway is None else gk.larm(halfway, smaller, smallest, codons=codons)
        assert once == twice


def test_without_it_phenotypes_change():
    genome, smaller = [2, 1, 3, 0, 3, 1], Remove("f(<e>)")(GRAMMAR)
    assert gk.decode(GRAMMAR, genome).phenotype == "g(x)+y"
    assert gk.decode(smaller, genome).phenotype == "y"
    assert gk.larm(genome, GRAMMAR, smaller) == [1, 0, 2, 0, 2, 1]


@pytest.mark.parametrize(
    ("codons", "wanted"), [("lazy", [2, 3, 3, 9]), ("eager", [2, 3, 0, 3, 0, 9])]
)
def test_a_rule_that_falls_to_one_alternative(codons, wanted):
    assert gk.larm([2, 3, 1, 3, 1, 9], GRAMMAR, Remove("x")(GRAMMAR), codons=codons) == wanted


def test_repeated_alternatives_keep_their_places():
    grammar, smaller = gk.parse("<s> ::= a | b | a | c | b"), gk.parse("<s> ::= b | c | b")
    assert [gk.larm([codon], grammar, smaller) for codon in range(5)] == [None, [0], None, [1], [2]]


def test_rules_that_become_unreachable():
    grammar = gk.parse("<s> ::= <a> | <b> | z\n<a> ::= p | q\n<b> ::= r | s")
    smaller = Remove("<a>")(grammar)
    assert "<a>" not in smaller
    assert gk.decode(smaller, gk.larm([1, 1], grammar, smaller)).phenotype == "s"
    assert gk.larm([0, 1], grammar, smaller) is None


def test_a_wrapped_genome_is_written_out_in_full():
    grammar = gk.parse("<s> ::= <b><b><b>\n<b> ::= k | n | y")
    assert gk.larm([1, 2], grammar, Remove("k")(grammar), wraps=1) == [0, 1, 0]
