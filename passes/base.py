"""What every pass is: a function from a well-formed grammar to a well-formed grammar."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.lint import require_well_formed


class Pass(ABC):
    """A frozen dataclass whose fields are its options. `first | second` runs both in turn."""

    @abstractmethod
    def apply(self, grammar: Grammar) -> Grammar:
        """The work itself. Call the pass instead, which checks the result."""

    def __call__(self, grammar: Grammar) -> Grammar:
        if not isinstance(grammar, Grammar):
            raise SettingsError(
                f"a pass takes a Grammar, from gk.load or gk.parse, got {grammar!r}"
            )
        return require_well_formed(self.apply(grammar))

    def __or__(self, other: Pass) -> Chain:
        if not isinstance(other, Pass):
            return NotImplemented
        return Chain((*self.steps(), *other.steps()))

    def steps(self) -> tuple[Pass, ...]:
        return (self,)


@dataclass(frozen=True)
class Chain(Pass):
    """Passes run from left to right."""

    passes: tuple[Pass, ...]

    def apply(self, grammar: Grammar) -> Grammar:
        for step in self.passes:
            grammar = step(grammar)
        return grammar

    def steps(self) -> tuple[Pass, ...]:
        return self.passes

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.passes))
