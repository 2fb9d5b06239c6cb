"""The main search: a formula for the data, which the teacher smooths where they are few."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from grammarkit.regression.terms.annealing import Prices
from grammarkit.regression.terms.chain import Chain
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.teacher import Teacher
from grammarkit.regression.terms.workshop import EXACT, Workshop

_STUDENTS = 2
_STEPS = 9000
_HEATS = (1.5, 0.4), (0.6, 0.08)
# A node must cut the squared error by this share.
_NODE_PRICE = 0.0005
_EVIDENCE = 0.4
_BEND_PRICE = 0.2
_PRECISION = 2.0
# With this many noisy rows for each unit of log(columns), the data and the teacher count equally.
_HALF_TRUST = 150
_NOISY = 0.1
# A squared error this far above ridge regression's is reason for a longer formula.
_TOO_FAR_BEHIND = 1.05


class Student(NamedTuple):
    chain: Chain
    size: int  # the limit that it worked under


def train_student(workshop: Workshop, teacher: Teacher, size: int, largest: int) -> Student:
    """Keeps to `size` nodes, unless it takes more, up to `largest`, to match ridge regression."""
    sample = workshop.sample
    noise = teacher.noise
    doubt = _HALF_TRUST * math.log(workshop.width + 1) * min(1, noise / _NOISY)
    trust = sample.worth / (sample.worth + doubt)
    aim = sample.aiming_at(teacher.blend.fitted + trust * (sample.target - teacher.blend.fitted))

    # The aim holds less noise than the data, so a term needs less evidence.
    prices = workshop.prices(node=_NODE_PRICE, evidence=_EVIDENCE * trust**2, loss=teacher.loss)
    prices = prices._replace(
        noise=EXACT + noise * (1 - trust**2),
        bend=_BEND_PRICE,
        ridge=_PRECISION * noise / sample.worth,
        parameter=prices.parameter + (1 - trust**2) * math.log(min(noise, 1)),
    )
    chain = _study(workshop, aim, prices, size, workshop.start, teacher.terms, 0)
    for attempt in range(1, 5):
        if workshop.out_of_time or not _is_behind(sample, chain, size, teacher):
            break
        terms = chain.best(size).terms
        size, prices = min(2 * size, largest), prices._replace(node=prices.node / 2)
        chain = _study(workshop, aim, prices, size, terms, teacher.terms, attempt)
    return Student(chain, size)


def _study(
    workshop: Workshop,
    aim: Sample,
    prices: Prices,
    size: int,
    start: Sequence[Term],
    pool: Sequence[Term],
    attempt: int,
) -> Chain:
    """Chains cool side by side; then all go on from the best model, with each other's terms."""
    chains = [workshop.chain(aim, prices, size, (1, attempt, i)) for i in range(_STUDENTS)]
    for turn, heat in enumerate(_HEATS):
        cool = partial(workshop.anneal, steps=workshop.steps(_STEPS), heat=heat, size=(size, size))
        for chain in chains:
            chain.start_from(start)
            chain.offer(pool)
        workshop.map(cool, chains, share=0.35 + 0.25 * turn)
        chains.sort(key=lambda chain: chain.total(chain.best(size)))
        start = chains[0].best(size).terms
        pool = [*(term for chain in chains for term in chain.best(size).terms), *pool]
    return chains[0]


def _is_behind(sample: Sample, chain: Chain, size: int, teacher: Teacher) -> bool:
    chain.start_from(chain.best(size).terms)
    predicted = chain.sample.target - chain.residual
    predicted += sample.mean(teacher.blend.fitted - predicted)
    seen, unseen = (sample.mean((sample.target - fit) ** 2) for fit in teacher.ridge)
    expected = teacher.noise + sample.mean((predicted - teacher.blend.fitted) ** 2)
    fits_worse = sample.mean((sample.target - predicted) ** 2) > seen + EXACT
    return fits_worse and expected > _TOO_FAR_BEHIND * unseen
