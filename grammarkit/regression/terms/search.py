"""The term search: a weighted sum of a grammar's sentences."""

from collections.abc import Callable

import numpy as np
from joblib import Parallel

from grammarkit.grammar.ir import Grammar
from grammarkit.regression.outcome import Outcome, pareto_front
from grammarkit.regression.task import Task
from grammarkit.regression.terms.annealing import Prices
from grammarkit.regression.terms.chain import Chain
from grammarkit.regression.terms.finish import Finisher, finish
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, default_grammar


def search_terms(
    task: Task,
    grammar: Grammar | None = None,
    *,
    seed: int = 0,
    max_size: int | None = None,
    max_time: float | None = None,
    n_jobs: int | None = None,
    start: str | None = None,
    effort: float = 1.0,
    progress: Callable[[int, int], None] | None = None,
) -> Outcome:
    sample = Sample.of(task, seed)
    space = Space.of(grammar or default_grammar(task), task.language)
    size = max_size or 70
    part = sample.part(np.arange(min(len(sample.target), 5000)))
    prices = Prices(part.worth, 1e-12, 1e-12, max(2, part.worth * 0.002), 1, 2, 3, 5)
    chain = Chain(space, part, prices, size + 20, [seed])
    for heat in np.geomspace(2, 0.1, 30):
        chain.anneal(int(1000 * effort), heat=heat, size=size)
    best = chain.best(size)
    models = [best, *(model for model in chain.front() if model.size < best.size)]
    parallel = Parallel(n_jobs, backend="threading")
    found = finish(Finisher(chain, grammar is None), models, sample, sample.target, parallel)
    return Outcome(found[0], pareto_front(found), space.grammar)
