"""The derivations of many genomes or sentences at once, in compiled code."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from grammarkit.compiled import kernel, subroutine
from grammarkit.genome import chart as charts
from grammarkit.genome.compiled_mapper import derive, render
from grammarkit.genome.decode import MAX_STEPS, buffer_sizes
from grammarkit.genome.encode import MOST_WORK, WORK_PER_BYTE, as_bytes
from grammarkit.genome.mapper import OUT_OF_ROOM
from grammarkit.genome.tables import FlatGrammar, Ints, Tables
from grammarkit.genome.tries import Tries, build_tries

type Array = np.ndarray[Any, Any]

NOT_CODONS = -4
# Steps to spend on finding shortest derivations, over all sentences and for one at least.
_CAREFUL_WORK, _LEAST_WORK = 500_000_000, 5_000
_USUAL_ROOM = 2**16
_ZERO, _NINE, _POINT, _MINUS, _SMALL_A, _SMALL_Z = b"09.-az"

for _function in (
    *(charts.parse, charts.unfold, charts.advance, charts.call_rule, charts.wait, charts.follow),
    *(charts.append, charts.cross_layout, charts.cheapest_finished, charts.is_blank),
):
    subroutine(_function)


class Batch(NamedTuple):
    """Number i is `productions[begin[i]:][:length[i]]`; a negative length says why not."""

    productions: Array
    begin: Array
    length: Array
    ambiguous: Array


def parse_sentences(flat: FlatGrammar, sentences: Sequence[str]) -> Batch:
    """A shortest derivation of each sentence, or any derivation of one that is very ambiguous."""
    start, rule_count, blocks, *columns = build_tries(flat)
    tries = Tries(start, rule_count, blocks, *(np.array(column, np.int64) for column in columns))
    text, bounds = _joined([as_bytes(flat.grammar, sentence) for sentence in sentences])
    work = min(max(_CAREFUL_WORK // max(len(sentences), 1), _LEAST_WORK), MOST_WORK)

    def attempt(rows: Array, room: int, batch: Batch) -> None:
        sizes = (room * charts.ITEM_SIZE, room * charts.CALL_SIZE, rule_count, charts.REGISTERS)
        chart = charts.Chart(*(np.empty(size, np.int64) for size in sizes))
        _parse_rows(tries, text, bounds, rows, work, chart, np.empty(room, np.int64), batch)

    return _in_growing_room(bounds, attempt)


def map_genomes(flat: FlatGrammar, genomes: Sequence[str], wraps: int) -> tuple[Batch, list[str]]:
    """Map genomes written as `[7, 1, 4]` or `7 1 4`. Also gives their sentences, unfiltered."""
    text, bounds = _joined([genome.encode(errors="replace") for genome in genomes])
    codons = np.empty(np.diff(bounds).max(initial=0), np.int64)
    sentences = [""] * len(genomes)

    def attempt(rows: Array, room: int, batch: Batch) -> None:
        spelled, ends = np.empty(4 * len(batch.productions), np.uint8), np.zeros_like(bounds)
        stack = np.empty(room, np.int64)
        _map_rows(flat.arrays, text, bounds, rows, wraps, codons, stack, batch, spelled, ends)
        begin, view = 0, spelled.data
        for row in rows[batch.length[rows] > 0].tolist():
            sentences[row], begin = str(view[begin : ends[row]], errors="replace"), ends[row]

    return _in_growing_room(bounds, attempt), sentences


def _joined(texts: Sequence[bytes]) -> tuple[Array, Array]:
    return np.frombuffer(b"".join(texts), np.uint8), np.cumsum([0, *map(len, texts)])


def _in_growing_room(bounds: Array, attempt: Callable[[Array, int, Batch], None]) -> Batch:
    """Try again, with larger buffers, the rows that ran out of room."""
    count = len(bounds) - 1
    begin, length = np.zeros(count, np.int64), np.full(count, OUT_OF_ROOM)
    batch = Batch(np.empty(0, np.int32), begin, length, np.zeros(count, bool))
    for room in buffer_sizes(_USUAL_ROOM, MAX_STEPS):
        rows = np.flatnonzero(length == OUT_OF_ROOM)
        if not len(rows):
            break
        # Pages that are never written cost nothing.
        written = np.diff(bounds)[rows].sum()
        fresh = np.empty(8 * room + written * 4 * (room // _USUAL_ROOM), np.int32)
        attempt(rows, room, batch._replace(productions=fresh))
        used = length[rows].clip(0).sum()
        begin[rows] += len(batch.productions)
        batch = batch._replace(productions=np.concatenate([batch.productions, fresh[:used]]))
    return batch


@kernel
def _parse_rows(
    tries: Tries,
    text: Ints,
    bounds: Ints,
    rows: Ints,
    work: int,
    chart: charts.Chart,
    stack: Ints,
    batch: Batch,
) -> None:
    end = 0
    for row in rows:
        sentence = text[bounds[row] : bounds[row + 1]]
        outcome, hasty = charts.OUT_OF_WORK, False
        # The same three attempts as for one sentence: careful, hasty, and careful at length.
        for attempt in range(3):
            may_have_missed = hasty and outcome == charts.NO_PARSE
            if may_have_missed or (attempt < 2 and outcome == charts.OUT_OF_WORK):
                hasty = attempt == 1
                allowed = (MOST_WORK if attempt else work) + WORK_PER_BYTE * len(sentence)
                outcome = charts.parse(tries, sentence, allowed, hasty, chart)
        length = outcome if outcome < 0 else chart.items[outcome + charts.COST]
        if length > min(len(stack), len(batch.productions) - end):
            length = OUT_OF_ROOM
        batch.begin[row], batch.length[row] = end, length
        if length > 0:
            ambiguous = charts.unfold(tries, chart, outcome, batch.productions[end:], stack)
            batch.ambiguous[row] = ambiguous or hasty
            end += length


@kernel
def _map_rows(
    tables: Tables,
    text: Ints,
    bounds: Ints,
    rows: Ints,
    wraps: int,
    codons: Ints,
    stack: Ints,
    batch: Batch,
    spelled: Ints,
    spelled_ends: Ints,
) -> None:
    end = spelled_end = 0
    for row in rows:
        length = _read_codons(text[bounds[row] : bounds[row + 1]], codons)
        derivation = batch.productions[end : end + len(stack)]
        if length >= 0:
            length = derive(tables, codons[:length], wraps, derivation, stack)[0]
        if length > 0:
            spelled_ends[row] = render(tables, derivation[:length], spelled, spelled_end, stack)
            if spelled_ends[row] < 0:
                length = OUT_OF_ROOM
        batch.begin[row], batch.length[row] = end, length
        if length > 0:
            end, spelled_end = end + length, spelled_ends[row]


@subroutine
def _read_codons(text: Ints, codons: Ints) -> int:
    """Read whole numbers, whatever is between them, but not the 64 of `np.int64(7)`."""
    count, digits, in_name = 0, 0, False
    for byte in text:
        if _ZERO <= byte <= _NINE:
            if not in_name:
                count += digits == 0
                codons[count - 1] = (codons[count - 1] * 10 if digits else 0) + (byte - _ZERO)
                digits += 1
        elif byte == _MINUS or (byte == _POINT and not in_name):
            return NOT_CODONS
        else:
            digits, in_name = 0, _SMALL_A <= byte <= _SMALL_Z
        if digits > 18:
            return NOT_CODONS
    return count
