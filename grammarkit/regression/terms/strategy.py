"""The order of the search's stages, and the choice between a law and an approximation."""

import math
from collections.abc import Callable, Sequence

from grammarkit.regression.terms.chain import Chain
from grammarkit.regression.terms.hunt import LARGEST_LAW, hunt
from grammarkit.regression.terms.polish import polish
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.student import train_student
from grammarkit.regression.terms.teacher import train_teacher
from grammarkit.regression.terms.workshop import EXACT, Workshop

USUAL_SIZE = 72
PHASES = 4
_FEWEST_ROWS_TO_HOLD_OUT = 8
_STRICT_STEPS, _STRICT_NODE_PRICE, _STRICT_EVIDENCE = 1500, 0.001, 2.0
_STRICT_HEAT = 0.5, 0.1
# A short model is worth refining if its loss is within this factor of the student's.
_WITHIN_REACH = 1.3
# With more of the variance unexplained than this, no law is to be expected.
_LAWLESS = 0.3


def best_chain(
    workshop: Workshop, size: int, largest: int, report: Callable[[int, int], None]
) -> tuple[Chain, int]:
    """The chain with the best model, and the size that this may have."""
    sample = workshop.sample
    if len(sample.target) < _FEWEST_ROWS_TO_HOLD_OUT or not sample.target.any():
        return _strictly(workshop, size, [hunt(workshop, size, [], EXACT)], 1.0), size
    teacher = train_teacher(workshop, min(size, USUAL_SIZE))
    report(1, PHASES)
    law = hunt(workshop, size, teacher.terms, teacher.noise)
    law_loss = math.inf
    if law:
        prices = workshop.prices(node=_STRICT_NODE_PRICE, evidence=_STRICT_EVIDENCE)
        chain = workshop.chain(sample, prices._replace(edge=0.0), size, (3,))
        law = polish(chain, law, rounds=4, enough=0.05)
        if chain.loss < EXACT:
            return chain, size
        law_loss = chain.loss
        teacher = teacher._replace(terms=[*law, *teacher.terms], loss=min(teacher.loss, law_loss))
    report(2, PHASES)
    student, size = train_student(workshop, teacher, size, largest)
    taught, short = student.best(size), student.best(min(size, LARGEST_LAW))
    # The student's losses are against its aim, which lacks some of the noise.
    spared = student.prices.noise
    bar = _WITHIN_REACH * (taught.loss + spared)
    if teacher.noise > _LAWLESS or min(short.loss + spared, law_loss) > bar:
        return student, size
    limit = min(size, LARGEST_LAW)
    strict = _strictly(workshop, limit, [law, short.terms], teacher.loss)
    found = strict.best(limit)
    expected = found.loss * math.exp(found.size / sample.worth)
    return (strict, limit) if expected < min(teacher.noise, bar) else (student, size)


def _strictly(
    workshop: Workshop, size: int, models: Sequence[Sequence[Term]], loss: float
) -> Chain:
    """A chain that has gone on from the best of these, keeping only what the data bear out."""
    prices = workshop.prices(node=_STRICT_NODE_PRICE, evidence=_STRICT_EVIDENCE, loss=loss)

    def refine(index: int) -> Chain:
        chain = workshop.chain(workshop.sample, prices, size, (4, index))
        for terms in models:
            chain.start_from(terms)
        chain.start_from(chain.best(size).terms)
        chain.offer([*terms for terms in models])
        workshop.anneal(chain, workshop.steps(_STRICT_STEPS), _STRICT_HEAT, (size, size))
        if not workshop.out_of_time:
            polish(chain, chain.best(size).terms, rounds=6, enough=0.05)
        return chain

    chains = workshop.map(refine, range(2), share=0.5)
    return min(chains, key=lambda chain: chain.total(chain.best(size)))
