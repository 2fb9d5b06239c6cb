"""`gk.evolve`: Grammatical Evolution with a fitness written in Python."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from grammarkit.errors import Notice, SettingsError
from grammarkit.evolution.calling import Caller
from grammarkit.evolution.checkpoint import Checkpoint
from grammarkit.evolution.fitness import PythonObjective
from grammarkit.evolution.objective import CutShort
from grammarkit.evolution.recommenders import Recommender
from grammarkit.evolution.result import Generation, Result
from grammarkit.evolution.run import NothingValid, Policy, PolicyOrName, find_policy, run
from grammarkit.evolution.settings import make_settings, require_jobs, require_option
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.reader import as_grammar
from grammarkit.passes.prune import Only


def evolve(
    grammar: Grammar | PathLike,
    fitness: Callable[[Any], Any],
    *,
    seed: int = 0,
    preset: str | None = None,
    pruning: PolicyOrName = "auto",
    only: Only | None = None,
    keep: Iterable[Choice | str] | None = None,
    recommender: str | Recommender | None = None,
    maximise: bool = False,
    batch: bool = False,
    noisy: bool = False,
    on_error: Literal["raise", "invalid"] = "raise",
    n_jobs: int = 1,
    seeds: Iterable[str] | None = None,
    callback: Callable[[Generation], object] | None = None,
    progress: Callable[[int, int], None] | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    stages_only: bool = False,
    knock_outs: bool = False,
    **settings: Any,
) -> Result:
    """Search the grammar's sentences for the lowest `fitness(phenotype)`, or the highest.

    `pruning` is "dynamic", "static" or a policy, whose `only`, `keep` and `recommender` can be
    given here. NaN and infinities count as invalid. A `batch` fitness takes a list and returns a
    number for each. A `noisy` one is asked again each time that a phenotype is bred. `seeds` are
    phenotypes to begin with. `callback` sees each generation's line of history, and stops the run
    by returning true. Ctrl-C returns the best so far. With `stages_only`, the run ends once static
    pruning has tuned the grammar. With `knock_outs`, its `ranks` are evidence, which takes some
    hundred more evaluations. Other keywords are fields of `Settings`, such as
    `population_size`, `generations`, `target` and `max_time`.
    """
    grammar = as_grammar(grammar)
    if not callable(fitness):
        raise SettingsError(f"fitness must be a function of a phenotype, got {fitness!r:.60}")
    for name, hook in (("callback", callback), ("progress", progress)):
        if not (hook is None or callable(hook)):
            raise SettingsError(f"{name} must be a function, got {hook!r:.60}")
    if "maximize" in settings:
        raise SettingsError("there is no setting 'maximize'; did you mean maximise?")
    require_option("on_error", on_error, ("raise", "invalid"))
    require_jobs(n_jobs)
    if resume and checkpoint is None:
        raise SettingsError("to resume, name the checkpoint file too")
    given = make_settings(preset, **settings)
    if "ranking" not in settings:
        # The presets' 1/error would mean nothing for a fitness of another sign or scale.
        given = replace(given, ranking=replace(given.ranking, scale="quantile"))
    policy = _adjusted(find_policy(pruning, preset), only=only, keep=keep, recommender=recommender)
    sign = -1 if maximise else 1
    caller = Caller(fitness, batch, on_error)
    saved = None if checkpoint is None else Checkpoint(checkpoint, resume=resume, noisy=noisy)
    if saved is not None and saved.best and not noisy:
        saved.require_same_fitness(caller([saved.best[0]])[0])
    objective = PythonObjective(
        grammar,
        caller,
        sign=sign,
        noisy=noisy,
        n_jobs=n_jobs,
        max_time=given.max_time,
        checkpoint=saved,
    )
    history: list[Generation] = []

    def report(line: Generation) -> object:
        best, mean = sign * line.best, sign * line.mean
        history.append(line._replace(best=best, mean=mean, evaluations=objective.evaluations))
        stop = callback and callback(history[-1])
        if objective.out_of_time and not stop:
            raise CutShort("max_time", np.empty(0))
        return stop

    target = None if given.target is None else sign * given.target
    try:
        result = run(
            grammar,
            objective,
            replace(given, target=target, max_time=None),
            seed=seed,
            pruning=policy,
            seeds=() if seeds is None else seeds,
            progress=progress,
            callback=report,
            interruptible=True,
            stages_only=stages_only,
            knock_outs=knock_outs,
        )
    except NothingValid as error:
        if on_error == "invalid":
            raise NothingValid(f"{error}, or let it raise (no --on-error) to see why") from None
        raise
    finally:
        if saved:
            saved.save()
    if result.stopped == "interrupt":
        warnings.warn("interrupted; this is the best so far", Notice, stacklevel=2)
    return replace(
        result,
        fitness=sign * result.fitness,
        history=tuple(history),
        stages=tuple(stage._replace(best=sign * stage.best) for stage in result.stages),
        evaluations=objective.evaluations,
        settings=given,
    )


def _adjusted(policy: Policy, **changes: Any) -> Policy:
    given = {name: value for name, value in changes.items() if value is not None}
    if given and not policy:
        raise SettingsError(f"{next(iter(given))} needs pruning, dynamic or static; choose one")
    return policy and replace(policy, **given)
