"""The search for a law: a short formula that leaves next to nothing of the data unexplained."""

import math

from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.space import Term
from grammarkit.regression.terms.workshop import EXACT, Workshop

_HUNTERS = 2
_STEPS = 3000
_NODE_PRICE = 0.001
_EVIDENCE = 2.0
# Hunters take these size limits in turn. Under a tight one, only the true form fits well.
_SIZES = (14, 22, 32, 44)
_HEAT = 1.0, 0.1
_MOST_ROUNDS = 40
_ROUNDS_PER_DECADE = 6
_CLEAN = 0.02


def hunt(workshop: Workshop, size: int, pool: list[Term], loss: float) -> Chain:
    """The chain with the best model at strict prices. `loss` is the least that is known.

    The less noise the data show, the longer the hunt goes on.
    """
    prices = workshop.prices(node=_NODE_PRICE, evidence=_EVIDENCE)
    sample = workshop.sample.aiming_at(workshop.sample.target)
    chains = [workshop.chain(sample, prices, size, (2, index)) for index in range(_HUNTERS)]
    steps = math.ceil(_STEPS * workshop.effort)
    best, exact_for = chains[0].best(size), 0
    for turn in range(_MOST_ROUNDS):

        def cool(index: int, turn: int = turn, best: Sum = best) -> None:
            chain = chains[index]
            limit = min(size, _SIZES[(turn + index * 2) % len(_SIZES)])
            if best.loss < EXACT:
                limit = max(1, best.size - index)
            resumes = best.loss < EXACT or chain.chance.random() < 0.3
            chain.start_from(best.terms if resumes else workshop.start)
            chain.offer([*best.terms, *pool] if resumes or not turn else ())
            for _ in workshop.cool(chain, steps, _HEAT, (limit, limit)):
                pass

        workshop.map(cool, range(_HUNTERS), share=0.4)
        leader = min(chains, key=lambda chain: chain.total(chain.best(size)))
        before, best = best, leader.best(size)
        exact_for = exact_for + 1 if best.loss < EXACT and best.size >= before.size else 0
        least = max(min(loss, best.loss), EXACT)
        due = _ROUNDS_PER_DECADE * math.log10(_CLEAN / least)
        if turn >= due or exact_for >= best.size // 8 + 1 or workshop.out_of_time:
            break
    return leader
