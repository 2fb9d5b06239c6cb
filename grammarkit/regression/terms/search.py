"""The term search: a weighted sum of a grammar's sentences."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace

from grammarkit.errors import Notice
from grammarkit.grammar.ir import Grammar
from grammarkit.regression.outcome import Outcome, pareto_front
from grammarkit.regression.task import Task
from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.finish import finish
from grammarkit.regression.terms.front import models_by_size
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, default_grammar
from grammarkit.regression.terms.start import starting_terms
from grammarkit.regression.terms.strategy import PHASES, USUAL_SIZE, best_chain
from grammarkit.regression.terms.units import with_units, without_units
from grammarkit.regression.terms.usage import ranks_by_use
from grammarkit.regression.terms.workshop import Workshop

LARGEST_SIZE = 720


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
    """Find a formula whose terms are sentences of `grammar`, which must be bound to the task."""
    report = progress or (lambda _done, _total: None)
    report(0, PHASES)
    given = starting_terms(start, task.language) if start else {}
    space = Space.of(grammar or default_grammar(task), task.language, list(given))
    terms = tuple(space.given_term(index, values) for index, values in enumerate(given.values()))
    sample = Sample.of(task, seed)
    workshop = Workshop(space, sample, seed, terms, effort, max_time, n_jobs)
    largest = min(max_size or LARGEST_SIZE, LARGEST_SIZE)
    size = largest if max_size else USUAL_SIZE
    if terms:
        _check_start(workshop)

    # The user's own terms may depend on units, as sin(x) does.
    found = None if grammar or terms else _search_without_units(workshop, size, largest, report)
    chain, models = found or _search(workshop, size, largest, report)
    best, *others = finish(workshop, chain, task, models, grammar is None)
    report(PHASES, PHASES)
    limit = max_size or math.inf
    others = [each for each in others if each.formula.size <= limit]
    if best.formula.size > limit:
        best = pareto_front(others)[-1]
    # The choice stays on the front, even where rounding or shrinkage lets a rival pass it.
    rivals = [c for c in others if (c.formula.size < best.formula.size) == (c.error > best.error)]
    rivals = [c for c in rivals if c.formula.size != best.formula.size]
    return Outcome(best, pareto_front([best, *rivals]), space.grammar, ranks_by_use(space, models))


def _search_without_units(
    workshop: Workshop, size: int, largest: int, report: Callable[[int, int], None]
) -> tuple[Chain, list[Sum]] | None:
    """None if the best model is beyond the range of floats in the user's units."""
    sample, space = workshop.sample, workshop.space
    language = sample.task.language
    plain, scales = without_units(sample)
    chain, models = _search(workshop.on(plain), size, largest, report)
    converted = []
    for model in models:
        try:
            pairs = [with_units(t, space.nodes(t, language), language, scales) for t in model.terms]
        except OverflowError:
            if model is models[0]:
                return None
            continue
        weights = (w / factor for w, (_, factor) in zip(model.weights, pairs, strict=True))
        converted.append(model._replace(terms=tuple(t for t, _ in pairs), weights=tuple(weights)))
    aim = sample.aiming_at(sample.target + chain.sample.target - plain.target)
    return workshop.chain(aim, chain.prices, max(m.size for m in models), (6,)), converted


def _search(
    workshop: Workshop, size: int, largest: int, report: Callable[[int, int], None]
) -> tuple[Chain, list[Sum]]:
    """The best model, then the best at each size; and the chain that holds them."""
    chain, size = best_chain(workshop, size, largest, report)
    report(3, PHASES)
    return chain, models_by_size(workshop, chain, size)


def _check_start(workshop: Workshop) -> None:
    prices = workshop.prices(node=0, evidence=1)
    chain = replace(workshop, start=()).chain(workshop.sample, prices, USUAL_SIZE, ())
    for term in workshop.start:
        if not chain.admits([term]):
            text = workshop.space.text(term).strip()
            warnings.warn(
                f"the start formula's term {text} is left out: it is constant, uses a column that "
                "was left out, or is not finite in or near the range of the data",
                Notice,
                stacklevel=2,
            )
