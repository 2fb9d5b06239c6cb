"""What the evolution loop asks of a fitness."""

from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Sentences(NamedTuple):
    """Phenotypes before the block filter: number i is the UTF-8 in `text[begin[i]:end[i]]`."""

    text: NDArray[np.uint8]
    begin: NDArray[np.int64]
    end: NDArray[np.int64]
    codons: NDArray[np.int64]  # effective lengths


class CutShort(BaseException):
    """An objective ends the run in mid-batch. `loss` is `inf` for what it did not get to."""

    def __init__(self, reason: Literal["max_time", "interrupt"], loss: NDArray[np.float64]) -> None:
        super().__init__(reason)
        self.reason, self.loss = reason, loss


class Objective(Protocol):
    """Scores a batch of phenotypes. The loop remembers scores, unless the objective is noisy."""

    @property
    def noisy(self) -> bool: ...

    def regime(self, generation: int) -> int:
        """How a generation is scored. When it changes, survivors keep the scores that they have."""

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        """A loss for each sentence: lower is better, and `inf` is invalid.

        An individual whose loss is above `cutoff` cannot survive, so an objective may stop early
        and give it any loss from `cutoff` up to its true one.
        """
