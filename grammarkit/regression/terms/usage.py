"""The worth of a grammar's productions, from their use in a term search's front."""

from collections.abc import Sequence

import numpy as np

from grammarkit.ranking.frequency import Derivations, FrequencyRanking
from grammarkit.ranking.ranks import Ranks
from grammarkit.regression.terms.chain import Sum
from grammarkit.regression.terms.space import Space


def ranks_by_use(space: Space, models: Sequence[Sum]) -> Ranks:
    """As in a run of GE, with the models as one generation, and a model's terms as its genome."""
    steps = [[*term.derivation for term in model.terms] for model in models]
    length = np.array([len(each) for each in steps])
    derivations = Derivations(np.array([*each for each in steps]), length.cumsum() - length, length)
    ranking, loss = FrequencyRanking(subset="all"), np.array([model.loss for model in models])
    worth = ranking.generation_worth(space.flat, derivations, loss, np.arange(len(models)))
    numbers = dict(zip(space.choices, space.flat.tables.production_choice, strict=False))
    return Ranks.from_runs(
        list(numbers),
        [(worth[list(numbers.values())] / len(models)).tolist()],
        scheme=ranking.scheme,
        params=space.grammar.params,
        method={"search": "terms", "subset": "front"},
    )
