"""A grammar made ready for a run."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.evolution.settings import Settings
from grammarkit.genome.tables import FlatGrammar, Tables, flatten
from grammarkit.grammar.ir import Choice, CodonValue, Grammar
from grammarkit.grammar.lint import require_well_formed
from grammarkit.ranking.frequency import counted_as

# With this many bits to spare, the modulo favours no production by more than 0.4%.
_SPARE_BITS = 8
_NODES_PER_CODON = 4


@dataclass(frozen=True)
class Genetics:
    """What the operators need. All but `flat` and `identity` stay as they are when it is pruned."""

    flat: FlatGrammar
    settings: Settings
    numbers: dict[Choice, int]  # the choices of the grammar that the run began with
    identity: NDArray[np.int32]  # index in `flat.choices` -> its number
    codon_bits: int
    max_nodes: int

    @classmethod
    def of(cls, grammar: Grammar, settings: Settings) -> Self:
        flat = flatten(require_well_formed(grammar), settings.codons)
        needed = (max(flat.tables.rule_width) - 1).bit_length()
        # Where codons are output as they are, they must stay bytes.
        bytewise = any(CodonValue() in choice.production.symbols for choice in flat.choices)
        bits = max(needed, settings.codon_bits or (0 if bytewise else needed + _SPARE_BITS))
        numbers = {choice: number for number, choice in enumerate(flat.choices)}
        max_nodes = _NODES_PER_CODON * (settings.max_codons + len(grammar.rules))
        return cls(
            flat, settings, numbers, np.arange(len(numbers), dtype=np.int32), bits, max_nodes
        )

    def pruned(self, smaller: Grammar) -> Genetics:
        flat = flatten(smaller, self.flat.codons)
        identity = np.array([self.numbers[choice] for choice in flat.choices], np.int32)
        return Genetics(
            flat, self.settings, self.numbers, identity, self.codon_bits, self.max_nodes
        )

    @cached_property
    def numbered_tables(self) -> Tables:
        """The tables, with each production's choice given by its number, which pruning keeps."""
        tables = self.flat.arrays
        return tables._replace(production_choice=self.identity[tables.production_choice])

    @cached_property
    def ranked_as(self) -> NDArray[np.int32]:
        return counted_as(self.numbered_tables)

    @property
    def codon_values(self) -> int:
        return 1 << self.codon_bits

    def scratch(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Room for one derivation, and a stack for it."""
        return np.empty(self.max_nodes, np.int32), np.empty(self.max_nodes, np.int64)
