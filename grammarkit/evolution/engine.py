"""The state of a run, and the step from one generation to the next."""

import math
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel
from grammarkit.evolution.genetics import Genetics
from grammarkit.evolution.initialisation import initialise
from grammarkit.evolution.objective import CutShort, Objective
from grammarkit.evolution.population import Population, blank
from grammarkit.evolution.replacement import survivors
from grammarkit.evolution.result import Event, Generation, Seconds, Stage
from grammarkit.evolution.scoring import Scorer
from grammarkit.evolution.settings import Settings
from grammarkit.evolution.variation import breed
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.ranking import frequency
lazy from grammarkit.evolution.repair import carry_over

_tally = kernel(frequency.tally)


class Engine:
    """One population at a time. The best, the memo and the records outlast restarts."""

    def __init__(
        self, grammar: Grammar, objective: Objective, settings: Settings, seed: int
    ) -> None:
        self.settings, self.objective = settings, objective
        self.chance = np.random.default_rng(seed)
        self.genetics = Genetics.of(grammar, settings)
        self.scorer = Scorer(objective, settings.population_size, settings.generations + 1)
        self.population = self.best = Population.empty(self.genetics, blank(0))
        self.best_loss = math.inf
        self.first_loss = self.chance_loss = math.inf  # the first generation's best, and its median
        self.generation = 0
        self._tallies = np.zeros(len(self.genetics.numbers) + 1)
        self.worth = self._tallies[:-1]
        self.history: list[Generation] = []
        self.events: list[Event] = []
        self.stages: list[Stage] = []
        self.seconds = Seconds()
        self.any_mapped = False
        self._distinct = 0

    @property
    def grammar(self) -> Grammar:
        return self.genetics.flat.grammar

    def worth_by_choice(self, worth: NDArray[np.float64]) -> frozendict[Choice, float]:
        return frozendict(zip(self.genetics.numbers, worth.tolist(), strict=True))

    def start(self, seeds: Sequence[Sequence[int]] = ()) -> None:
        """Begin with a new population."""
        first = initialise(self.genetics, self.chance, seeds)
        self.generation = 0
        self.score(first)
        self.adopt(first)
        loss = self.population.loss
        self.first_loss, self.chance_loss = float(loss[0]), float(loss[len(loss) // 2])

    def step(self) -> None:
        settings, parents = self.settings, self.population
        if 4 * parents.end > 3 * len(parents.cells):
            parents = parents.tidied()
        elders, count, cutoff = parents.individuals, settings.population_size, math.inf
        if settings.replacement == "generational":
            elders, count = elders[: settings.elites], count - settings.elites
        elif len(parents) == count:
            cutoff = float(parents.loss[-1])
        children = breed(parents, count, self.chance)
        self.generation += 1
        self.score(children, cutoff)
        self.population, self._distinct = survivors(children, elders)
        self._remember_best(self.population)

    def adopt(self, population: Population) -> None:
        """Go on with this scored population, and with its grammar."""
        self.genetics = population.genetics
        self.population, self._distinct = survivors(population)
        self._remember_best(self.population)

    def score(self, population: Population, cutoff: float = math.inf) -> None:
        self.any_mapped = self.any_mapped or bool(population.individuals["nodes"].any())
        try:
            self.scorer.score(population, self.objective.regime(self.generation), cutoff)
        except CutShort:
            self._remember_best(survivors(population)[0])
            raise

    def under(
        self, smaller: Grammar, population: Population, *, mend: bool
    ) -> tuple[Population, NDArray[np.bool_]]:
        """A population as a pruning would leave it, unsorted, and who was hit and scored anew."""
        genetics = self.genetics.pruned(smaller)
        moved, hit = carry_over(population, genetics, self.chance, mend=mend)
        changed = moved.having(moved.individuals[hit])
        self.score(changed)
        moved.individuals[hit] = changed.individuals
        return moved, hit

    def can_spare_best(self, pruned: Population) -> bool:
        """Whether a pruned population's grammar has the best so far, or a sentence as good."""
        if pruned.loss.min() <= self.best_loss:
            return True
        used = self.best.genetics.numbered_tables.production_choice[self.best.derivation(0)]
        return bool(np.isin(used, pruned.genetics.identity).all())

    def rank(self) -> None:
        """Add this generation's worth to the run's."""
        began, population = time.perf_counter(), self.population
        chosen, weights = self.settings.ranking.weights(population.loss, population.keys)
        # With the first grammar's numbers for its choices, the tally goes straight to the total.
        _tally(self.genetics.ranked_as, *population.derivations, chosen, weights, self._tallies)
        self.seconds.ranking += time.perf_counter() - began

    def record(self, stage: int | None = None) -> Generation:
        population = self.population
        valid = int(population.loss.searchsorted(math.inf))
        line = Generation(
            self.generation,
            self.best_loss,
            float(np.add.reduce(population.loss[:valid] / valid)) if valid else math.nan,
            int(np.add.reduce(population.individuals["used"][:valid])) / valid
            if valid
            else math.nan,
            len(population) - valid,
            self._distinct,
            self.scorer.evaluations,
            stage,
        )
        self.history.append(line)
        return line

    def _remember_best(self, ordered: Population) -> None:
        if not len(ordered):
            return
        loss = float(ordered.loss[0])
        # An equal takes over once the grammar has changed, as it is a sentence of the new one.
        moved = ordered.genetics is not self.best.genetics
        if loss < self.best_loss or (moved and loss == self.best_loss < math.inf):
            self.best, self.best_loss = ordered.having(ordered.individuals[:1].copy()), loss
