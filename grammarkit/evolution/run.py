"""The one GE loop."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Literal

from grammarkit.errors import EvolutionError, SettingsError
from grammarkit.evolution.dynamic import DynamicPruning
from grammarkit.evolution.engine import Engine
from grammarkit.evolution.objective import CutShort, Objective
from grammarkit.evolution.result import Generation, Result, Stop
from grammarkit.evolution.settings import Settings, require_range
from grammarkit.evolution.static import StaticPruning
from grammarkit.genome.decode import decode
from grammarkit.genome.larm import larm
from grammarkit.grammar.ir import Choice, Grammar
lazy from grammarkit.evolution.knockout import worth_in_population
lazy from grammarkit.genome.encode import encode

type Policy = DynamicPruning | StaticPruning | None
type PolicyOrName = Policy | Literal["auto", "dynamic", "static"]

_POLICIES: frozendict[str, Callable[[], Policy]] = frozendict(
    dynamic=DynamicPruning, static=StaticPruning
)
PRESET_PRUNING = frozendict(ali2021="static", ali2023="dynamic")


class NothingValid(EvolutionError):
    """The objective refused every sentence that it was given."""


def find_policy(pruning: PolicyOrName | str, preset: str | None = None) -> Policy:
    """A policy for its name. "auto" is the preset's, or else none."""
    name = PRESET_PRUNING.get(preset or "") if pruning == "auto" else pruning
    if name is None or isinstance(name, DynamicPruning | StaticPruning):
        return name
    if not isinstance(name, str) or name not in _POLICIES:
        raise SettingsError(
            "pruning must be 'auto', None, 'dynamic', 'static', a DynamicPruning or a "
            f"StaticPruning; got {pruning!r}"
        )
    return _POLICIES[name]()


def run(
    grammar: Grammar,
    objective: Objective,
    settings: Settings,
    *,
    seed: int,
    pruning: Policy = None,
    seeds: Iterable[str] = (),
    progress: Callable[[int, int], None] | None = None,
    callback: Callable[[Generation], object] | None = None,
    interruptible: bool = False,
    stages_only: bool = False,
    knock_outs: bool = False,
) -> Result:
    """Evolve. `seeds` are phenotypes to begin with, and a true answer from `callback` stops it.

    If it is `interruptible`, Ctrl-C ends the run like any other stop. With `stages_only`, it ends
    once static pruning has tuned the grammar. With `knock_outs`, it ends by gathering evidence.
    """
    began = time.perf_counter()
    require_range("seed", seed, 0, math.inf, whole=True)
    engine = Engine(grammar, objective, settings, seed)
    watch = _Watch(engine, pruning, stages_only, progress, callback)
    stopped: Stop = "generations"
    generations = _generations(engine, pruning, _seed_genomes(engine, seeds), stages_only)
    evidence: dict[Choice, float] = {}
    try:
        for stage in generations:
            if reason := watch.reason_to_stop(engine.record(stage)):
                stopped = reason
                break
        if knock_outs:
            usage = engine.worth_by_choice(engine.worth)
            evidence = worth_in_population(engine, engine.population, usage, usage)
    except CutShort as stop:
        stopped = stop.reason
    except KeyboardInterrupt:
        stopped = "interrupt"
    except MemoryError:
        raise EvolutionError(
            f"out of memory; lower population_size (now {settings.population_size:,}) or "
            f"max_codons (now {settings.max_codons:,})"
        ) from None
    generations.close()
    if stopped == "interrupt" and not (interruptible and len(engine.best)):
        raise KeyboardInterrupt
    engine.seconds.total = time.perf_counter() - began
    return _result(engine, stopped, seed, evidence)


def _generations(
    engine: Engine, pruning: Policy, seeds: Sequence[list[int]], stages_only: bool
) -> Generator[int | None]:
    """The whole run. After each generation it yields the static stage that it is in, if any."""
    loop = partial(_loop, engine, engine.grammar, seeds)
    eligible = pruning.candidates(engine.grammar) if pruning else []
    generations = engine.settings.generations
    if isinstance(pruning, StaticPruning):
        yield from pruning.tune(engine, eligible, loop)
        if stages_only:
            return
        generations -= sum(stage.generations for stage in engine.stages)
    for _ in loop(generations):
        if isinstance(pruning, DynamicPruning) and pruning.is_due(engine):
            pruning.prune(engine, eligible)
        yield None


