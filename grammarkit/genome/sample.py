"""Random sentences. The cost follows their size: the language is never enumerated."""

import random
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice

from grammarkit.errors import GrammarError, Notice, SettingsError
from grammarkit.genome import mapper
from grammarkit.genome.decode import (
    MAX_STEPS,
    buffer_sizes,
    flat_grammar,
    phenotype_of,
    require_count,
)
from grammarkit.genome.tables import FlatGrammar, Tables
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.ranges import open_parameters

USUAL_DEPTH = 10
MOST_SENTENCES = 10_000_000
_USUAL_ROOM = 2**16
_REPEATS_ALLOWED = 1000


def sample(
    grammar: Grammar,
    n: int = 1,
    *,
    seed: int | None = 0,
    depth: int | None = None,
    full: bool = False,
    unique: bool = False,
) -> list[str]:
    """`n` sentences, each choice uniform among the productions that fit in `depth` levels.

    The default depth is 10, or as much more as lets every production appear. `full` prefers
    recursive productions. `unique` drops repeats, and stops early if it finds nothing else.
    """
    require_count("n", n)
    if n > MOST_SENTENCES:
        raise SettingsError(f"{n:,} sentences are over the limit of {MOST_SENTENCES:,}")
    require_count("seed", 0 if seed is None else seed)
    require_count("depth", 0 if depth is None else depth)
    flat = flat_grammar(_with_ranges_bound(grammar) if isinstance(grammar, Grammar) else grammar)
    least = flat.tables.rule_depth[flat.tables.start]
    if depth is None:
        depth = max(USUAL_DEPTH, _depth_for_every_production(flat.tables))
    elif depth < least:
        raise GrammarError(f"no sentence fits in depth {depth}; the minimum depth is {least}")
    sentences = _sentences(flat, depth, full, random.Random(None if seed is None else int(seed)))
    if not unique:
        return list(islice(sentences, n))
    found: dict[str, None] = {}
    repeats = 0
    while len(found) < n and repeats < _REPEATS_ALLOWED + 20 * len(found):
        sentence = next(sentences)
        repeats += sentence in found
        found[sentence] = None
    if len(found) < n:
        warnings.warn(
            f"found only {len(found):,} distinct sentences within depth {depth}",
            Notice,
            stacklevel=2,
        )
    return list(found)


def _with_ranges_bound(grammar: Grammar) -> Grammar:
    """Every range holds 0, so the sentences are right whatever the sizes turn out to be."""
    names = open_parameters(grammar)
    for name in names:
        warnings.warn(
            f"GE_RANGE:{name} has no value, so it gives only 0; "
            f"set it with --param {name}=N, or params= in Python",
            Notice,
            stacklevel=3,
        )
    return grammar.bind(dict.fromkeys(names, 1))


def _sentences(flat: FlatGrammar, depth: int, full: bool, chance: random.Random) -> Iterator[str]:
    tables = flat.tables
    for room in buffer_sizes(_USUAL_ROOM, MAX_STEPS):
        derivation, stack = [0] * room, [0] * room
        while (
            length := mapper.grow(tables, tables.start, depth, full, chance, derivation, stack)
        ) > 0:
            yield phenotype_of(flat, derivation[:length])
    raise GrammarError(
        f"a sentence of depth {depth:,} is over the limit of {MAX_STEPS:,} productions; "
        "try a smaller --depth, or depth= in Python"
    )


def _depth_for_every_production(tables: Tables) -> int:
    above, pending, needed = {tables.start: 0}, deque([tables.start]), 0
    while pending:
        rule = pending.popleft()
        first, end = tables.rule_first[rule : rule + 2]
        needed = max(needed, above[rule] + max(tables.production_depth[first:end]))
        for child in tables.children[tables.child_first[first] : tables.child_first[end]]:
            if child not in above:
                above[child] = above[rule] + 1
                pending.append(child)
    return needed
