"""A Python function as the loop's objective."""

import itertools
import math
import pickle
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from hashlib import blake2b

lazy import joblib
import numpy as np
from numpy.typing import NDArray

from grammarkit.errors import EvolutionError
from grammarkit.evolution.calling import Caller, numbered
from grammarkit.evolution.checkpoint import Checkpoint
from grammarkit.evolution.objective import CutShort, Sentences
from grammarkit.grammar.blocks import finish_phenotype
from grammarkit.grammar.ir import Grammar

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
        self._deadline = time.monotonic() + self._max_time
        self._known: dict[int, float] = {}
        self._any_valid = False
        self._task_size = 1

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def regime(self, generation: int) -> int:
        return 0

    def score(self, sentences: Sentences, regime: int, cutoff: float) -> NDArray[np.float64]:
        text = sentences.text[: sentences.end[-1]].tobytes()
        phenotypes = [
            finish_phenotype(self._grammar, text[begin:end].decode(errors="surrogatepass"))
            for begin, end in zip(sentences.begin.tolist(), sentences.end.tolist(), strict=True)
        ]
        digests = list(map(_digest, phenotypes))
        # Under noise each is a case of its own.
        keys = range(len(digests)) if self.noisy else digests
        known = {} if self.noisy else self._forget_some()
        fresh = {key: index for index, key in enumerate(keys) if key not in known}
        values: dict[int, float] = {}
        reason = None
        try:
            for index, value in self._evaluate(list(fresh.values()), phenotypes, digests):
                values[index] = value
                self._any_valid = self._any_valid or math.isfinite(value)
                if self._any_valid and self.out_of_time:
                    reason = "max_time"
                    break
        except KeyboardInterrupt:
            reason = "interrupt"
        self.evaluations += len(values)
        known.update((key, values.get(index, math.nan)) for key, index in fresh.items())
        loss = self._sign * np.array([known[key] for key in keys])
        if reason:
            raise CutShort("interrupt" if reason == "interrupt" else "max_time", loss)
        return loss

    def _forget_some(self) -> dict[int, float]:
        if len(self._known) > MAX_REMEMBERED:
            self._known = dict(itertools.islice(self._known.items(), MAX_REMEMBERED // 2, None))
        return self._known

    def _evaluate(
        self, indices: list[int], phenotypes: list[str], digests: list[int]
    ) -> Iterator[tuple[int, float]]:
        checkpoint = self._checkpoint
        if checkpoint is not None:
            saved = {index: checkpoint.take(digests[index]) for index in indices}
            indices = [index for index, value in saved.items() if value is None]
            for index, value in saved.items():
                if value is not None:
                    # The clock starts where the saved run ended.
                    self._deadline = time.monotonic() + self._max_time
                    yield index, value
        for task, values in self._calls(indices, phenotypes):
            if checkpoint is not None:
                for index, value in zip(task, values, strict=True):
                    checkpoint.add(digests[index], value)
                    best = self._sign * checkpoint.best[1] if checkpoint.best else math.inf
                    if math.isfinite(value) and self._sign * value < best:
                        checkpoint.best = phenotypes[index], value
                checkpoint.save_if_due()
            yield from zip(task, values, strict=True)

    def _calls(
        self, indices: list[int], phenotypes: list[str]
    ) -> Iterator[tuple[Sequence[int], list[float]]]:
        if not indices:
            return
        share = math.ceil(len(indices) / self._workers)
        size = share if self._caller.batch else min(share, self._task_size)
        tasks = ((task, [phenotypes[i] for i in task]) for task in itertools.batched(indices, size, strict=False))
        if self._workers == 1:
            for task, texts in tasks:
                yield task, self._caller(texts)
            return
        began = time.monotonic()
        pool = joblib.Parallel(self._workers, return_as="generator_unordered")
        try:
            yield from pool(joblib.delayed(numbered)(self._caller, *task) for task in tasks)
        except (BrokenExecutor, pickle.PicklingError) as error:
            raise EvolutionError(
                f"the fitness cannot run in a worker process: {error}\n"
                "  help: see whether it works with n_jobs=1 (--jobs 1)"
            ) from error
        seconds_each = (time.monotonic() - began) * self._workers / len(indices)
        self._task_size = math.ceil(_SECONDS_PER_TASK / seconds_each)


def _digest(phenotype: str) -> int:
    hashed = blake2b(phenotype.encode(errors="surrogatepass"), digest_size=8)
    return int.from_bytes(hashed.digest(), "little")
