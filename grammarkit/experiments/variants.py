"""What an experiment compares: grammars, each with its settings."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from grammarkit.errors import SettingsError
from grammarkit.evolution.static import StaticPruning
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Grammar
from grammarkit.grammar.reader import as_grammar
from grammarkit.passes.restructure import Restructure

type VariantSpec = Grammar | PathLike | Mapping[str, Any]
type VariantSpecs = Mapping[str, VariantSpec] | Iterable[Grammar | PathLike]


@dataclass(frozen=True)
class Variant:
    """With no grammar, it is the regressor's default search.

    `prune_first` prunes the grammar before the run, from the training rows alone: by `gk.rank` and
    `Prune`, whose keywords it holds, or by the stages of static pruning.
    """

    name: str
    grammar: Grammar | None
    settings: frozendict[str, Any] = frozendict()
    prune_first: frozendict[str, Any] | StaticPruning | None = None

    @classmethod
    def of(cls, name: str, given: Mapping[str, Any]) -> Self:
        settings = dict(given)
        source, structure, first = (
            settings.pop(key, None) for key in ("grammar", "structure", "prune_first")
        )
        for key in settings.keys() & {"seed", "random_state", "n_jobs", "checkpoint", "resume"}:
            raise SettingsError(
                f"{name}: {key} is not for a variant to set; the experiment sets it"
            )
        if source is None and (structure or first):
            raise SettingsError(f"{name}: structure and prune_first need a grammar")
        grammar = None if source is None else as_grammar(source)
        if grammar and structure:
            grammar = Restructure(structure)(grammar)
        return cls(name, grammar, frozendict(settings), _first_pruning(name, first))

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings=frozendict(self.settings, **changes))


def _first_pruning(name: str, given: object) -> frozendict[str, Any] | StaticPruning | None:
    match given:
        case None | False:
            return None
        case True:
            return frozendict()
        case Mapping():
            return frozendict(given)
        case StaticPruning():
            return given
    raise SettingsError(
        f"{name}: prune_first must be True, keywords for gk.rank and Prune such as "
        f"{{'count': 4}}, or a StaticPruning; got {given!r}"
    )


def make_variants(specs: VariantSpecs, shared: Mapping[str, Any]) -> list[Variant]:
    """A variant's own settings override the `shared` ones."""
    if isinstance(specs, str | os.PathLike | Grammar):
        specs = [specs]
    named = specs if isinstance(specs, Mapping) else by_short_name(list(specs))
    if not named:
        raise SettingsError("there is nothing to compare; give at least one grammar")
    return [
        Variant.of(str(name), {**shared, **(s if isinstance(s, Mapping) else {"grammar": s})})
        for name, s in named.items()
    ]


def crossed(
    grammars: Mapping[str, Grammar], choices: Mapping[str, Sequence[Any]]
) -> dict[str, dict[str, Any]]:
    """Each grammar with each combination of values, named by what sets it apart."""
    specs = {}
    for (name, grammar), *values in itertools.product(grammars.items(), *choices.values()):
        settings = dict(zip(choices, values, strict=True))
        varied = [f"{key}={_word(settings[key])}" for key in choices if len(choices[key]) > 1]
        words = varied if varied and len(grammars) == 1 else [name, *varied]
        specs[" ".join(words)] = {"grammar": grammar, **settings}
    return specs


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def by_short_name[T](items: Sequence[T]) -> dict[str, T]:
    """Files by their stems or, where those clash, by their paths. Other things by their place."""
    paths = [_path_of(item) or f"#{place}" for place, item in enumerate(items, 1)]
    stems = [Path(path).stem for path in paths]
    named: dict[str, T] = {}
    for place, (item, path, stem) in enumerate(zip(items, paths, stems, strict=True), 1):
        name = stem if stems.count(stem) == 1 else path
        named[f"{name} #{place}" if name in named else name] = item
    return named


def _path_of(item: object) -> str | None:
    if isinstance(item, Grammar):
        return item.source.name if item.source and not item.source.name.startswith("<") else None
    return str(item) if isinstance(item, str | os.PathLike) else getattr(item, "name", None)
