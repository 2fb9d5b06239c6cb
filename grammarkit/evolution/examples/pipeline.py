"""Program synthesis from examples: the sum of the squares of a list's three largest odd numbers."""

import itertools
import math
import random
import re
from collections.abc import Callable

# Arithmetic wraps round, so that no program can build a huge number.
_MODULUS = 2**31
_STEPS: frozendict[str, Callable[[list[int], int], list[int]]] = frozendict(
    sort=lambda xs, _: sorted(xs),
    reverse=lambda xs, _: xs[::-1],
    odd=lambda xs, _: [x for x in xs if x % 2],
    even=lambda xs, _: [x for x in xs if not x % 2],
    square=lambda xs, _: [x * x % _MODULUS for x in xs],
    negate=lambda xs, _: [-x for x in xs],
    digits=lambda xs, _: [x % 10 for x in xs],
    gaps=lambda xs, _: [b - a for a, b in itertools.pairwise(xs)],
    take=lambda xs, n: xs[:n],
    drop=lambda xs, n: xs[n:],
    sum=lambda xs, _: [sum(xs)],
    max=lambda xs, _: [max(xs, default=0)],
    count=lambda xs, _: [len(xs)],
)
_INPUTS = [random.Random(case).choices(range(1, 40), k=4 + case % 9) for case in range(20)]
EXAMPLES = tuple((xs, sum(x * x for x in sorted(x for x in xs if x % 2)[-3:])) for xs in _INPUTS)


def fitness(program: str) -> float:
    """The mean logarithm of the error over the examples: 0 if every answer is right."""
    steps = [(_STEPS[name], int(n or 0)) for name, n in re.findall(r"(\w+)\((\d*)\)", program)]
    total = 0.0
    for numbers, wanted in EXAMPLES:
        for step, argument in steps:
            numbers = step(numbers, argument)
        total += math.log1p(abs(numbers[0] - wanted))
    return total / len(EXAMPLES)
