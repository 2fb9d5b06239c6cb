"""The worth of each production, and the file that holds it."""

import json
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from grammarkit.errors import Notice, RanksError
from grammarkit.files import PathLike, read_text, write_file
from grammarkit.grammar.ir import Choice, Grammar
from grammarkit.grammar.matching import Matcher
from grammarkit.grammar.ranges import parameter_of
from grammarkit.ranking.evidence import FEWEST_RUNS, SCHEME, Evidence

type ByProduction[T] = Mapping[str, Mapping[str, T]]

FORMAT, VERSION = "grammarkit.ranks", 1
MAX_FILE_BYTES = 2**26
_EXAMPLE = '{"worth": {"<expr>": {"sin(<expr>)": 0.31}}}'
_STRAYS_SHOWN = 5


@dataclass(frozen=True)
class Ranks:
    """`worth[rule][production]`, both as text. Higher is better.

    `runs` has each run's value under the same keys, `params` the `GE_RANGE` values that were bound,
    and `method` says, as plain JSON, how the ranks were made.
    """

    worth: ByProduction[float]
    scheme: str | None = None
    runs: ByProduction[Sequence[float]] = frozendict()
    params: Mapping[str, int] = frozendict()
    method: Mapping[str, Any] = field(default=frozendict(), hash=False)

    def __post_init__(self) -> None:
        if not isinstance(self.scheme, str | None):
            raise RanksError(f'"scheme" must be text, got {self.scheme!r}')
        frozen = {
            "worth": _by_production(self.worth, "worth", _number),
            "runs": _by_production(self.runs, "runs", _numbers),
            "params": _mapping(self.params, "params", _count),
            "method": _mapping(self.method, "method", lambda value, _: value),
        }
        for name, value in frozen.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_runs(
        cls,
        choices: Sequence[Choice],
        runs: Sequence[Sequence[float]],
        *,
        scheme: str,
        params: Mapping[str, int] = frozendict(),
        method: Mapping[str, Any] = frozendict(),
    ) -> Self:
        """The mean over runs, each of which has a value for each choice."""
        worth: dict[str, dict[str, float]] = {}
        per_run: dict[str, dict[str, Sequence[float]]] = {}
        for (rule, production), *values in zip(choices, *runs, strict=True):
            # The mapper's rules for codon values have no brackets, and are not in the grammar.
            if rule.startswith("<"):
                text = str(production)
                worth.setdefault(rule, {})[text] = _mean(values)
                per_run.setdefault(rule, {})[text] = values
        return cls(worth, scheme, per_run, params, method)

    @classmethod
    def pooled(cls, parts: Sequence[Ranks], **method: Any) -> Self:
        """The runs of several rankings of one grammar by one scheme, taken together."""
        kinds = {(p.scheme, frozendict({r: frozenset(p.runs[r]) for r in p.runs})) for p in parts}
        if len(kinds) != 1 or not parts[0].runs:
            raise RanksError("only ranks with runs, of one grammar and one scheme, can be pooled")
        first = parts[0]
        runs = {
            rule: {text: [*part.runs[rule][text] for part in parts] for text in entries}
            for rule, entries in first.runs.items()
        }
        worth = {rule: {text: _mean(each[text]) for text in each} for rule, each in runs.items()}
        return cls(worth, first.scheme, runs, first.params, {**first.method, **method})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a ranks file, or standard input for `-`. Only `worth` is required."""
        text = read_text(path, limit=MAX_FILE_BYTES)
        try:
            return cls.from_document(json.loads(text, object_pairs_hook=_without_conflicts))
        except json.JSONDecodeError as error:
            raise RanksError(
                f"{path}:{error.lineno}:{error.colno}: not valid JSON ({error.msg}); "
                f"a ranks file looks like {_EXAMPLE}"
            ) from None
        except (ValueError, RecursionError) as error:
            raise RanksError(f"{path}: {error}") from None

    @classmethod
    def from_document(cls, document: object) -> Self:
        if not isinstance(document, dict):
            raise RanksError(f"not a ranks file, which looks like {_EXAMPLE}")
        if (kind := document.get("format", FORMAT)) != FORMAT:
            raise RanksError(f"this is a {kind!r} file; `grammarkit rank` writes ranks files")
        if (version := document.get("version", VERSION)) not in (VERSION, str(VERSION)):
            raise RanksError(
                f"version {version!r} is not the {VERSION} that this grammarkit reads; upgrade it"
            )
        if "worth" not in document:
            raise RanksError(f'"worth" is missing; a ranks file looks like {_EXAMPLE}')
        optional = ("scheme", "runs", "params", "method")
        given = {name: document[name] for name in optional if document.get(name) is not None}
        return cls(document["worth"], **given)

    def to_json(self) -> str:
        """The file's text, one production to a line."""

        def layout(value: object, levels: int, indent: str = "") -> str:
            if not (levels and value and isinstance(value, Mapping)):
                return json.dumps(value, ensure_ascii=False)
            inner = indent + "  "
            lines = [
                f"{inner}{layout(key, 0)}: {layout(item, levels - 1, inner)}"
                for key, item in value.items()
            ]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"

        fields = ("scheme", "params", "method", "runs")
        known = {name: getattr(self, name) for name in fields if getattr(self, name)}
        runs = {"runs": known.pop("runs")} if self.runs else {}
        document = {"format": FORMAT, "version": VERSION, **known, "worth": self.worth, **runs}
        return layout(document, 3) + "\n"

    def save(self, path: PathLike) -> None:
        write_file(path, self.to_json())

    def evidence(self, rule: str, production: str) -> Evidence | None:
        """What the runs show about an entry, if the scheme and their number let them show it."""
        values = self.runs.get(rule, {}).get(production, ())
        return Evidence.of(values) if self.scheme == SCHEME and len(values) >= FEWEST_RUNS else None

    def match(self, grammar: Grammar) -> dict[Choice, float]:
        """The worth of each production of `grammar` that the ranks mention."""
        return {
            choice: self.worth[rule][text]
            for choice, (rule, text) in self.keys_for(grammar).items()
        }

    def keys_for(self, grammar: Grammar) -> dict[Choice, tuple[str, str]]:
        """The entry of `worth` and `runs` for each production. Warns of entries left over."""
        # The values of a range that has no size yet are neither matches nor mistakes.
        open_rules = {rule for rule, production in grammar.choices() if parameter_of(production)}
        keys = [
            (rule, text)
            for rule, entries in self.worth.items()
            for text in entries
            if not (rule in open_rules and text.isdigit())
        ]
        matcher = Matcher(grammar)
        matched = matcher.match(keys)
        strays = [key for key in keys if key not in matched]
        lines = [
            f"\n  {rule} ::= {text}  (nearest: {matcher.nearest(rule, text)})"
            for rule, text in strays[:_STRAYS_SHOWN]
        ]
        if len(strays) > _STRAYS_SHOWN:
            lines.append(f"\n  and {len(strays) - _STRAYS_SHOWN:,} more")
        if not matched:
            raise RanksError(
                "no entry of the ranks matches a production of this grammar; were they made "
                f"for another?{''.join(lines)}"
            )
        if strays:
            warnings.warn(
                f"these ranks match no production, and are ignored:{''.join(lines)}",
                Notice,
                stacklevel=3,
            )
        return {choice: key for key, choice in matched.items()}


