"""The settings of a run, and the papers' presets."""

import difflib
import math
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Literal

from grammarkit.errors import SettingsError
from grammarkit.ranking.frequency import FrequencyRanking

OPTIONS: frozendict[str, tuple[str, ...]] = frozendict(
    initialisation=("sensible", "grow", "full", "pi-grow", "random"),
    crossover=("subtree", "effective", "one-point"),
    mutation=("subtree", "codon", "bit"),
    replacement=("steady-state", "generational"),
    codons=("lazy", "eager"),
)
WHOLE_RANGES: frozendict[str, tuple[int, int]] = frozendict(
    population_size=(1, 1_000_000),
    generations=(0, 1_000_000_000),
    patience=(1, 1_000_000_000),
    init_depth=(1, 100_000),
    genome_length=(1, 100_000),
    tournament_size=(1, 1_000),
    elites=(0, 1_000_000),
    wraps=(0, 100),
    codon_bits=(1, 30),
    max_codons=(1, 100_000),
    max_depth=(1, 100_000),
)
_REAL_RANGES: frozendict[str, tuple[float, float]] = frozendict(
    max_time=(0, math.inf),
    target=(-math.inf, math.inf),
    tail=(0, 100),
    crossover_rate=(0, 1),
    mutation_rate=(0, 1),
)
_MAX_JOBS = 1024
_MUTATION_RATES = frozendict(subtree=0.5, codon=0.01, bit=0.01)


def require_range(name: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral if whole else Real)
        or not low <= float(value) <= high
    ):
        span = f"from {low:,} " + ("up" if high == math.inf else f"to {high:,}")
        kind = "a whole number" if whole else "a number"
        raise SettingsError(f"{name} must be {kind} {span}, got {value!r}")


def require_option(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise SettingsError(f"{name} must be one of {', '.join(allowed)}; got {value!r}")


def require_jobs(n_jobs: int) -> None:
    require_range("n_jobs", n_jobs, -_MAX_JOBS, _MAX_JOBS, whole=True)
    if not n_jobs:
        raise SettingsError("n_jobs must be a number of processes, or -1 for one on each core")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything about a run but its grammar, fitness, pruning and seed."""

    population_size: int = 500
    generations: int = 100
    max_time: float | None = None  # seconds
    target: float | None = None  # stop at a loss this low
    patience: int | None = None  # stop after this many generations with no better best

    initialisation: Literal["sensible", "grow", "full", "pi-grow", "random"] = "sensible"
    init_depth: int | None = None  # None: a few levels more than the grammar needs
    ramp: bool = True  # spread the first trees over all depths up to `init_depth`
    tail: float = 0.5  # spare codons after a first tree, as a share of those that it uses
    genome_length: int = 100  # of random genomes

    tournament_size: int = 4
    crossover: Literal["subtree", "effective", "one-point"] = "subtree"
    crossover_rate: float = 0.9
    mutation: Literal["subtree", "codon", "bit"] = "subtree"
    mutation_rate: float | None = None  # per child, codon or bit; None: usual for the kind
    replacement: Literal["steady-state", "generational"] = "steady-state"
    elites: int = 1  # under generational replacement
    distinct: bool = True  # of individuals with the same derivation, one survives
    parsimony: bool = True  # of individuals with the same loss, the smaller is the better

    codons: Literal["lazy", "eager"] | None = None  # None: as the grammar's dialect has it
    wraps: int = 0
    codon_bits: int | None = None  # widened if a rule needs it; None: wide enough to be fair
    max_codons: int = 2000  # a longer genome is cut
    max_depth: int | None = None  # a deeper individual is invalid

    ranking: FrequencyRanking = FrequencyRanking()  # noqa: RUF009 (it is frozen)
    # Beyond the papers: mend those who used a pruned production, never give up the best, and
    # never keep a static pruning that no stage has checked.
    careful_pruning: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if value is None and field.default is None:
                continue
            if name in OPTIONS:
                require_option(name, value, OPTIONS[name])
            elif name in WHOLE_RANGES:
                require_range(name, value, *WHOLE_RANGES[name], whole=True)
            elif name in _REAL_RANGES:
                require_range(name, value, *_REAL_RANGES[name])
            elif not isinstance(value, kind := type(field.default)):
                raise SettingsError(f"{name} must be a {kind.__name__}, got {value!r}")
        if self.wraps and "subtree" in (self.crossover, self.mutation):
            raise SettingsError(
                "subtree operators never wrap; for wraps, choose crossover 'effective' or "
                "'one-point', and mutation 'codon' or 'bit'"
            )
        if self.replacement == "generational" and self.elites >= self.population_size:
            raise SettingsError(
                f"elites ({self.elites}) must be below population_size ({self.population_size})"
            )

    @property
    def mutation_chance(self) -> float:
        return _MUTATION_RATES[self.mutation] if self.mutation_rate is None else self.mutation_rate


_LIBGE = Settings(
    # libGE counts terminals as a level. The papers' grammars as bundled spend it on `<idx>`.
    init_depth=10,
    ramp=False,
    tail=0,
    tournament_size=2,
    crossover="effective",
    mutation="bit",
    distinct=False,
    parsimony=False,
    codons="lazy",
    codon_bits=8,
    careful_pruning=False,
)
PRESETS = frozendict(
    ali2021=replace(
        _LIBGE,
        population_size=250,
        crossover="one-point",
        ranking=FrequencyRanking(subset="unique", scale="inverse"),
    ),
    ali2023=replace(_LIBGE, generations=25, ranking=FrequencyRanking(scale="inverse")),
)


def make_settings(preset: str | None = None, **changes: Any) -> Settings:
    """A preset's settings, or the defaults, with some changed."""
    if preset is not None:
        require_option("preset", preset, tuple(PRESETS))
    names = [field.name for field in fields(Settings)]
    for name in changes:
        if name not in names:
            nearest = difflib.get_close_matches(name, names, 1)
            hint = f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(names)}"
            raise SettingsError(f"there is no setting {name!r}; {hint}")
    return replace(Settings() if preset is None else PRESETS[preset], **changes)
