"""Dropping the least worthy productions. The command line and both kinds of run all use this."""

import math
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from grammarkit.errors import Diagnostic, GrammarError, Notice, SettingsError
from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.ranges import parameter_of
from grammarkit.grammar.roles import Role, roles
from grammarkit.passes.base import Pass
from grammarkit.passes.naming import find_productions
from grammarkit.passes.remove import without
from grammarkit.passes.shrinking import Shrinking
from grammarkit.ranking.evidence import Evidence, shows_nothing, useless
from grammarkit.ranking.ranks import Ranks

type Only = Literal["functions", "terminals", "all"]

CLASSES: frozendict[str, tuple[Role, ...]] = frozendict(
    functions=("function",),
    terminals=("leaf",),
    all=("arithmetic", "function", "leaf", "structure"),
)
_OFFERS_SHOWN = 8
_NONE_CAN_GO = "no candidate can safely go; give a count to prune anyway"


class Decision(NamedTuple):
    """Why a production went, or why it stayed although its turn had come."""

    choice: Choice
    worth: float
    reason: str


@dataclass(frozen=True)
class Plan:
    """A pruning. `worth` has each candidate's, lowest first; `wanted` is how many were to go."""

    grammar: Grammar
    removed: tuple[Decision, ...]
    skipped: tuple[Decision, ...]
    orphans: tuple[str, ...]
    worth: dict[Choice, float]
    wanted: int
    policy: str
    doubts: Mapping[Choice, str] = frozendict()  # why some that look as poor were not selected

    @property
    def shortfall(self) -> str | None:
        """Words for the user if fewer productions went than they would expect."""
        if not self.wanted:
            return f"nothing was pruned ({self.policy})"
        if len(self.removed) < self.wanted:
            return f"only {len(self.removed)} of the {self.wanted} productions wanted could go"
        return None


class Selection(NamedTuple):
    """A policy's answer: productions to try in order, each with its reason, until `wanted` go.

    With None for that, as many go as can.
    """

    reasons: Mapping[Choice, str]
    wanted: int | None
    policy: str
    doubts: Mapping[Choice, str] = frozendict()


@dataclass(frozen=True)
class Prune(Pass):
    """Remove the `count` candidates of least worth, or those `below` a worth.

    With neither, ranks that carry evidence say which are useless; by other ranks a tenth go.
    `only` says which classes of production are candidates, and `keep` names some that are not.
    """

    ranks: Ranks
    count: int | None = None
    only: Only = "functions"
    keep: Iterable[Choice | str] = ()
    below: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.ranks, Ranks):
            raise SettingsError(
                f"Prune needs Ranks, from gk.rank or gk.Ranks.load, got {self.ranks!r:.60}"
            )
        if self.count is not None and not (hasattr(self.count, "__index__") and self.count >= 0):
            raise SettingsError(f"count must be a whole number from 0 up, got {self.count!r}")
        if self.below is not None and math.isnan(self.below):
            raise SettingsError("below must be a number, got nan")
        _classes(self.only)
        keep = [self.keep] if isinstance(self.keep, str | Choice) else self.keep
        object.__setattr__(self, "keep", tuple(keep))

    def apply(self, grammar: Grammar) -> Grammar:
        plan = self.plan(grammar)
        if plan.shortfall and self.count != 0:
            reasons = [f"\n  {s.choice} stays: {s.reason}" for s in plan.skipped[:_OFFERS_SHOWN]]
            warnings.warn(plan.shortfall + "".join(reasons), Notice, stacklevel=3)
        return plan.grammar

    def plan(self, grammar: Grammar) -> Plan:
        """The pruned grammar, with what went, what was skipped, and why."""
        bound = grammar.bind(self.ranks.params)
        kept = set(find_productions(bound, self.keep))
        keys = self.ranks.keys_for(bound)
        ranked = {choice: self.ranks.worth[rule][text] for choice, (rule, text) in keys.items()}
        worth = self._candidates_by_worth(bound, ranked, kept)
        evidence = {c: found for c in worth if (found := self.ranks.evidence(*keys[c]))}
        selection = self._select(worth, evidence)
        return carry_out(selection, worth, grammar, bound, kept)

    def _candidates_by_worth(
        self, grammar: Grammar, ranked: Mapping[Choice, float], kept: set[Choice]
    ) -> dict[Choice, float]:
        of_class = candidates(grammar, self.only)
        if self.only != "functions":
            self._warn_of_open_ranges(grammar)
        # The sort is stable, so of two with equal worth the later goes first.
        eligible = [c for c in reversed(of_class) if c in ranked and c not in kept]
        if not eligible:
            raise self._nothing_to_prune(grammar, of_class, ranked, kept)
        return {choice: ranked[choice] for choice in sorted(eligible, key=ranked.__getitem__)}

    def _warn_of_open_ranges(self, grammar: Grammar) -> None:
        for rule, production in grammar.choices():
            name = parameter_of(production)
            if name and any(map(str.isdecimal, self.ranks.worth.get(rule, ()))):
                warnings.warn(
                    f"the values of {rule} are no candidates until GE_RANGE:{name} has a size; "
                    f"give --param {name}=N, or params= in Python",
                    Notice,
                    stacklevel=6,
                )

    def _select(
        self, worth: Mapping[Choice, float], evidence: Mapping[Choice, Evidence]
    ) -> Selection:
        """The policy. Whatever it selects, `plan` keeps the grammar whole."""
        total = len(worth)
        if self.below is not None:
            reason = f"worth below {self.below:g}"
            low = {choice: reason for choice, value in worth.items() if value < self.below}
            count = len(low) if self.count is None else min(self.count, len(low))
            return Selection(low, count, f"{len(low)} of {total} candidates have {reason}")
        reasons = {
            choice: "no worth at all" if value == 0 else f"ranked {total - place} of {total}"
            for place, (choice, value) in enumerate(worth.items())
        }
        reasons |= {choice: str(found) for choice, found in evidence.items()}
        if self.count is not None:
            return Selection(reasons, self.count, "least worthy first")
        if evidence and shows_nothing([*rule.values() for rule in self.ranks.worth.values()]):
            return Selection({}, 0, "no model did better than chance, so nothing can safely go")
        if evidence:
            return _by_evidence(evidence)
        if total == 1:
            return Selection({}, 0, "a sole candidate goes only if a count is given")
        return Selection(reasons, math.ceil(total / 10), "a tenth, unless a count is given")

    def _nothing_to_prune(
        self,
        grammar: Grammar,
        of_class: list[Choice],
        ranked: Mapping[Choice, float],
        kept: set[Choice],
    ) -> GrammarError:
        kind = "productions" if self.only == "all" else self.only
        if not of_class:
            cause = f"the grammar has no {kind}"
        elif kept.intersection(of_class):
            cause = f"all of its ranked {kind} are to be kept"
        else:
            cause = f"the ranks mention none of its {kind}"
        offers = sorted(
            (
                choice
                for choice in candidates(grammar, "all")
                if choice in ranked
                and choice not in kept
                and len(grammar[choice.rule].productions) > 1
            ),
            key=ranked.__getitem__,
        )
        lines = [
            f"\n    {choice}  (worth {ranked[choice]:.4g})" for choice in offers[:_OFFERS_SHOWN]
        ]
        if len(offers) > _OFFERS_SHOWN:
            lines.append(f"\n    and {len(offers) - _OFFERS_SHOWN:,} more")
        remedy = f"--only all would offer, least worthy first:{''.join(lines)}" if offers else ""
        return GrammarError(Diagnostic(f"nothing to prune: {cause}", remedy, code="no-candidates"))


