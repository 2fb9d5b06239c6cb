import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammarkit.compiled import kernel
from grammarkit.regression.formula import functions
from grammarkit.regression.formula.batch import rule_out_poles
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.intervals import Box
from grammarkit.regression.formula.language import Language
from grammarkit.regression.formula.machine import MAX_WAITING, TOO_DEEP, Machine, evaluate
from support.formulas import batch_of, formulas

LANGUAGE = Language(("a", "b", "c"))
RANDOM = np.random.default_rng(0)
COLUMNS = RANDOM.uniform(-2, 2, (3, 137))
SPECIAL = [0, 1, 0.5, 3, 20, 709.7, 710, 745, 1e-310, 1e-20, 1e13, 1e15, 1e300, np.inf, np.nan]
AWKWARD = np.r_[
    SPECIAL, np.negative(SPECIAL), RANDOM.normal(size=500) * 10 ** RANDOM.uniform(-8, 20, 500)
]
FORMULAS = formulas(
    ["a", "b", "c", "2", "0.25", "pi"],
    ["sin({})", "cos({})", "tanh({})", "-{}", "({})", "plog({})", "psqrt({})", "pow(sin({}), 3)"],
    ["{} + {}", "{} - {}", "{} * {}", "aq({}, {})", "max({}, {})", "where(a < b, {}, {})"],
    max_leaves=12,
)


@kernel
def _evaluate(machine, program, count):
    return evaluate(machine, program, count)


def compiled_values(machine, text, language=LANGUAGE):
    batch = batch_of(language, text)
    offset = _evaluate(machine, batch.nodes, batch.length[0])
    return None if offset == TOO_DEEP else machine.cells[offset : offset + machine.rows].copy()


@settings(max_examples=40)
@given(
    st.lists(FORMULAS, min_size=10, max_size=30),
    st.sampled_from([0, 1 << 20]),
    st.sampled_from([1, 37, 137]),
)
def test_the_compiled_evaluator_agrees_with_numpy_whatever_its_cache_holds(
    texts, cache_bytes, rows
):
    columns = COLUMNS[:, :rows]
    machine = Machine.on(LANGUAGE, columns, cache_bytes)
    names = {
        **{name: getattr(np, name) for name in ("sin", "cos", "tanh", "where", "pi", "pow")},
        **dict(zip("abc", columns, strict=True)),
        "plog": lambda a: np.log(1 + np.abs(a)),
        "psqrt": lambda a: np.sqrt(np.abs(a)),
        "aq": lambda a, b: a / np.sqrt(1 + b * b),
        "max": np.maximum,
    }
    for text in [*texts, *texts[::-1], " + ".join(texts)]:
        expected = np.broadcast_to(eval(text, names), rows)
        np.testing.assert_allclose(compiled_values(machine, text), expected, 1e-7, 1e-7)


@pytest.mark.parametrize("operation", LANGUAGE.operations, ids=lambda operation: operation.name)
def test_each_operation_agrees_with_numpy_on_awkward_numbers(operation):
    columns = np.array([AWKWARD, np.roll(AWKWARD, 7), np.roll(AWKWARD, 15)])
    machine = Machine.on(LANGUAGE, columns)
    for operands in ("abc", "a3c", "a6c", "a7c", "2b0", "321"):
        call = f"({', '.join(operands[: operation.arity])})" if operation.arity else ""
        expected = Formula.parse(operation.name + call, LANGUAGE).evaluate(columns)
        found = compiled_values(machine, operation.name + call)
        # Past 2**46, an angle is reduced to within a few units in the last place of a turn.
        slack = 2e-15 if operation.name in ("sin", "cos") else 1e-320
        np.testing.assert_allclose(found, expected, rtol=1e-14, atol=slack)


def test_the_sine_of_an_angle_of_any_size_is_right():
    angles = RANDOM.uniform(-1, 1, 4096) * 2.0 ** np.repeat(np.arange(1024), 4)
    machine = Machine.on(LANGUAGE, np.array([angles] * 3))
    for name in ("sin", "cos"):
        expected = getattr(np, name)(angles)
        np.testing.assert_allclose(compiled_values(machine, f"{name}(a)"), expected, 0, 2e-15)


def test_every_alias_and_operator_names_an_operation():
    operators = [*functions.INFIX_OPERATORS.values(), *functions.PREFIX_OPERATORS.values()]
    meant = {*functions.ALIASES.values(), *(name for name, _ in operators)}
    assert meant <= {operation.name for operation in LANGUAGE.operations}


def test_too_many_waiting_operands_are_refused_and_leave_the_machine_usable():
    def nested(depth):
        return "".join(f"(a + {level}) * (" for level in range(depth)) + "1" + ")" * depth

    machine = Machine.on(LANGUAGE, COLUMNS, 0)
    for _ in range(3):
        assert compiled_values(machine, nested(MAX_WAITING + 1)) is None
        expected = np.prod(COLUMNS[0] + np.arange(MAX_WAITING)[:, None], axis=0)
        np.testing.assert_allclose(compiled_values(machine, nested(MAX_WAITING)), expected)


def is_safe(text):
    batch = batch_of(LANGUAGE, text)
    box = Box.of(np.array([-2.0, 1.0, 0.0]), np.array([2.0, 3.0, 1.0]))
    rule_out_poles(Machine.on(LANGUAGE, COLUMNS), box, batch)
    return bool(batch.length[0])


@pytest.mark.parametrize(
    "text", ["1/a", "1/(b - 2)", "log(c)", "sqrt(a)", "tan(a)", "exp(exp(b*3))", "1/cos(b)", "a**b"]
)
def test_a_pole_or_overflow_between_the_rows_is_found(text):
    assert not is_safe(text)


@pytest.mark.parametrize(
    "text", ["1/b", "1/(1 + a**2)", "aq(1, a)", "sqrt(c)", "tan(c)", "1/sin(b)", "plog(a)", "b**a"]
)
def test_a_safe_formula_passes(text):
    assert is_safe(text)
