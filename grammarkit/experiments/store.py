"""The results folder: a file for each finished run, and the report of the latest experiment.

A run's file is named by a digest of all that decides its result, so a run with another grammar,
setting, seed or table can neither be taken for it nor replace it.
"""

import hashlib
import json
import logging
import math
import platform
import warnings
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from grammarkit.errors import DataError, FileError, Notice
from grammarkit.files import PathLike, read_bytes, write_file

RUN_FORMAT, INDEX_FORMAT, VERSION = "grammarkit.run", "grammarkit.experiment", 1

_INDEX = "experiment.json"
_REPORT = ("report.html", "tables", "figures")
_FILE_LIMIT = 2**28
_log = logging.getLogger("grammarkit")


def digest(plain: object) -> str:
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:24]


@cache
def versions() -> frozendict[str, str]:
    packages = ("grammarkit", "numpy", "numba", "scipy", "scikit-learn")
    found = {package: metadata.version(package) for package in packages}
    return frozendict(found, python=platform.python_version(), machine=platform.machine())


def as_stored(value: Any) -> Any:
    """A value as it reads back from strict JSON, which has only `null` for inf and NaN."""
    match value:
        case Mapping():
            return {key: as_stored(item) for key, item in value.items()}
        case list() | tuple():
            return [as_stored(item) for item in value]
        case float() if not math.isfinite(value):
            return None
    return value


class Store:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        if self._read(self.folder / _INDEX, INDEX_FORMAT) is None:
            taken = [name for name in (*_REPORT, _INDEX) if (self.folder / name).exists()]
            if taken:
                raise FileError(
                    f"{self.folder / taken[0]} is not from an experiment, and would be "
                    "overwritten; choose another folder for the results"
                )

    def prepare(self) -> None:
        """Make the folder, so that no work is done whose results have nowhere to go."""
        _make_folder(self.folder / "runs")

    def load(self, settings: Mapping[str, Any]) -> dict[str, Any] | None:
        """The result of the run with these settings, if it has been done."""
        path = self._path(settings)
        record = self._read(path, RUN_FORMAT)
        if record and record.get("checksum") == digest([as_stored(settings), record.get("result")]):
            return dict(record["result"])
        if path.exists():
            warnings.warn(f"{path} is damaged, so that run is done again", Notice, stacklevel=2)
        return None

    def save(self, settings: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        settings = as_stored(settings)
        content = {"settings": settings, "result": result, "checksum": digest([settings, result])}
        _write(self._path(settings), RUN_FORMAT, content)

    def publish(self, design: Mapping[str, Any], files: Mapping[str, str]) -> None:
        """Write a report. That of another design moves to `earlier/`, and is never replaced."""
        index = self._read(self.folder / _INDEX, INDEX_FORMAT)
        if index and index.get("design") != as_stored(design):
            self._set_aside(digest(index.get("design"))[:12])
        _write(self.folder / _INDEX, INDEX_FORMAT, {"design": as_stored(design)})
        for name, content in files.items():
            _make_folder((self.folder / name).parent)
            write_file(self.folder / name, content)

    def _set_aside(self, name: str) -> None:
        copies = len(list(self.folder.glob(f"earlier/{name}-*/{_INDEX}")))
        aside = self.folder / "earlier" / f"{name}-{copies + 1}"
        _make_folder(aside)
        # The index goes last, so that a move that is cut short is taken up again.
        for part in (*_REPORT, _INDEX):
            if (self.folder / part).exists():
                (self.folder / part).rename(aside / part)
        _log.info("the report of the earlier experiment is now in %s", aside)

    def _path(self, settings: Mapping[str, Any]) -> Path:
        return self.folder / "runs" / f"{digest(settings)}.json"

    def _read(self, path: Path, kind: str) -> dict[str, Any] | None:
        if not path.is_file():
            return None
        try:
            record = json.loads(read_bytes(path, limit=_FILE_LIMIT))
        except ValueError, RecursionError:
            return None
        if not isinstance(record, dict) or record.get("format") != kind:
            return None
        if record.get("version") != VERSION:
            raise DataError(
                f"{path} has format version {record.get('version')!r}, and this grammarkit reads "
                f"version {VERSION}; upgrade grammarkit, or choose another folder for the results"
            )
        return record


def _write(path: Path, kind: str, content: Mapping[str, Any]) -> None:
    write_file(path, json.dumps({"format": kind, "version": VERSION, **content}, allow_nan=False))


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {path}: {error.strerror}") from None
