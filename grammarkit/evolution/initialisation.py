"""The first generation."""

from collections.abc import Sequence

import numpy as np

from grammarkit.compiled import kernel, subroutine
from grammarkit.errors import SettingsError
from grammarkit.evolution.genetics import Genetics
from grammarkit.evolution.population import Population, Records, blank
from grammarkit.genome.compiled_mapper import grow, pick, write_codons
from grammarkit.genome.dice import Dice
from grammarkit.genome.mapper import OUT_OF_ROOM, Chance
from grammarkit.genome.tables import Ints, Tables

_GROW, _FULL, _PI_GROW = range(3)
_DEFAULT_EXTRA_LEVELS = 5


def initialise(
    genetics: Genetics, chance: np.random.Generator, seeds: Sequence[Sequence[int]] = ()
) -> Population:
    """A mapped population that starts with the genomes in `seeds`."""
    settings = genetics.settings
    count = settings.population_size - len(seeds)
    if settings.initialisation == "random":
        shape = (count, min(settings.genome_length, settings.max_codons))
        return Population.of(
            genetics, [*seeds, *chance.integers(genetics.codon_values, size=shape)]
        )
    lowest, highest = _depths(genetics)
    if not settings.ramp:
        lowest = highest
    number = np.arange(count)
    methods = {"grow": _GROW, "full": _FULL, "pi-grow": _PI_GROW, "sensible": number % 2}
    derivation, stack = genetics.scratch()
    seeded = Population.of(genetics, seeds)
    grown = seeded.having(blank(count)).filled(
        _plant,
        genetics.max_nodes + settings.max_codons,
        genetics.flat.arrays,
        highest - number // 2 % (highest - lowest + 1),
        np.full(count, methods[settings.initialisation]),
        genetics.codon_values,
        int(settings.max_codons),
        float(settings.tail),
        Dice.of(chance),
        derivation,
        stack,
        np.empty((genetics.max_nodes, 2), np.int64),
    )
    return grown.having(np.concatenate((seeded.individuals, grown.individuals))).mapped()


def _depths(genetics: Genetics) -> tuple[int, int]:
    settings, tables = genetics.settings, genetics.flat.tables
    needed = tables.rule_depth[tables.start]
    for name, depth in (("init_depth", settings.init_depth), ("max_depth", settings.max_depth)):
        if depth is not None and depth < needed:
            raise SettingsError(
                f"{name} is {depth}, but this grammar's shallowest sentence has depth {needed}; "
                f"give at least {needed}"
            )
    # Deep enough for every production to have its turn.
    highest = settings.init_depth or max(tables.production_depth) + _DEFAULT_EXTRA_LEVELS
    highest = min(highest, settings.max_depth or highest)
    return min(needed + 1, highest), highest


@kernel
def _plant(
    individuals: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    tables: Tables,
    depths: Ints,
    methods: Ints,
    codon_values: int,
    max_codons: int,
    tail: float,
    chance: Chance,
    derivation: Ints,
    stack: Ints,
    tree: Ints,
) -> tuple[int, int]:
    while done < len(individuals) and end <= last:
        # Trees start well inside the limit, and get more room only if the grammar needs it.
        nodes, room = OUT_OF_ROOM, max_codons // 4 + 1
        while nodes < 0 and room < len(derivation):
            room *= 2
            if methods[done] == _PI_GROW:
                nodes = _grow_anywhere(tables, depths[done], chance, derivation[:room], stack, tree)
            else:
                full = methods[done] == _FULL
                nodes = grow(
                    tables, tables.start, depths[done], full, chance, derivation[:room], stack
                )
        stop = write_codons(tables, derivation[: max(nodes, 0)], codon_values, chance, cells, end)
        length = min(int((stop - end) * (1 + tail)), max_codons)
        for position in range(stop, end + length):
            cells[position] = int(chance.random() * codon_values)
        individuals[done].genome, individuals[done].length = end, length
        end += length
        done += 1
    return done, end


@subroutine
def _grow_anywhere(
    tables: Tables, depth: int, chance: Chance, derivation: Ints, stack: Ints, tree: Ints
) -> int:
    """Position-independent grow: expand open nodes in random order, and see that one gets deep.

    An open node's row in `tree` is its rule and levels left; then its production and first child.
    """
    tree[0, 0], tree[0, 1], stack[0] = tables.start, depth, 0
    size = pending = 1
    growing = int(_can_grow(tables.recursive_first, tables.start))
    reached = False
    while pending:
        slot = int(chance.random() * pending)
        node = stack[slot]
        pending -= 1
        stack[slot] = stack[pending]
        rule, levels = tree[node, 0], tree[node, 1]
        growing -= _can_grow(tables.recursive_first, rule)
        if levels < tables.rule_depth[rule] or 2 * size > len(derivation):
            levels = tables.rule_depth[rule]
        production = pick(tables, rule, levels, not (reached or growing), chance)
        reached |= tables.production_depth[production] == levels
        tree[node, 0], tree[node, 1] = production, size
        for child in tables.children[
            tables.child_first[production] : tables.child_first[production + 1]
        ]:
            if size + 1 >= len(derivation):
                return OUT_OF_ROOM
            tree[size, 0], tree[size, 1], stack[pending] = child, levels - 1, size
            growing += _can_grow(tables.recursive_first, child)
            size += 1
            pending += 1
    stack[0], pending = 0, 1
    for position in range(size):
        pending -= 1
        production, first = tree[stack[pending], 0], tree[stack[pending], 1]
        derivation[position] = production
        count = tables.child_first[production + 1] - tables.child_first[production]
        while count:
            count -= 1
            stack[pending] = first + count
            pending += 1
    return size


@subroutine
def _can_grow(recursive_first: Ints, rule: int) -> bool:
    return bool(recursive_first[rule] < recursive_first[rule + 1])
