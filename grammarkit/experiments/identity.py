"""Plain JSON that changes whenever something that decides a run's result does."""

import dataclasses
import functools
import hashlib
import inspect
import math
import sys
from collections.abc import Mapping, Set
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from grammarkit.errors import SettingsError
from grammarkit.grammar.ir import Choice, Grammar

_INSTALLED = frozenset({"site-packages", "dist-packages"})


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


def pickled_whole(value: object, function: object) -> bytes:
    """For another machine, which has the installed packages but not the user's own modules."""
    own = [
        module
        for file, module in _modules_behind(function).items()
        if not _INSTALLED.intersection(file.parts)
        and module.__name__.partition(".")[0] not in {"grammarkit", *sys.stdlib_module_names}
    ]
    with ExitStack() as stack:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return pickled(value)


def _digest_of_code(value: Any) -> str:
    """A function or object, with the source of the modules behind it."""
    sources = sorted(file.read_bytes() for file in _modules_behind(value))
    name = getattr(value, "__name__", type(value).__name__)
    return f"{name} {digest_of_bytes(b''.join([pickled(value), *sources]))}"


def _modules_behind(function: object) -> dict[Path, ModuleType]:
    """A function's module, and those that it imports from the same folder or below."""
    while isinstance(function, functools.partial):
        function = function.func
    home = inspect.getmodule(function)
    if not home or not (first := _file_of(home)):
        return {}
    found, pending = {}, [home]
    while pending:
        file = _file_of(module := pending.pop())
        is_near = file and file.is_relative_to(first.parent) and file not in found
        if file and is_near and not _INSTALLED.intersection(file.relative_to(first.parent).parts):
            found[file] = module
            pending += filter(None, map(inspect.getmodule, list(vars(module).values())))
    # What `__main__` defines is pickled whole, so the rest of a script may change.
    return {file: module for file, module in found.items() if module.__name__ != "__main__"}


def _file_of(module: ModuleType) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file).resolve() if file and Path(file).is_file() else None
