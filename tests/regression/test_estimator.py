import pickle

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import grammarkit as gk
from grammarkit.regression.prepare import prepare

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, (80, 2))
Y = 3 * X[:, 0] / X[:, 1] + 1
HOUSES = pd.DataFrame(
    {
        "town": RNG.choice(["Bath", "Leeds", "York"], 80),
        "floor area": np.where(np.arange(80) == 5, np.nan, RNG.uniform(40, 120, 80)),
        "sold": pd.date_range("2024-01-01", periods=80),
    }
)
PRICE = 2 * HOUSES["floor area"].fillna(HOUSES["floor area"].median()) + 50 * (
    HOUSES.town == "York"
)


def quick_ge(grammar="baseline", **options):
    return gk.SymbolicRegressor(grammar, population_size=100, generations=8, **options)


@pytest.fixture(scope="module")
def houses():
    with pytest.warns(gk.Notice, match=r"left out \(dates\): sold"):
        return gk.SymbolicRegressor().fit(HOUSES, PRICE)


@pytest.mark.filterwarnings("ignore::grammarkit.Notice")
@parametrize_with_checks([gk.SymbolicRegressor(), quick_ge()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_data_frame_with_categories_gaps_and_dates(houses):
    assert "floor_area" in houses.formula_ and "town_York" in houses.formula_
    assert list(houses.feature_names_in_) == list(HOUSES.columns)
    np.testing.assert_allclose(houses.predict(HOUSES), PRICE, rtol=1e-4)


def test_formula_and_exports_give_what_predict_gives(houses):
    encoding, expected = houses.model_.encoding, houses.predict(HOUSES)
    columns = dict(zip(encoding.names, encoding.transform(HOUSES), strict=True))
    np.testing.assert_array_equal(eval(houses.formula_, vars(np) | columns), expected)
    np.testing.assert_array_equal(houses.to_numpy()(HOUSES), expected)
    function = sympy.lambdify(list(columns), houses.to_sympy())
    np.testing.assert_allclose(function(*columns.values()), expected, rtol=1e-12)
    assert r"floor\_area" in houses.to_latex()


def test_any_of_the_front_can_be_chosen(houses):
    model = pickle.loads(pickle.dumps(houses))
    assert len(model.front_) > 1
    for size, error, formula in houses.front_.itertuples(index=False):
        assert (model.choose(size).size_, model.formula_) == (size, formula)
        assert np.sqrt(np.mean((model.predict(HOUSES) - PRICE) ** 2)) == pytest.approx(
            error, abs=1e-9
        )
    with pytest.raises(gk.SettingsError, match="the sizes are"):
        model.choose(0)


def test_save_and_load(houses, tmp_path):
    houses.save(tmp_path / "model.json")
    loaded = gk.SymbolicRegressor.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.predict(HOUSES), houses.predict(HOUSES))
    assert loaded.front_.equals(houses.front_)
    assert loaded.effective_length_ == houses.effective_length_
    shuffled = HOUSES[["floor area", "town"]].assign(price=PRICE)
    np.testing.assert_array_equal(loaded.predict(shuffled), houses.predict(HOUSES))


def test_pipeline_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), gk.SymbolicRegressor())
    grid = GridSearchCV(pipeline, {"symbolicregressor__max_size": [1, 20]}, cv=2).fit(X, Y)
    assert grid.best_params_ == {"symbolicregressor__max_size": 20}
    assert grid.best_score_ > 0.9


def test_an_explicit_none_overrides_the_preset():
    with pytest.raises(gk.Error, match="ceiling"):
        quick_ge(preset="ali2023", pruning=None).fit(X, 1e9 * RNG.normal(size=len(X)))
    model = clone(quick_ge(preset="ali2023", pruning=None, error_ceiling=None)).fit(X, 1e9 * Y)
    assert model.score(X, 1e9 * Y) > 0.5
    assert model.effective_length_ > 0 and model.ranks_.worth and model.grammar_.rules


def test_the_term_search_ranks_what_its_formulas_use():
    model = gk.SymbolicRegressor().fit(X, 3 * X[:, 1])
    worth = model.ranks_.worth["<var>"]
    assert max(worth, key=worth.get) == "x1"
    assert not any(gk.SymbolicRegressor().fit(X, 0 * Y).ranks_.worth["<var>"].values())


def test_weights_decide_between_two_laws():
    y = np.where(np.arange(80) < 40, 2 * X[:, 0], -X[:, 1])
    weights = np.where(np.arange(80) < 40, 1.0, 1e-9)
    model = gk.SymbolicRegressor().fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(model.predict(X[:40]), y[:40], rtol=1e-2)


def test_the_order_of_rows_does_not_matter():
    order = np.random.default_rng(1).permutation(80)
    (first, _), (second, _) = prepare(X, Y.round()), prepare(X[order], Y.round()[order])
    np.testing.assert_array_equal(first.columns, second.columns)


def test_own_function_and_start():
    y = 1 / (1 + X[:, 0] ** 7)
    model = gk.SymbolicRegressor(functions=["hill(a)=1/(1+a**7)"], start="hill(x0)").fit(X, y)
    assert "hill(x0)" in model.formula_
    np.testing.assert_allclose(model.to_numpy()(X), y, atol=1e-9)


def test_rows_and_columns_are_not_swapped():
    square = [[1, 2], [30, 40]]
    model = quick_ge(gk.parse("<e> ::= x0"), linear_scaling=False, metric="rmse").fit(
        square, [1, 30]
    )
    assert model.predict(square).tolist() == [1, 30]
    with pytest.raises(ValueError, match="3 features"):
        model.predict([[1, 2, 3]])


def test_a_constant_formula_gives_a_value_for_each_row():
    assert gk.SymbolicRegressor().fit(X, np.full(80, 7.0)).predict(X[:3]).tolist() == [7, 7, 7]


@pytest.mark.parametrize("fault", ["cube(<e>)", "sin(<e>, <e>)", "x9"])
def test_a_faulty_grammar_is_named_before_the_search(fault):
    with pytest.raises(gk.GrammarError, match=fault.partition("(")[0]):
        quick_ge(gk.parse(f"<e> ::= {fault} | x0")).fit(X, Y)


def test_fits_leave_no_trace_and_do_not_affect_each_other(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    alone = quick_ge(random_state=1).fit(X, Y).formula_
    quick_ge(random_state=2).fit(X, -Y)
    assert quick_ge(random_state=1).fit(X, Y).formula_ == alone
    assert capsys.readouterr().out == "" and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"search": "tree"}, {"max_size": 0}, {"functions": [len]}, {"random_state": -1}]
)
def test_wrong_parameters(options):
    with pytest.raises(gk.SettingsError, match=next(iter(options))):
        gk.SymbolicRegressor(**options).fit(X, Y)
