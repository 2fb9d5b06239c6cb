import numpy as np
import pytest

import grammarkit as gk
from grammarkit.genome import decode as decoding

WITH_SINGLE_RULE = "<s> ::= <e>\n<e> ::= a<e> | b"


def test_codon_zero_is_a_codon():
    grammar = gk.parse("<s> ::= <b><b>\n<b> ::= n | y")
    found = gk.decode(grammar, [0, 1])
    assert (found.phenotype, found.used_codons) == ("ny", 2)
    assert gk.encode(grammar, "ny") == [0, 1]


def test_the_policy_defaults_from_the_dialect():
    assert gk.decode(gk.parse(WITH_SINGLE_RULE), [0, 1]).phenotype == "ab"
    assert gk.decode(gk.parse(WITH_SINGLE_RULE, dialect="ponyge2"), [0, 1]).phenotype == "b"
    assert gk.decode(gk.parse(WITH_SINGLE_RULE), [0, 1], codons="eager").phenotype == "b"


def test_a_genome_runs_out_unless_it_may_wrap():
    grammar = gk.parse("<s> ::= <b><b><b>\n<b> ::= n | y")
    assert gk.decode(grammar, [1, 0]) is None
    assert gk.decode(grammar, [], wraps=3) is None
    found = gk.decode(grammar, np.array([1, 0]), wraps=1)
    assert (found.phenotype, found.used_codons) == ("yny", 3)


def test_a_very_deep_phenotype_maps_and_encodes():
    grammar, genome = gk.parse("<e> ::= sin(<e>) | x"), [0] * 2000 + [1]
    phenotype = gk.decode(grammar, genome).phenotype
    assert phenotype == "sin(" * 2000 + "x" + ")" * 2000
    assert gk.encode(grammar, phenotype) == genome


def test_buffers_grow_up_to_the_limit(monkeypatch):
    doubling = [f"<r{n}> ::= <r{n + 1}><r{n + 1}>" for n in range(12)]
    grammar = gk.parse("\n".join([*doubling, "<r12> ::= " + "z" * 40]))
    assert gk.decode(grammar, []).phenotype == "z" * 40 * 2**12
    monkeypatch.setattr(decoding, "MAX_STEPS", 1000)
    with pytest.raises(gk.GrammarError, match="limit of 1,000 productions"):
        gk.decode(grammar, [])


def test_codon_values():
    grammar = gk.parse("<s> ::= <GECodonValue>,<GECodonValue-3+9>", dialect="libge")
    assert gk.decode(grammar, [1234, 8]).phenotype == "1234,4"
    assert gk.encode(grammar, "1234,4") == [1234, 1]


@pytest.mark.parametrize("genome", [[-1], [0.5], "12", 7])
def test_bad_genomes_are_refused(genome):
    with pytest.raises(gk.SettingsError):
        gk.decode(gk.parse("<e> ::= a | b"), genome)


def test_a_foreign_genome_needs_its_policy_only_where_that_matters():
    grammar = gk.parse(WITH_SINGLE_RULE)
    assert decoding.decode_foreign(grammar, [1, 1]).phenotype == "b"
    with pytest.raises(gk.SettingsError, match="--codons"):
        decoding.decode_foreign(grammar, [0, 1])
