"""Which productions to prune. A recommender is any function from a `Situation` to productions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.prune import Plan, Selection, carry_out
from grammarkit.ranking.evidence import shows_nothing, spared
lazy from grammarkit.evolution.knockout import worth_in_population

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from grammarkit.evolution.engine import Engine
    from grammarkit.evolution.population import Population


@dataclass(frozen=True)
class Situation:
    """What a recommender may look at. `engine` has the `population`, `objective` and `chance`.

    `worth` is by frequency. `populations` has the last of each run in a static stage.
    """

    candidates: tuple[Choice, ...]
    worth: Mapping[Choice, float]
    engine: Engine
    populations: Sequence[Population] = ()

    @property
    def grammar(self) -> Grammar:
        return self.engine.grammar

    def knock_out(self, *choices: Choice) -> NDArray[np.float64] | None:
        """Each individual's loss if it were mended to do without these; None if they cannot go.

        The order is that of `engine.population`, which stays as it is.
        """
        plan = plan_pruning(self.grammar, dict.fromkeys(choices, 0.0), len(choices))
        if len(plan.removed) < len(choices):
            return None
        return self.engine.under(plan.grammar, self.engine.population, mend=True)[0].loss


# The candidates that may go, the first to go first. An empty answer prunes nothing. A mapping also
# gives the worth of each, for the record.
type Recommender = Callable[[Situation], Sequence[Choice] | Mapping[Choice, float]]


@dataclass(frozen=True)
class ByEvidence:
    """Those that the best individuals can do without.

    A young population has yet to find all that it needs. So where there is a `study`, which gives
    the worths in several runs of a better search, only what that finds useless may go.
    """

    study: Callable[[], Sequence[Mapping[Choice, float]] | None] | None = None

    def __call__(self, situation: Situation) -> dict[Choice, float]:
        runs = self.study() if self.study else None
        if not runs:
            engine = situation.engine
            has_gained = engine.best_loss < engine.chance_loss
            return self._spared(situation, situation.candidates) if has_gained else {}
        if shows_nothing(fmean(run[choice] for run in runs) for choice in runs[0]):
            return {}
        useless = spared(situation.candidates, runs)
        if situation.populations:  # the next stage starts afresh, so they have nothing to lose
            return useless
        unused = self._spared(situation, list(useless))
        return {choice: worth for choice, worth in useless.items() if choice in unused}

    def _spared(self, situation: Situation, candidates: Sequence[Choice]) -> dict[Choice, float]:
        runs = [
            worth_in_population(situation.engine, population, candidates, situation.worth)
            for population in situation.populations or [situation.engine.population]
        ]
        return spared(candidates, runs)


def lowest_worth(situation: Situation) -> list[Choice]:
    """The papers' choice. Of two with equal worth, the later in the grammar goes first."""
    later_first = situation.candidates[::-1]
    return sorted(later_first, key=situation.worth.__getitem__)


def at_random(situation: Situation) -> list[Choice]:
    """A control, to tell whether a recommender knows anything."""
    order = situation.engine.chance.permutation(len(situation.candidates))
    return [situation.candidates[index] for index in order]


RECOMMENDERS: frozendict[str, Recommender] = frozendict(
    evidence=ByEvidence(), worth=lowest_worth, random=at_random
)


def find_recommender(recommender: str | Recommender) -> Recommender:
    found = RECOMMENDERS.get(recommender) if isinstance(recommender, str) else recommender
    if not callable(found):
        raise SettingsError(
            f"recommender must be a function or one of {', '.join(RECOMMENDERS)}; "
            f"got {recommender!r}"
        )
    return found


def plan_pruning(
    grammar: Grammar, worth: Mapping[Choice, float], count: int, kept: Collection[Choice] = ()
) -> Plan:
    """Prune the first `count` of these that can go."""
    selection = Selection(dict.fromkeys(worth, "recommended"), count, "in the order recommended")
    return carry_out(selection, worth, grammar, grammar, kept)
