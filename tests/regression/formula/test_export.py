import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from grammarkit.errors import SettingsError
from grammarkit.regression.formula.language import Language
from support.models import model_of

X = np.array([[-9, 0], [0, 0.75], [2.5, -1.25], [0.3, 0.3], [1.5, 4], [-0.6, -2]])
OPERATIONS = [each for each in Language(()).operations if each.arity]


def formulas(shapes):
    def extend(parts):
        return st.builds(str.format, st.sampled_from(shapes), parts, parts, parts)

    leaves = st.sampled_from(["x0", "x1", "x0", "x1", "0", "2", "0.1234567890123456", "(-1.5)"])
    return st.recursive(leaves, extend, max_leaves=12)


def call(operation):
    return f"{operation.name}({', '.join(['{}'] * operation.arity)})"


def assert_sympy_agrees(model):
    """Wherever the model has a value. SymPy also gives some that need complex numbers."""
    function = sympy.lambdify(sympy.symbols("x0 x1"), model.to_sympy())
    expected = model.predict(X)
    with np.errstate(all="ignore"):
        values = np.broadcast_to(function(*X.T), len(X))
    finite = np.isfinite(expected)
    np.testing.assert_allclose(values[finite], expected[finite], rtol=1e-9, atol=1e-12)


INFIX = ["+", "-", "*", "/", "**", "%", "//", "<", " and "]


@given(formulas([*map(call, OPERATIONS), "-{}", *[f"({{}}{s}{{}})" for s in INFIX] * 6]))
def test_numpy_gives_exactly_what_predict_gives(text):
    model = model_of(text, X)
    np.testing.assert_array_equal(model.to_numpy()(X), model.predict(X))


@given(formulas([*map(call, OPERATIONS), *["({0}*{0})", "({0}+{1}*{0})", "({}/{})"] * 20]))
def test_predict_gives_what_the_search_evaluates_and_changes_no_input(text):
    model, table = model_of(text, X), np.asfortranarray(X)
    np.testing.assert_array_equal(model.predict(table), model.formula.evaluate(X.T.copy()))
    np.testing.assert_array_equal(table, X)


@given(formulas(["({}+{})", "{}-{}", "{}*{}", "pdiv({},{})", "psqrt({})", "rlog({})", "aq({},{})"]))
def test_sympy_gives_what_predict_gives(text):
    assert_sympy_agrees(model_of(text, X))


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.name)
def test_every_function_has_its_exports(operation):
    model = model_of(call(operation).format("x0", "x1", "0.5"), X)
    assert_sympy_agrees(model)
    np.testing.assert_array_equal(model.to_numpy()(X), model.predict(X))
    assert "x_{0}" in model.to_latex()


def test_protection_scaling_and_digits_survive():
    model = model_of("0.1 + 1.2345678901234567*(psqrt(x0) + pdiv(1, x1))", X)
    expected = 0.1 + 1.2345678901234567 * 4
    assert model.predict(X)[0] == model.to_numpy()(X)[0] == expected
    assert float(model.to_sympy().subs({"x0": -9, "x1": 0})) == pytest.approx(expected, rel=1e-15)


def test_deep_formulas_stay_short_and_parse():
    model = model_of("pdiv(1, " * 300 + "x0" + ")" * 300, X)
    assert len(model.to_source()) < 50_000
    np.testing.assert_array_equal(model.to_numpy()(X), model.predict(X))


def test_numpy_encodes_as_predict_does():
    table = pd.DataFrame(
        {"X": [1, None, 5, 2], "float": ["it's", "b", "IT'S ", None], "column": [1.0, 2, 3, 4]}
    )
    model = model_of("twice(X) + 10*float_it_s + column", table, ["twice(a)=2*a"])
    for given_table in table, table.to_numpy():
        assert model.to_numpy()(given_table).tolist() == [13, 6, 23, 8]
    assert model.predict(table).tolist() == [13, 6, 23, 8]
    assert "grammarkit" not in model.to_source()


def test_numpy_finds_columns_by_name_and_counts_those_with_none():
    table = pd.DataFrame({"a": [1.0, 2], "it's": pd.array([10, None]), "c": [5.0, 7]})
    table.loc[2] = [3, 30, 9]
    predict = model_of("a - it_s", table).to_numpy()
    assert predict(table[["it's", "a"]]).tolist() == [-9, -18, -27]
    with pytest.raises(ValueError, match="expected rows of 3 columns"):
        predict(np.ones((2, 4)))


def test_latex():
    model = model_of("1.23456*floor_area/x1", pd.DataFrame(X, columns=["floor area", "x1"]))
    assert model.to_latex(3) == r"\frac{1.23 \mathrm{floor\_area}}{x_{1}}"
    assert model_of("3004*x0", X).to_latex(3) == "3000.0 x_{0}"
    with pytest.raises(SettingsError, match="digits"):
        model.to_latex(0)
