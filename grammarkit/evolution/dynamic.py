"""Dynamic pruning (DynPRP, 2023): the grammar shrinks while one population evolves."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.evolution.pruning import Pruning
from grammarkit.evolution.result import Event
from grammarkit.evolution.settings import require_range
from grammarkit.grammar.ir import Choice

if TYPE_CHECKING:
    from grammarkit.evolution.engine import Engine


@dataclass(frozen=True, kw_only=True)
class DynamicPruning(Pruning):
    """Prune `per_stage` productions after generation `after`, and then at every `interval`.

    A pruning is reverted if the mean fitness drops by more than the share `acceptable_drop`.
    The defaults are the paper's.
    """

    after: int = 5
    interval: int = 5
    stages: int = 4
    per_stage: int = 1
    acceptable_drop: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("after", self.after, 0, math.inf, whole=True)
        for name in ("interval", "stages", "per_stage"):
            require_range(name, getattr(self, name), 1, math.inf, whole=True)
        require_range("acceptable_drop", self.acceptable_drop, 0, 1)

    @property
    def generations(self) -> range:
        return range(self.after, self.after + self.stages * self.interval, self.interval)

    def prune(self, engine: Engine, eligible: list[Choice]) -> None:
        """Recommend, prune, remap and score again. A revert goes on with the old population."""
        began, settings = time.perf_counter(), engine.settings
        worth = engine.worth_by_choice(engine.worth / (engine.generation + 1))
        plan = self.propose(engine, eligible, worth, self.per_stage)
        if plan is None:
            engine.seconds.pruning += time.perf_counter() - began
            return
        before = engine.population.loss
        pruned, hit = engine.under(plan.grammar, mend=settings.careful_pruning)
        old, new = (settings.ranking.fitness(loss, before).sum() for loss in (before, pruned.loss))
        change = float(new / old - 1) if old else 0.0
        reason = ""
        if change < -self.acceptable_drop:
            reason = f"that is a drop of more than {self.acceptable_drop:.0%}"
        elif settings.careful_pruning and not engine.can_spare_best(pruned):
            reason = "the best individual needs it"
        else:
            engine.adopt(pruned)
        seconds = time.perf_counter() - began
        if reason:
            engine.seconds.reverting += seconds
        else:
            engine.seconds.pruning += seconds
        gone = tuple(decision.choice for decision in plan.removed)
        worths = tuple(worth[choice] for choice in gone)
        engine.events.append(
            Event(
                engine.generation, gone, worths, int(hit.sum()), change, not reason, reason, seconds
            )
        )
