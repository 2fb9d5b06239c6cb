from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.genome import encode as encoding
from grammarkit.genome.decode import flat_grammar
from grammarkit.genome.encode import parse_sentence
from support.corpus import readable_grammars
from support.grammars import grammars
from support.languages import short_sentences

LETTERS = st.sampled_from(["a", "b", "ab"])
LAYOUT = st.sampled_from(["a", "b ", " c", "{:", ":}", "{::}", "\n", "\n  ", "\t", " "])


@given(grammars(), st.sampled_from(["lazy", "eager"]))
def test_decoding_undoes_encoding(grammar, codons):
    for sentence in gk.sample(grammar, 3, depth=6):
        if len(sentence) < 200:
            genome = gk.encode(grammar, sentence, codons=codons)
            found = gk.decode(grammar, genome, codons=codons)
            assert (found.phenotype, found.used_codons) == (sentence, len(genome))


@given(grammars(LAYOUT, max_rules=3))
def test_encoding_sees_through_the_block_filter(grammar):
    grammar = replace(grammar, blocks=True)
    for sentence in gk.sample(grammar, 3, depth=5):
        if len(sentence) < 60:
            assert gk.decode(grammar, gk.encode(grammar, sentence)).phenotype == sentence


@given(grammars(LETTERS, max_rules=4), st.lists(st.text("ab", max_size=4), max_size=6))
def test_just_the_sentences_are_encoded_and_by_the_fewest_productions(grammar, texts):
    language = short_sentences(grammar, 4)
    for text in {*texts, *language}:
        if text in language:
            assert len(gk.encode(grammar, text, codons="eager")) == language[text]
        else:
            with pytest.raises(gk.GrammarError, match="not a sentence"):
                gk.encode(grammar, text)


@pytest.mark.parametrize(
    ("text", "sentence", "ambiguous"),
    [
        ("<e> ::= <e>+<e> | x", "x+x", False),
        ("<e> ::= <e>+<e> | x", "x+x+x", True),
        ("<e> ::= <e>+x | x | x", "x+x+x", False),
        ("<e> ::= <e> | x", "x", True),
        ('<s> ::= <a><a>\n<a> ::= x | ""', "x", True),
    ],
)
def test_ambiguity_is_reported(text, sentence, ambiguous):
    assert parse_sentence(flat_grammar(gk.parse(text)), sentence).ambiguous == ambiguous


def test_indentation_decides_which_block_a_line_is_in():
    grammar = gk.parse("<c> ::= <s> | <s>{::}<c>\n<s> ::= a | if:{:<c>:}", blocks=True)
    assert gk.encode(grammar, "if:\n  a\n  a") == [0, 1, 1, 0, 0, 0]
    assert gk.encode(grammar, "if:\n  a\na") == [1, 1, 0, 0, 0, 0]
    with pytest.raises(gk.GrammarError, match=r"sentence:2:5.*(?s:.*)indentation"):
        gk.encode(grammar, "if:\n    a")


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("<s> ::= <c><s> | <c>\n<c> ::= a | b", "ab" * 2000),
        ("<s> ::= <s><c> | <c>\n<c> ::= a | b", "ab" * 2000),
        ("<e> ::= <e>+<e> | <e>*<e> | (<e>) | x", "+".join(["x*(x+x)"] * 300)),
    ],
    ids=["right", "left", "ambiguous"],
)
def test_long_sentences(text, sentence):
    grammar = gk.parse(text)
    assert gk.decode(grammar, gk.encode(grammar, sentence)).phenotype == sentence


@pytest.mark.parametrize(
    ("sentence", "place", "words"),
    [
        ("sin(x+é)", 7, "'é)' cannot come here"),
        ("sin(x", 6, "expects ')' or '+'"),
        ("x)", 2, "expects '+' or the end"),
        ("", 1, "it ends too early"),
    ],
)
def test_a_non_sentence_is_shown_where_it_goes_wrong(sentence, place, words):
    with pytest.raises(gk.GrammarError) as caught:
        gk.encode(gk.parse("<e> ::= <e>+<e> | sin(<e>) | x | è"), sentence)
    assert caught.value.diagnostics[0].location.column == place
    assert words in str(caught.value)


def test_a_reading_that_haste_drops_is_still_found(monkeypatch):
    monkeypatch.setattr(encoding, "_CAREFUL_WORK", 0)
    monkeypatch.setattr(encoding, "WORK_PER_BYTE", 0)
    grammar = gk.parse("<s> ::= i<s>e<s> | i<s> | c")
    assert gk.decode(grammar, gk.encode(grammar, "iiiicecec")).phenotype == "iiiicecec"


def test_a_wide_rule_gets_wide_codons():
    assert gk.encode(gk.parse("<i> ::= GE_RANGE:300"), "299") == [299]


def test_grape_gets_the_spare_codon_that_its_mapper_needs():
    text = "<e> ::= <x> | y\n<x> ::= x"
    assert gk.encode(gk.parse(text), "x") == [0]
    assert gk.encode(gk.parse(text, dialect="grape"), "x") == [0, 0]


def test_sentences_of_public_grammars(reference):
    for name, grammar in readable_grammars(reference).items():
        for sentence in gk.sample(grammar, 2):
            assert gk.decode(grammar, gk.encode(grammar, sentence)).phenotype == sentence, name
