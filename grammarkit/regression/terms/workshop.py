"""What the stages of one search share: the space, the rows, the budget and the workers."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
lazy import joblib

from grammarkit.regression.terms.annealing import Prices
from grammarkit.regression.terms.chain import Chain
from grammarkit.regression.terms.guidance import FEWEST_GUIDED, Guide
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, Term

EXACT = 1e-12  # a loss this small is no loss
STAGES = 16  # of one cooling
# A call of the kernel handles this many values of a column, so that Ctrl-C is soon seen.
_VALUES_PER_CALL = 4_000_000
_REACH_PRICE = 8.0
_EDGE_PRICE, _EDGE_PRICE_PER_ROW, _EDGE_PRICE_IF_CLEAN = 4.0, 0.02, 0.15
_NOISY = 0.05
_TUNING = 0.6


@dataclass(eq=False)
class Workshop:
    """`effort` scales the number of steps. Results do not depend on `n_jobs`."""

    space: Space
    sample: Sample
    seed: int
    start: tuple[Term, ...] = ()
    effort: float = 1.0
    max_time: float | None = None
    n_jobs: int | None = None
    _allowance: float = field(default=math.inf, init=False)
    _stopped: threading.Event = field(default_factory=threading.Event, init=False)

    def __post_init__(self) -> None:
        if self.max_time is not None:
            # Compiling is no part of the search's time.
            self.chain(self.sample, self.prices(node=1, evidence=1), 1, ())
        self._deadline = time.monotonic() + (math.inf if self.max_time is None else self.max_time)

    def on(self, sample: Sample) -> Workshop:
        """For the same rows in other units, with the same deadline."""
        other = replace(self, sample=sample, max_time=None)
        other.max_time, other._deadline = self.max_time, self._deadline
        return other

    @cached_property
    def _guide(self) -> Guide | None:
        return Guide(self.sample) if self.width >= FEWEST_GUIDED else None

    @cached_property
    def width(self) -> int:
        return max(1, sum(self.sample.task.usable))

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def time_left(self) -> float:
        """As a share of the limit."""
        if self.max_time is None:
            return 1.0
        return (self._deadline - time.monotonic()) / max(self.max_time, 1e-9)

    def steps(self, usual: float) -> int:
        """Few rows cannot support a long search, and many columns need one."""
        rows = min(max(len(self.sample.target) / 800, 0.1), 1.5)
        return math.ceil(usual * self.effort * math.sqrt(rows * min(max(self.width / 200, 1), 9)))

    def prices(
        self, *, node: float, evidence: float, share: float = 1.0, loss: float = 1.0
    ) -> Prices:
        """For a `share` of the rows. At `evidence` 1, noise alone rarely buys a term.

        The smaller the `loss` within reach, the cheaper a given share of it is to give up.
        """
        cleanness = max(0.0, math.log(_NOISY / max(loss, EXACT)))
        rows = self.sample.worth * share
        return Prices(
            rows=rows,
            noise=EXACT,
            ridge=0.0,
            node=node * rows + 0.5 * evidence,
            parameter=evidence,
            variable=evidence * math.log(self.width),
            reach=_REACH_PRICE,
            edge=_EDGE_PRICE + (_EDGE_PRICE_PER_ROW + _EDGE_PRICE_IF_CLEAN * cleanness) * rows,
        )

    def chain(self, rows: Sample, prices: Prices, size: int, name: Sequence[int]) -> Chain:
        """A chain whose model is the start formula. `name` sets it apart from the others."""
        chain = Chain(self.space, rows, prices, size + size // 4 + 8, [self.seed, *name])
        if self.start:
            chain.start_from(self.start)
        return chain

    def map[T, R](self, job: Callable[[T], R], items: Iterable[T], share: float = 1.0) -> list[R]:
        """Run jobs on threads. Together they may take this share of the time that is left."""
        items = list(items)
        workers = 1 if self.n_jobs in (None, 1) else joblib.effective_n_jobs(self.n_jobs)
        turns = math.ceil(len(items) / workers)
        self._allowance = share * (self._deadline - time.monotonic()) / max(turns, 1)
        if min(workers, len(items)) <= 1:
            return [job(item) for item in items]
        try:
            parallel = joblib.Parallel(workers, backend="threading")
            return list(parallel(map(joblib.delayed(job), items)))
        except BaseException:
            self._stopped.set()
            raise

    def steer(self, chain: Chain) -> None:
        """In a wide table, have the chain try the columns that go with its residual."""
        # A chain on just a few of the rows keeps the odds that it was given.
        if self._guide and len(chain.sample.target) == len(self.sample.target):
            residual = chain.residual * np.sqrt(chain.sample.weights)
            chain.odds = self.space.odds(self._guide.odds(residual))

    def anneal(
        self, chain: Chain, steps: int, heat: tuple[float, float], size: tuple[int, int]
    ) -> None:
        """`cool`, in one go."""
        deque(self.cool(chain, steps, heat, size), 0)

    def cool(
        self, chain: Chain, steps: int, heat: tuple[float, float], size: tuple[int, int]
    ) -> Iterator[int]:
        """Anneal, moving from the first heat and size to the second. Yields after each stage.

        Short of time, stages end early, so that the chain still ends cold.
        """
        began, allowance = time.monotonic(), self._allowance
        at_once = max(1, _VALUES_PER_CALL // len(chain.sample.target))
        for stage in range(STAGES):
            if stage % 4 == 1 and not self.out_of_time:
                self.steer(chain)
            along = stage / (STAGES - 1)
            now, cap = (first * (last / first) ** along for first, last in (heat, size))
            left = math.ceil(steps / STAGES)
            while left > 0 and not self._stopped.is_set():
                late = time.monotonic() - began > allowance * (stage + 1) / STAGES
                if late and stage:
                    break
                chain.anneal(min(left, at_once), heat=now, size=round(cap), tuning=_TUNING)
                left = 0 if late else left - at_once
            yield stage
