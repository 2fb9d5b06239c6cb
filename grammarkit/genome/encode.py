"""From a sentence to a genome that maps to it."""

import functools
import re
from array import array
from collections.abc import Iterable
from typing import NamedTuple

from grammarkit.errors import Diagnostic, GrammarError, SettingsError
from grammarkit.genome import chart as charts
from grammarkit.genome.decode import MAX_STEPS, buffer_sizes, flat_grammar, phenotype_of
from grammarkit.genome.tables import BYTE_VALUES, CodonPolicy, FlatGrammar, flatten
from grammarkit.genome.tries import CLOSE, OPEN, Tries, build_tries
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import Grammar, Source, Span
from grammarkit.grammar.ranges import LARGEST_RANGE

MAX_SENTENCE_BYTES = 2**20
MAX_CHART_ITEMS = 2**22
# Steps to spend on a shortest derivation at first, and on each of the two later attempts.
_CAREFUL_WORK, WORK_PER_BYTE, MOST_WORK = 500_000, 50, 20_000_000
_EXPECTED_SHOWN = 12


class Parse(NamedTuple):
    derivation: list[int]
    ambiguous: bool


def encode(grammar: Grammar, text: str, *, codons: CodonPolicy | None = None) -> list[int]:
    """A genome that decodes to `text`, by a derivation with the fewest productions.

    Raises GrammarError, with the place, if `text` is not a sentence of the grammar.
    """
    if not isinstance(text, str):
        raise SettingsError(f"the sentence must be text, got {text!r:.60}")
    flat = flat_grammar(grammar, codons)
    if len(flat.tables.rule_width) > len(grammar.rules):
        # A bare <GECodonValue> needs a production for each number that it may have written.
        largest = max(map(int, re.findall(r"[0-9]{1,6}", text)), default=0)
        if largest >= BYTE_VALUES:
            flat = flatten(grammar, codons, codon_values=min(largest, LARGEST_RANGE) + 1)
    return genome_of(flat, parse_sentence(flat, text).derivation)


def genome_of(flat: FlatGrammar, derivation: Iterable[int]) -> list[int]:
    """The least codons that choose a derivation's productions."""
    tables, genome, rule = flat.tables, [], flat.tables.start
    for production in derivation:
        rule = tables.production_rule[production]
        if tables.takes_codon[rule]:
            genome.append(production - tables.rule_first[rule])
    # GRAPE gives up at the last codon, even if no rule that is left would take one.
    return (
        [*genome, 0] if flat.grammar.dialect == "grape" and not tables.takes_codon[rule] else genome
    )


def parse_sentence(flat: FlatGrammar, text: str) -> Parse:
    """A shortest derivation of `text`, and whether there are others."""
    text = finish_phenotype(flat.grammar, text)
    data, tries = as_bytes(flat.grammar, text), _tries(flat)
    if len(data) > MAX_SENTENCE_BYTES:
        raise GrammarError(f"the sentence is over the limit of {MAX_SENTENCE_BYTES // 2**20} MiB")
    chart, outcome = _run(tries, data, _CAREFUL_WORK, hasty=False)
    if hasty := outcome < charts.NO_PARSE:
        chart, outcome = _run(tries, data, MOST_WORK, hasty=True)
        if outcome == charts.NO_PARSE:
            # Haste may have dropped the only reading that works.
            chart, outcome = _run(tries, data, MOST_WORK, hasty=False)
    if outcome == charts.NO_PARSE:
        raise _not_a_sentence(tries, data, chart.registers[charts.POSITION])
    if outcome < 0:
        raise GrammarError(
            "found no derivation within the limit on work: either this is not a sentence of the "
            "grammar, or it is too long for so ambiguous a grammar; try a shorter part of it"
        )
    length = chart.items[outcome + charts.COST]
    if length > MAX_STEPS:
        raise GrammarError(f"the derivation is over the limit of {MAX_STEPS:,} productions")
    derivation = [0] * length
    ambiguous = charts.unfold(tries, chart, outcome, derivation, [0] * length)
    if flat.grammar.blocks and phenotype_of(flat, derivation) != text:
        raise GrammarError("the grammar derives this text only with other indentation")
    return Parse(derivation, ambiguous or hasty)


def as_bytes(grammar: Grammar, text: str) -> bytes:
    """What the parser reads. With blocks, the first line follows a break as the others do."""
    return ("\n" * grammar.blocks + text).encode(errors="surrogatepass")


@functools.lru_cache(maxsize=2)
def _tries(flat: FlatGrammar) -> Tries:
    return build_tries(flat)


def _run(tries: Tries, data: bytes, work: int, *, hasty: bool) -> tuple[charts.Chart, int]:
    for room in buffer_sizes(16 * len(data), MAX_CHART_ITEMS):
        items, links = (array("i", [0]) * (room * n) for n in (charts.ITEM_SIZE, charts.CALL_SIZE))
        chart = charts.Chart(items, links, [0] * tries.rule_count, [0] * charts.REGISTERS)
        outcome = charts.parse(tries, data, work + WORK_PER_BYTE * len(data), hasty, chart)
        if outcome != charts.OUT_OF_ROOM:
            break
    return chart, outcome


def _not_a_sentence(tries: Tries, data: bytes, position: int) -> GrammarError:
    # Looking ahead left out the very items that tell what could have come.
    blind = tries._replace(ahead=[-1] * len(tries.ahead))
    while 0 < position < len(data) and data[position] & 0xC0 == 0x80:
        position -= 1
    chart, outcome = _run(blind, data[:position], _CAREFUL_WORK * 4, hasty=False)
    last = range(
        chart.registers[charts.FIRST_ITEM], chart.registers[charts.ITEMS], charts.ITEM_SIZE
    )
    nodes = {chart.items[item + charts.NODE] for item in last} if outcome >= charts.NO_PARSE else ()
    expected = sorted({*_continuations(tries, node) for node in nodes}) + ["the end"] * (
        outcome >= 0
    )
    if len(expected) > _EXPECTED_SHOWN:
        expected[_EXPECTED_SHOWN:] = [f"{len(expected) - _EXPECTED_SHOWN} more"]
    text, done = (part[tries.blocks :].decode(errors="replace") for part in (data, data[:position]))
    rest = text[len(done) :]
    found = f"{rest[:20]!r} cannot come here" if rest else "it ends too early"
    options = " or ".join(filter(None, [", ".join(expected[:-1]), *expected[-1:]]))
    if tries.blocks and not done.rpartition("\n")[2].strip():
        options += ", at the right indentation"
    return GrammarError(
        Diagnostic(
            f"not a sentence of the grammar: {found}",
            f"the grammar expects {options}" if expected else "",
            Source("sentence", text).locate(Span(len(done), len(done) + 1)),
            code="not-a-sentence",
        )
    )


def _continuations(tries: Tries, node: int) -> Iterable[str]:
    """The text along each edge from a node, as far as there is no choice."""
    for edge in range(tries.byte_first[node], tries.byte_first[node + 1]):
        labels = [tries.bytes[edge]]
        while len(labels) < 20:
            target = tries.byte_target[edge]
            edge, end = tries.byte_first[target : target + 2]
            calls = tries.call_first[target + 1] - tries.call_first[target]
            if end - edge != 1 or calls or tries.production[target] >= 0:
                break
            labels.append(tries.bytes[edge])
        spelled = bytes(ord("\n") if label in (OPEN, CLOSE) else label for label in labels)
        yield repr(spelled.decode(errors="replace"))
