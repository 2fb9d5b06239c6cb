import contextlib
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.language import FormulaError, Language
from support.formulas import batch_of, formulas

LANGUAGE = Language(("a", "b", "größe"), ("a", "b", "Größe (cm)"))
ROW = {"a": 1.5, "b": -2.0, "größe": 3.0}
COLUMNS = np.array([[value] for value in ROW.values()])


def value_of(text, language=LANGUAGE):
    return Formula.parse(text, language).evaluate(COLUMNS)[0]


@settings(max_examples=400)
@given(
    formulas(
        ["a", "b", "2", "0", ".5", "3.", "1e-1"],
        ["-{}", "+{}", "({})", "(not {})", "abs({})"],
        [
            *(f"{{}} {sign} {{}}" for sign in ["+", "-", "*", "/", "**", "//", "%", "and", "or"]),
            *(f"{{}}{sign}{{}}" for sign in ["<", "<=", ">", ">=", "==", "!="]),
            "({}) if b < a else {}",
            "{} if ({}) else a",
            "max({}, {})",
        ],
        max_leaves=6,
    )
)
def test_a_formula_means_what_python_means(text):
    try:
        expected = eval(text.replace("2", "2.0"), dict(ROW))
    except ArithmeticError, TypeError:
        assume(False)
    assume(not isinstance(expected, complex) and "**" not in text.partition("**")[2])
    found = value_of(text)
    assume(not (math.isnan(found) and "**" in text))
    assert found == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2**3**2", 512),
        ("x[1]", -2),
        ("x[:, 2] + X[:,0]", 4.5),
        ("X1 * x2", -6),
        ("x['Größe (cm)'] + x[\"a\"]", 4.5),
        ("07.50 + 007", 14.5),
        ("np.sin(0) + math.pi", math.pi),
        ("pdiv(a, 0) + protdiv(a, 3)", 1.5),
        ("plog(b)", math.log(3)),
        ("rlog(0) + rlog(b)", 1 + math.log(2)),
        ("psqrt(b) + psqrt2(b)", 0),
        ("aq(a, b)", 1.5 / math.sqrt(5)),
        ("ppow(b, 3) + ppow2(b, 3)", 0),
        ("_log_(b) + _inv_(0) + _sqrt_(b * 2)", 3),
        ("a + a |_div_| b * 3", -0.5),
        (r"a\eb_div_\ebb", -0.75),
        ("add(a, mul(b, neg(sub(a, b))))", 8.5),
        ("if_(nand_(a, 0), 7, 8)", 7),
        ("np.where((a > 1) & ~(b > 0), 1, 2)", 1),
        ("(a > 1) ^ (b < 0) | 0", 0),
    ],
)
def test_spellings_of_other_tools(text, expected):
    assert value_of(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "python", "size"),
    [
        ("(x[0] + np.sin(x[:, 2]))", "(a + np.sin(größe))", 4),
        ("007 * 07.50 - 0", "7 * 07.50 - 0", 5),
        ("c[0]**x[1] + c[1]", "(-1.5)**b + 2", 5),
        ("a+1|_div_|-b", "protdiv((a + 1), (- b))", 6),
        ("a < b < 3", "a < b < 3", 5),
    ],
)
def test_text_becomes_python_and_keeps_its_shape(text, python, size):
    formula = Formula.parse(text, LANGUAGE, {0: -1.5, 1: 2.0})
    assert (formula.text, formula.size) == (python, size)


def test_a_header_of_the_positional_form_turns_that_form_off():
    language = Language(("x1", "x2", "x3"), ("x1", "x2", "x3"))
    assert value_of("x1", language) == ROW["a"]
    with pytest.raises(gk.GrammarError, match="unknown variable X1; did you mean x1"):
        value_of("X1", language)


@pytest.mark.parametrize("search", ["ge", "terms"])
@pytest.mark.parametrize("header", ["top speed", "2nd", "Area (m²)"])
@pytest.mark.parametrize("written", ["x['{}']", 'x[:, "{}"]', "\"x['{}']\""])
def test_a_column_is_named_whether_or_not_bnf_leaves_the_quotes(search, header, written):
    X = pd.DataFrame({"other": [3.0, 1, 2, 7], header: [1.0, 2, 3, 5]})
    grammar = gk.parse(f"<e> ::= {written.format(header)} | other")
    model = gk.SymbolicRegressor(grammar, search=search).fit(X, 2 * X[header])
    np.testing.assert_allclose(model.predict(X), 2 * X[header])
    assert "other" not in model.formula_


def test_x_alone_is_the_only_column():
    assert value_of("x * X", Language(("a",))) == 2.25
    with pytest.raises(gk.GrammarError, match="unknown variable x"):
        value_of("x")


def test_definitions_build_on_each_other_and_may_replace_built_in_ones():
    definitions = ("k = 2", "V = x[1]", "plog(b) = k * b + V", "twice(u) = plog(plog(u))")
    language = pickle.loads(pickle.dumps(Language(LANGUAGE.names, definitions=definitions)))
    assert value_of("twice(a)", language) == 0
    assert Formula.parse("twice(1)", language).columns_used == (1,)


@pytest.mark.parametrize("definition", ["f(a)", "f(a, a) = a", "f(a) = f(a)", "f(a) = q", "if = 1"])
def test_a_faulty_definition_is_named(definition):
    with pytest.raises(gk.SettingsError):
        value_of("a", Language(LANGUAGE.names, definitions=(definition,)))


def test_definitions_cannot_blow_up():
    doubling = ["f0(a) = a + a", *(f"f{i + 1}(a) = f{i}(f{i}(a))" for i in range(60))]
    with pytest.raises(gk.SettingsError, match="operations"):
        value_of("f60(a)", Language(LANGUAGE.names, definitions=tuple(doubling)))


def test_a_constant_gives_a_value_for_each_row_and_a_column_is_copied():
    columns = np.array([[1.0, 30.0], [2.0, 40.0], [0.0, 0.0]])
    assert Formula.parse("1 + 1", LANGUAGE).evaluate(columns).tolist() == [2, 2]
    values = Formula.parse("x[0]", LANGUAGE).evaluate(columns)
    assert values.tolist() == [1, 30]
    assert not np.shares_memory(values, columns)


def test_deep_nesting_needs_no_recursion():
    assert value_of("-(" * 2000 + "a" + ")" * 2000) == ROW["a"]
    with pytest.raises(gk.GrammarError, match="over 10000 nodes"):
        value_of("a" + "+a" * 6000)


PIECES = [
    *"()[],.:+-*/<>=!&|^~%'\"\\ e019éabxc",
    "sin(",
    " if ",
    " else ",
    "not ",
    "x[",
    "max(",
    "\0",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_or_refused_and_the_compiled_parser_agrees(text):
    try:
        nodes = LANGUAGE.read(text)
    except FormulaError:
        with pytest.raises(FormulaError):
            batch_of(LANGUAGE, text)
        return
    batch = batch_of(LANGUAGE, text)
    assert batch.nodes.operation[: batch.length[0]].tolist() == [node.operation for node in nodes]
    with contextlib.suppress(FormulaError):
        assert Formula.parse(text, LANGUAGE).evaluate(COLUMNS).shape == (1,)