def _mean(values: Sequence[float]) -> float:
    return math.fsum(value / len(values) for value in values)


def _without_conflicts(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if merged.setdefault(key, value) is not value and merged[key] != value:
            raise RanksError(f"{key!r} is given twice, with different values; keep one")
    return merged


def _mapping[T](value: object, where: str, check: Callable[[Any, str], T]) -> frozendict[str, T]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise RanksError(f"{where} must map names to values, as in {_EXAMPLE}")
    return frozendict({key: check(item, f"{where}[{key!r}]") for key, item in value.items()})


def _by_production[T](value: object, where: str, check: Callable[[Any, str], T]) -> ByProduction[T]:
    return _mapping(value, where, lambda entries, rule: _mapping(entries, rule, check))


def _number(value: Any, where: str) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    raise RanksError(f"{where} must be a finite number, got {value!r:.60}")


def _numbers(values: object, where: str) -> tuple[float, ...]:
    if not isinstance(values, Iterable) or isinstance(values, str | Mapping):
        raise RanksError(f"{where} must be a list of numbers, got {values!r:.60}")
    return tuple(_number(value, where) for value in values)


def _count(value: object, where: str) -> int:
    number = _number(value, where)
    if not number.is_integer() or number < 1:
        raise RanksError(f"{where} must be a whole number from 1 up, got {value!r:.60}")
    return int(number)
