"""The papers' rankings by frequency of use: NFR and FPR (equations 1 to 3 of the 2023 paper)."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

lazy import numpy as np

from grammarkit.errors import SettingsError
from grammarkit.genome.tables import FlatGrammar

type Array = np.ndarray[Any, Any]

SCHEMES = ("fpr", "nfr")
SUBSETS = ("all", "unique", "top")
SCALES = ("quantile", "inverse")
# Keeps 1/error finite for a perfect individual.
_SMALLEST_ERROR = 1e-12


class Derivations(NamedTuple):
    """Number i is `productions[begin[i]:begin[i] + length[i]]`. An invalid one has length 0."""

    productions: Array
    begin: Array
    length: Array

    def joined(self) -> Array:
        """All of them, end to end."""
        ends = self.length.cumsum()
        positions = (self.begin + self.length - ends).repeat(self.length)
        positions += np.arange(len(positions))
        return self.productions.take(positions)


@dataclass(frozen=True)
class FrequencyRanking:
    """Which individuals count, and for how much.

    `scale` turns a loss into the fitness of equation 2: the individual's quantile in its
    generation, which suits any sign and size, or 1/loss.
    """

    scheme: Literal["fpr", "nfr"] = "fpr"
    subset: Literal["all", "unique", "top"] = "top"
    top_share: float = 0.2
    scale: Literal["quantile", "inverse"] = "quantile"

    def __post_init__(self) -> None:
        for name, allowed in (("scheme", SCHEMES), ("subset", SUBSETS), ("scale", SCALES)):
            if (value := getattr(self, name)) not in allowed:
                raise SettingsError(f"{name} must be one of {', '.join(allowed)}; got {value!r}")
        if not 0 < self.top_share <= 1:
            raise SettingsError(f"top_share must be above 0 and at most 1, got {self.top_share!r}")

    def fitness(self, loss: Array, generation: Array) -> Array:
        """Higher is better, and 0 is invalid. `generation` is the sorted losses to compare with."""
        if self.scale == "inverse":
            fitness = 1 / np.maximum(loss, _SMALLEST_ERROR)
        else:
            beaten_by = generation.searchsorted(loss, "left") + generation.searchsorted(
                loss, "right"
            )
            fitness = 1 - beaten_by / (2 * len(generation))
        return np.where(np.isfinite(loss), fitness, 0.0)

    def generation_worth(
        self, flat: FlatGrammar, derivations: Derivations, loss: Array, keys: Array
    ) -> Array:
        """The worth of each of `flat.choices` in one generation. A lower loss is better.

        Individuals with equal `keys` count once among the unique. An individual's shares add up to
        1 over the productions that took a codon; the others are worth 0.
        """
        order = loss.argsort(kind="stable")
        chosen = order
        if self.subset == "top":
            chosen = order[: math.ceil(round(self.top_share * len(order), 9))]
        elif self.subset == "unique":
            chosen = order[np.unique(keys[order], return_index=True)[1]]
        chosen = chosen[np.isfinite(loss[chosen]) & (derivations.length[chosen] > 0)]
        if not len(chosen):
            return np.zeros(len(flat.choices))
        length = derivations.length[chosen]
        used = Derivations(derivations.productions, derivations.begin[chosen], length).joined()
        tables = flat.arrays
        spends = tables.takes_codon.take(tables.production_rule)
        codons = np.add.reduceat(spends.take(used), length.cumsum() - length)
        weight = self.fitness(loss[chosen], loss[order]) if self.scheme == "fpr" else 1.0
        worth = np.bincount(used, (weight / np.maximum(codons, 1)).repeat(length), len(spends))
        return np.bincount(tables.production_choice, worth * spends, len(flat.choices))
