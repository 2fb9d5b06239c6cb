"""The papers' rankings by frequency of use: NFR and FPR (equations 1 to 3 of the 2023 paper)."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

lazy import numpy as np

from grammarkit.errors import SettingsError
from grammarkit.genome.mapper import natural
from grammarkit.genome.tables import FlatGrammar, Ints, Tables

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


def counted_as(tables: Tables) -> Array:
    """Each production's choice, or -1 if it takes no codon."""
    takes_codon = np.take(tables.takes_codon, tables.production_rule)
    return np.where(takes_codon, tables.production_choice, -1)


def tally(
    choices: Ints, steps: Ints, begin: Ints, length: Ints, chosen: Ints, weights: Ints, worth: Ints
) -> None:
    """Share each chosen individual's weight among its codons. It runs as it is, or compiled.

    `choices` is from `counted_as`, and `worth` has a spare last entry for its -1.
    """
    for place in range(len(chosen)):
        first = begin[chosen[place]]
        used = steps[first : first + length[chosen[place]]]
        codons = 0
        for production in used:
            codons += choices[natural(production)] >= 0
        share = weights[place] / max(codons, 1)
        for production in used:
            worth[choices[natural(production)]] += share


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
        """Higher is better, and 0 for a loss of `inf`. `generation` is its sorted losses."""
        if self.scale == "inverse":
            return np.reciprocal(np.maximum(loss, _SMALLEST_ERROR))
        twice_ahead = generation.searchsorted(loss, "left") + generation.searchsorted(loss, "right")
        return np.where(loss < math.inf, 1 - twice_ahead / (2 * len(generation)), 0.0)

    def weights(self, loss: Array, keys: Array) -> tuple[Array, Array]:
        """Who counts and for how much, in a generation that is sorted by loss."""
        count = len(loss)
        if self.subset == "top":
            count = math.ceil(round(self.top_share * count, 9))
        if count and loss[count - 1] == math.inf:
            count = int(loss.searchsorted(math.inf))
        chosen, losses = np.arange(count), loss[:count]
        if self.subset == "unique":
            chosen = np.unique(keys[:count], return_index=True)[1]
            losses = loss[chosen]
        return chosen, np.ones(len(chosen)) if self.scheme == "nfr" else self.fitness(losses, loss)

    def generation_worth(
        self, flat: FlatGrammar, derivations: Derivations, loss: Array, keys: Array
    ) -> Array:
        """The worth of each of `flat.choices` in one generation. A lower loss is better.

        Individuals with equal `keys` count once among the unique. An individual's shares add up to
        1 over the productions that took a codon; the others are worth 0.
        """
        loss = np.where(np.isfinite(loss) & (derivations.length > 0), loss, math.inf)
        order = loss.argsort(kind="stable")
        chosen, weights = self.weights(loss[order], keys[order])
        worth = [0.0] * (len(flat.choices) + 1)
        steps, begin, length = (column.tolist() for column in derivations)
        choices = counted_as(flat.tables).tolist()
        tally(choices, steps, begin, length, order[chosen].tolist(), weights.tolist(), worth)
        return np.array(worth[:-1])
