"""What the default search promises, through the estimator."""

import math
import re

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

import grammarkit as gk
from grammarkit.errors import SettingsError
from grammarkit.regression.terms import sample


def table(rows, columns, seed=0, low=1.0, high=3.0):
    return np.random.default_rng(seed).uniform(low, high, (rows, columns))


def noisy(values, share, seed=1):
    return values + np.random.default_rng(seed).normal(0, share * values.std(), len(values))


def rmse(predicted, actual):
    return math.sqrt(np.mean((predicted - actual) ** 2))


def fit(X, y, **options):
    return gk.SymbolicRegressor(**options).fit(X, y)


X = table(300, 6)
SIGNAL = X[:, 0] * X[:, 1] + 2 * np.sin(2 * X[:, 2]) + X[:, 3] / X[:, 4]
Y = noisy(SIGNAL, 0.2)


@pytest.fixture(scope="module")
def model():
    return fit(X, Y)


@pytest.mark.parametrize(
    ("law", "size"),
    [
        (lambda a, b, c: 0.5 * a * b**2 + 9.81 * a * c, 13),
        (lambda a, b, c: a * (1 + b * np.cos(c)), 10),
        (lambda a, b, c: 3 * a / (0.7 + a) + b * c, 13),
    ],
)
def test_a_law_is_recovered_and_holds_beyond_the_data(law, size):
    near, far = table(150, 3), table(100, 3, high=30)
    found = fit(near, law(*near.T))
    assert found.predict(far) == pytest.approx(law(*far.T), rel=1e-6)
    assert found.size_ <= size


def test_noise_is_left_out(model):
    assert rmse(model.predict(X), SIGNAL) < 0.5 * rmse(Y, SIGNAL)


def test_pure_noise_gives_next_to_nothing():
    models = [fit(table(80, 30), y) for y in np.random.default_rng(5).normal(size=(5, 80))]
    assert np.mean([each.predict(table(500, 30, seed=2)).var() for each in models]) < 0.08


def test_a_pair_is_found_among_many_columns():
    wide = table(300, 200, low=-1, high=1)
    found = fit(wide, noisy(wide[:, 17] * wide[:, 140], 0.1))
    assert set(re.findall(r"x\d+", found.formula_)) == {"x17", "x140"}


def test_the_formula_grows_to_keep_up_with_ridge():
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(1400, 40))
    y = noisy(dense @ rng.uniform(0.5, 1, 40), 0.3)
    ridge = RidgeCV().fit(dense[:400], y[:400]).predict(dense[400:])
    ours = fit(dense[:400], y[:400]).predict(dense[400:])
    assert rmse(ours, y[400:]) < 1.05 * rmse(ridge, y[400:])


def test_units_do_not_matter(model):
    units = np.array([1e-9, 2.54, 1000, 1 / 3, 7e12, 1])
    other = fit(X * units, Y * 1e5)
    assert rmse(other.predict(X * units) / 1e5, model.predict(X)) < 0.002 * Y.std()


def test_columns_whose_squares_overflow():
    found = fit(X[:80] * 1e160, Y[:80])
    assert rmse(found.predict(X * 1e160), Y) < 0.6 * Y.std()


def test_workers_do_not_matter(model):
    assert fit(X, Y, n_jobs=2).front_.equals(model.front_)


def test_the_front_improves_with_size_and_states_true_errors(model):
    front = fit(X, Y, random_state=1)
    sizes, errors = front.front_["size"], front.front_["error"]
    assert sizes.is_monotonic_increasing
    assert errors.is_monotonic_decreasing
    assert [rmse(front.choose(size).predict(X), Y) for size in sizes] == pytest.approx([*errors])


def test_the_front_has_the_best_single_column():
    few = table(40, 4)
    y = noisy(3 * few[:, 2] + few[:, 0] + 0.5 * few[:, 1] + 5, 0.05)
    assert "x2" in fit(few, y).choose(5).formula_


