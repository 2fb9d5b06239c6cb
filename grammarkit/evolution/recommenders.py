"""Which productions to prune. A recommender is any function from a `Situation` to productions."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.passes.prune import Plan, Selection, carry_out

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from grammarkit.evolution.engine import Engine


@dataclass(frozen=True)
class Situation:
    """What a recommender may look at. `engine` has the `population`, `objective` and `chance`."""

    candidates: tuple[Choice, ...]
    worth: Mapping[Choice, float]
    engine: Engine

    @property
    def grammar(self) -> Grammar:
        return self.engine.grammar

    def knock_out(self, *choices: Choice) -> NDArray[np.float64] | None:
        """Each individual's loss if it were mended to do without these; None if they cannot go.

        The order is that of `engine.population`, which stays as it is.
        """
        plan = plan_pruning(self.grammar, choices, len(choices))
        if len(plan.removed) < len(choices):
            return None
        return self.engine.under(plan.grammar, mend=True)[0].loss


# The candidates that may go, the first to go first. An empty answer prunes nothing.
type Recommender = Callable[[Situation], Sequence[Choice]]


def lowest_worth(situation: Situation) -> list[Choice]:
    """The papers' choice. Of two with equal worth, the later in the grammar goes first."""
    later_first = situation.candidates[::-1]
    return sorted(later_first, key=situation.worth.__getitem__)


def at_random(situation: Situation) -> list[Choice]:
    """A control, to tell whether a recommender knows anything."""
    order = situation.engine.chance.permutation(len(situation.candidates))
    return [situation.candidates[index] for index in order]


RECOMMENDERS: frozendict[str, Recommender] = frozendict(worth=lowest_worth, random=at_random)


def find_recommender(recommender: str | Recommender) -> Recommender:
    found = RECOMMENDERS.get(recommender) if isinstance(recommender, str) else recommender
    if not callable(found):
        raise SettingsError(
            f"recommender must be a function or one of {', '.join(RECOMMENDERS)}; "
            f"got {recommender!r}"
        )
    return found


def plan_pruning(
    grammar: Grammar, order: Iterable[Choice], count: int, kept: Collection[Choice] = ()
) -> Plan:
    """Prune the first `count` of these that can go."""
    places = {choice: float(place) for place, choice in enumerate(order)}
    selection = Selection(dict.fromkeys(places, "recommended"), count, "in the order recommended")
    return carry_out(selection, places, grammar, grammar, kept)
