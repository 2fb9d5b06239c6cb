"""What a run leaves behind."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from grammarkit.evolution.settings import Settings
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.ranking.evidence import SCHEME
from grammarkit.ranking.ranks import Ranks

if TYPE_CHECKING:
    from grammarkit.evolution.population import Population


class Generation(NamedTuple):
    """One line of history. Means are over the valid individuals; NaN if there are none."""

    generation: int
    best: float  # so far in the run
    mean: float
    mean_length: float  # effective codons
    invalid: int
    distinct: int  # derivations
    evaluations: int  # so far in the run
    stage: int | None = None  # of static pruning; None in the run proper


@dataclass(frozen=True)
class Event:
    """One pruning. `change` is that of the mean fitness, as a share: -0.02 is a drop of 2%.

    Static pruning has no individuals to hit, and its change is that of the next stage's mean best
    loss, with the same sign; None if no stage checked it.
    """

    generation: int
    productions: tuple[Choice, ...]
    worth: tuple[float, ...]
    hit: int
    change: float | None
    kept: bool
    reason: str  # why it was reverted, or kept although the next stage did worse
    seconds: float = field(compare=False)

    def __str__(self) -> str:
        pruned = ", ".join(
            f"{choice} (worth {worth:.3g})"
            for choice, worth in zip(self.productions, self.worth, strict=True)
        )
        facts = [f"{self.hit} hit"] if self.hit else []
        facts.append("unchecked" if self.change is None else f"fitness {self.change:+.1%}")
        verdict = "kept" if self.kept else f"reverted, as {self.reason}"
        return f"generation {self.generation}: pruned {pruned}; {', '.join(facts)}; {verdict}"


class Stage(NamedTuple):
    """One stage of static pruning: short runs from scratch, then perhaps a pruning."""

    generations: int
    runs: int
    productions: int  # in its grammar
    best: float  # the mean over its runs
    standard_error: float  # of that mean; 0 for one run
    pruning: Event | None = None


@dataclass
class Seconds:
    """Wall time. `reverting` is the time of the prunings that were undone."""

    total: float = 0.0
    ranking: float = 0.0
    pruning: float = 0.0
    reverting: float = 0.0


type Stop = Literal["generations", "max_time", "target", "patience", "callback", "interrupt"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """The best individual of the run, and all that was learned on the way.

    `genome` maps to `phenotype` under `genome_grammar`. That is `grammar`, the pruned grammar,
    unless the best used a production that a preset's pruning removed later.
    """

    phenotype: str
    fitness: float
    genome: list[int]
    effective_length: int
    regime: int
    grammar: Grammar
    genome_grammar: Grammar
    history: tuple[Generation, ...]
    events: tuple[Event, ...]
    stages: tuple[Stage, ...]
    evaluations: int
    stopped: Stop
    seconds: Seconds
    population: Population
    settings: Settings
    seed: int
    worth: frozendict[Choice, float]  # the run worth of each production that the run began with
    evidence: frozendict[Choice, float]  # their worth by knock-outs, if the run ended with those

    @cached_property
    def ranks(self) -> Ranks:
        worth = self.evidence or self.worth
        ranking = {"scheme": SCHEME} if self.evidence else asdict(self.settings.ranking)
        method: dict[str, Any] = ranking | {
            "population_size": self.settings.population_size,
            "generations": self.history[-1].generation if self.history else 0,
            "seed": self.seed,
        }
        return Ranks.from_runs(
            list(worth),
            [list(worth.values())],
            scheme=method.pop("scheme"),
            params=self.grammar.params,
            method=method,
        )

    def __repr__(self) -> str:
        found = f"{self.fitness:g} after {self.evaluations} evaluations"
        return f"<Result {found}: {self.phenotype!r:.80}>"
