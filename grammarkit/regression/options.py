"""What a user can ask of a search, and what holds where they do not say."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from grammarkit.errors import SettingsError
from grammarkit.evolution.settings import (
    PRESETS,
    Settings,
    make_settings,
    require_option,
    require_range,
)
from grammarkit.files import PathLike
from grammarkit.grammar.ir import Grammar
from grammarkit.regression.metrics import CLASS_METRICS, METRICS

DEFAULT = sentinel("DEFAULT")

_PRESET_GRAMMARS = frozendict(ali2021="autoge", ali2023="extended")
_GE_ONLY = ("preset", "population_size", "generations", "linear_scaling", "error_ceiling")


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """The parameters of `SymbolicRegressor`. Any value but DEFAULT overrides the preset's."""

    grammar: Grammar | PathLike | None = None
    search: str | None = None
    preset: str | None = None
    pruning: Any = "auto"
    population_size: int | DEFAULT | None = DEFAULT
    generations: int | DEFAULT | None = DEFAULT
    linear_scaling: bool | int | DEFAULT | None = DEFAULT
    error_ceiling: float | DEFAULT | None = DEFAULT
    metric: str | None = None
    max_size: int | None = None
    max_time: float | None = None
    start: str | None = None
    n_jobs: int | None = None
    settings: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From the estimator's keywords, where "auto" is the same as leaving one out."""
        known = [field.name for field in fields(cls)]
        if unknown := sorted(keywords.keys() - known):
            raise SettingsError(f"there is no option {unknown[0]!r}; there are {', '.join(known)}")
        return cls(**{name: value for name, value in keywords.items() if not _is_auto(value)})

    def __post_init__(self) -> None:
        for name, allowed in (
            ("search", ("ge", "terms")),
            ("preset", PRESETS),
            ("metric", METRICS),
        ):
            if self._given(name):
                require_option(name, getattr(self, name), tuple(allowed))
        for name, low, whole in (
            ("error_ceiling", 0, False),
            ("max_time", 0, False),
            ("max_size", 1, True),
            ("n_jobs", -1024, True),
        ):
            if self._given(name):
                require_range(name, getattr(self, name), low, math.inf, whole=whole)
        if self.n_jobs == 0:
            raise SettingsError("n_jobs must not be 0; -1 takes all cores")
        if self._given("linear_scaling") and self.linear_scaling not in (True, False):
            require_range("linear_scaling", self.linear_scaling, 0, math.inf, whole=True)
        if not isinstance(self.start, str | None):
            raise SettingsError(f"start must be the text of a formula, got {self.start!r}")
        if self.search == "terms" and (unused := self._ge_parameters()):
            raise SettingsError(
                f"the term search has no {unused[0]}; leave it out, or search by GE"
            )

    def _given(self, name: str) -> bool:
        value = getattr(self, name)
        return value is not DEFAULT and value is not None

    def _ge_parameters(self) -> list[str]:
        given = [name for name in _GE_ONLY if self._given(name)]
        return (
            given
            + ["settings"] * bool(self.settings)
            + [f"metric {self.metric}"] * (self.metric not in ("rmse", None))
            + ["pruning"] * (self.pruning not in ("auto", None))
        )

    @property
    def uses_ge(self) -> bool:
        if self.search:
            return self.search == "ge"
        return self.grammar is not None or self.uses_ge_parameters

    @property
    def uses_ge_parameters(self) -> bool:
        return bool(self._ge_parameters())

    @property
    def ge_grammar(self) -> Grammar | PathLike:
        return self.grammar or _PRESET_GRAMMARS.get(self.preset or "", "extended")

    def ge_settings(self) -> Settings:
        names = ("population_size", "generations", "max_time")
        given = {name: getattr(self, name) for name in names if self._given(name)}
        return make_settings(self.preset, **{**(self.settings or {}), **given})

    def with_settings(self, **changes: Any) -> Self:
        return replace(self, settings={**(self.settings or {}), **changes})

    def scaled_until(self, metric: str) -> float:
        """The last generation with linear scaling; -1 if there is none."""
        scaling = self.linear_scaling
        if scaling is DEFAULT:
            scaling = (
                20 if self.preset == "ali2023" else not (self.preset or metric in CLASS_METRICS)
            )
        if not scaling:
            return -1
        return math.inf if isinstance(scaling, bool | np.bool) else scaling

    @property
    def ceiling(self) -> float:
        if self.error_ceiling is DEFAULT:
            return 10_000 if self.preset == "ali2023" else math.inf
        return math.inf if self.error_ceiling is None else self.error_ceiling


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"
