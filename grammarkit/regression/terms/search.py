"""The term search: a weighted sum of a grammar's sentences."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

from grammarkit.errors import Notice
from grammarkit.grammar.ir import Grammar
from grammarkit.regression.outcome import Outcome, pareto_front
from grammarkit.regression.task import Task
from grammarkit.regression.terms.chain import Chain, Sum
from grammarkit.regression.terms.finish import finish
from grammarkit.regression.terms.front import models_by_size
from grammarkit.regression.terms.hunt import hunt
from grammarkit.regression.terms.polish import polish
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, Term, default_grammar
from grammarkit.regression.terms.start import starting_terms
from grammarkit.regression.terms.student import train_student
from grammarkit.regression.terms.teacher import train_teacher
from grammarkit.regression.terms.usage import ranks_by_use
from grammarkit.regression.terms.workshop import EXACT, Workshop

USUAL_SIZE = 84
LARGEST_SIZE = 720
_FEWEST_ROWS_TO_HOLD_OUT = 8
_STRICT_STEPS, _STRICT_NODE_PRICE, _STRICT_EVIDENCE = 1500, 0.001, 2.0
_STRICT_HEAT = 0.5, 0.1
_WORTH_POLISHING = 60  # nodes
# With more of the variance unexplained than this, no law is to be expected.
_LAWLESS = 0.3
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

    chain, size = _search(workshop, size, largest, report)
    report(3, _PHASES)

    models = models_by_size(workshop, chain, size)
    best, *others = finish(workshop, chain, task, models, grammar is None)
    report(_PHASES, _PHASES)
    limit = max_size or math.inf
    others = [each for each in others if each.formula.size <= limit]
    if best.formula.size > limit:
        best = pareto_front(others)[-1]
    # The choice stays on the front, even where rounding or shrinkage lets a rival pass it.
    rivals = [c for c in others if (c.formula.size < best.formula.size) == (c.error > best.error)]
    rivals = [c for c in rivals if c.formula.size != best.formula.size]
    return Outcome(best, pareto_front([best, *rivals]), space.grammar, ranks_by_use(space, models))


def _search(
    workshop: Workshop, size: int, largest: int, report: Callable[[int, int], None]
) -> tuple[Chain, int]:
    """The chain with the best model, and the size that this may have."""
    sample = workshop.sample
    if len(sample.target) < _FEWEST_ROWS_TO_HOLD_OUT or not sample.target.any():
        return _strictly(workshop, size, [hunt(workshop, size, [], EXACT)], 1.0), size
    teacher = train_teacher(workshop, min(size, USUAL_SIZE))
    report(1, _PHASES)
    law = hunt(workshop, size, teacher.terms, teacher.noise)
    if law:
        prices = workshop.prices(node=_STRICT_NODE_PRICE, evidence=_STRICT_EVIDENCE)
        chain = workshop.chain(sample, prices._replace(edge=0.0), size, (3,))
        law = polish(chain, law, rounds=4, enough=0.05)
        if chain.loss < EXACT:
            return chain, size
        teacher = teacher._replace(terms=[*law, *teacher.terms], loss=min(teacher.loss, chain.loss))
    report(2, _PHASES)
    student, size = train_student(workshop, teacher, size, largest)
    if teacher.noise > _LAWLESS and not law:
        return student, size
    strict = _strictly(workshop, size, [law, student.best(size).terms], teacher.loss)
    return strict if _error_bound(strict, strict.best(size)) < teacher.noise else student, size


def _strictly(
    workshop: Workshop, size: int, models: Sequence[Sequence[Term]], loss: float
) -> Chain:
    """A chain that has gone on from the best of these, keeping only what the data bear out."""
    prices = workshop.prices(node=_STRICT_NODE_PRICE, evidence=_STRICT_EVIDENCE, loss=loss)

    def refine(index: int) -> Chain:
        chain = workshop.chain(workshop.sample, prices, size, (4, index))
        for terms in models:
            chain.start_from(terms)
        chain.start_from(chain.best(size).terms)
        chain.offer([*terms for terms in models])
        workshop.anneal(chain, workshop.steps(_STRICT_STEPS), _STRICT_HEAT, (size, size))
        if chain.best(size).size <= _WORTH_POLISHING and not workshop.out_of_time:
            polish(chain, chain.best(size).terms, rounds=6, enough=0.05)
        return chain

    chains = workshop.map(refine, range(2), share=0.5)
    return min(chains, key=lambda chain: chain.total(chain.best(size)))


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