def _by_evidence(evidence: Mapping[Choice, Evidence]) -> Selection:
    reasons = {choice: str(evidence[choice]) for choice in useless(evidence)}
    doubts = {c: found.doubt for c, found in evidence.items() if found.doubt and c not in reasons}
    return Selection(reasons, None, "all that the evidence shows to be useless", doubts)


def carry_out(
    selection: Selection,
    worth: Mapping[Choice, float],
    grammar: Grammar,
    bound: Grammar,
    kept: Collection[Choice],
) -> Plan:
    """Remove what a policy selected, as far as the grammar stays whole. `bound` has its ranges."""
    shrinking = Shrinking(bound, list(selection.reasons), kept)
    removed: list[Decision] = []
    skipped: list[Decision] = []
    for choice, reason in selection.reasons.items():
        if len(removed) == selection.wanted:
            break
        if shrinking.reaches(choice.rule):
            objection = shrinking.remove(choice)
            (skipped if objection else removed).append(
                Decision(choice, worth[choice], objection or reason)
            )
    gone = {decision.choice for decision in removed}
    # An open range stays open unless one of its own values goes.
    spelt_out = {rule for rule, production in gone if str(production).isdecimal()}
    rules = (bound[rule.name] if rule.name in spelt_out else rule for rule in grammar.rules)
    pruned = without(grammar.with_rules(rules), gone)
    orphans = tuple(rule.name for rule in grammar.rules if rule.name not in pruned)
    return Plan(
        pruned,
        tuple(removed),
        tuple(skipped),
        orphans,
        dict(worth),
        len(removed) if selection.wanted is None else selection.wanted,
        selection.policy if removed or selection.wanted is not None else _NONE_CAN_GO,
        selection.doubts,
    )


def candidates(grammar: Grammar, only: Only = "functions") -> list[Choice]:
    """The reachable productions of the classes that `only` names, in the grammar's order."""
    wanted, reached = _classes(only), analysis.reachable(grammar)
    return [
        choice
        for choice, role in roles(grammar).items()
        if role in wanted and choice.rule in reached and not parameter_of(choice.production)
    ]


def _classes(only: str) -> tuple[Role, ...]:
    if only not in CLASSES:
        raise SettingsError(f"only must be 'functions', 'terminals' or 'all', got {only!r}")
    return CLASSES[only]
