"""Small runs, and slow plain checks of what the compiled operators make."""

import zlib

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import grammarkit as gk
from grammarkit.evolution.engine import Engine
from grammarkit.evolution.settings import make_settings
from grammarkit.genome.decode import derivation_of
from grammarkit.grammar import analysis
from grammarkit.passes.remove import without

SUMS = gk.parse(
    "<e> ::= (<e>+<e>) | f(<e>) | g(<e>) | h(<e>) | k(<e>) | m(<e>) | <v>\n<v> ::= x | y | z"
)
SMALL = {"population_size": 40, "generations": 8}


def rugged(phenotype):
    """Arbitrary but fixed, with a pull towards sentences of 40 characters."""
    return 1 + abs(len(phenotype) - 40) / 10 + zlib.crc32(phenotype.encode()) % 1000 / 1000


class Recorder:
    """An objective that keeps every sentence that it is given."""

    noisy = False

    def __init__(self, fitness=rugged):
        self.fitness, self.seen = fitness, []

    def regime(self, generation):
        return 0

    def score(self, sentences, regime, cutoff):
        spans = zip(sentences.begin, sentences.end, strict=True)
        texts = [sentences.text[begin:end].tobytes().decode() for begin, end in spans]
        self.seen += texts
        return np.array([self.fitness(text) for text in texts], float)


def started(grammar=SUMS, fitness=rugged, *, steps=0, seed=0, genomes=(), **changes):
    engine = Engine(grammar, Recorder(fitness), make_settings(**SMALL | changes), seed)
    engine.start(genomes)
    for _ in range(steps):
        engine.step()
    return engine


def phenotypes(population):
    return [population.phenotype(index) for index in range(len(population))]


def genomes(population):
    return [population.genome(index) for index in range(len(population))]


def assert_genomes_give_the_derivations(population):
    flat, wraps = population.genetics.flat, population.genetics.settings.wraps
    for index, one in enumerate(population.individuals):
        if one["nodes"]:
            mapped = derivation_of(flat, population.genome(index), wraps)
            assert mapped == (population.derivation(index), one["used"])


def choices_used(flat, derivation):
    return {flat.choices[flat.tables.production_choice[step]] for step in derivation}


def depth_of(population, index):
    first, levels, deepest = population.genetics.flat.tables.child_first, [1], 0
    for production in population.derivation(index):
        level = levels.pop()
        deepest = max(deepest, level)
        levels += [level + 1] * (first[production + 1] - first[production])
    return deepest


@st.composite
def prunings(draw, grammar):
    """One production that can go, and the grammar without it."""
    reached = analysis.reachable(grammar)
    options = [(c, without(grammar, [c])) for c in grammar.choices() if c.rule in reached]
    sound = [(c, g) for c, g in options if len(analysis.minimum_depths(g)) == len(g.rules)]
    assume(sound)
    return draw(st.sampled_from(sound))
