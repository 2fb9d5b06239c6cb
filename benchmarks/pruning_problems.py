"""Generated problems with a known answer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]

# The nine functions of the grammar `extended`.
FUNCTIONS = {
    "pow(<expr>, 2)": np.square,
    "pow(<expr>, 3)": lambda a: a**3,
    "sin(<expr>)": np.sin,
    "cos(<expr>)": np.cos,
    "tanh(<expr>)": np.tanh,
    "exp(<expr>)": np.exp,
    "log(abs(<expr>))": lambda a: np.log(np.abs(a)),
    "sqrt(abs(<expr>))": lambda a: np.sqrt(np.abs(a)),
    "(1/<expr>)": np.reciprocal,
}
FORMS = ("summed", "multiplied", "nested")
_RANGES = ((-3, 3), (0.2, 3), (-2, 2), (0.5, 4))
_MOST_KURTOSIS = 100


class Problem(NamedTuple):
    X: Floats
    y: Floats
    X_test: Floats
    y_test: Floats
    needed: frozenset[str]
    kind: str


def planted_functions(seed: int, rows: int = 500) -> Problem:
    """Two or three functions of some of 5 columns. Half of the problems have 10% noise."""
    rng = np.random.default_rng([1, seed])
    form, noise, count = FORMS[seed % 3], 0.1 * (seed // 3 % 2), 2 + seed // 6 % 2
    while True:
        names = rng.choice(list(FUNCTIONS), count, replace=False).tolist()
        X = rng.uniform(*_RANGES[rng.integers(len(_RANGES))], (2 * rows, 5))
        x = X.T[rng.permutation(5)]
        f = [FUNCTIONS[name] for name in names]
        with np.errstate(all="ignore"):
            if form == "summed":
                y = sum(rng.uniform(0.5, 2) * f[i](x[i]) for i in range(count))
            elif form == "multiplied":
                y = np.prod([f[i](x[i]) for i in range(count)], axis=0)
            else:
                inner = f[1](x[0]) + x[1] if rng.random() < 0.5 else f[1](x[0]) * x[1]
                y = f[0](inner if count == 2 else f[1](x[0]) + f[2](x[1]))
            # A target that a few rows dominate hides its functions from any method.
            if np.mean((y - y.mean()) ** 4) < _MOST_KURTOSIS * y.var() ** 2:
                return _problem(X, y, noise, rng, names, f"{form}, {'noisy' if noise else 'exact'}")


def planted_features(seed: int, rows: int = 500, width: int = 500) -> Problem:
    """Five relevant columns, of which two to five act only in products. 10% noise."""
    rng = np.random.default_rng([2, seed])
    X = rng.normal(size=(2 * rows, width)) if seed % 2 else rng.uniform(-2, 2, (2 * rows, width))
    relevant = rng.choice(width, 5, replace=False)
    a, b, c, d, e = X.T[relevant]
    w = rng.uniform(0.7, 1.5, 4) * rng.choice([-1, 1], 4)
    kind, y = [
        ("a + b + sin(c) + d*e", w[0] * a + w[1] * b + w[2] * np.sin(c) + w[3] * d * e),
        ("a + b*c + d*e", w[0] * a + w[1] * b * c + w[2] * d * e),
        ("a + b^2 + c*d*e", w[0] * a + w[1] * b**2 + w[2] * c * d * e),
        ("a*b + a*c + sin(d)*e", w[0] * a * b + w[1] * a * c + w[2] * np.sin(d) * e),
    ][seed // 2 % 4]
    return _problem(X, y, 0.1, rng, [str(column) for column in relevant], kind)


def _problem(
    X: Floats, y: Floats, noise: float, rng: np.random.Generator, needed: list[str], kind: str
) -> Problem:
    y = y + noise * y.std() * rng.normal(size=len(y))
    half = len(y) // 2
    return Problem(X[:half], y[:half], X[half:], y[half:], frozenset(needed), kind)