def test_a_pole_between_the_rows_is_refused():
    x = np.linspace(-1, 1, 60)[:, None]
    found = fit(x, 1 / x[:, 0])
    dense = np.arange(-11_000, 11_001)[:, None] / 10_000
    for size in found.front_["size"]:
        assert np.abs(found.choose(size).predict(dense)).max() < 1e4


@pytest.mark.parametrize("limit", [1, 3, 8, 20])
def test_max_size(limit):
    found = fit(X[:100], Y[:100], max_size=limit)
    assert found.size_ <= limit
    assert found.front_["size"].max() <= limit


def test_without_time_the_start_formula_is_only_refitted():
    y = 2 * np.arctan(X[:, 0] * X[:, 1]) + np.log2(X[:, 2] + X[:, 3])
    found = fit(X, y, start="arctan(x0*x1) + 5*log2(x2 + x3)", max_time=0)
    assert found.predict(X) == pytest.approx(y)


def test_constants_of_the_start_formula_are_fitted():
    y = 4 * np.sinh(1.3 * X[:, 0] / X[:, 1] + 0.2)
    assert fit(X, y, start="sinh(1.1*x0/x1 + 0.3)").predict(X) == pytest.approx(y)


def test_a_start_term_with_a_pole_is_named():
    with pytest.warns(gk.Notice, match="left out"):
        fit(X[:50], Y[:50], start="x1 + 1/(x0 - 2)", max_time=0)


def test_a_huge_start_formula_is_refused():
    with pytest.raises(SettingsError, match="shorten"):
        fit(X, Y, start="+".join(["x0*x1"] * 80))


def test_terms_are_sentences_of_the_users_grammar():
    grammar = gk.parse("<t> ::= <v> | bump(<v>) | <t>*<t>\n<v> ::= x0 | x1")
    y = 3 * X[:, 1] / (1 + X[:, 0] ** 2) + X[:, 0]
    found = fit(X, y, grammar=grammar, search="terms", functions=["bump(a)=1/(1+a*a)"])
    assert found.predict(X) == pytest.approx(y)
    for sentence in found.outcome_.best.sentences:
        assert gk.decode(grammar, gk.encode(grammar, sentence)).phenotype == sentence


def test_rows_of_little_weight_have_little_say():
    spoilt = np.arange(len(X)) % 3 == 0
    y = np.where(spoilt, -SIGNAL, Y)
    found = gk.SymbolicRegressor().fit(X, y, sample_weight=np.where(spoilt, 1e-7, 0.5))
    assert rmse(found.predict(X), SIGNAL) < 0.2 * SIGNAL.std()


def test_weights_of_a_tall_table_come_from_all_rows(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 200)
    tall = table(40_000, 6)
    signal = 2 * tall[:, 0] + 1
    found = fit(tall, noisy(signal, 0.3), max_size=5)
    assert rmse(found.predict(tall), signal) < 0.005 * signal.std()


@pytest.mark.parametrize(
    ("rows", "y"), [(2, [1.0, 3.0]), (5, [1e300, -1e300, 0, 1, 2]), (20, [7.5] * 20)]
)
def test_degenerate_tables(rows, y):
    predicted = fit(X[:rows], y).predict(X[:rows])
    assert np.abs(predicted - y).max() <= np.ptp(y)


def test_real_sets_match_ridge(reference):
    for name, share in ("concrete", 0.7), ("diabetes", 1.05):
        rows = np.loadtxt(reference / f"data/paper/{name}.csv", delimiter=",", skiprows=1)
        test, train = np.split(np.random.default_rng(0).permutation(rows), [len(rows) // 4])
        ours, ridge = (
            rmse(each.fit(train[:, :-1], train[:, -1]).predict(test[:, :-1]), test[:, -1])
            for each in (gk.SymbolicRegressor(), RidgeCV())
        )
        assert ours < share * ridge
