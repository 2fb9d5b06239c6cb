"""The term search's parts, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.task import Task
from grammarkit.regression.terms.polish import polish
from grammarkit.regression.terms.sample import Sample
from grammarkit.regression.terms.space import Space, default_grammar
from grammarkit.regression.terms.tidy import tidy_term, write_sum
from grammarkit.regression.terms.units import with_units, without_units
from grammarkit.regression.terms.workshop import Workshop

X = np.random.default_rng(0).uniform(-2, 3, (120, 3))
TASK = Task.of_arrays(X, np.exp(0.7 * X[:, 0]) + 2 * np.sin(1.5 * X[:, 1]))
SAMPLE = Sample.of(TASK, 0)
SPACE = Space.of(default_grammar(TASK), TASK.language, ["exp(c[0]*x0)", "sin(c[0]*x1)"])


def new_chain(seed):
    workshop = Workshop(SPACE, SAMPLE, seed)
    return workshop.chain(SAMPLE, workshop.prices(node=0.001, evidence=1), 40, ())


def column(term, columns):
    text, constants = SPACE.text(term), dict(enumerate(term.constants))
    return Formula.parse(text, TASK.language, constants).evaluate(columns)


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_every_model_has_its_stated_loss_and_no_pole(seed):
    chain = new_chain(seed)
    chain.anneal(400, heat=3, size=40)
    around = np.random.default_rng(seed).uniform(-2.4, 3.4, (3, 500))
    for model in chain.front():
        design = np.array([np.ones(120), *(column(t, SAMPLE.task.columns) for t in model.terms)])
        misses = SAMPLE.target - np.array([0, *model.weights]) @ design
        assert misses.var() == pytest.approx(model.loss, rel=1e-4, abs=1e-9)
        assert all(np.isfinite(column(term, around)).all() for term in model.terms)


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_terms_keep_their_shape_when_units_return(seed):
    task = Task.of_arrays((X + 3) * [1e-3, 7, 250], TASK.target)
    sample = Sample.of(task, 0)
    plain, scales = without_units(sample)
    workshop = Workshop(SPACE, plain, seed)
    chain = workshop.chain(plain, workshop.prices(node=0.001, evidence=1), 60, ())
    chain.anneal(300, heat=10, size=60)
    for term in {*model.terms for model in chain.front()}:
        restored, factor = with_units(term, SPACE.nodes(term, task.language), task.language, scales)
        before, after = column(term, plain.task.columns), column(restored, sample.task.columns)
        assert (after / factor - before).std() < 1e-4 * before.std()


def test_a_rigid_limit_is_never_passed():
    chain = new_chain(0)
    chain.anneal(2000, heat=1, size=12, rigid=True)
    assert 5 <= chain.front()[-1].size <= 12


def test_a_front_can_be_handed_over():
    first, second = new_chain(0), new_chain(1)
    first.anneal(500, heat=1, size=30)
    for model in first.front():
        second.enter(model)
    assert second.front() == first.front()


def test_polishing_fits_all_constants_at_once():
    terms = SPACE.given_term(0, [0.5]), SPACE.given_term(1, [1.3])
    polished = polish(new_chain(0), terms, rounds=20, enough=0.01)
    assert [*term.constants for term in polished] == pytest.approx([0.7, 1.5])


def test_repeated_rows_become_weights():
    repeated = Sample.of(TASK.subset(np.r_[np.arange(120), [7] * 3]), 0)
    assert len(repeated.target) == 120
    assert repeated.weights.max() == 4 * repeated.weights.min()


TERMS = st.recursive(
    st.sampled_from(["x0", "x1", "x2"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("{0}*{1}", "{0}/{1}", "1/{0}", "({0} + {2})", "({2} - {0})", "({0} + {2}*({1}))"),
                *("({0})**2", "sin({2}*({0}))", "cos({2}*({0}))", "tanh({2}*({0}))", "abs({0})"),
            ]
        ),
        inner,
        inner,
        st.sampled_from(["1", "(-1)", "0.5", "(-2.25)"]),
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(TERMS, st.booleans(), st.sampled_from([1.0, -1.0, 2.5]))
def test_tidying_changes_a_term_by_a_factor_at_most(text, powers, weight):
    tidy = write_sum([weight], [tidy_term(text, powers=powers)], 0.0)
    before, after = (Formula(each, TASK.language).evaluate(TASK.columns) for each in (text, tidy))
    if np.isfinite(before).all() and before.any():
        at = np.abs(before).argmax()
        assert after * before[at] / after[at] == pytest.approx(before, rel=1e-5, abs=1e-8)


@pytest.mark.parametrize(
    ("text", "tidy"),
    [("x0*x1*x0", "x0**2*x1"), ("sin(-1*x0)*cos(-2*x1)", "sin(x0)*cos(2*x1)"), ("(x0 + 0)", "x0")],
)
def test_tidy_text(text, tidy):
    assert tidy_term(text, powers=True) == tidy
