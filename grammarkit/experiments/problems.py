"""What variants are run on: a table with its splits, or a fitness. Workers import this."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammarkit.errors import DataError, SettingsError
from grammarkit.evolution.calling import Caller
from grammarkit.evolution.evolve import evolve
from grammarkit.evolution.result import Result
from grammarkit.evolution.run import find_policy
from grammarkit.evolution.settings import Settings, make_settings
from grammarkit.evolution.static import StaticPruning
from grammarkit.experiments.identity import describe, digest_of_bytes, digest_of_table
from grammarkit.experiments.variants import Variant
from grammarkit.experiments.workers import Measurements
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.prune import Prune, candidates
from grammarkit.passes.remove import Remove
from grammarkit.ranking.ranks import Ranks
from grammarkit.regression.binding import bind_to
from grammarkit.regression.ge import evolve_formulas, objective_for
from grammarkit.regression.metrics import error_of
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.prepare import prepare
from grammarkit.regression.rank import rank
from grammarkit.regression.search import search

type Problem = TableProblem | FitnessProblem

_SEARCH_OPTIONS = frozenset(field.name for field in fields(SearchOptions))
_GE_SETTINGS = frozenset(field.name for field in fields(Settings))
_PRUNE_OPTIONS = frozenset(field.name for field in fields(Prune))
_EVOLVE_OPTIONS = ("preset", "pruning", "maximise", "batch", "noisy", "on_error", "seeds")
# Long enough to reach every kind of pruning, and so all compiled code.
_REHEARSAL = frozendict(population_size=8, elites=1, generations=60)


@dataclass(frozen=True, eq=False)
class TableProblem:
    """Run n has the nth seed and, in rotation, the nth split; `tests` has their test rows."""

    name: str
    X: pd.DataFrame
    y: NDArray[np.float64]
    tests: Sequence[NDArray[np.intp]]
    seeds: Sequence[int]

    def identity(self, run: int) -> dict[str, Any]:
        test = digest_of_bytes(self.tests[run % len(self.tests)].astype("<i8").tobytes())
        return {"data": self.digest, "test_rows": test, "seed": self.seeds[run]}

    @cached_property
    def digest(self) -> str:
        return digest_of_table(self.X, self.y)

    def settings_of(self, variant: Variant) -> dict[str, Any]:
        """Every setting in force, the preset's and the defaults included."""
        options = _options(variant)
        known: dict[str, Any] = {"functions": _functions(variant), "metric": options.metric}
        known |= {"max_size": options.max_size, "start": options.start}
        if not options.uses_ge:
            return {"search": "terms", "max_time": options.max_time, **known}
        return {
            "search": "ge",
            "preset": options.preset,
            "pruning": find_policy(options.pruning, options.preset),
            "linear_scaling": variant.settings.get("linear_scaling", "auto"),
            "error_ceiling": options.ceiling,
            **known,
            **vars(options.ge_settings()),
        }

    def goal_of(self, variant: Variant) -> str:
        options = _options(variant)
        return options.metric or ("error" if options.uses_ge and self._is_binary else "rmse")

    @cached_property
    def _is_binary(self) -> bool:
        return len(np.unique(self.y)) == 2

    def check(self, variant: Variant) -> None:
        """Raise what would fail every run."""
        task, _ = prepare(self.X, self.y, None, _functions(variant))
        if variant.grammar:
            bind_to(task, variant.grammar)

    def rehearse(self, variant: Variant) -> None:
        """A token run, which leaves the compiled code on disk for the workers."""
        if isinstance(variant.prune_first, Mapping) or not _options(variant).uses_ge:
            self.solve(Variant("", None, frozendict(max_time=0.01)), 0)
        if _options(variant).uses_ge:
            self.solve(replace(variant.with_settings(**_rehearsal(variant)), prune_first=None), 0)

    def learning_of(self, variant: Variant) -> dict[str, Any]:
        """All that decides `learn`. Variants that differ in nothing else share its result."""
        if isinstance(first := variant.prune_first, StaticPruning):
            return self.settings_of(variant.with_settings(pruning=first))
        shared = {"functions": _functions(variant), "metric": _options(variant).metric}
        return shared | {k: v for k, v in (first or {}).items() if k not in _PRUNE_OPTIONS}

    def learn(self, variant: Variant, split: int) -> Measurements:
        """What `prune_first` needs to know, from one split's training rows."""
        began, seed = time.perf_counter(), self.seeds[split]
        X, y = self._training(split)
        assert variant.grammar
        if isinstance(variant.prune_first, StaticPruning):
            task, _ = prepare(X, y, None, _functions(variant), self.X)
            options = replace(_options(variant), pruning=variant.prune_first)
            objective, grammar = objective_for(task, options), bind_to(task, variant.grammar)
            result = evolve_formulas(objective, grammar, options, seed=seed, stages_only=True)
            learned = _of_pruning(result) | {"spent": sum(s.generations for s in result.stages)}
        else:
            learning = self.learning_of(variant)
            ranks = rank(variant.grammar, X, y, seed=seed, whole=self.X, n_jobs=1, **learning)
            learned = {"ranks": json.loads(ranks.to_json())}
        return learned | {"seconds": time.perf_counter() - began}

    def solve(
        self, variant: Variant, run: int, learned: Measurements | None = None
    ) -> Measurements:
        began, split = time.perf_counter(), run % len(self.tests)
        task, encoding = prepare(*self._training(split), None, _functions(variant), self.X)
        options, before, spent = _options(variant), None, 0
        if learned is not None and variant.grammar:
            grammar, before = _pruned_first(bind_to(task, variant.grammar), variant, learned)
            options = replace(options, grammar=grammar)
            if spent := learned.get("spent", 0):
                options = replace(options, generations=options.ge_settings().generations - spent)
        outcome = search(task, options, seed=self.seeds[run])
        test, best = self.tests[split], outcome.best
        predicted = best.formula.evaluate(encoding.transform(self.X.iloc[test]))
        measured = _of_evolution(outcome.evolution, spent) if outcome.evolution else {}
        if before:
            measured |= before | {"pruned": before["pruned"] + measured.get("pruned", [])}
        return measured | {
            "test_error": error_of(outcome.metric, predicted, self.y[test]),
            "train_error": best.error,
            "metric": outcome.metric,
            "effective_length": best.effective_length,
            "size": best.formula.size,
            "best": best.formula.text,
            "params": outcome.grammar.params,
            "seconds": time.perf_counter() - began,
        }

    def _training(self, split: int) -> tuple[pd.DataFrame, NDArray[np.float64]]:
        rows = np.delete(np.arange(len(self.y)), self.tests[split])
        return self.X.iloc[rows], self.y[rows]


