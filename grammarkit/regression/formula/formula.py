"""A formula as users meet it: its text, its size and its values."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from grammarkit.regression.formula import functions
from grammarkit.regression.formula.language import Language, Node
from grammarkit.regression.formula.parser import COLUMN, CONSTANT


@dataclass(frozen=True)
class Formula:
    """`text` is a Python expression in the columns' identifiers. Make one with `Formula.parse`."""

    text: str
    language: Language

    @classmethod
    def parse(cls, text: str, language: Language, fitted: Mapping[int, float] = {}) -> Self:
        """Read any spelling, and change only what Python needs. `c[i]` becomes `fitted[i]`."""
        raw = text.encode(errors="surrogatepass")
        nodes = language.read(text)
        tokens = [raw[node.begin : node.end].decode(errors="surrogatepass") for node in nodes]
        tokens = [
            _respell(n, token, language, fitted) for n, token in zip(nodes, tokens, strict=True)
        ]
        if "|_div_|" in tokens:
            return cls(_with_named_division(nodes, tokens, language), language)
        pieces, done = [], 0
        for (begin, end), token in sorted(
            {n[3:]: t for n, t in zip(nodes, tokens, strict=True)}.items()
        ):
            pieces += [raw[done:begin], token.encode(errors="surrogatepass")]
            done = end
        whole = b"".join([*pieces, raw[done:]]).decode(errors="surrogatepass")
        return cls(" ".join(whole.split()), language)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return self.language.read(self.text)

    @cached_property
    def size(self) -> int:
        """Operators, functions, variables and numbers. A number's sign is part of it."""
        negative = functions.PRIMITIVES.index("negative")
        signs = sum(
            (before.operation, node.operation) == (CONSTANT, negative)
            for before, node in zip(self.nodes, self.nodes[1:], strict=False)
        )
        return len({(node.begin, node.end) for node in self.nodes if node.end > node.begin}) - signs

    @cached_property
    def columns_used(self) -> tuple[int, ...]:
        used: set[int] = set()
        self.fold(used.add, lambda _: None, lambda *_: None)
        return tuple(sorted(used))

    def is_truth(self, truth_columns: frozenset[int]) -> bool:
        """Whether every value is 0 or 1, given the columns of which that holds."""
        return truth_of_nodes(self.nodes, self.language, truth_columns)[-1][0]

    def fold[T](
        self,
        column: Callable[[int], T],
        constant: Callable[[float], T],
        primitive: Callable[[str, Sequence[T]], T],
    ) -> T:
        """Combine the nodes from the leaves up, with each definition replaced by its body."""
        return fold(self.nodes, (), self.language, column, constant, primitive)

    def evaluate(self, columns: Any, rows: int | None = None) -> NDArray[np.float64]:
        """The value for each row; `columns[i]` is column i. A sparse mapping needs `rows`."""
        with np.errstate(all="ignore"):
            values = self.fold(
                columns.__getitem__,
                np.float64,
                lambda name, operands: functions.IMPLEMENTATIONS[name](*operands),
            )
        if np.ndim(values) == 0:
            return np.full(len(columns[0]) if rows is None else rows, values)
        # A formula that is just a column must not hand out the caller's own array.
        is_column = self.fold(lambda _: True, lambda _: False, lambda *_: False)
        return np.array(values, np.float64, copy=is_column or None)

    def __str__(self) -> str:
        return self.text


def fold[T](
    nodes: Sequence[Node],
    arguments: Sequence[T],
    language: Language,
    column: Callable[[int], T],
    constant: Callable[[float], T],
    primitive: Callable[[str, Sequence[T]], T],
) -> T:
    stack: list[T] = []
    for node in nodes:
        if node.operation == COLUMN:
            stack.append(column(node.number) if node.number >= 0 else arguments[-1 - node.number])
        elif node.operation == CONSTANT:
            stack.append(constant(node.value))
        else:
            operation = language.operations[node.operation]
            split = len(stack) - operation.arity
            stack[split:] = [
                fold(operation.body, stack[split:], language, column, constant, primitive)
                if operation.body
                else primitive(operation.name, stack[split:])
            ]
    return stack[0]


def truth_of_nodes(
    nodes: Sequence[Node], language: Language, truth_columns: frozenset[int]
) -> list[tuple[bool, bool]]:
    """For each node: is it surely 0 or 1, and are all of its operands?"""
    stack: list[bool] = []
    found = []
    for node in nodes:
        operands = []
        if node.operation == COLUMN:
            truth = node.number in truth_columns
        elif node.operation == CONSTANT:
            truth = node.value in (0, 1) and node.number < 0
        else:
            operation = language.operations[node.operation]
            operands = [stack.pop() for _ in range(operation.arity)]
            keeps = operation.name in functions.KEEPING_TRUTH and all(operands)
            truth = keeps or operation.name in functions.GIVING_TRUTH
        stack.append(truth)
        found.append((truth, all(operands)))
    return found


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0") if math.isfinite(value) else "1e999"


def _respell(node: Node, token: str, language: Language, fitted: Mapping[int, float]) -> str:
    if node.operation == COLUMN:
        return language.names[node.number]
    if node.operation != CONSTANT:
        return functions.ESCAPED_OPERATORS.get(token, token)
    if node.number in fitted:
        text = number_text(fitted[node.number])
        return f"({text})" if text.startswith("-") else text
    # Python refuses a whole number with a leading zero, but not `07.50`.
    return (token.lstrip("0") or "0") if token.isdecimal() else token


def _with_named_division(nodes: Sequence[Node], tokens: Sequence[str], language: Language) -> str:
    """Python has no `|_div_|`, and a call in its place needs the structure spelled out."""
    stack: list[str] = []
    for node, token in zip(nodes, tokens, strict=True):
        split = len(stack) - (
            language.operations[node.operation].arity if node.operation >= 0 else 0
        )
        match "protdiv(" if token == "|_div_|" else token or "and", stack[split:]:
            case call, operands if call.endswith("(") and operands:
                text = f"{call}{', '.join(operands)})"
            case prefix, [operand]:
                text = f"({prefix} {operand})"
            case infix, [left, right]:
                text = f"({left} {infix} {right})"
            case _, [chosen, condition, otherwise]:
                text = f"({chosen} if {condition} else {otherwise})"
            case _:
                text = token
        stack[split:] = [text]
    return stack[0]
