"""What dynamic and static pruning share."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.errors import Diagnostic, GrammarError
from grammarkit.evolution.recommenders import (
    ByEvidence,
    Recommender,
    Situation,
    find_recommender,
    plan_pruning,
)
from grammarkit.evolution.result import Event
from grammarkit.evolution.settings import Settings, require_option
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.naming import find_productions
from grammarkit.passes.prune import CLASSES, Only, Plan, candidates

if TYPE_CHECKING:
    from grammarkit.evolution.engine import Engine
    from grammarkit.evolution.population import Population

_log = logging.getLogger("grammarkit")

# Starts a new population, and yields after each of so many generations, and the first.
type Loop = Callable[[int], Iterator[None]]


@dataclass(frozen=True, kw_only=True)
class Pruning:
    """`only` is the class of production that may go, and `keep` names some that may not.

    With no class given, functions may go, or anything if the grammar has no functions. With no
    `recommender`, it is the papers' "worth" in a preset, and otherwise "evidence".
    """

    recommender: str | Recommender | None = None
    only: Only | None = None
    keep: Iterable[Choice | str] = ()

    def __post_init__(self) -> None:
        if self.recommender is not None:
            find_recommender(self.recommender)
        require_option("only", self.only or "functions", tuple(CLASSES))
        keep = [self.keep] if isinstance(self.keep, str | Choice) else self.keep
        object.__setattr__(self, "keep", tuple(keep))

    def recommender_under(self, settings: Settings) -> Recommender:
        default = "evidence" if settings.careful_pruning else "worth"
        return find_recommender(self.recommender or default)

    def goes_by_evidence(self, settings: Settings) -> bool:
        return isinstance(self.recommender_under(settings), ByEvidence)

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

    def _not_to_repeat(self, engine: Engine) -> Iterable[Event]:
        return engine.events

    def propose(
        self,
        engine: Engine,
        eligible: Iterable[Choice],
        worth: Mapping[Choice, float],
        count: int,
        populations: Sequence[Population] = (),
    ) -> Plan | None:
        """The next pruning, if there is one."""
        tried = {*event.productions for event in self._not_to_repeat(engine)}
        present = set(engine.genetics.flat.choices)
        offered = tuple(choice for choice in eligible if choice in present and choice not in tried)
        if not offered:
            return None
        recommend = self.recommender_under(engine.settings)
        advice = recommend(Situation(offered, worth, engine, populations))
        allowed, told = set(offered), advice if isinstance(advice, Mapping) else worth
        order = {choice: told[choice] for choice in advice if choice in allowed}
        kept = find_productions(engine.grammar, self.keep) if self.keep else ()
        plan = plan_pruning(engine.grammar, order, count, kept) if order else None
        return plan if plan and plan.removed else None
