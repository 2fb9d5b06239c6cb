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
from grammarkit.regression.terms.hunt import hunt
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, default_grammar
from grammarkit.regression.terms.start import starting_terms
from grammarkit.regression.terms.student import train_student
from grammarkit.regression.terms.teacher import train_teacher
from grammarkit.regression.terms.workshop import EXACT, Workshop

USUAL_SIZE = 90
LARGEST_SIZE = 720
_FEWEST_ROWS_TO_HOLD_OUT = 8
_FRONT_STEPS = 4000
_PHASES = 4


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
    report(0, _PHASES)
    given = starting_terms(start, task.language) if start else {}
    space = Space.of(grammar or default_grammar(task), task.language, list(given))
    terms = tuple(space.given_term(index, values) for index, values in enumerate(given.values()))
    sample = Sample.of(task, seed)
    workshop = Workshop(space, sample, seed, terms, effort, max_time, n_jobs)
    largest = min(max_size or LARGEST_SIZE, LARGEST_SIZE)
    size = largest if max_size else USUAL_SIZE
    if terms:
        _check_start(workshop)

    if len(sample.target) < _FEWEST_ROWS_TO_HOLD_OUT or not sample.target.any():
        chain = hunt(workshop, size, [], 1.0)
    else:
        teacher = train_teacher(workshop, min(size, USUAL_SIZE))
        report(1, _PHASES)
        chain, size, noise = train_student(workshop, teacher, size, largest)
        report(2, _PHASES)
        taught = chain.best(size)
        least = min(noise, taught.loss) if chain.prices.noise < noise / 2 else noise
        hunter = hunt(workshop, size, [*taught.terms, *teacher.terms], least)
        if _error_bound(hunter, hunter.best(size)) < least or hunter.best(size).loss < EXACT:
            chain = hunter
    report(3, _PHASES)

    best, *others = finish(workshop, chain, task, _front(workshop, chain, size), grammar is None)
    report(_PHASES, _PHASES)
    limit = max_size or math.inf
    others = [each for each in others if each.formula.size <= limit]
    if best.formula.size > limit:
        best = pareto_front(others)[-1]
    # The choice stays on the front, even where rounding or shrinkage lets a rival pass it.
    rivals = [c for c in others if (c.formula.size < best.formula.size) == (c.error > best.error)]
    rivals = [c for c in rivals if c.formula.size != best.formula.size]
    return Outcome(best, pareto_front([best, *rivals]), space.grammar)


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


def _error_bound(chain: Chain, model: Sum) -> float:
    """A cautious guess at a model's loss on new rows, from the length of its description."""
    return math.exp(min(chain.total(model) / chain.prices.rows, 0))


def _front(workshop: Workshop, chain: Chain, size: int) -> list[Sum]:
    """The best model and then the best of each size, from shrinking it bit by bit."""
    best = chain.best(size)
    if len(best.terms) > 1 or best.size > 6:
        chain.start_from(best.terms)
        steps, sizes = workshop.steps(_FRONT_STEPS), (best.size, 4)
        workshop.map(lambda _: list(workshop.cool(chain, steps, (0.1, 0.1), sizes)), [0], 0.6)
    best = chain.best(size)
    # Tidying can save a weight and the intercept.
    return [best, *(model for model in chain.front() if model.size <= size + 4 and model != best)]
