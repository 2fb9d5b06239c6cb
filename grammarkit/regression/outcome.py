"""What either search finds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.grammar.ir import Grammar
from grammarkit.regression.formula.formula import Formula

if TYPE_CHECKING:
    from grammarkit.evolution.run import Result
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
    """`front` has the best formula at each size, smallest first; `best` is the search's choice.

    With the metrics "error" and "f1", a formula above 0 predicts the second of `classes`.
    """

    best: Candidate
    front: tuple[Candidate, ...]
    grammar: Grammar
    ranks: Ranks | None = None
    metric: str = "rmse"
    classes: tuple[float, float] | None = None
    evolution: Result | None = None
