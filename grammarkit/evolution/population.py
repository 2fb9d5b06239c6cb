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
    def derivations(self) -> Derivations:
        return Derivations(self.cells, self.individuals["tree"], self.individuals["nodes"])

    def genome(self, index: int) -> list[int]:
        individual = self.individuals[index]
        genome: list[int] = self.cells[individual["genome"] :][: individual["length"]].tolist()
        return genome

    def phenotype(self, index: int) -> str | None:
        individual, flat = self.individuals[index], self.genetics.flat
        if not individual["nodes"]:
            return None
        derivation = self.cells[individual["tree"] :][: individual["nodes"]]
        return phenotype_of(flat, derivation.tolist())

    def having(self, individuals: Records) -> Population:
        return Population(self.genetics, individuals, self.cells, self.end)

    def tidied(self) -> Population:
        """The same individuals in cells of their own, with room for some generations."""
        individuals = self.individuals.copy()
        lengths = np.concatenate((individuals["length"], individuals["nodes"]))
        begins = np.concatenate((individuals["genome"], individuals["tree"]))
        alive = Derivations(self.cells, begins, lengths).joined()
        individuals["genome"], individuals["tree"] = (lengths.cumsum() - lengths).reshape(2, -1)
        cells = np.empty(_SLACK * len(alive), np.int32)
        cells[: len(alive)] = alive
        return Population(self.genetics, individuals, cells, len(alive))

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
            genetics.flat.arrays,
            genetics.production_identity,
            int(settings.wraps),
            int(settings.max_depth or 0),
            genetics.scratch()[1],
        )


@kernel
def _map(
    individuals: Records,
    done: int,
    cells: Ints,
    end: int,
    last: int,
    tables: Tables,
    identity: Ints,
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
            key = (key + np.uint64(identity[production])) * _MIXER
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
