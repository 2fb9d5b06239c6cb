"""Checkpoints. A run follows from its seed and its scores, so only the scores are kept.

To resume is to run again, with each score that the file has taken from it. That costs microseconds
an individual, loses no part of a generation, and cannot drift from the uninterrupted run.
"""

import base64
import json
import math
import time
import warnings
from array import array
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from grammarkit.errors import DataError, Notice, SettingsError
from grammarkit.files import PathLike, read_text, write_file

FORMAT, VERSION = "grammarkit.checkpoint", 1
MAX_SCORES = 10_000_000
_MAX_FILE_BYTES = 2**28
_SCORE = np.dtype([("digest", "<u8"), ("fitness", "<f8")])
_SECONDS_BETWEEN_SAVES = 2
# Saving may take at most one part in this many of the time.
_SAVING_SHARE = 20


class Checkpoint:
    """The fitness of each phenotype evaluated, by its digest, and the best phenotype in full."""

    def __init__(self, path: PathLike, *, resume: bool, noisy: bool) -> None:
        self.path, self.noisy = path, noisy
        self.best: tuple[str, float] | None = None
        self._digests, self._values = array("Q"), array("d")
        self._unread: dict[int, list[float]] = {}
        self._due = 0.0
        if Path(path).exists():
            if not resume:
                raise SettingsError(
                    f"{path} exists; continue from it with --resume (resume=True in Python), "
                    "or name another file"
                )
            self._load()

    def __len__(self) -> int:
        return len(self._values)

    def take(self, phenotype: str) -> float | None:
        """The next saved score of a phenotype; a noisy fitness may have left several."""
        values = self._unread and self._unread.get(_digest(phenotype))
        return values.pop() if values else None

    def add(self, phenotype: str, value: float, sign: int) -> None:
        """Note a score, and save if that is due. `sign` is -1 if higher is better."""
        if len(self) == MAX_SCORES:
            return
        self._digests.append(_digest(phenotype))
        self._values.append(value)
        if math.isfinite(value) and (not self.best or sign * value < sign * self.best[1]):
            self.best = phenotype, value
        if len(self) == MAX_SCORES:
            text = f"{self.path} is full at {MAX_SCORES:,} scores; later ones are not saved"
            warnings.warn(text, Notice, stacklevel=2)
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        began = time.monotonic()
        scores = np.empty(len(self), _SCORE)
        # Ctrl-C may have come between the two appends.
        scores["digest"], scores["fitness"] = self._digests[: len(self)], self._values
        document = {
            "format": FORMAT,
            "version": VERSION,
            "noisy": self.noisy,
            "best": self.best and {"phenotype": self.best[0], "fitness": self.best[1]},
            "scores": base64.b64encode(scores.tobytes()).decode(),
        }
        write_file(self.path, json.dumps(document, indent=2) + "\n")
        ended = time.monotonic()
        self._due = ended + max(_SECONDS_BETWEEN_SAVES, _SAVING_SHARE * (ended - began))

    def _load(self) -> None:
        text = read_text(self.path, limit=_MAX_FILE_BYTES)
        try:
            document = json.loads(text)
            self._require_ours(document)
            scores = np.frombuffer(base64.b64decode(document["scores"], validate=True), _SCORE)
            if best := document["best"]:
                self.best = str(best["phenotype"]), float(best["fitness"])
        except DataError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise DataError(
                f"{self.path} is not a whole checkpoint ({error!r:.80}); name another file"
            ) from None
        self._digests.extend(scores["digest"].tolist())
        self._values.extend(scores["fitness"].tolist())
        for digest, value in zip(reversed(self._digests), reversed(self._values), strict=True):
            self._unread.setdefault(digest, []).append(value)

    def _require_ours(self, document: Any) -> None:
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise DataError(f"{self.path} is not a grammarkit checkpoint; name another file")
        if document["version"] != VERSION:
            raise DataError(
                f"{self.path} has version {document['version']!r}, and this grammarkit reads "
                f"version {VERSION}; upgrade it"
            )
        if document["noisy"] != self.noisy:
            kind = "noisy" if document["noisy"] else "not noisy"
            raise DataError(f"{self.path} is from a fitness declared {kind}; declare the same")

    def require_same_fitness(self, now: float) -> None:
        """`now` is what the fitness gives for the saved best today."""
        if self.best and not math.isclose(now, self.best[1]):
            raise DataError(
                f"the fitness has changed since {self.path} was saved: {self.best[0]!r:.80} "
                f"scored {self.best[1]:g}, and now {now:g}; start again with another file"
            )


def _digest(phenotype: str) -> int:
    hashed = blake2b(phenotype.encode(errors="surrogatepass"), digest_size=8)
    return int.from_bytes(hashed.digest(), "little")
