"""What either search finds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.grammar.ir import Grammar
from grammarkit.regression.formula.formula import Formula

if TYPE_CHECKING:
    from grammarkit.evolution.result import Result
    from grammarkit.ranking.ranks import Ranks


@dataclass(frozen=True)
class Candidate:
    """A formula, its error on the training rows, and the grammar's sentences that it is made of."""

    formula: Formula
    error: float
    sentences: tuple[str, ...] = ()
    effective_length: int = 0  # the codons that those sentences take


@dataclass(frozen=True)
class Outcome:
    """`front` has the best formula at each size, smallest first; `best` is the search's choice."""

    best: Candidate
    front: tuple[Candidate, ...]
    grammar: Grammar
    ranks: Ranks | None = None
    metric: str = "rmse"
    evolution: Result | None = None


def pareto_front(candidates: Iterable[Candidate]) -> tuple[Candidate, ...]:
    """Those that no formula as small matches, smallest first."""
    front: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: (each.formula.size, each.error)):
        if candidate.error < (front[-1].error if front else math.inf):
            front.append(candidate)
    return tuple(front)
