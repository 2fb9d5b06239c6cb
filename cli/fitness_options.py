"""Arguments of the commands that take a fitness written in Python."""

import argparse
import importlib
import operator
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grammarkit.errors import EvolutionError, SettingsError

FITNESS_HELP = "a function from a phenotype to a number: problem:score or folder/problem.py:score"
_KEYWORDS = ("maximise", "batch", "noisy", "on_error")


def add_fitness(parser: argparse.ArgumentParser) -> None:
    """Everything but `--fitness` itself, which each command adds in its own way."""
    add = parser.add_argument_group("the fitness", argument_default=argparse.SUPPRESS).add_argument
    add("--maximise", "--maximize", action="store_true", help="a higher fitness is better")
    add("--batch", action="store_true", help="it takes a list, and returns a number for each")
    add("--noisy", action="store_true", help="ask again each time that a phenotype is bred")
    add(
        "--on-error",
        choices=["raise", "invalid"],
        help="if it raises: stop the run (default), or count the individual as invalid",
    )


def fitness_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in _KEYWORDS}


def refuse(names: list[str], needed: str) -> None:
    """Fail on the first of these options, which need another."""
    if names:
        option = names[0].replace("functions", "define").replace("_", "-")
        raise SettingsError(f"--{option} needs {needed}")


def fitness_file(spec: str) -> str:
    """Where the user's own fitness would be, so that no result is written over it."""
    module = spec.rpartition(":")[0]
    return module if module.endswith(".py") else f"{module.replace('.', '/')}.py"


def load_fitness(spec: str) -> Callable[[Any], Any]:
    """Import `module:function` from the current folder or the installed packages, or a file's."""
    module, _, name = spec.rpartition(":")
    if not module or not name or (module.startswith(".") and not module.endswith(".py")):
        raise SettingsError(f"--fitness needs MODULE:FUNCTION, as in problem:score, got {spec!r}")
    folder = Path.cwd()
    if module.endswith(".py"):
        if not Path(module).is_file():
            raise EvolutionError(f"there is no file {module}; check the path")
        folder, module = Path(module).resolve().parent, Path(module).stem
    # Worker processes inherit the path, and import the function by its name.
    sys.path.insert(0, str(folder))
    try:
        imported = importlib.import_module(module)
    except (Exception, SystemExit) as error:
        raise _import_failure(module, folder, error) from error
    try:
        function: Callable[[Any], Any] = operator.attrgetter(name)(imported)
    except AttributeError:
        own = [k for k, v in vars(imported).items() if getattr(v, "__module__", None) == module]
        raise EvolutionError(
            f"{getattr(imported, '__file__', module)} has no {name!r}; "
            f"it defines {', '.join(own[:10]) or 'no function'}"
        ) from None
    if not callable(function):
        raise EvolutionError(f"{spec} is {function!r:.60}; name a function of a phenotype")
    return function


def _import_failure(module: str, folder: Path, error: BaseException) -> EvolutionError:
    if isinstance(error, ModuleNotFoundError) and f"{module}.".startswith(f"{error.name}."):
        return EvolutionError(
            f"there is no module {module!r} in {folder} or among the installed packages; "
            "give its file, as in --fitness folder/problem.py:score"
        )
    story = traceback.TracebackException.from_exception(error)
    ours = (__file__, importlib.__file__, "<frozen importlib")
    story.stack[:] = [frame for frame in story.stack if not frame.filename.startswith(ours)]
    return EvolutionError(f"importing {module} failed:\n{''.join(story.format()).rstrip()}")
