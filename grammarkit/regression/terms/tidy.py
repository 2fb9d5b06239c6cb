"""Writing terms and their sums as a person would."""

import ast
from collections.abc import Sequence

from grammarkit.regression.formula.formula import number_text

_LARGEST_WHOLE = 1e15


def tidy_term(text: str, *, powers: bool) -> str:
    """A Python expression without its outer coefficient, fit to follow `w*`.

    Ones and zeros that do nothing go. With `powers`, equal factors become one power, and
    signs move out of odd and even functions.
    """
    tree = _Tidier(powers).visit(ast.parse(text, mode="eval").body)
    _, factors = _factors(tree)
    body = _product(1.0, factors)
    # Written after a factor, the term gets any brackets that it needs there.
    if len(factors) == 1 and body is factors[0][0]:
        return _unparse(ast.BinOp(ast.Name("w"), ast.Mult(), body))[2:]
    return _unparse(body)


def write_sum(weights: Sequence[float], terms: Sequence[str], intercept: float) -> str:
    """The terms come from `tidy_term`."""
    pieces = [(weight, term) for weight, term in zip(weights, terms, strict=True) if weight]
    # A leading minus would be a node more, where the weight is not written.
    pieces.sort(key=lambda piece: piece[0] == -1)
    text = ""
    for weight, term in pieces:
        number = number_text(abs(weight))
        if term.startswith("1/"):
            term = number + term[1:]
        elif abs(weight) != 1:
            term = f"{number}*{term}"
        text += f" {'-' if weight < 0 else '+'} {term}"
    if intercept or not text:
        number = number_text(abs(intercept))
        signed = f" {'-' if intercept < 0 else '+'} {number}"
        text = signed + text if intercept > 0 and text.startswith(" -") else text + signed
    return text[3:] if text.startswith(" +") else f"-{text[3:]}"


class _Tidier(ast.NodeTransformer):
    def __init__(self, powers: bool) -> None:
        self.powers = powers

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("cos" | "abs" | "sin" | "tanh" as name), [inner]) if self.powers:
                coefficient, factors = _factors(inner)
                if coefficient < 0:
                    node.args = [_product(-coefficient, factors)]
                    return node if name in ("cos", "abs") else ast.UnaryOp(ast.USub(), node)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        match node.op:
            case ast.Mult() | ast.Div():
                coefficient, factors = _factors(node)
                return _product(coefficient, _merged(factors) if self.powers else factors)
            case ast.Add() | ast.Sub():
                coefficient, factors = _factors(node.right)
                if coefficient == 0:
                    return node.left
                minus = isinstance(node.op, ast.Sub) != (coefficient < 0)
                right = _product(abs(coefficient), factors)
                match node.left:
                    case ast.UnaryOp(ast.USub(), left) if not minus:
                        return ast.BinOp(right, ast.Sub(), left)
                return ast.BinOp(node.left, ast.Sub() if minus else ast.Add(), right)
            case ast.Pow() if _value(node.right) == 1:
                return node.left
        return node


type _Factors = list[tuple[ast.expr, bool]]  # each with whether it divides


def _factors(node: ast.expr) -> tuple[float, _Factors]:
    if (value := _value(node)) is not None:
        return value, []
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            coefficient, factors = _factors(operand)
            return -coefficient, factors
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            (first, factors), (second, later) = _factors(left), _factors(right)
            if isinstance(operator, ast.Mult):
                return first * second, factors + later
            if abs(second) == 1:
                return first * second, factors + [(factor, not under) for factor, under in later]
            return first, [*factors, (right, True)]
    return 1.0, [(node, False)]


def _merged(factors: _Factors) -> _Factors:
    bases: dict[str, ast.expr] = {}
    exponents: dict[str, float] = {}
    for factor, divides in factors:
        exponent = _value(factor.right) if _is_power(factor) else None  # type: ignore[attr-defined]
        base = factor if exponent is None else factor.left  # type: ignore[attr-defined]
        bases.setdefault(key := ast.dump(base), base)
        signed = (1.0 if exponent is None else exponent) * (-1 if divides else 1)
        exponents[key] = round(exponents.get(key, 0.0) + signed, 14)
    return [
        (ast.BinOp(bases[key], ast.Pow(), _number(abs(e))) if abs(e) != 1 else bases[key], e < 0)
        for key, e in exponents.items()
        if e
    ]


def _is_power(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow)


def _product(coefficient: float, factors: _Factors) -> ast.expr:
    factors = sorted(factors, key=lambda factor: factor[1])
    product = _number(coefficient)
    if abs(coefficient) == 1 and factors and not factors[0][1]:
        product, _ = factors.pop(0)
        product = ast.UnaryOp(ast.USub(), product) if coefficient < 0 else product
    for factor, divides in factors:
        product = ast.BinOp(product, ast.Div() if divides else ast.Mult(), factor)
    return product


def _value(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int(value) | float(value)):
            return float(value)
        case ast.UnaryOp(ast.USub(), operand) if (inner := _value(operand)) is not None:
            return -inner
    return None


def _number(value: float) -> ast.expr:
    if value < 0:
        return ast.UnaryOp(ast.USub(), _number(-value))
    return ast.Constant(int(value) if value % 1 == 0 and value < _LARGEST_WHOLE else value)


def _unparse(node: ast.expr) -> str:
    return ast.unparse(node).replace(" ** ", "**").replace(" * ", "*").replace(" / ", "/")
