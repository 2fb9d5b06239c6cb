"""A Python function as the loop's objective."""

import itertools
import math
import pickle
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from typing import Literal

import numpy as np
from numpy.typing import NDArray
lazy import joblib

from grammarkit.errors import EvolutionError
from grammarkit.evolution.calling import Caller, numbered
from grammarkit.evolution.checkpoint import Checkpoint
from grammarkit.evolution.objective import CutShort, Sentences
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import Grammar

type Answers = Iterator[tuple[int, float]]

MAX_REMEMBERED = 2_000_000
# Work for a worker is cut into pieces of about this long, so that a stop loses little.
_SECONDS_PER_TASK = 0.25


class PythonObjective:
    """Evaluates each distinct phenotype once, unless noisy. `sign` is -1 to maximise."""

    def __init__(
        self,
        grammar: Grammar,
        caller: Caller,
        *,
        sign: int,
        noisy: bool,
        n_jobs: int,
        max_time: float | None,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.noisy, self.evaluations = noisy, 0
        self._grammar, self._caller, self._sign = grammar, caller, sign
        self._workers = 1 if n_jobs == 1 else joblib.effective_n_jobs(n_jobs)
        self._checkpoint = checkpoint
        self._max_time = math.inf if max_time is None else max_time
        self._deadline = math.inf
        self._known: dict[int, float] = {}
        self._any_valid = False
        self._task_size = 1

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def regime(self, generation: int) -> int:
        return 0

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        # The clock starts at the first evaluation.
        self._deadline = min(self._deadline, time.monotonic() + self._max_time)
        phenotypes = self._phenotypes(sentences)
        # Under noise each is a case of its own.
        keys = range(len(phenotypes)) if self.noisy else list(map(hash, phenotypes))
        known = {} if self.noisy else self._forget_some()
        fresh = {key: text for key, text in zip(keys, phenotypes, strict=True) if key not in known}
        # A batch is paid for as a whole, so all of it is kept.
        is_timed = self._max_time < math.inf and not self._caller.batch
        reason: Literal["max_time", "interrupt"] | None = None
        remembered = len(known)
        try:
            saved = self._checkpoint
            answers = self._evaluated(fresh) if saved is None else self._resumed(fresh, saved)
            for key, value in answers:
                known[key] = value
                if is_timed and self._must_stop(value):
                    reason = "max_time"
                    break
        except KeyboardInterrupt:
            reason = "interrupt"
        self.evaluations += len(known) - remembered
        loss = np.array([known.get(key, math.nan) for key in keys])
        loss *= self._sign
        if reason:
            raise CutShort(reason, loss)
        return loss

    def _phenotypes(self, sentences: Sentences) -> list[str]:
        text = sentences.text[: sentences.end[-1]].tobytes()
        spans = zip(sentences.begin.tolist(), sentences.end.tolist(), strict=True)
        plain = [text[begin:end].decode("utf-8", "surrogatepass") for begin, end in spans]
        if self._grammar.blocks:
            return [finish_phenotype(self._grammar, each) for each in plain]
        return plain

    def _must_stop(self, value: float) -> bool:
        """Out of time, and with something to show for it."""
        self._any_valid = self._any_valid or math.isfinite(value)
        return self._any_valid and self.out_of_time

    def _forget_some(self) -> dict[int, float]:
        if len(self._known) > MAX_REMEMBERED:
            self._known = dict(itertools.islice(self._known.items(), MAX_REMEMBERED // 2, None))
        return self._known

    def _resumed(self, fresh: Mapping[int, str], checkpoint: Checkpoint) -> Answers:
        """What the checkpoint knows, and then the rest, which it is told of."""
        unsaved = {}
        for key, phenotype in fresh.items():
            if (value := checkpoint.take(phenotype)) is None:
                unsaved[key] = phenotype
            else:
                # The clock starts where the saved run ended.
                self._deadline = time.monotonic() + self._max_time
                yield key, value
        for key, value in self._evaluated(unsaved):
            checkpoint.add(unsaved[key], value, self._sign)
            yield key, value

    def _evaluated(self, fresh: Mapping[int, str]) -> Answers:
        if not fresh:
            return iter(())
        if self._workers > 1:
            return self._in_workers(fresh)
        texts = list(fresh.values())
        values = self._caller(texts) if self._caller.batch else map(self._caller.one, texts)
        return zip(fresh, values, strict=True)

    def _in_workers(self, fresh: Mapping[int, str]) -> Answers:
        share = math.ceil(len(fresh) / self._workers)
        size = share if self._caller.batch else min(share, self._task_size)
        tasks = (
            joblib.delayed(numbered)(self._caller, keys, [fresh[key] for key in keys])
            for keys in itertools.batched(fresh, size, strict=False)
        )
        began = time.monotonic()
        # A checkpoint replays the noisy scores of one phenotype in the order that they came.
        order = "generator" if self.noisy else "generator_unordered"
        finished = joblib.Parallel(self._workers, return_as=order)(tasks)
        try:
            for keys, values in finished:
                yield from zip(keys, values, strict=True)
        except (BrokenExecutor, pickle.PicklingError) as error:
            raise EvolutionError(
                f"the fitness cannot run in a worker process: {error}\n"
                "  help: see whether it works with n_jobs=1 (--jobs 1)"
            ) from error
        finally:
            # joblib would warn of the tasks that a stop cancels.
            with warnings.catch_warnings(action="ignore"):
                finished.close()
        seconds_each = (time.monotonic() - began) * self._workers / len(fresh)
        self._task_size = math.ceil(_SECONDS_PER_TASK / seconds_each)
