"""One run of GRAPE, in the peers' Python, with the settings of its own regression example.

Request: `grammar` (BNF text with no ranges), `population`, `generations`, `seed`, and optionally
`csv` (regression on its last column; without it the fitness is trivial) and `settings`.
"""

import contextlib
import io
import json
import math
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import grape
import numpy as np
from deap import base, creator, tools

EXAMPLE_SETTINGS = {
    "tournament_size": 7,
    "crossover_rate": 0.8,
    "mutation_rate": 0.01,
    "elites": 0,
    "min_init_depth": 3,
    "max_init_depth": 13,
    "max_depth": 35,
}
CODON_SIZE = 255


def trivial_fitness(phenotype: str) -> float:
    """Next to free, and it keeps sentences at a usual size."""
    return abs(len(phenotype) - 150) + phenotype.count("(") % 7


def regression_fitness(path: str) -> Callable[[str], float]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    target = np.ascontiguousarray(table[:, -1])
    names = vars(np) | vars(grape.functions) | {"np": np, "exp": np.exp}
    names["x"] = np.ascontiguousarray(table[:, :-1].T)

    def root_mean_squared_error(phenotype: str) -> float:
        try:
            # This is how GRAPE's users evaluate a formula.
            error = math.sqrt(np.mean(np.square(target - eval(phenotype, names))))
        except ArithmeticError, MemoryError, ValueError, SyntaxError:
            return math.nan
        return error if math.isfinite(error) else math.nan

    return root_mean_squared_error


def read_grammar(text: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grammar.bnf")
        path.write_text(text)
        return grape.Grammar(path)


def evolve(request: dict[str, Any]) -> dict[str, float]:
    settings = EXAMPLE_SETTINGS | request.get("settings", {})
    fitness = regression_fitness(request["csv"]) if request.get("csv") else trivial_fitness
    grammar, evaluations = read_grammar(request["grammar"]), 0

    def evaluate(individual: Any, _points: object) -> tuple[float]:
        nonlocal evaluations
        if individual.invalid:
            return (math.nan,)
        evaluations += 1
        return (fitness(individual.phenotype),)

    creator.create("FitnessMin", base.Fitness, weights=(-1.0,))
    creator.create("Individual", grape.Individual, fitness=creator.FitnessMin)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", tools.selTournament, tournsize=settings["tournament_size"])
    toolbox.register("mate", grape.crossover_onepoint)
    toolbox.register("mutate", grape.mutation_int_flip_per_codon)
    best = tools.HallOfFame(max(1, settings["elites"]))
    coding = {
        "bnf_grammar": grammar,
        "codon_size": CODON_SIZE,
        "codon_consumption": "lazy",
        "genome_representation": "list",
    }
    # GRAPE fails on a depth that no sentence fits, and counts the terminals as a level.
    shallowest = 1 + min(production[5] for production in grammar.production_rules[0])
    # GRAPE's initialisation passes a float to randint, which current Python refuses.
    randint = random.randint
    random.randint = lambda a, b: randint(a, int(b))
    random.seed(request["seed"])
    began = time.process_time()
    population = grape.sensible_initialisation(
        creator.Individual,
        pop_size=request["population"],
        min_init_depth=max(settings["min_init_depth"], shallowest),
        max_init_depth=settings["max_init_depth"],
        **coding,
    )
    random.randint = randint
    with contextlib.redirect_stdout(io.StringIO()):
        _, log = grape.ge_eaSimpleWithElitism(
            population,
            toolbox,
            cxpb=settings["crossover_rate"],
            mutpb=settings["mutation_rate"],
            ngen=request["generations"],
            elite_size=settings["elites"],
            max_tree_depth=settings["max_depth"],
            report_items=[],
            halloffame=best,
            verbose=False,
            **coding,
        )
    lengths = log.select("avg_used_codons")
    return {
        "seconds": time.process_time() - began,
        "best_error": best[0].fitness.values[0],
        "best_used_codons": best[0].used_codons,
        "mean_used_codons": sum(lengths) / len(lengths),
        "final_mean_used_codons": lengths[-1],
        "evaluations": evaluations,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(evolve(json.load(sys.stdin))))
