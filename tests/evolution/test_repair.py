import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.evolution.examples import multiplexer
from grammarkit.passes import Remove
from support.evolution import (
    assert_genomes_give_the_derivations,
    choices_used,
    genomes,
    phenotypes,
    prunings,
    rugged,
    started,
)
from support.grammars import PLAIN_TEXT, grammars

WRAPPING = {"initialisation": "random", "genome_length": 4, "wraps": 2}
WRAPPING |= {"crossover": "one-point", "mutation": "codon"}


@given(
    grammars(PLAIN_TEXT),
    st.sampled_from([{}, WRAPPING]),
    st.sampled_from(["lazy", "eager"]),
    st.booleans(),
    st.data(),
)
def test_a_population_is_carried_over_as_each_genome_would_be(grammar, changes, codons, mend, data):
    engine = started(grammar, steps=1, population_size=15, init_depth=6, codons=codons, **changes)
    for _ in range(data.draw(st.integers(1, 2))):
        before, grammar = engine.population, engine.grammar
        gone, smaller = data.draw(prunings(grammar))
        after, hit = engine.under(smaller, engine.population, mend=mend)
        assert_genomes_give_the_derivations(after)
        for index, genome in enumerate(genomes(before)):
            text = after.phenotype(index)
            assert hit[index] == (
                gone in choices_used(before.genetics.flat, before.derivation(index))
            )
            assert after.loss[index] == (np.inf if text is None else rugged(text))
            if hit[index]:
                assert text is not None if mend else after.genome(index) == genome
            elif before.derivation(index):
                assert text == before.phenotype(index)
                moved = gk.larm(
                    genome, grammar, smaller, codons=codons, wraps=engine.settings.wraps
                )
                assert after.genome(index) == moved
        engine.adopt(after)


@pytest.mark.parametrize(
    ("gone", "sentence", "mended"),
    [
        ("f(<e>)", "(f(f(x))+f(y))", {"(x+y)"}),
        ("(<e>+<e>)", "f((x+f(y)))", {"f(x)", "f(f(y))"}),
        ("g(<e>)", "(g(f(x))+y)", {"(f(x)+y)"}),
        ("x", "(x+f(z))", {"(y+f(z))", "(z+f(z))"}),
        ("[<n>]", "f([1])", {"f(x)", "f(y)", "f(z)"}),
    ],
)
def test_a_pruned_node_is_bypassed_swapped_or_regrown(gone, sentence, mended):
    grammar = gk.parse(
        "<e> ::= (<e>+<e>) | f(<e>) | <call> | <leaf>\n<call> ::= g(<e>) | h(<e>)\n"
        "<leaf> ::= x | y | z | [<n>]\n<n> ::= 1 | 2"
    )
    copies = [gk.encode(grammar, sentence)] * 40
    engine = started(grammar, genomes=copies, distinct=False)
    assert (
        set(phenotypes(engine.under(Remove(gone)(grammar), engine.population, mend=True)[0]))
        == mended
    )


def test_the_mended_are_fitter_than_the_remapped():
    grammar = gk.load("multiplexer")
    engine = started(grammar, multiplexer.fitness, steps=8, population_size=200)
    for gate in ("flip", "drop", "leak", "either"):
        (mended, hit), (remapped, _) = (
            engine.under(Remove(gate)(grammar), engine.population, mend=m) for m in (True, False)
        )
        assert np.median(mended.loss[hit]) < np.median(remapped.loss[hit])
