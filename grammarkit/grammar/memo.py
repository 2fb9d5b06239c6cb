"""Remembering what was worked out for the last few grammars."""

import functools
from collections.abc import Callable
from typing import Any, Concatenate

from grammarkit.grammar.ir import Grammar

_REMEMBERED = 4


class _Same:
    """A key by identity: a grammar is slow to hash, and equal ones can differ in dialect."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar

    def __hash__(self) -> int:
        return id(self.grammar)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.grammar is self.grammar


def per_grammar[**P, T](
    function: Callable[Concatenate[Grammar, P], T],
) -> Callable[Concatenate[Grammar, P], T]:
    """Cache a function of a grammar. Callers share the result, and must not change it."""

    def compute(key: _Same, *arguments: Any, **keywords: Any) -> T:
        return function(key.grammar, *arguments, **keywords)

    remembered: Callable[..., T] = functools.lru_cache(_REMEMBERED)(compute)

    @functools.wraps(function)
    def call(grammar: Grammar, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        return remembered(_Same(grammar), *arguments, **keywords)

    return call
