"""What dynamic and static pruning share."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.evolution.recommenders import Recommender, Situation, find_recommender, plan_pruning
from grammarkit.evolution.settings import require_option
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.naming import find_productions
from grammarkit.passes.prune import CLASSES, Only, Plan, candidates

if TYPE_CHECKING:
    from grammarkit.evolution.engine import Engine

_log = logging.getLogger("grammarkit")

# Starts a new population, and yields after each of so many generations, and the first.
type Loop = Callable[[int], Iterator[None]]


@dataclass(frozen=True, kw_only=True)
class Pruning:
    """`only` is the class of production that may go, and `keep` names some that may not.

    With no class given, functions may go, or anything if the grammar has no functions.
    """

    recommender: str | Recommender = "worth"
    only: Only | None = None
    keep: Iterable[Choice | str] = ()

    def __post_init__(self) -> None:
        find_recommender(self.recommender)
        require_option("only", self.only or "functions", tuple(CLASSES))
        keep = [self.keep] if isinstance(self.keep, str | Choice) else self.keep
        object.__setattr__(self, "keep", tuple(keep))

    def candidates(self, grammar: Grammar) -> list[Choice]:
        """What may go from the grammar that a run begins with. There must be something."""
        kept = set(find_productions(grammar, self.keep))
        only = self.only or ("functions" if candidates(grammar, "functions") else "all")
        if not self.only and only == "all":
            _log.info("the grammar has no functions, so any production may be pruned")
        found = [choice for choice in candidates(grammar, only) if choice not in kept]
        if not found:
            kind = "productions" if only == "all" else only
            raise GrammarError(
                Diagnostic(
                    f"nothing to prune: the grammar has no {kind}{' but those kept' * bool(kept)}",
                    "let any production go with --only all, or only='all' in Python",
                    code="no-candidates",
                )
            )
        return found

    def propose(
        self, engine: Engine, eligible: Iterable[Choice], worth: Mapping[Choice, float], count: int
    ) -> Plan | None:
        """The next pruning, if there is one. A production that was tried is not tried again."""
        tried = {*event.productions for event in engine.events}
        present = set(engine.genetics.flat.choices)
        offered = tuple(choice for choice in eligible if choice in present and choice not in tried)
        if not offered:
            return None
        advice = find_recommender(self.recommender)(Situation(offered, worth, engine))
        allowed = set(offered)
        order = [choice for choice in advice if choice in allowed]
        kept = find_productions(engine.grammar, self.keep) if self.keep else ()
        plan = plan_pruning(engine.grammar, order, count, kept) if order else None
        return plan if plan and plan.removed else None
