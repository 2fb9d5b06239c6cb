"""Calling a user's fitness. Worker processes import this, so it stays light."""

import math
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from grammarkit.errors import EvolutionError

_SHOWN = 2000


@dataclass(frozen=True)
class Caller:
    """Gives a number for each phenotype, NaN if it is invalid, or says what went wrong."""

    function: Callable[[Any], Any]
    batch: bool
    on_error: Literal["raise", "invalid"]

    def __call__(self, phenotypes: Sequence[str]) -> list[float]:
        if not self.batch or len(phenotypes) == 1:
            return [self.one(phenotype) for phenotype in phenotypes]
        try:
            answers = self.function(list(phenotypes))
        except Exception as error:
            # One at a time, to find the phenotype at fault and keep the others.
            values = [self.one(phenotype) for phenotype in phenotypes]
            if self.on_error == "raise":
                raise _failure(error, f"a batch of {len(phenotypes)}, but no one alone") from error
            return values
        return _numbers(answers, phenotypes)

    def one(self, phenotype: str) -> float:
        try:
            answer = self.function([phenotype] if self.batch else phenotype)
        except Exception as error:
            if self.on_error == "invalid":
                return math.nan
            raise _failure(error, f"this phenotype:\n{phenotype[:_SHOWN]}") from error
        return _numbers(answer, [phenotype])[0] if self.batch else _number(answer, phenotype)


def _numbers(answers: Any, phenotypes: Sequence[str]) -> list[float]:
    try:
        pairs = list(zip(answers, phenotypes, strict=True))
    except TypeError, ValueError:
        raise EvolutionError(
            f"a batch fitness must return a number for each of its {len(phenotypes)} phenotypes, "
            f"but it returned {answers!r:.80}"
        ) from None
    return [_number(answer, phenotype) for answer, phenotype in pairs]


def _number(answer: Any, phenotype: str) -> float:
    if type(answer) is float:
        return answer
    # DEAP's users return a tuple of one, and a model predicts an array of one.
    value = answer.tolist() if hasattr(answer, "tolist") else answer
    value = value[0] if isinstance(value, tuple | list) and len(value) == 1 else value
    if isinstance(value, complex):
        # Python gives a complex number for (-8) ** 0.5, where NumPy gives NaN.
        return math.nan if value.imag else value.real
    try:
        return math.fsum((value,))
    except OverflowError:
        return math.nan
    except TypeError, ValueError:
        raise EvolutionError(
            f"the fitness must return one number (NaN for invalid), but it returned "
            f"{answer!r:.80} for this phenotype:\n{phenotype[:_SHOWN]}"
        ) from None


def _failure(error: Exception, culprit: str) -> EvolutionError:
    users_frames = error.__traceback__ and error.__traceback__.tb_next
    story = "".join(traceback.format_exception(type(error), error, users_frames))
    return EvolutionError(
        f"the fitness raised {type(error).__name__} for {culprit}\n\n{story}\n"
        "  help: to count such individuals as invalid, pass --on-error invalid "
        "(on_error='invalid' in Python)"
    )


def numbered[T](caller: Caller, label: T, phenotypes: Sequence[str]) -> tuple[T, list[float]]:
    """A worker's task. Answers come back in any order, so each carries its label."""
    return label, caller(phenotypes)
