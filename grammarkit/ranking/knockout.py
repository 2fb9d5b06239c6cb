"""Knock-outs, for any kind of model: take each production away, and see how much worse it gets."""

import math
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from grammarkit.ranking.evidence import HINT

# How many of a population's best individuals speak for it, and the damage that is no damage.
LEADERS, SLACK = 3, 0.002
# Of the worth that substitutes have together: for the one that was replaced, and for one that the
# best model had not chosen by itself.
_REPLACED_SHARE, _STAND_IN_SHARE = 0.5, 0.25
_LEAST_SCALE = 1e-3  # of a run's progress
_MOST_DAMAGE = 1e5  # times the scale


class Tried[M](NamedTuple):
    """A model, with how often it uses each production. A lower `loss` is better."""

    model: M
    uses: Counter[int]
    loss: float


def knock_outs[M](
    best: Tried[M],
    without: Callable[[M, int], Tried[M]],
    damage: Callable[[Tried[M], Tried[M]], float],
    *,
    slack: float,
    lateness: Mapping[int, float],
) -> dict[int, float]:
    """The worth of the productions in `lateness`, which are tried in that order.

    One that the model can do without stays out while the others are tried, so the last of several
    substitutes shows what they are worth together. They then share that.
    """
    worth: dict[int, float] = {}
    replaced: list[tuple[int, Counter[int]]] = []

    def untried(model: Tried[M]) -> deque[int]:
        left = (p for p in model.uses if p in lateness and p not in worth)
        return deque(sorted(left, key=lateness.__getitem__))

    now, waiting = best, untried(best)
    while waiting:
        production = waiting.popleft()
        other = without(now.model, production)
        worth[production] = damage(now, other)
        if worth[production] <= slack:
            replaced.append((production, other.uses - now.uses))
            now, waiting = other, untried(other)
    for production, stand_ins in reversed(replaced):
        shared = min((worth.get(each, 0.0) for each in stand_ins), default=0.0)
        worth[production] = max(worth[production], _REPLACED_SHARE * shared)
    return {p: w if p in best.uses else w * _STAND_IN_SHARE for p, w in worth.items()}


def with_hints(worth: Mapping[int, float], usage: Sequence[float]) -> list[float]:
    """Each production's worth, where `usage` breaks the ties."""
    most = max(usage, default=0) or 1
    return [worth.get(number, 0) + HINT * (used / most) for number, used in enumerate(usage)]


def relative_damage[M](first: float, best: float) -> Callable[[Tried[M], Tried[M]], float]:
    """Damage on the scale of a run whose best loss went from `first` to `best`.

    For an error that is the logarithm of the ratio. The run's progress takes the error's place
    where that is smaller, so that an offset in the fitness hides nothing.
    """
    progress = first - best if best < first < math.inf else 0.0
    scale = max(min(abs(best), progress), _LEAST_SCALE * (progress or abs(best) or 1))

    def damage(before: Tried[M], after: Tried[M]) -> float:
        rise = after.loss - before.loss
        return math.log1p(min(rise / scale, _MOST_DAMAGE)) if rise > 0 else 0.0

    return damage
