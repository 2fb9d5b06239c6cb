"""A formula that the user already has, as terms to start from."""

import ast
from collections.abc import Iterator

from grammarkit.errors import SettingsError
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.formula.functions import PRIMITIVES
from grammarkit.regression.formula.language import Language
from grammarkit.regression.formula.parser import CONSTANT
from grammarkit.regression.terms.columns import MOST_CONSTANTS, MOST_NODES
from grammarkit.regression.terms.space import CONSTANT_TEXT
from grammarkit.regression.terms.tidy import tidy_term

LARGEST_START = 200  # nodes
_POWER, _NEGATIVE = map(PRIMITIVES.index, ("power", "negative"))


def starting_terms(text: str, language: Language) -> dict[str, tuple[float, ...]]:
    """Each summand with its numbers as constants to fit, and their values."""
    unknown = {node.number: 2.0 for node in language.read(text) if node.operation == CONSTANT}
    unknown.pop(-1, None)
    formula = Formula.parse(text, language, unknown)
    if len(formula.nodes) > LARGEST_START:
        raise SettingsError(f"the start formula has over {LARGEST_START} nodes; shorten it")
    terms: dict[str, tuple[float, ...]] = {}
    for summand in _summands(ast.parse(formula.text, mode="eval").body):
        term = Formula(tidy_term(ast.unparse(summand), powers=False), language)
        if len(term.nodes) > MOST_NODES // 2:
            raise SettingsError(
                f"a term of the start formula has over {MOST_NODES // 2} nodes; shorten {term}"
            )
        if term.columns_used:
            template, values = _freed(term)
            # Blanks tell apart two summands that differ only in their numbers.
            terms[template + " " * len(terms)] = values
    return terms


def _summands(node: ast.expr) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            yield from _summands(left)
            yield from _summands(right)
        case _:
            yield node


def _freed(term: Formula) -> tuple[str, tuple[float, ...]]:
    """Whole exponents stay as they are, and so does the 1 that a weight will replace."""
    raw, nodes = term.text.encode(), term.nodes
    numbers: dict[tuple[int, int], float] = {}
    for index, node in enumerate(nodes):
        following = [later.operation for later in nodes[index + 1 : index + 3]]
        exponent = following[:1] == [_POWER] or following == [_NEGATIVE, _POWER]
        fixed = (exponent and node.value % 1 == 0) or (index == 0 and raw.startswith(b"1/"))
        if node.operation == CONSTANT and not fixed and len(numbers) < MOST_CONSTANTS:
            numbers[node.begin, node.end] = node.value
    for begin, end in sorted(numbers, reverse=True):
        raw = raw[:begin] + CONSTANT_TEXT.encode() + raw[end:]
    return raw.decode(), tuple(numbers[span] for span in sorted(numbers))
