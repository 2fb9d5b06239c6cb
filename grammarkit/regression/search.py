"""The way into both searches."""

from collections.abc import Callable

from grammarkit.regression.binding import bind_to
from grammarkit.regression.options import SearchOptions
from grammarkit.regression.outcome import Outcome
from grammarkit.regression.task import Task
lazy from grammarkit.regression.ge import search_by_ge
lazy from grammarkit.regression.terms.search import search_terms


def search(
    task: Task,
    options: SearchOptions,
    *,
    seed: int,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    if options.uses_ge:
        grammar = bind_to(task, options.ge_grammar)
        return search_by_ge(task, grammar, options, seed=seed, progress=progress)
    return search_terms(
        task,
        None if options.grammar is None else bind_to(task, options.grammar),
        seed=seed,
        max_size=options.max_size,
        max_time=options.max_time,
        n_jobs=options.n_jobs,
        start=options.start,
        progress=progress,
    )