@dataclass(frozen=True, eq=False)
class FitnessProblem:
    name: str
    fitness: Callable[[Any], Any]
    seeds: Sequence[int]

    def identity(self, run: int) -> dict[str, Any]:
        return {"fitness": self.digest, "seed": self.seeds[run]}

    @cached_property
    def digest(self) -> str:
        return str(describe(self.fitness))

    def settings_of(self, variant: Variant) -> dict[str, Any]:
        given = dict(variant.settings)
        own = {key: given.pop(key) for key in _EVOLVE_OPTIONS if key in given}
        for key in given.keys() & {*_SEARCH_OPTIONS, "functions"} - _GE_SETTINGS:
            raise SettingsError(f"{key} is for data, and means nothing with a fitness")
        policy = find_policy(own.get("pruning", "auto"), own.get("preset"))
        return own | {"pruning": policy} | vars(make_settings(own.get("preset"), **given))

    def goal_of(self, variant: Variant) -> str:
        return "the highest fitness" if variant.settings.get("maximise") else "the lowest fitness"

    def confirm(self, variant: Variant, stored: Measurements) -> None:
        """The digest covers a fitness's code, but not the files that it reads."""
        if variant.settings.get("noisy"):
            return
        caller = Caller(self.fitness, bool(variant.settings.get("batch")), "raise")
        (now,), then = caller([stored["best"]]), stored["fitness"]
        if not math.isclose(now, then, rel_tol=1e-6, abs_tol=1e-12):
            raise DataError(
                f"{self.name} gives {now:g} for the best of a stored run, which scored {then:g}; "
                "if its data has changed, choose another folder for the results, and if it draws "
                "random numbers, pass --noisy (noisy=True in Python)"
            )

    def check(self, variant: Variant) -> None:
        if not variant.grammar or variant.prune_first is not None:
            raise SettingsError(
                f"{variant.name}: with a fitness, a variant needs a grammar and cannot have "
                "prune_first, which learns from data; pruning='static' also prunes first"
            )

    def rehearse(self, variant: Variant) -> None:
        """With a stand-in fitness, for the user's may be slow, or may crash."""
        token = variant.with_settings(**_rehearsal(variant), batch=False, seeds=())
        replace(self, fitness=len).solve(token, 0)

    def solve(self, variant: Variant, run: int, learned: None = None) -> Measurements:
        assert variant.grammar
        result = evolve(variant.grammar, self.fitness, seed=self.seeds[run], **variant.settings)
        if result.stopped == "interrupt":
            raise KeyboardInterrupt
        return _of_evolution(result, 0) | {
            "fitness": result.fitness,
            "maximise": bool(variant.settings.get("maximise")),
            "effective_length": result.effective_length,
            "best": result.phenotype,
            "params": result.grammar.params,
            "seconds": result.seconds.total,
        }


