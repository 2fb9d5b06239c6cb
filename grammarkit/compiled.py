"""How functions are compiled, and their machine code kept between processes.

Compiled code never allocates: Python hands it every buffer. That frees it from counting references,
which would cost more than the work itself in short calls, and it compiles in half the time.
"""

import contextlib
import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
from numba.core import serialize
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

from grammarkit.errors import FileError
from grammarkit.files import write_file

_log = logging.getLogger("grammarkit")
_OPTIONS = frozendict(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
# Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
_REORDER = ("reassoc", "contract", "nsz")
_COMPILED_LAYERS = tuple(
    f"grammarkit.{name}" for name in ("compiled", "genome", "ranking", "evolution", "regression")
)
_IMPORT = re.compile(r"^from (grammarkit[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class _Fragment(JITCodeLibrary):  # type: ignore[misc]
    """A subroutine's code, which only the kernel that it ends up in optimises and assembles.

    numba would do both again at each level of calls, which doubles the time to compile.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        self._codegen = SimpleNamespace(set_env=lambda *_: None)

    def get_pointer_to_function(self, _: str) -> int:
        self._ensure_finalized()
        return 0


class _FragmentCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> object:
        self.state.library = _Fragment(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_LINKED = _OPTIONS | {"pipeline_class": _FragmentCompiler}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls. Its machine code is cached on disk."""
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    # With no writable folder at all, each process compiles for itself.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast("F", dispatcher)


def subroutine[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls."""
    return cast("F", numba.extending.register_jitable(**_LINKED)(function))


def inlined[F: Callable[..., Any]](function: F) -> F:
    """A `subroutine` that is copied into its callers: passing records of arrays is costly."""
    return cast("F", numba.extending.register_jitable(forceinline=True, **_LINKED)(function))


def summing[F: Callable[..., Any]](function: F) -> F:
    """A `subroutine` whose loops add up floating-point numbers."""
    return cast("F", numba.extending.register_jitable(fastmath=set(_REORDER), **_LINKED)(function))


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, with one file for each signature, stamped with all of its source.

    numba's own would miss a change to a subroutine in another file. It also writes its index before
    the code, so a second process could be handed what an earlier release had compiled.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._stamp = f"{numba.__version__} {_digest_of_sources(function.__module__)}\n".encode()

    def _file(self, signature: object, codegen: Any) -> Path:
        key = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode()).hexdigest()
        return Path(self.cache_path, f"{self._impl.filename_base}.{key[:16]}.nbc")

    def load_overload(self, signature: object, context: Any) -> object:
        # numba's own first imports all that it can compile, which takes a third of a second.
        rtsys.initialize(context)
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            content = self._file(signature, context.codegen()).read_bytes()
            if content.startswith(self._stamp):
                return self._impl.rebuild(context, pickle.loads(content[len(self._stamp) :]))
        _announce_compilation()
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        # A full disk costs the next process its head start, and this one nothing.
        with contextlib.suppress(FileError):
            if self._impl.check_cachable(compiled):
                content = self._stamp + serialize.dumps(self._impl.reduce(compiled))
                write_file(self._file(signature, compiled.codegen), content)


@cache
def _announce_compilation() -> None:
    _log.info("compiling for this machine; this takes some seconds, the first time only")


@cache
def _digest_of_sources(module_name: str) -> str:
    """A digest of a module and of all that it imports eagerly from the compiled layers."""
    reached, pending = {}, [module_name]
    while pending:
        name = pending.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in reached and name.startswith(_COMPILED_LAYERS):
            reached[name] = source = Path(file).read_text(encoding="utf-8")
            for package, names in _IMPORT.findall(source):
                pending += [package, *(f"{package}.{n}" for n in re.findall(r"\w+", names))]
    return hashlib.sha256(repr(sorted(reached.items())).encode()).hexdigest()
