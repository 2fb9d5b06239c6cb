"""A formula in other forms: SymPy, LaTeX, and source that needs only NumPy."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

lazy import sympy

from grammarkit.data.cells import category_key
from grammarkit.data.encoding import Encoding
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.functions import (
    INFIX_OPERATORS,
    POWER,
    PRODUCT,
    SUM,
)
from grammarkit.regression.formula.steps import steps_of

_ARITHMETIC = frozendict(
    {name: (sign, level) for sign, (name, level) in INFIX_OPERATORS.items() if level >= SUM}
)
_COMPARISONS = ("less", "less_equal", "equal")
_OWN_NAMES = ("X", "column", "float", "len", "category_key")
_COLUMN = '''\
def column(X, position, name):
    """By name if both this table and the training table have names, and else by position."""
    if name is not None and any(isinstance(label, str) for label in getattr(X, "columns", ())):
        return X[name]
    if np.shape(X)[1:] != ({0},):
        raise ValueError(f"expected rows of {0} columns, got shape {{np.shape(X)}}")
    return X.iloc[:, position] if hasattr(X, "iloc") else np.asarray(X)[:, position]
'''
_ATOM = POWER + 1
_LINE_WIDTH = 400  # also keeps nesting far below what Python can parse


def numpy_source(formula: Formula, encoding: Encoding) -> str:
    """A module with `predict(X)`: for a DataFrame with the columns in use, or an array with all."""
    taken = {*_OWN_NAMES, *encoding.names}

    def fresh(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    names = [fresh(name) if name in _OWN_NAMES else name for name in encoding.names]
    lines = []
    for index in formula.columns_used:
        name, feature = names[index], encoding.features[index]
        cells = f"column(X, {feature.position:d}, {feature.header!r})"
        if feature.level is not None:
            test = f"category_key(cell) == {category_key(feature.level)!r}"
            lines.append(f"{name} = np.array([{test} for cell in {cells}], float)")
        elif feature.usable:
            lines.append(f"{name} = np.array({cells}, float)")
            lines.append(f"{name}[np.isnan({name})] = {feature.fill!r}")
        else:
            lines.append(f"{name} = np.full(len(X), {feature.fill!r})")
    lines.append('with np.errstate(all="ignore"):')
    lines += [f"    {line}" for line in _statements(formula, names, fresh)]
    body = "".join(f"    {line}\n" for line in lines)
    parts = ["import numpy as np\n", _COLUMN.format(encoding.positions), f"def predict(X):\n{body}"]
    if any(encoding.features[index].level is not None for index in formula.columns_used):
        helper = inspect.getsource(category_key)
        parts[:1] = ["import unicodedata\n\n" + parts[0], helper]
    return "\n\n".join(parts)


def _statements(formula: Formula, names: Sequence[str], fresh: Callable[[str], str]) -> list[str]:
    steps, whole = steps_of(formula)
    uses = Counter(operand for step in steps if isinstance(step, tuple) for operand in step[1])
    lines: list[str] = []
    texts: list[tuple[str, int]] = []

    def within(operand: int, level: int) -> str:
        text, own = texts[operand]
        return text if own >= level else f"({text})"

    for index, step in enumerate(steps):
        if isinstance(step, int):
            texts.append((names[step], _ATOM))
            continue
        if not isinstance(step, tuple):
            number = repr(float(step)).replace("inf", "np.inf").replace("nan", "np.nan")
            texts.append((number, PRODUCT if number.startswith("-") else _ATOM))
            continue
        name, operands = step
        if name in _ARITHMETIC:
            sign, level = _ARITHMETIC[name]
            left, right = (
                within(operands[0], level + (level == POWER)),
                within(operands[1], level + 1),
            )
            text = f"{left} {sign} {right}"
        else:
            text, level = f"np.{name}({', '.join(texts[i][0] for i in operands)})", _ATOM
            text += ".astype(float)" * (name in _COMPARISONS)
        if uses[index] > 1 or len(text) > _LINE_WIDTH:
            part = fresh(f"part{len(lines)}")
            lines.append(f"{part} = {text}")
            text, level = part, _ATOM
        texts.append((text, level))
    result = texts[whole][0]
    return [
        *lines,
        f"return {result}" if formula.columns_used else f"return np.full(len(X), {result})",
    ]


def numpy_function(source: str) -> Callable[[Any], Any]:
    """Run what `numpy_source` wrote, in which a user's text is only identifiers and literals."""
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    function: Callable[[Any], Any] = namespace["predict"]
    return function


