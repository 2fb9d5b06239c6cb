"""The built-in functions and operators, as plain data.

A primitive is a NumPy function. Everything else is defined in the formula language itself, just as
a user's functions are, so each evaluator and exporter needs to know the primitives alone.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

# The compiled evaluator has code of its own for these, and numbers them in this order.
NATIVE = ("where", "less", "less_equal", "equal", "sin", "cos", "exp", "log", "tanh", "power")
_UNARY = """negative positive absolute square sqrt cbrt reciprocal exp2 expm1 log2 log10 log1p tan
    arcsin arccos arctan sinh cosh arcsinh arccosh arctanh sign floor ceil trunc rint
    degrees radians"""
_BINARY = """add subtract multiply divide floor_divide remainder fmod maximum minimum fmax fmin
    hypot arctan2 copysign logaddexp heaviside"""
PRIMITIVES = (*NATIVE, *_UNARY.split(), *_BINARY.split())


def _as_number(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: test(a, b).astype(np.float64)


# Truth is 1.0 or 0.0. `**` has exact shortcuts that a formula's text would take too.
IMPLEMENTATIONS: frozendict[str, Callable[..., Any]] = frozendict(
    {name: getattr(np, name) for name in PRIMITIVES}
    | {name: _as_number(getattr(np, name)) for name in ("less", "less_equal", "equal")}
    | {"power": operator.pow}
)

# Each may use those before it.
DEFINITIONS = (
    "pi = 3.141592653589793",
    "e = 2.718281828459045",
    "True = 1",
    "False = 0",
    "greater(a, b) = less(b, a)",
    "greater_equal(a, b) = less_equal(b, a)",
    "logical_not(a) = equal(a, 0)",
    "not_equal(a, b) = 1 - equal(a, b)",
    "logical_and(a, b) = where(a, b != 0, 0)",
    "logical_or(a, b) = where(a, 1, b != 0)",
    "logical_xor(a, b) = (a == 0) != (b == 0)",
    "first_false(a, b) = where(a, b, a)",
    "first_true(a, b) = where(a, a, b)",
    "conditional(a, b, c) = where(b, a, c)",
    "clip(a, b, c) = minimum(maximum(a, b), c)",
    "aq(a, b) = a / sqrt(1 + square(b))",
    "pdiv(a, b) = where(b == 0, 1, a / b)",
    "plog(a) = log(1 + absolute(a))",
    "rlog(a) = where(a == 0, 1, log(absolute(a)))",
    "psqrt(a) = sqrt(absolute(a))",
    "psqrt2(a) = sign(a) * sqrt(absolute(a))",
    "ppow(a, b) = absolute(a) ** b",
    "ppow2(a, b) = sign(a) * absolute(a) ** b",
    "sigmoid(a) = 1 / (1 + exp(-a))",
    "nand_(a, b) = logical_not(logical_and(a, b))",
    "nor_(a, b) = logical_not(logical_or(a, b))",
    "_log_(a) = where(a <= 0, 0, log(a))",
    "_inv_(a) = where(a == 0, 1, 1 / a)",
)

GIVING_TRUTH = frozenset(
    {"less", "less_equal", "equal", "greater", "greater_equal", "not_equal", "True", "False"}
    | {"logical_not", "logical_and", "logical_or", "logical_xor", "nand_", "nor_"}
)
KEEPING_TRUTH = frozenset(
    {"where", "conditional", "first_false", "first_true", "minimum", "maximum", "multiply"}
)

# Other names for the same thing: Python's, NumPy's, GRAPE's and SGE's.
ALIASES = frozendict(
    abs="absolute",
    fabs="absolute",
    pow="power",
    float_power="power",
    true_divide="divide",
    mod="remainder",
    max="maximum",
    min="minimum",
    round="rint",
    asin="arcsin",
    acos="arccos",
    atan="arctan",
    atan2="arctan2",
    asinh="arcsinh",
    acosh="arccosh",
    atanh="arctanh",
    rad2deg="degrees",
    deg2rad="radians",
    sub="subtract",
    mul="multiply",
    neg="negative",
    psin="sin",
    pcos="cos",
    max_="maximum",
    min_="minimum",
    not_="logical_not",
    and_="logical_and",
    or_="logical_or",
    if_="where",
    greater_than_or_equal="greater_equal",
    less_than_or_equal="less_equal",
    protdiv="pdiv",
    _sqrt_="psqrt",
    _exp_="exp",
    _sig_="sigmoid",
)
MODULES = ("np", "numpy", "math")

# Python's precedence, loosest first.
CONDITIONAL, OR, AND, NOT, CHAIN, COMPARISON, BAR, CARET, AMPERSAND, SUM, PRODUCT, SIGN, POWER = (
    range(1, 14)
)
PREFIX_OPERATORS = frozendict(
    {
        "-": ("negative", SIGN),
        "+": ("positive", SIGN),
        "~": ("logical_not", SIGN),
        "not": ("logical_not", NOT),
    }
)
INFIX_OPERATORS = frozendict(
    {
        "or": ("first_true", OR),
        "and": ("first_false", AND),
        "<": ("less", COMPARISON),
        "<=": ("less_equal", COMPARISON),
        ">": ("greater", COMPARISON),
        ">=": ("greater_equal", COMPARISON),
        "==": ("equal", COMPARISON),
        "!=": ("not_equal", COMPARISON),
        "|": ("logical_or", BAR),
        # SGE builds its infix division from two bars, so it binds as loosely as they do.
        "|_div_|": ("pdiv", BAR),
        "^": ("logical_xor", CARET),
        "&": ("logical_and", AMPERSAND),
        "+": ("add", SUM),
        "-": ("subtract", SUM),
        "*": ("multiply", PRODUCT),
        "/": ("divide", PRODUCT),
        "//": ("floor_divide", PRODUCT),
        "%": ("remainder", PRODUCT),
        "**": ("power", POWER),
    }
)
# SGE's grammars cannot hold bars or angle brackets, and write these.
ESCAPED_OPERATORS = frozendict(
    {r"\l": "<", r"\le": "<=", r"\g": ">", r"\ge": ">=", r"\eb": "|", r"\eb_div_\eb": "|_div_|"}
)
