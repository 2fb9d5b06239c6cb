"""An experiment's runs: those that are stored are read, and the rest are stored as they end."""

import logging
import math
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from grammarkit.errors import EvolutionError, Notice, SettingsError
from grammarkit.evolution.settings import require_jobs
from grammarkit.experiments.identity import describe, pickled
from grammarkit.experiments.problems import FitnessProblem, Problem, TableProblem, in_force
from grammarkit.experiments.store import Store, as_stored, digest, versions
from grammarkit.experiments.variants import Variant
from grammarkit.experiments.workers import (
    Failure,
    Finished,
    Job,
    Measurements,
    run_locally,
)
lazy from grammarkit.experiments.cluster import cluster

MAX_RUNS = 200_000

_log = logging.getLogger("grammarkit")
_NUMBERS = (
    *("test_error", "train_error", "fitness", "effective_length", "size", "mean_length"),
    "evaluations",
)
_TIMES = ("seconds", "ranking_seconds", "pruning_seconds", "reverting_seconds")
_DETAILS = frozendict(pruned=list, suggested=list, worth=dict, history=list, params=dict)


class Arm(NamedTuple):
    """One variant on one problem: all of its runs, or only the `first` so many."""

    problem: Problem
    variant: Variant
    first: int | None = None

    @property
    def seeds(self) -> Sequence[int]:
        return self.problem.seeds[: self.first]


class _Step(NamedTuple):
    """A job with all that decides its result, and the key of any step that it needs first."""

    settings: dict[str, Any]
    arm: Arm
    number: int
    learns: bool = False
    after: str | None = None


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Where runs are done and kept. None of this changes a result."""

    store: Store | None = None
    n_jobs: int = -1
    scheduler: str | None = None
    progress: Callable[[int, int], None] | None = None

    def __post_init__(self) -> None:
        require_jobs(self.n_jobs)

    def run(self, studies: Mapping[str, Sequence[Arm]]) -> dict[str, pd.DataFrame]:
        """A frame for each study, with a row for each run. Equal runs are done once."""
        arms = [*study for study in studies.values()]
        if (total := sum(len(arm.seeds) for arm in arms)) > MAX_RUNS:
            raise SettingsError(f"{total:,} runs are over the limit of {MAX_RUNS:,}; ask for fewer")
        steps: dict[str, _Step] = {}
        keys = {id(arm): self._plan(arm, steps) for arm in arms}
        results = self._stored(steps)
        try:
            self._complete(steps, results)
        except KeyboardInterrupt:
            if self.store and results:
                _log.info("%d results are stored; the same command does the rest", len(results))
            raise
        notes = {*r["notes"] for r in results.values() if not isinstance(r, Failure)}
        for note in sorted(notes):
            warnings.warn(note, Notice, stacklevel=3)
        return {
            name: _frame([*_rows(arm, keys[id(arm)], steps, results) for arm in study])
            for name, study in studies.items()
        }

    def _plan(self, arm: Arm, steps: dict[str, _Step]) -> list[str]:
        """Add an arm's steps, and give the key of each of its runs."""
        problem, variant, _ = arm
        if self.n_jobs != 1 and not isinstance(problem, TableProblem):
            pickled(problem.fitness)
        common = {"grammarkit": versions()["grammarkit"], "grammar": describe(variant.grammar)}
        search = in_force(problem, variant)
        keys = []
        for run in range(len(arm.seeds)):
            after = None
            if variant.prune_first is not None and isinstance(problem, TableProblem):
                split = run % len(problem.tests)
                learning = {"learning": describe(problem.learning_of(variant))}
                settings = common | problem.identity(split) | learning
                steps.setdefault(after := digest(settings), _Step(settings, arm, split, True))
            # With no store, a fitness need not be one that can be told from others.
            alone = self.store is None and not isinstance(problem, TableProblem)
            where = {"run": run} if alone else problem.identity(run)
            settings = common | where | {"search": search, "after": after}
            keys.append(digest(settings))
            steps.setdefault(keys[-1], _Step(settings, arm, run, after=after))
        return keys

    def _stored(self, steps: Mapping[str, _Step]) -> dict[str, Measurements | Failure]:
        results: dict[str, Measurements | Failure] = {}
        confirmed = set()
        for key, step in steps.items():
            if self.store and (stored := self.store.load(step.settings)) is not None:
                results[key] = stored
                if isinstance(step.arm.problem, FitnessProblem) and id(step.arm) not in confirmed:
                    step.arm.problem.confirm(step.arm.variant, stored)
                    confirmed.add(id(step.arm))
        if results:
            _log.info("%d of %d results are stored already", len(results), len(steps))
        return results

    def _complete(
        self, steps: Mapping[str, _Step], results: dict[str, Measurements | Failure]
    ) -> None:
        pending = {key: step for key, step in steps.items() if key not in results}
        if not pending:
            return
        arms = list({id(step.arm): step.arm for step in pending.values()}.values())
        _rehearse(arms)
        if self.store:
            self.store.prepare()
        with ExitStack() as stack:
            execute: Callable[[Sequence[Job]], Generator[Finished]]
            execute = partial(run_locally, n_jobs=self.n_jobs)
            if self.scheduler:
                problems = list(dict.fromkeys(arm.problem for arm in arms))
                execute = stack.enter_context(cluster(self.scheduler, problems))
            while pending:
                jobs = _take_ready(pending, results)
                order = list(jobs)
                for number, outcome in stack.enter_context(closing(execute(list(jobs.values())))):
                    key = order[number]
                    results[key] = outcome if isinstance(outcome, Failure) else as_stored(outcome)
                    if self.store and not isinstance(outcome, Failure):
                        self.store.save(steps[key].settings, as_stored(outcome))
                    if self.progress:
                        self.progress(len(results), len(steps))


