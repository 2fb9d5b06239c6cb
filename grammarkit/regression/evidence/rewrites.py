"""Ways to write a model without one production, by the same change wherever it occurs."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from grammarkit.grammar.ir import Production, Terminal
from grammarkit.regression.terms.basis import Floats
from grammarkit.regression.terms.space import Space, Term

_MOST_SWAPS, _MOST_COLUMNS = 16, 3
_OPERATOR = re.compile(r"(?<![\w.])c\[|(?:\w+\.)*([^\W\d]\w*)|(\*\*|[-+*/])")


class _Node(NamedTuple):
    production: int
    children: tuple[_Node, ...]
    constant: tuple[float, ...] = ()


def operators_in(production: Production) -> set[str]:
    """The names and arithmetic signs in a production's own text."""
    text = " ".join(symbol.text for symbol in production.symbols if isinstance(symbol, Terminal))
    return {name or sign for name, sign in _OPERATOR.findall(text)} - {""}


def unit_columns(columns: Floats, shares: Floats) -> Floats:
    """Centred and of length 1, under the rows' shares; a constant column is all zeros."""
    columns = columns / np.maximum(np.abs(columns).max(axis=1, keepdims=True), 1e-300)
    columns = (columns - (columns @ shares)[:, None]) * np.sqrt(shares)
    lengths = np.linalg.norm(columns, axis=1, keepdims=True)
    return np.divide(columns, lengths, out=np.zeros_like(columns), where=lengths > 1e-12)


class Rewriter:
    def __init__(self, space: Space, columns: Floats) -> None:
        self._space, self._tables = space, space.flat.tables
        self._columns = unit_columns(columns, np.full(columns.shape[1], 1 / columns.shape[1]))

    def rewrites(
        self, terms: Sequence[Term], unwanted: int, banned: Sequence[bool]
    ) -> Iterator[tuple[Term, ...]]:
        """Bypass the production, swap it for a like one, or write it as in `a*(1/b)` for `a/b`.

        `unwanted` is among the `banned`, and so are its repeats.
        """
        changes: list[Callable[[_Node], _Node]] = [
            partial(self._bypassed, banned, side) for side in (0, -1)
        ]
        wrappers = [None, *self._special_cases(unwanted, banned)]
        for like in self._likes(unwanted, banned):
            changes += [partial(self._swapped, banned, like, wrapper) for wrapper in wrappers]
        trees = [self._tree(iter(term.derivation), iter(term.constants)) for term in terms]
        hit = [any(banned[p] for p in term.derivation) for term in terms]
        seen = set()
        for change in changes:
            changed = tuple(
                _term(_everywhere(change, tree)) if is_hit else term
                for term, tree, is_hit in zip(terms, trees, hit, strict=True)
            )
            if changed not in seen and not any(banned[p] for t in changed for p in t.derivation):
                seen.add(changed)
                yield changed

    def _children(self, production: int) -> list[int]:
        first = self._tables.child_first
        return list(self._tables.children[first[production] : first[production + 1]])

    def _rule(self, node: _Node) -> int:
        return int(self._tables.production_rule[node.production])

    def _tree(self, productions: Iterator[int], constants: Iterator[float]) -> _Node:
        production = next(productions)
        if production == self._space.constant:
            return _Node(production, (), (next(constants),))
        children = (self._tree(productions, constants) for _ in self._children(production))
        return _Node(production, tuple(children))

    def _likes(self, unwanted: int, banned: Sequence[bool]) -> list[int]:
        """Its rule's other productions with the same operands; for a column, the most similar."""
        first, rule = self._tables.rule_first, self._tables.production_rule[unwanted]
        others = [p for p in range(first[rule], first[rule + 1]) if not banned[p]]
        named = self._space.columns
        if named[unwanted] >= 0:
            others = [p for p in others if named[p] >= 0]
            similarity = np.abs(self._columns[named[others]] @ self._columns[named[unwanted]])
            return [others[place] for place in np.argsort(-similarity)[:_MOST_COLUMNS]]
        return [p for p in others if self._children(p) == self._children(unwanted)][:_MOST_SWAPS]

    def _special_cases(self, general: int, banned: Sequence[bool]) -> list[int]:
        """Functions of one operand that contain its operator, as `1/<e>` does for `<e>/<e>`."""
        choices = self._space.choices
        operators = operators_in(choices[general].production)
        if not operators or len(self._children(general)) == 1 or self._space.columns[general] >= 0:
            return []
        return [
            number
            for number, (rule, production) in enumerate(choices)
            if production.uses == (rule,)
            and not banned[number]
            and operators <= operators_in(production)
        ]

    def _applies(self, banned: Sequence[bool], node: _Node) -> bool:
        """Whether the node is banned, or only carries one that is, as `<f>(<e>)` carries `sin`."""
        return banned[node.production] or any(
            banned[child.production] and self._rule(child) != self._rule(node)
            for child in node.children
        )

    def _bypassed(self, banned: Sequence[bool], side: int, node: _Node) -> _Node:
        if not self._applies(banned, node):
            return node
        below = node.children[0].children if len(node.children) == 1 else ()
        for level in (node.children, below):
            if operands := [each for each in level if self._rule(each) == self._rule(node)]:
                return operands[side]
        return node

    def _swapped(
        self, banned: Sequence[bool], like: int, wrapper: int | None, node: _Node
    ) -> _Node:
        def is_operator(child: _Node) -> bool:
            return banned[child.production] and not child.children

        if banned[node.production] and (node.children or wrapper is None):
            node = node._replace(production=like)
        elif any(map(is_operator, node.children)):
            children = (_Node(like, ()) if is_operator(c) else c for c in node.children)
            node = node._replace(children=tuple(children))
        else:
            return node
        if wrapper is None or self._rule(node.children[-1]) != self._children(wrapper)[0]:
            return node
        return node._replace(children=(*node.children[:-1], _Node(wrapper, node.children[-1:])))


def _everywhere(change: Callable[[_Node], _Node], node: _Node) -> _Node:
    children = tuple(_everywhere(change, child) for child in node.children)
    return change(_Node(node.production, children, node.constant))


def _term(root: _Node) -> Term:
    pending, nodes = [root], []
    while pending:
        nodes.append(pending.pop())
        pending += reversed(nodes[-1].children)
    return Term(tuple(n.production for n in nodes), tuple([*n.constant for n in nodes]))
