"""Operon, run in the peers' Python through `harness.call_peer`.

Request: {"fits": [{"X", "y", "X_test", "seed"}, ...], "local_search": true or false}.
Answer: for each fit its formula, predictions, CPU seconds, and the last population's mean size.
Without local search, Operon evaluates 50,000 offspring, like 100 generations of GE.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from pyoperon.sklearn import SymbolicRegressor  # type: ignore[import-not-found]

SYMBOLS = "add,sub,mul,div,square,sin,cos,tanh,exp,logabs,sqrtabs,constant,variable"
DIGITS = 30  # after the point, so that small weights survive printing


def fit(job: dict[str, Any], *, local_search: bool) -> dict[str, Any]:
    X, y, X_test = (np.array(job[key], float) for key in ("X", "y", "X_test"))
    model = SymbolicRegressor(
        allowed_symbols=SYMBOLS,
        population_size=500,
        max_evaluations=200_000 if local_search else 50_000,
        optimizer_iterations=5 if local_search else 0,
        max_length=30,
        n_threads=1,
        random_state=job["seed"],
    )
    began = time.process_time()
    model.fit(X, y)
    seconds = time.process_time() - began
    names = [f"x{index}" for index in range(X.shape[1])]
    return {
        "formula": model.get_model_string(model.model_, DIGITS, names).replace("^", "**"),
        "predictions": model.predict(X_test).tolist(),
        "seconds": seconds,
        "evaluations": model.stats_["evaluation_count"],
        "generations": model.stats_["generations"],
        # Operon's own length counts a weighted variable as one node; the adjusted length as three.
        "mean_length": float(np.mean([each.Genotype.Length for each in model.individuals_])),
        "mean_size": float(np.mean([each.Genotype.AdjustedLength for each in model.individuals_])),
    }


if __name__ == "__main__":
    request = json.load(sys.stdin)
    print(json.dumps([fit(job, local_search=request["local_search"]) for job in request["fits"]]))
