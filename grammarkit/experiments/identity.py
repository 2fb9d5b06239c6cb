"""Plain JSON that changes whenever something that decides a run's result does."""

import dataclasses
import functools
import hashlib
import inspect
import math
import sys
from collections.abc import Mapping, Set
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Choice, Grammar


def describe(value: Any) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case np.generic():
            return describe(value.item())
        case float():
            return value if math.isfinite(value) else str(value)
        case Grammar():
            rules = [[rule.name, [str(p) for p in rule.productions]] for rule in value.rules]
            return {"rules": rules, "dialect": value.dialect, "blocks": value.blocks}
        case Choice():
            return str(value)
        case Mapping():
            return {str(key): describe(item) for key, item in value.items()}
        case list() | tuple():
            return [describe(item) for item in value]
        case Set():
            return sorted(map(describe, value), key=str)
    if dataclasses.is_dataclass(value) and not callable(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"kind": type(value).__name__, **describe(fields)}
    return _digest_of_code(value)


def digest_of_table(X: pd.DataFrame, y: np.ndarray) -> str:
    layout = repr([(label, str(dtype)) for label, dtype in X.dtypes.items()]).encode()
    rows = pd.util.hash_pandas_object(X, index=False).to_numpy()
    return digest_of_bytes(layout + rows.tobytes() + y.tobytes())


def digest_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def pickled(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise SettingsError(
            f"{value!r:.60} cannot be sent to a worker or told from another ({error}); define it "
            "at the top of a module, or run with n_jobs=1 and no results folder"
        ) from None


def _digest_of_code(value: Any) -> str:
    """A function or object, with the source of its module and of those it imports from nearby."""
    function = value
    while isinstance(function, functools.partial):
        function = function.func
    # What `__main__` defines is pickled whole, so the rest of a script may change.
    home = inspect.getmodule(function)
    found: dict[Path, bytes] = {}
    if home and (file := _file_of(home)):
        _gather_sources(home, file.parent, found)
        if home is sys.modules["__main__"]:
            del found[file]
    name = getattr(function, "__name__", type(function).__name__)
    return f"{name} {digest_of_bytes(b''.join([pickled(value), *sorted(found.values())]))}"


def _gather_sources(module: ModuleType, folder: Path, found: dict[Path, bytes]) -> None:
    file = _file_of(module)
    if not file or file in found or not file.is_relative_to(folder):
        return
    if "site-packages" not in file.relative_to(folder).parts:
        found[file] = file.read_bytes()
        for member in list(vars(module).values()):
            if used := inspect.getmodule(member):
                _gather_sources(used, folder, found)


def _file_of(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file).resolve() if file and Path(file).is_file() else None
