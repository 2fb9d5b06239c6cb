"""Symbolic regression by Grammatical Evolution: every formula is a sentence of the grammar."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from grammarkit.errors import EvolutionError, SettingsError
from grammarkit.evolution.recommenders import ByEvidence
from grammarkit.evolution.result import Result
from grammarkit.evolution.run import find_policy, run
from grammarkit.grammar.ir import Grammar
from grammarkit.ranking.evidence import RUNS
from grammarkit.regression.metrics import CLASS_METRICS, error_of
from grammarkit.regression.objective import FormulaObjective, Found, Scoring
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.outcome import Candidate, Outcome, pareto_front
from grammarkit.regression.task import Task
lazy from grammarkit.regression.evidence.study import worth_by_terms

_log = logging.getLogger("grammarkit")
# What the Bayesian information criterion charges for a parameter buys this many nodes.
_NODES_PER_PARAMETER = 3
# Among classifiers with the same error, size only breaks the tie.
_CLASSIFIER_NODE_PRICE = 1e-5
_MISJUDGED = 1.01  # times the error that the search saw


def objective_for(task: Task, options: SearchOptions) -> FormulaObjective:
    """A preset judges by the error alone. Otherwise size has a price, and poles are refused."""
    classes, rows = len(np.unique(task.target)), len(task.target)
    metric = options.metric or ("error" if classes == 2 else "rmse")
    if not options.metric and classes == 2:
        _log.info("the target has two values, so the metric is the error rate at threshold 0")
    if metric == "f1" and classes != 2:
        raise SettingsError(f"the metric f1 needs a target with two values; this one has {classes}")
    if metric == "error" and classes != 2 and (task.target % 1).any():
        raise SettingsError("the metric error needs classes, but the target has fractions")
    price = math.log(rows) / (2 * rows) / _NODES_PER_PARAMETER
    if metric in CLASS_METRICS:
        price = _CLASSIFIER_NODE_PRICE
    scoring = Scoring(
        metric=metric,
        scaled_until=options.scaled_until(metric),
        ceiling=options.ceiling,
        max_size=options.max_size,
        node_price=0.0 if options.preset else price,
        no_poles=not options.preset and metric not in CLASS_METRICS,
    )
    return FormulaObjective(task, scoring)


def evolve_formulas(
    objective: FormulaObjective,
    grammar: Grammar,
    options: SearchOptions,
    *,
    seed: int,
    progress: Callable[[int, int], None] | None = None,
    stages_only: bool = False,
    knock_outs: bool = False,
) -> Result:
    """One run, on a grammar that is bound to the objective's task."""
    settings, pruning = options.ge_settings(), find_policy(options.pruning, options.preset)
    regresses = objective.scoring.metric not in CLASS_METRICS
    if pruning and pruning.goes_by_evidence(settings) and regresses:
        study = partial(worth_by_terms, objective.task, grammar, RUNS, seed, options.n_jobs, None)
        pruning = replace(pruning, recommender=ByEvidence(cache(study)))
    try:
        return run(
            grammar,
            objective,
            settings,
            seed=seed,
            pruning=pruning,
            seeds=[options.start] if options.start else [],
            progress=progress,
            stages_only=stages_only,
            knock_outs=knock_outs,
        )
    except EvolutionError:
        if reason := objective.why_all_were_refused():
            raise EvolutionError(f"no valid individual: {reason}") from None
        raise


def search_by_ge(
    task: Task,
    grammar: Grammar,
    options: SearchOptions,
    *,
    seed: int,
    progress: Callable[[int, int], None] | None,
) -> Outcome:
    objective = objective_for(task, options)
    result = evolve_formulas(objective, grammar, options, seed=seed, progress=progress)
    metric = objective.scoring.metric

    def candidate(found: Found) -> Candidate:
        formula = objective.formula(found.sentence, found.regime)
        error = error_of(metric, formula.evaluate(task.columns), task.target, task.weights)
        return Candidate(formula, error, (found.sentence,), found.effective_length)

    best = candidate(Found(result.phenotype, result.regime, result.effective_length))
    others = [candidate(found) for found in objective.front() if found.sentence != result.phenotype]
    front = pareto_front([best, *others])
    if options.max_size is not None:
        front = tuple(each for each in front if each.formula.size <= options.max_size)
    # The search and NumPy can differ in a last digit, which a formula may magnify without bound.
    if best.error == math.inf and not front:
        raise EvolutionError("no valid individual: every formula was infinite on some row")
    if front and best.error > _MISJUDGED * max(result.fitness, front[-1].error):
        best = front[-1]
    if not options.preset and front and best not in front:
        best = min((each for each in front if each.error <= best.error), key=_size, default=best)
    return Outcome(best, front, result.grammar, result.ranks, metric, result)


def _size(candidate: Candidate) -> int:
    return candidate.formula.size
