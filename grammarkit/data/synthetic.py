"""The 14 synthetic problems of the 2021 paper, after McDermott et al. (2012)."""

import math
from dataclasses import dataclass

lazy import numpy as np
lazy from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Uniform:
    """`count` points drawn from a box, which has a (low, high) for each variable."""

    count: int
    box: tuple[tuple[float, float], ...]

    def points(self, rng: np.random.Generator) -> NDArray[np.float64]:
        low, high = zip(*self.box, strict=True)
        return rng.uniform(low, high, (self.count, len(self.box)))


@dataclass(frozen=True, slots=True)
class Grid:
    """Every combination of points on the axes, each of which is (low, high, step)."""

    axes: tuple[tuple[float, float, float], ...]

    def points(self, rng: np.random.Generator) -> NDArray[np.float64]:
        ticks = [
            np.round(low + step * np.arange(math.floor((high - low) / step + 1e-9) + 1.0), 10)
            for low, high, step in self.axes
        ]
        return np.column_stack([axis.ravel() for axis in np.meshgrid(*ticks, indexing="ij")])


@dataclass(frozen=True, slots=True)
class Problem:
    formula: str
    """Python text in `x`, or in `x1`, `x2`, ...; `harmonic(x)` is 1 + 1/2 + ... + 1/x."""
    functions: tuple[str, ...]
    """The original function set. `inv` is 1/x, `neg` is -x and `expneg` is exp(-x)."""
    training: Uniform | Grid
    test: Uniform | Grid | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        count = len(self.training.box if isinstance(self.training, Uniform) else self.training.axes)
        return ("x",) if count == 1 else tuple(f"x{i + 1}" for i in range(count))

    def target(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        known = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "harmonic": _harmonic}
        # The text is one of the constants below, never a user's.
        return np.asarray(
            eval(self.formula, known, dict(zip(self.variables, points.T, strict=True)))
        )


def _harmonic(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array([math.fsum(1 / k for k in range(1, int(n) + 1)) for n in x])


_KOZA = ("+", "-", "*", "/", "sin", "cos", "exp", "log")
_RATIONAL = ("+", "-", "*", "/", "square")
_EXPONENTIAL = (*_RATIONAL, "exp", "expneg")
_TRIGONOMETRIC = (*_EXPONENTIAL, "sin", "cos")
_KOZA_POINTS = Uniform(20, ((-1, 1),))
_RIPPLE = "exp(-{x}) * {x}**3 * cos({x}) * sin({x}) * (cos({x}) * sin({x})**2 - 1)"

PROBLEMS: frozendict[str, Problem] = frozendict(
    {
        "koza-1": Problem("x**4 + x**3 + x**2 + x", _KOZA, _KOZA_POINTS),
        "koza-2": Problem("x**5 - 2*x**3 + x", _KOZA, _KOZA_POINTS),
        "koza-3": Problem("x**6 - 2*x**4 + x**2", _KOZA, _KOZA_POINTS),
        "nguyen-7": Problem("log(x + 1) + log(x**2 + 1)", _KOZA, Uniform(20, ((0, 2),))),
        "pagie-1": Problem("1/(1 + x1**-4) + 1/(1 + x2**-4)", _KOZA, Grid(((-5, 5, 0.4),) * 2)),
        "keijzer-6": Problem(
            "harmonic(x)",
            ("+", "*", "inv", "neg", "sqrt"),
            Grid(((1, 50, 1),)),
            Grid(((1, 120, 1),)),
        ),
        "vlad-1": Problem(
            "exp(-(x1 - 1)**2) / (1.2 + (x2 - 2.5)**2)",
            _EXPONENTIAL,
            Uniform(100, ((0.3, 4),) * 2),
            Grid(((-0.2, 4.2, 0.1),) * 2),
        ),
        "vlad-2": Problem(
            _RIPPLE.format(x="x"),
            _TRIGONOMETRIC,
            Grid(((0.05, 10, 0.1),)),
            Grid(((-0.5, 10.5, 0.05),)),
        ),
        "vlad-3": Problem(
            _RIPPLE.format(x="x1") + " * (x2 - 5)",
            _TRIGONOMETRIC,
            Grid(((0.05, 10, 0.1), (0.05, 10.05, 2))),
            Grid(((-0.5, 10.5, 0.05), (-0.5, 10.5, 0.5))),
        ),
        "vlad-4": Problem(
            "10 / (5 + (x1 - 3)**2 + (x2 - 3)**2 + (x3 - 3)**2 + (x4 - 3)**2 + (x5 - 3)**2)",
            _RATIONAL,
            Uniform(1024, ((0.05, 6.05),) * 5),
            Uniform(5000, ((-0.25, 6.35),) * 5),
        ),
        "vlad-5": Problem(
            "30 * (x1 - 1) * (x3 - 1) / (x2**2 * (x1 - 10))",
            _RATIONAL,
            Uniform(300, ((0.05, 2), (1, 2), (0.05, 2))),
            Grid(((-0.05, 2.1, 0.15), (0.95, 2.05, 0.1), (-0.05, 2.1, 0.15))),
        ),
        "vlad-6": Problem(
            "6 * sin(x1) * cos(x2)",
            _EXPONENTIAL,
            Uniform(30, ((0.1, 5.9),) * 2),
            Grid(((-0.05, 6.05, 0.02),) * 2),
        ),
        "vlad-7": Problem(
            "(x1 - 3) * (x2 - 3) + 2 * sin((x1 - 4) * (x2 - 4))",
            _TRIGONOMETRIC,
            Uniform(300, ((0.05, 6.05),) * 2),
            Uniform(1000, ((-0.25, 6.35),) * 2),
        ),
        "vlad-8": Problem(
            "((x1 - 3)**4 + (x2 - 3)**3 - (x2 - 3)) / ((x2 - 2)**4 + 10)",
            _RATIONAL,
            Uniform(50, ((0.05, 6.05),) * 2),
            Grid(((-0.25, 6.35, 0.2),) * 2),
        ),
    }
)
