"""A population as flat arrays: one record for each individual, pointing into shared cells.

Cells are only ever appended, so an earlier population stays whole while its successor is bred, and
a child can point at its parent's derivation.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel, subroutine
from grammarkit.evolution.genetics import Genetics
from grammarkit.genome import compiled_mapper
from grammarkit.genome.decode import phenotype_of
from grammarkit.genome.tables import Ints, Tables
from grammarkit.ranking.frequency import Derivations

type Records = Any

INDIVIDUAL = np.dtype(
    [
        ("genome", np.int64),  # where its codons begin
        ("length", np.int64),
        ("tree", np.int64),  # where its derivation begins
        ("nodes", np.int64),  # 0 if it has none
        ("used", np.int64),  # codons read, or UNMAPPED
        ("key", np.uint64),  # a hash of the derivation that survives pruning; 0 if there is none
        ("loss", np.float64),
        ("regime", np.int64),
    ]
)
UNMAPPED = -1
_MIXER, _SHIFT, _ONE = np.uint64(0x9E3779B97F4A7C15), np.uint64(29), np.uint64(1)
# Cells hold this many times what is alive, so that tidying up is rare.
_SLACK = 8


def blank(count: int) -> Records:
    individuals = np.zeros(count, INDIVIDUAL)
    individuals["used"], individuals["loss"] = UNMAPPED, np.inf
    return individuals


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Population:
    """Individuals of one grammar. Between generations they are sorted, best first."""

    genetics: Genetics
    individuals: Records
    cells: NDArray[np.int32]
    end: int

    @classmethod
    def empty(cls, genetics: Genetics, individuals: Records) -> Population:
        return cls(genetics, individuals, np.empty(0, np.int32), 0)

    @classmethod
    def of(cls, genetics: Genetics, genomes: Iterable[Sequence[int]]) -> Population:
        """Map the genomes."""
        arrays = [np.asarray(genome, np.int32) for genome in genomes]
        individuals = blank(len(arrays))
        individuals["length"] = [len(genome) for genome in arrays]
        individuals["genome"] = individuals["length"].cumsum() - individuals["length"]
        cells = np.concatenate([np.empty(0, np.int32), *arrays])
        return cls(genetics, individuals, cells, len(cells)).mapped()

    def __len__(self) -> int:
        return len(self.individuals)

    def __repr__(self) -> str:
        return f"<Population of {len(self)}>"

    @property
    def loss(self) -> NDArray[np.float64]:
        loss: NDArray[np.float64] = self.individuals["loss"]
        return loss

    @property
    def keys(self) -> NDArray[np.uint64]:
        keys: NDArray[np.uint64] = self.individuals["key"]
        return keys

    @property
    def derivations(self) -> Derivations:
        return Derivations(self.cells, self.individuals["tree"], self.individuals["nodes"])

    def genome(self, index: int) -> list[int]:
        return self._span(*self.individuals[["genome", "length"]][index])

    def derivation(self, index: int) -> list[int]:
        return self._span(*self.individuals[["tree", "nodes"]][index])

    def phenotype(self, index: int) -> str | None:
        derivation = self.derivation(index)
        return phenotype_of(self.genetics.flat, derivation) if derivation else None

    def _span(self, begin: int, length: int) -> list[int]:
        cells: list[int] = self.cells[begin : begin + length].tolist()
        return cells

    def having(self, individuals: Records) -> Population:
        return Population(self.genetics, individuals, self.cells, self.end)

    def tidied(self) -> Population:
        """The same individuals in cells of their own, with room for some generations."""
        individuals = self.individuals.copy()
        cells = np.empty(
            _SLACK * int(individuals["length"].sum() + individuals["nodes"].sum()), np.int32
        )
        return Population(self.genetics, individuals, cells, _move(individuals, self.cells, cells))

    def filled(self, write: Callable[..., tuple[int, int]], room: int, *more: object) -> Population:
        """Let a kernel write each individual, in at most `room` new cells a step.

        It takes `(individuals, done, cells, end, last, *more)`, stops before it would start a step
        past cell `last`, and returns the new `done` and `end`.
        """
        cells, end, done = self.cells, self.end, 0
        while done < len(self):
            if end + room > len(cells):
                cells, old = np.empty(2 * (end + room), np.int32), cells
                cells[:end] = old[:end]
            done, end = write(self.individuals, done, cells, end, len(cells) - room, *more)
        return Population(self.genetics, self.individuals, cells, end)

    def mapped(self) -> Population:
        """Give a derivation to each individual that is still unmapped, if its genome has one."""
        genetics, settings = self.genetics, self.genetics.settings
        return self.filled(
            _map,
            genetics.max_nodes,
            genetics.numbered_tables,
            int(settings.wraps),
            int(settings.max_depth or 0),
            genetics.scratch()[1],
        )


@subroutine
def home(key: np.uint64) -> Any:
    """Where to start looking for a key in a hash table, before masking."""
    return np.int64(key >> _SHIFT)


@kernel
def _move(individuals: Records, old: Ints, cells: Ints) -> int:
    end = 0
    for one in individuals:
        compiled_mapper.copy_span(old, one.genome, one.length, cells, end)
        compiled_mapper.copy_span(old, one.tree, one.nodes, cells, end + one.length)
        one.genome, one.tree = end, end + one.length
        end += one.length + one.nodes
    return end


@kernel
def _map(
    individuals: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    tables: Tables,
    wraps: int,
    max_depth: int,
    stack: Ints,
) -> tuple[int, int]:
    while done < len(individuals) and end <= last:
        one = individuals[done]
        done += 1
        if one.used != UNMAPPED:
            continue
        genome, room = cells[one.genome : one.genome + one.length], cells[end : end + len(stack)]
        nodes, one.used = compiled_mapper.derive(tables, genome, wraps, room, stack)
        one.tree, one.nodes, one.key = end, 0, 0
        if nodes < 0 or (max_depth and _depth(tables.child_first, room[:nodes], stack) > max_depth):
            continue
        key = _MIXER
        for production in room[:nodes]:
            key = (key + np.uint64(tables.production_choice[production])) * _MIXER
            key ^= key >> _SHIFT
        one.nodes, one.key = nodes, key | _ONE
        end += nodes
    return done, end


@subroutine
def _depth(child_first: Ints, derivation: Ints, stack: Ints) -> int:
    stack[0] = pending = deepest = 1
    for production in derivation:
        pending -= 1
        level = stack[pending]
        deepest = max(deepest, level)
        for _ in range(child_first[production + 1] - child_first[production]):
            stack[pending] = level + 1
            pending += 1
    return deepest
