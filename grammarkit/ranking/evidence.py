"""The scheme "evidence": worth is how much worse the best models get without a production.

Each source of evidence gives a worth for each production in each of several runs. This module says
what those numbers show.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

SCHEME = "evidence"
RUNS, FEWEST_RUNS, MOST_RUNS = 8, 3, 10_000
# A worth up to this only orders the productions that no best model needs.
HINT = 1e-4
TOLERANCE = 0.01
JOINT_TOLERANCE = 0.02
_STANDARD_ERRORS = 2


class Evidence(NamedTuple):
    """One production's worth over the runs."""

    mean: float
    standard_error: float
    needed_in: int
    runs: int

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        count = len(values)
        mean = math.fsum(value / count for value in values)
        error = math.dist(values, [mean] * count) / math.sqrt(count * max(count - 1, 1))
        return cls(mean, error, sum(value > HINT for value in values), count)

    @property
    def at_most(self) -> float:
        return self.mean + _STANDARD_ERRORS * self.standard_error

    @property
    def doubt(self) -> str | None:
        """Why a production of little worth may yet be of use."""
        if self.mean > TOLERANCE:
            return None
        if self.at_most <= TOLERANCE:
            return "small worths add up"
        return f"it may be worth {self._bound}"

    @property
    def _bound(self) -> str:
        return f"{math.ceil(self.at_most * 1000) / 1000:.1%}"

    def __str__(self) -> str:
        if not self.needed_in:
            return f"none of {self.runs} runs needed it"
        return f"helped {self.needed_in} of {self.runs} runs; worth at most {self._bound}"


def shows_nothing(worths: Iterable[float]) -> bool:
    """Whether no model did better than chance. Then a search failed, and not the productions."""
    return max(worths, default=0) <= TOLERANCE


def useless[K](evidence: Mapping[K, Evidence]) -> list[K]:
    """Those that can all go, least worthy first.

    Substitutes share their worth, so that each of many may look small. Hence the limit on the sum.
    """
    found, total = [], 0.0
    for key in sorted(evidence, key=lambda key: evidence[key].mean):
        each = evidence[key]
        loss = each.mean if each.needed_in else 0.0
        if each.at_most <= TOLERANCE and total + loss <= JOINT_TOLERANCE:
            found.append(key)
            total += loss
    return found


def spared[K](candidates: Sequence[K], runs: Sequence[Mapping[K, float]]) -> dict[K, float]:
    """The useless candidates with their worths, least first. Of equals, the later goes first."""
    evidence = {key: Evidence.of([run[key] for run in runs]) for key in reversed(candidates)}
    return {key: round(evidence[key].mean, 3) for key in useless(evidence)}
