"""Several runs of the term search, and each production's worth in each."""

import math
import time
from collections.abc import Callable
from itertools import count

import numpy as np
from joblib import Parallel, delayed

from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.roles import Role, roles
from grammarkit.regression.evidence import sums
from grammarkit.regression.evidence.trial import K, Trial
from grammarkit.regression.task import Task
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space

# Under a tight limit on size only the true form fits well, so searches take these in turn.
_SIZES = (14, 22, 30, 40)
_LONE_ROUNDS = 2
_RESUMED_SHARE = 3
# Functions are knocked out first, while all that could stand in for them is still there.
_LATENESS: frozendict[Role, int] = frozendict(function=0, arithmetic=1, leaf=2, structure=3)


class Study:
    def __init__(self, task: Task, grammar: Grammar) -> None:
        self._task, self._roles = task, roles(grammar)
        self._space = Space.of(grammar, task.language)
        self._jobs = sums.linear_jobs(self._space, self._roles)

    @property
    def suits_grammar(self) -> bool:
        """A sum of sentences says little about a grammar that cannot add."""
        adds = any({sums.PLUS, sums.MINUS} & jobs for jobs in self._jobs.values())
        return adds and bool((self._space.columns >= 0).any())

    def worth(self, runs, seed, n_jobs=None, progress=None):
        sample = Sample.of(self._task, seed)
        self.trials = trials = [Trial(self._space, sample, (seed, run)) for run in range(runs)]
        for turn in range(K["rounds"]):
            models = [trial.model.terms for trial in trials]
            pool = [*terms for terms in models]
            for run, trial in enumerate(trials):
                if turn == K["rounds"] - 1:
                    trial.consider(models)
                    trial.search(K["largest"], trial.model.terms, pool)
                elif turn >= _LONE_ROUNDS and (turn + run) % _RESUMED_SHARE == 0:
                    trial.search(K["largest"], trial.model.terms, pool)
                else:
                    trial.search(_SIZES[(turn + run) % len(_SIZES)])
        return [self._worth_in(trial) for trial in trials]

    def _worth_in(self, trial: Trial) -> dict[Choice, float]:
        space = self._space
        choices = [choice for choice in space.flat.choices if choice.rule in space.grammar]
        numbers = dict(zip(space.choices, space.flat.tables.production_choice, strict=False))
        lateness = [0] * len(space.flat.choices)
        for choice, number in numbers.items():
            lateness[number] = _LATENESS[self._roles[choice]]
        measured = trial.knock_outs(lateness)
        worth = {choice: measured[number] for choice, number in numbers.items()}
        summing = trial.gain_of_summing()
        weights = np.array(trial.model.weights or [1.0])
        has_numbers = {sums.NUMBER} in self._jobs.values()
        scaling = trial.gain / 2 * has_numbers
        # With no constants, products and quotients are what can bring two terms to one scale.
        balancing = summing / 2 * (not has_numbers and abs(weights).max() > 1.25 * abs(weights).min())
        of_job = {
            sums.PLUS: max(summing, scaling),
            sums.MINUS: max(summing, scaling) * (weights.min() < 0),
            sums.TIMES: max(scaling, balancing),
            sums.OVER: balancing,
            sums.NUMBER: scaling,
        }
        credit = {choice: min(map(of_job.get, jobs)) for choice, jobs in self._jobs.items()}
        for choice, value in sums.with_ways_there(space, credit).items():
            worth[choice] = max(worth[choice], value)
        return worth