def _loop(
    engine: Engine, first_grammar: Grammar, seeds: Sequence[list[int]], generations: int
) -> Iterator[None]:
    codons = engine.genetics.flat.codons
    moved = (larm(genome, first_grammar, engine.grammar, codons=codons) for genome in seeds)
    engine.start([genome for genome in moved if genome is not None])
    while True:
        engine.rank()
        yield
        if engine.generation == generations:
            return
        engine.step()


def _seed_genomes(engine: Engine, phenotypes: Iterable[str]) -> list[list[int]]:
    phenotypes = [phenotypes] if isinstance(phenotypes, str) else list(phenotypes)
    settings = engine.settings
    if len(phenotypes) > settings.population_size:
        raise SettingsError(
            f"{len(phenotypes)} seeds do not fit in a population of {settings.population_size}"
        )
    codons = engine.genetics.flat.codons
    genomes = [list(encode(engine.grammar, text, codons=codons)) for text in phenotypes]
    if (longest := max(map(len, genomes), default=0)) > settings.max_codons:
        raise SettingsError(f"a seed needs {longest} codons; raise max_codons to at least that")
    return genomes


class _Watch:
    """Reports progress, and knows when to stop early."""

    def __init__(
        self,
        engine: Engine,
        pruning: Policy,
        stages_only: bool,
        progress: Callable[[int, int], None] | None,
        callback: Callable[[Generation], object] | None,
    ) -> None:
        self.settings = settings = engine.settings
        self.progress, self.callback = progress, callback
        self.deadline = time.monotonic() + (
            math.inf if settings.max_time is None else settings.max_time
        )
        self.best, self.stale, self.done, self.total = math.inf, 0, 0, settings.generations
        if isinstance(pruning, StaticPruning):
            staged = pruning.generations(self.total)
            self.total = staged * pruning.runs + (0 if stages_only else self.total - staged)

    def reason_to_stop(self, line: Generation) -> Stop | None:
        settings = self.settings
        self.done += line.generation > 0
        waiting = line.best >= self.best and line.stage is None and line.generation > 0
        self.best, self.stale = line.best, self.stale + 1 if waiting else 0
        if self.progress:
            self.progress(min(self.done, self.total), self.total)
        if self.callback and self.callback(line):
            return "callback"
        if settings.target is not None and line.best <= settings.target:
            return "target"
        if self.stale == settings.patience:
            return "patience"
        return "max_time" if time.monotonic() >= self.deadline else None


def _result(engine: Engine, stopped: Stop, seed: int, evidence: dict[Choice, float]) -> Result:
    best, settings = engine.best, engine.settings
    phenotype = best.phenotype(0) if len(best) else None
    if phenotype is None:
        raise _why_nothing(engine, stopped)
    genome, origin = best.genome(0), best.genetics.flat
    grammar, used = origin.grammar, int(best.individuals["used"][0])
    if grammar is not engine.grammar:
        moved = larm(genome, grammar, engine.grammar, codons=origin.codons, wraps=settings.wraps)
        if moved is not None and (found := decode(engine.grammar, moved, codons=origin.codons)):
            genome, grammar, used = moved, engine.grammar, found.used_codons
    return Result(
        phenotype=phenotype,
        fitness=engine.best_loss,
        genome=genome,
        effective_length=used,
        regime=int(best.individuals["regime"][0]),
        grammar=engine.grammar,
        genome_grammar=grammar,
        history=tuple(engine.history),
        events=tuple(engine.events),
        stages=tuple(engine.stages),
        evaluations=engine.scorer.evaluations,
        stopped=stopped,
        seconds=engine.seconds,
        population=engine.population,
        settings=settings,
        seed=seed,
        worth=engine.worth_by_choice(engine.worth),
        evidence=frozendict(evidence),
    )


def _why_nothing(engine: Engine, stopped: Stop) -> EvolutionError:
    settings = engine.settings
    if not engine.any_mapped:
        remedies = [f"max_codons (now {settings.max_codons})"]
        if settings.initialisation == "random":
            remedies = [f"genome_length (now {settings.genome_length})", "wraps", *remedies]
        if settings.max_depth:
            remedies.append(f"max_depth (now {settings.max_depth})")
        return EvolutionError(
            "no valid individual: every genome ran out of codons, or passed a limit, before its "
            f"sentence was whole; raise {' or '.join(remedies)}"
        )
    if stopped == "max_time":
        return EvolutionError("the time ran out before any individual was valid; raise max_time")
    return NothingValid(
        f"no valid individual: the fitness was NaN, infinite or refused for all "
        f"{engine.scorer.evaluations:,} sentences tried; check it on one from `grammarkit sample`"
    )
