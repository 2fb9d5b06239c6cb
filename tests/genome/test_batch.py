from hypothesis import given

import grammarkit as gk
from grammarkit.genome import batch as batches
from grammarkit.genome.decode import derivation_of, flat_grammar
from grammarkit.genome.encode import parse_sentence
from grammarkit.genome.mapper import OUT_OF_CODONS
from support.grammars import grammars


def derivations(batch):
    spans = zip(batch.begin, batch.length, strict=True)
    return [batch.productions[begin:][:n].tolist() if n > 0 else n for begin, n in spans]


@given(grammars())
def test_compiled_and_plain_agree(grammar):
    flat = flat_grammar(grammar)
    sentences = [text for text in gk.sample(grammar, 4, depth=5) if len(text) < 60]
    plain = [parse_sentence(flat, text) for text in sentences]
    parsed = batches.parse_sentences(flat, [*sentences, "~"])
    assert derivations(parsed) == [*(parse.derivation for parse in plain), -1]
    assert parsed.ambiguous[:-1].tolist() == [parse.ambiguous for parse in plain]
    genomes = [gk.encode(grammar, text) for text in sentences]
    mapped, spelled = batches.map_genomes(flat, list(map(str, genomes)), 0)
    assert spelled == sentences
    assert derivations(mapped) == [derivation_of(flat, genome)[0] for genome in genomes]


def test_genomes_as_tools_print_them():
    flat = flat_grammar(gk.parse("<s> ::= <b><b>\n<b> ::= n | y"))
    good = ["[10, 1]", "[ 10   1]", "10;1", "[np.int64(10), np.int64(1)]", "array([10, 1])"]
    bad = ["[0 1 ... 4]", "0.5 1", "-1 1", "9" * 30]
    batch, spelled = batches.map_genomes(flat, [*good, *bad, "7"], 0)
    assert spelled[: len(good)] == ["ny"] * len(good)
    assert batch.length[len(good) :].tolist() == [batches.NOT_CODONS] * len(bad) + [OUT_OF_CODONS]


def test_a_reading_that_haste_drops_is_still_found(monkeypatch):
    monkeypatch.setattr(batches, "_CAREFUL_WORK", 0)
    flat = flat_grammar(gk.parse("<s> ::= i<s>e<s> | i<s> | c"))
    parsed = batches.parse_sentences(flat, ["i" * 120 + "c" + "ec" * 100])
    assert parsed.length.tolist() == [221]


def test_rows_that_need_more_room_get_it():
    flat = flat_grammar(gk.parse("<s> ::= a<s> | b"))
    sentences = ["ab", "a" * 100_000 + "b", "b"]
    assert derivations(batches.parse_sentences(flat, sentences)) == [
        [0, 1],
        [0] * 100_000 + [1],
        [1],
    ]
    assert batches.map_genomes(flat, ["0 1", "0 " * 100_000 + "1", "1"], 0)[1] == sentences