def _take_ready(
    pending: dict[str, _Step], results: dict[str, Measurements | Failure]
) -> dict[str, Job]:
    jobs = {}
    for key, step in list(pending.items()):
        if step.after is None or step.after in results:
            del pending[key]
            learned = results[step.after] if step.after else None
            if isinstance(learned, Failure):
                results[key] = learned
            else:
                work = partial(_work, step.arm.variant, step.number, step.learns, learned)
                jobs[key] = Job(work, step.arm.problem)
    return jobs


def _work(
    variant: Variant, number: int, learns: bool, learned: Measurements | None, problem: Any
) -> Measurements:
    measured = problem.learn(variant, number) if learns else problem.solve(variant, number, learned)
    return {**measured, "versions": versions()}


def _rehearse(arms: Iterable[Arm]) -> None:
    """Find the faults that would fail every run, and compile once for all workers."""
    rehearsed = set()
    with warnings.catch_warnings(action="ignore", category=Notice):
        for problem, variant, _ in arms:
            problem.check(variant)
            if variant.name not in rehearsed:
                rehearsed.add(variant.name)
                # So small a run may well find nothing valid.
                with suppress(EvolutionError):
                    problem.rehearse(variant)


def _rows(
    arm: Arm,
    keys: Sequence[str],
    steps: Mapping[str, _Step],
    results: Mapping[str, Measurements | Failure],
) -> Iterator[dict[str, Any]]:
    sharers = Counter(steps[key].after for key in keys)
    for run, (key, seed) in enumerate(zip(keys, arm.seeds, strict=True)):
        row = {"data": arm.problem.name, "variant": arm.variant.name, "run": run, "seed": seed}
        row |= {name: empty() for name, empty in _DETAILS.items()}
        result, after = results[key], steps[key].after
        if isinstance(result, Failure):
            yield row | {"failure": result.message, "maximise": False}
            continue
        row |= dict.fromkeys(_TIMES, 0.0) | {"failure": "", "maximise": False} | result
        # JSON has no infinity.
        row |= {
            name: math.inf for name in ("test_error", "train_error") if row.get(name, 0) is None
        }
        if after and not isinstance(learned := results[after], Failure):
            for name in ("seconds", "ranking_seconds"):
                row[name] += learned["seconds"] / sharers[after]
        yield row


def _frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    runs = pd.DataFrame(rows)
    measured = [name for name in (*_NUMBERS, "metric", "best") if name in runs]
    goal = ["maximise"] if "fitness" in runs else []
    return runs.reindex(
        columns=["data", "variant", "run", "seed", *measured, *goal, "failure", *_TIMES, *_DETAILS]
    )