def in_force(problem: Problem, variant: Variant) -> dict[str, Any]:
    """Every setting of a run, as plain JSON."""
    return dict(describe({**problem.settings_of(variant), "prune_first": variant.prune_first}))


def _options(variant: Variant) -> SearchOptions:
    """Keywords that are not the regressor's are settings of GE."""
    given = {key: value for key, value in variant.settings.items() if key != "functions"}
    for key in given.keys() & {*_EVOLVE_OPTIONS} - _SEARCH_OPTIONS:
        raise SettingsError(f"{key} is for a fitness, and means nothing with data")
    further = {key: given.pop(key) for key in given.keys() - _SEARCH_OPTIONS}
    return SearchOptions(grammar=variant.grammar, **given).with_settings(**further)


def _functions(variant: Variant) -> tuple[str, ...]:
    given = variant.settings.get("functions", ())
    return (given,) if isinstance(given, str) else tuple(given)


def _rehearsal(variant: Variant) -> dict[str, Any]:
    policy = find_policy(variant.settings.get("pruning", "auto"), variant.settings.get("preset"))
    if isinstance(policy, StaticPruning):
        # Its stages need their share of the generations that were asked for.
        return {
            "population_size": 8,
            "elites": 1,
            "pruning": replace(policy, runs=1),
            "max_time": 1,
        }
    return dict(_REHEARSAL)


def _pruned_first(
    grammar: Grammar, variant: Variant, learned: Measurements
) -> tuple[Grammar, Measurements]:
    if not isinstance(variant.prune_first, Mapping):
        found = {key: learned[key] for key in ("pruned", "suggested", "worth")}
        return Remove(*learned["pruned"])(grammar), found
    ranks = Ranks.from_document(learned["ranks"])
    options = {key: value for key, value in variant.prune_first.items() if key in _PRUNE_OPTIONS}
    plan = Prune(ranks, **options).plan(grammar)
    gone = [str(decision.choice) for decision in plan.removed]
    return plan.grammar, {"pruned": gone, "suggested": gone, "worth": _shares(plan.worth)}


def _of_evolution(result: Result, spent: int) -> Measurements:
    """`spent` generations went to pruning before the run, and are blank in its history."""
    spent += sum(stage.generations for stage in result.stages)
    proper = [line for line in result.history if line.stage is None]
    return _of_pruning(result) | {
        "history": [math.nan] * spent + [line.best for line in proper],
        "mean_length": result.history[-1].mean_length if result.history else math.nan,
        "evaluations": result.evaluations,
        "ranking_seconds": result.seconds.ranking,
        "pruning_seconds": result.seconds.pruning,
        "reverting_seconds": result.seconds.reverting,
    }


def _of_pruning(result: Result) -> Measurements:
    """The worth is that of the functions, which the papers plot; or of all, if there are none."""
    tried = [*event.productions for event in result.events]
    functions = candidates(result.grammar)
    shown = {*functions, *tried} if functions else ()
    worth = {choice: value for choice, value in result.worth.items() if choice in shown}
    return {
        "pruned": [*map(str, event.productions) for event in result.events if event.kept],
        "suggested": [str(choice) for choice in tried],
        "worth": _shares(worth if len(worth) > 1 else result.worth),
    }


def _shares(worth: Mapping[Choice, float]) -> dict[str, float]:
    total = sum(map(abs, worth.values())) or 1.0
    return {str(choice): value / total for choice, value in worth.items()}
