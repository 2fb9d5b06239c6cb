"""Evidence from a finished run alone: how much worse are its best who lack a production?"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from grammarkit.ranking.frequency import Array
from grammarkit.ranking.knockout import (
    LEADERS,
    SLACK,
    Tried,
    knock_outs,
    relative_damage,
    with_hints,
)


def worth_among(
    choices: Array, length: Array, loss: Array, first_loss: float, usage: Sequence[float]
) -> list[float]:
    """`choices` has the derivations of distinct individuals end to end, the best one's first.

    `first_loss` is the best of the run's first generation, and `usage` breaks ties.
    """
    ends, owner = length.cumsum(), np.repeat(np.arange(len(loss)), length)

    def tried(remain: Array) -> Tried[Array]:
        leaders = np.flatnonzero(remain)[:LEADERS]
        uses = Counter({*choices[ends[row] - length[row] : ends[row]].tolist() for row in leaders})
        mean = float((loss[leaders] / len(leaders)).sum()) if len(leaders) else math.inf
        return Tried(remain, uses, mean)

    def without(remain: Array, choice: int) -> Tried[Array]:
        remain = remain.copy()
        remain[owner[choices == choice]] = False
        return tried(remain)

    best = tried(np.ones(len(loss), np.bool_))
    damage = relative_damage(first_loss, best.loss)
    worth = knock_outs(best, without, damage, slack=SLACK, lateness=dict(enumerate(usage)))
    return with_hints(worth, usage)
