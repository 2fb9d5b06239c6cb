"""Several runs of the term search, and each production's worth in each."""

from collections.abc import Mapping, Sequence
from functools import partial

from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.roles import Role, roles
from grammarkit.ranking.runs import Progress, in_turn
from grammarkit.regression.evidence import sums
from grammarkit.regression.evidence.trial import LARGEST, Trial
from grammarkit.regression.task import Task
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, Term

# Under a tight limit on size only the true form fits well, so searches take these in turn.
_SIZES = (14, 22, 30, 40)
_ROUNDS, _LONE_ROUNDS = 8, 2
_RESUMED_SHARE = 3
# Functions are knocked out first, while all that could stand in for them is still there.
_LATENESS: frozendict[str, int] = frozendict(function=0, arithmetic=1, leaf=2, structure=3)


def worth_by_terms(
    task: Task, grammar: Grammar, runs: int, seed: int, n_jobs: int | None, progress: Progress
) -> list[dict[Choice, float]] | None:
    """Each run's worths. None if the grammar cannot add, as sums then say little about it."""
    space, classes = Space.of(grammar, task.language), roles(grammar)
    jobs = sums.linear_jobs(space, classes)
    if not (sums.can_add(jobs) and (space.columns >= 0).any()):
        return None
    sample = Sample.of(task, seed)
    trials = [Trial(space, sample, (seed, run)) for run in range(runs)]
    for turn in range(_ROUNDS):
        models = [trial.model.terms for trial in trials]
        in_turn(partial(_search, trials, models, turn), range(runs), n_jobs)
        if progress:
            progress(turn + 1, _ROUNDS + 1)
    return in_turn(partial(_worth_in, classes, jobs), trials, n_jobs)


def _search(trials: Sequence[Trial], models: Sequence[Sequence[Term]], turn: int, run: int) -> None:
    """Runs begin alone. Later they borrow terms, so that none is left with a poor model."""
    trial, last = trials[run], turn == _ROUNDS - 1
    if last:
        trial.consider(models)
    if last or (turn >= _LONE_ROUNDS and (turn + run) % _RESUMED_SHARE == 0):
        trial.search(LARGEST, trial.model.terms, [*terms for terms in models])
    else:
        trial.search(_SIZES[(turn + run) % len(_SIZES)])


def _worth_in(classes: Mapping[Choice, Role], jobs: sums.Jobs, trial: Trial) -> dict[Choice, float]:
    space = trial.space
    numbers = dict(zip(space.choices, space.flat.tables.production_choice, strict=False))
    lateness = [0] * len(space.flat.choices)
    for choice, number in numbers.items():
        lateness[number] = _LATENESS[classes[choice]]
    measured = trial.knock_outs(lateness)
    credit = sums.credit(jobs, trial.model.weights, trial.gain, trial.gain_of_summing())
    credit = sums.with_ways_there(space, credit)
    return {c: max(measured[number], credit.get(c, 0.0)) for c, number in numbers.items()}
