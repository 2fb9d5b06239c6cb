"""Static pruning (PRP, 2021): short runs from scratch, with a pruning after each."""

import math
import time
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from grammarkit.errors import Notice
from grammarkit.evolution.pruning import Loop, Pruning
from grammarkit.evolution.result import Event, Stage
from grammarkit.evolution.settings import require_option, require_range
from grammarkit.grammar.ir import Choice
from grammarkit.grammar.report import counted

if TYPE_CHECKING:
    from grammarkit.evolution.engine import Engine
    from grammarkit.evolution.population import Population

STRATEGIES = ("feedback", "blind")


class _Snapshot(NamedTuple):
    """What led to a pruning, and what a revert goes back to."""

    populations: Sequence[Population]  # the last of each run
    stage: Stage
    worth: Mapping[Choice, float]


@dataclass(frozen=True, kw_only=True)
class StaticPruning(Pruning):
    """Spend the share `budget` of the generations on stages that each prune a `share`.

    A stage is `runs` runs. The "blind" strategy (the paper's first) prunes while the budget lasts;
    "feedback" (its second) reverts a pruning if the next stage does worse, and then lets stages run
    twice as long. Stages are shortened to fit a small budget. The defaults are the paper's.
    """

    strategy: Literal["feedback", "blind"] = "feedback"
    budget: float = 0.2
    stage_generations: int = 5
    share: float = 0.1
    runs: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_option("strategy", self.strategy, STRATEGIES)
        for name in ("budget", "share"):
            require_range(name, getattr(self, name), 0, 1)
        for name in ("stage_generations", "runs"):
            require_range(name, getattr(self, name), 1, math.inf, whole=True)

    def generations(self, total: int) -> int:
        """How many of a run's generations the stages may take."""
        return int(round(self.budget * total, 9))

    def tune(self, engine: Engine, eligible: list[Choice], loop: Loop) -> Iterator[int]:
        """Leave the engine with the tuned grammar. Yields the stage after each generation."""
        left = self.generations(engine.settings.generations)
        checked = self.strategy == "feedback" and engine.settings.careful_pruning
        length = min(self.stage_generations, left // (1 + checked))
        if not length:
            text = f"{self.budget:.0%} of {engine.settings.generations} generations is too few"
            warnings.warn(f"{text} for static pruning; nothing is pruned", Notice, stacklevel=2)
            return
        longer = 2 * length
        stack: list[_Snapshot] = []
        pending = False
        try:
            # A stage that checks no pruning is of use only if it may lead to one.
            while left >= length * (1 + (checked and not pending)):
                latest = yield from self._stage(engine, loop, length)
                left -= length
                stands = not pending or self._judge(engine, stack[-1].stage, latest.stage)
                engine.stages.append(latest.stage)
                pending = False
                if not stands:
                    latest = stack.pop()
                    engine.adopt(latest.populations[-1])
                    if not checked or (length < longer and left >= 2 * longer):
                        length = longer
                        continue
                    # Longer stages are of no use now, so the next candidates get their turn.
                if left >= length or not checked:
                    stack.append(latest)
                    pending = self._prune(engine, eligible, latest)
                if not pending:
                    break
        finally:
            if pending and checked:
                engine.adopt(stack.pop().populations[-1])
                _settle(engine, None, False, "the run stopped before a stage had checked it")

    def _stage(self, engine: Engine, loop: Loop, length: int) -> Generator[int, None, _Snapshot]:
        """The best loss and the run worth are both means over the runs."""
        before, bests, populations = engine.worth.copy(), [], []
        for _ in range(self.runs):
            best = math.inf
            for _ in loop(length):
                best = min(best, float(engine.population.loss[0]))
                yield len(engine.stages)
            bests.append(best)
            populations.append(engine.population)
        mean = sum(best / self.runs for best in bests)
        scatter = math.dist(bests, [mean] * self.runs) if mean < math.inf else 0.0
        error = scatter / math.sqrt(self.runs * max(self.runs - 1, 1))
        stage = Stage(length, self.runs, len(engine.genetics.flat.choices), mean, error)
        return _Snapshot(
            populations, stage, engine.worth_by_choice((engine.worth - before) / self.runs)
        )

    def _judge(self, engine: Engine, before: Stage, stage: Stage) -> bool:
        """Whether the last pruning stands, now that a stage has run without its productions."""
        best, previous = stage.best, before.best
        scale = abs(previous) if 0 < abs(previous) < math.inf else 1.0
        change = 0.0 if best == previous else (previous - best) / scale
        # Judged by the means alone, as in the paper, half of all harmless prunings are reverted.
        noise = math.hypot(stage.standard_error, before.standard_error)
        # Against evidence that it is useless, only a clear loss counts.
        errors = 2 if self.goes_by_evidence(engine.settings) else 1
        if best <= previous or self.strategy == "blind":
            kept, reason = True, ""
        elif engine.settings.careful_pruning and best <= previous + errors * noise:
            kept, reason = True, f"which is within {counted(errors, 'standard error')}"
        else:
            kept, reason = False, "the next stage did worse"
        _settle(engine, change, kept, reason)
        return kept

    def _prune(self, engine: Engine, eligible: list[Choice], latest: _Snapshot) -> bool:
        began = time.perf_counter()
        present = set(engine.genetics.flat.choices).intersection(eligible)
        count = math.ceil(round(self.share * len(present), 9))
        plan = self.propose(engine, eligible, latest.worth, count, latest.populations)
        if plan:
            engine.genetics = engine.genetics.pruned(plan.grammar)
        seconds = time.perf_counter() - began
        engine.seconds.pruning += seconds
        if plan:
            gone = tuple(decision.choice for decision in plan.removed)
            spent = sum(stage.generations for stage in engine.stages)
            worths = tuple(decision.worth for decision in plan.removed)
            event = Event(spent, gone, worths, 0, None, True, "", seconds)
            engine.events.append(event)
            engine.stages[-1] = engine.stages[-1]._replace(pruning=event)
        return plan is not None


def _settle(engine: Engine, change: float | None, kept: bool, reason: str) -> None:
    """Record what became of the last stage's pruning."""
    event = replace(engine.events[-1], change=change, kept=kept, reason=reason)
    engine.events[-1], engine.stages[-1] = event, engine.stages[-1]._replace(pruning=event)
    if not kept:
        engine.seconds.pruning -= event.seconds
        engine.seconds.reverting += event.seconds
