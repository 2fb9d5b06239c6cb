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

_STAGES, _ACCEPTABLE_DROP = 4, 0.1


@dataclass(frozen=True, kw_only=True)
class DynamicPruning(Pruning):
    """Prune `per_stage` productions after generation `after`, and then at every `interval`.

    A pruning is reverted if the mean fitness drops by more than the share `acceptable_drop`.
    The paper's defaults are 4 `stages` and a drop of 0.1. Evidence has vouched for the best, so
    there the mean does not count, and further stages follow while the best improves.
    """

    after: int = 5
    interval: int = 5
    stages: int | None = None
    per_stage: int = 1
    acceptable_drop: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("after", self.after, 0, math.inf, whole=True)
        for name in ("interval", "per_stage", *["stages"] * (self.stages is not None)):
            require_range(name, getattr(self, name), 1, math.inf, whole=True)
        if self.acceptable_drop is not None:
            require_range("acceptable_drop", self.acceptable_drop, 0, 1)

    def is_due(self, engine: Engine) -> bool:
        stage, since = divmod(engine.generation - self.after, self.interval)
        if since or stage < 0:
            return False
        if stage < (self.stages or _STAGES):
            return True
        # A run that is stuck may lack just what its best have not used yet.
        goes_on = self.stages is None and self.goes_by_evidence(engine.settings)
        return goes_on and engine.best_loss < engine.history[-self.interval].best

    def _not_to_repeat(self, engine: Engine) -> list[Event]:
        return engine.events[-1:] if self.goes_by_evidence(engine.settings) else engine.events

    def prune(self, engine: Engine, eligible: list[Choice]) -> None:
        """Recommend, prune, remap and score again. A revert goes on with the old population."""
        began, settings = time.perf_counter(), engine.settings
        worth = engine.worth_by_choice(engine.worth / (engine.generation + 1))
        plan = self.propose(engine, eligible, worth, self.per_stage)
        if plan is None:
            engine.seconds.pruning += time.perf_counter() - began
            return
        before = engine.population.loss
        pruned, hit = engine.under(plan.grammar, engine.population, mend=settings.careful_pruning)
        old, new = (settings.ranking.fitness(loss, before).sum() for loss in (before, pruned.loss))
        change = float(new / old - 1) if old else 0.0
        reason = ""
        usual_drop = 1 if self.goes_by_evidence(settings) else _ACCEPTABLE_DROP
        acceptable = usual_drop if self.acceptable_drop is None else self.acceptable_drop
        if change < -acceptable:
            reason = f"that is a drop of more than {acceptable:.0%}"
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
        worths = tuple(decision.worth for decision in plan.removed)
        engine.events.append(
            Event(
                engine.generation, gone, worths, int(hit.sum()), change, not reason, reason, seconds
            )
        )