def to_sympy(formula: Formula) -> sympy.Expr:
    """Protected operators and the user's functions are spelled out; numbers keep every digit."""
    steps, whole = steps_of(formula)
    meanings = _sympy_meanings()
    parts: list[sympy.Expr] = []
    for step in steps:
        if isinstance(step, int):
            parts.append(sympy.Symbol(formula.language.names[step]))
        elif isinstance(step, tuple):
            meaning = meanings.get(step[0]) or getattr(sympy, step[0].replace("arc", "a"))
            parts.append(meaning(*(parts[operand] for operand in step[1])))
        elif step.is_integer() and abs(step) < 1000:
            parts.append(sympy.Integer(int(step)))
        else:
            parts.append(sympy.Float(repr(float(step)), 17))
    return parts[whole]


def _sympy_meanings() -> dict[str, Callable[..., sympy.Expr]]:
    """The primitives that SymPy has under another name, or not at all."""

    def choose(condition: sympy.Basic, then: Any, otherwise: Any) -> sympy.Expr:
        return sympy.Piecewise((then, condition), (otherwise, True))

    def test(relation: Callable[..., sympy.Basic]) -> Callable[..., sympy.Expr]:
        # SymPy refuses to order what it can see is not a real number; NumPy says no.
        return lambda a, b: (
            sympy.S.Zero
            if (a - b).has(sympy.nan, sympy.zoo, sympy.I)
            else choose(relation(a, b), 1, 0)
        )

    def held(function: Callable[..., sympy.Expr]) -> Callable[..., sympy.Expr]:
        # Left to itself, SymPy rewrites these for complex numbers.
        return lambda *operands: function(*operands, evaluate=False)

    absolute, sign = held(sympy.Abs), held(sympy.sign)
    maximum, minimum = held(sympy.Max), held(sympy.Min)

    def trunc(a: sympy.Expr) -> sympy.Expr:
        return sign(a) * sympy.floor(absolute(a))

    def rint(a: sympy.Expr) -> sympy.Expr:
        rounded = sympy.floor(a + sympy.S.Half)
        return choose(sympy.Eq(sympy.Mod(a, 2), sympy.S.Half), rounded - 1, rounded)

    return {
        "power": sympy.Pow,
        "where": lambda a, b, c: choose(sympy.Eq(a, 0), c, b),
        "less": test(sympy.Lt),
        "less_equal": test(sympy.Le),
        "equal": test(sympy.Eq),
        "add": sympy.Add,
        "subtract": lambda a, b: a - b,
        "multiply": lambda a, b: a * b,
        "divide": lambda a, b: a / b,
        "negative": lambda a: -a,
        "positive": lambda a: a,
        "absolute": absolute,
        "sign": sign,
        "square": lambda a: a**2,
        "cbrt": lambda a: sign(a) * sympy.cbrt(absolute(a)),
        "reciprocal": lambda a: 1 / a,
        "exp2": lambda a: 2**a,
        "expm1": lambda a: sympy.exp(a) - 1,
        "log2": lambda a: sympy.log(a, 2),
        "log10": lambda a: sympy.log(a, 10),
        "log1p": lambda a: sympy.log(1 + a),
        "ceil": sympy.ceiling,
        "trunc": trunc,
        "rint": rint,
        "degrees": lambda a: a * 180 / sympy.pi,
        "radians": lambda a: a * sympy.pi / 180,
        "floor_divide": lambda a, b: sympy.floor(a / b),
        "remainder": lambda a, b: a - b * sympy.floor(a / b),
        "fmod": lambda a, b: a - b * trunc(a / b),
        "maximum": maximum,
        "fmax": maximum,
        "minimum": minimum,
        "fmin": minimum,
        "hypot": lambda a, b: sympy.sqrt(a**2 + b**2),
        "copysign": lambda a, b: absolute(a) * (1 - 2 * test(sympy.Lt)(b, sympy.S.Zero)),
        "logaddexp": lambda a, b: sympy.log(sympy.exp(a) + sympy.exp(b)),
        "heaviside": lambda a, b: choose(sympy.Eq(a, 0), b, test(sympy.Lt)(sympy.S.Zero, a)),
    }


def to_latex(formula: Formula, digits: int | None = None) -> str:
    """Maths for LaTeX, without dollar signs. `digits` rounds the numbers."""
    expression = to_sympy(formula)
    if digits is not None:
        floats = expression.atoms(sympy.Float)
        expression = expression.xreplace({each: sympy.Float(each, digits) for each in floats})
    names = {
        symbol: rf"\mathrm{{{symbol.name.replace('_', r'\_')}}}"
        for symbol in expression.free_symbols
        if not (symbol.name[0].isalpha() and (symbol.name[1:] or "0").isdecimal())
    }
    return str(sympy.latex(expression, symbol_names=names, min=-5, max=7))
