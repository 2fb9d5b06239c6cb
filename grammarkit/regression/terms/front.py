"""The best model at each size below that of the chosen one."""

import math

import numpy as np

from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.workshop import Workshop

_CLIMBERS = 2
_STEPS = 400  # at each size
_SMALLEST, _GROWTH = 5, 1.35  # w*x + b has 5 nodes
_HEAT = 0.3
# Tidying can save a weight and the intercept.
_TIDYING = 4


def models_by_size(workshop: Workshop, chain: Chain, size: int) -> list[Sum]:
    """The chain's best model within `size`, and then those that no smaller one equals."""
    best = chain.best(size)
    count = math.ceil(math.log(max(best.size, _SMALLEST) / _SMALLEST, _GROWTH))
    limits = np.geomspace(_SMALLEST, best.size, count, endpoint=False).round().astype(int).tolist()
    by_strength = [best.terms[index] for index in np.argsort(-np.abs(best.weights), stable=True)]

    def climb(index: int) -> list[Sum]:
        climber = workshop.chain(chain.sample, chain.prices, size, (5, index))
        climber.start_from(by_strength)
        for limit in limits[index::_CLIMBERS]:
            if not workshop.out_of_time:
                climber.start_from(climber.best(limit).terms)
                climber.offer(best.terms)
                workshop.steer(climber)
                climber.anneal(workshop.steps(_STEPS), heat=_HEAT, size=limit, rigid=True)
        return climber.front()

    for models in workshop.map(climb, range(_CLIMBERS if limits else 0)):
        for model in models:
            chain.enter(model)
    best = chain.best(size)
    return [
        best,
        *(each for each in chain.front() if each.size <= size + _TIDYING and each != best),
    ]
