"""`model.json`: a fitted model as plain, versioned JSON."""

import dataclasses
import json
import keyword
import math
from typing import Any, get_args

from grammarkit.data.encoding import Encoding, Feature, Kind
from grammarkit.errors import DataError, Error
from grammarkit.files import PathLike, read_text, write_file
from grammarkit.regression.formula.formula import Formula
from grammarkit.regression.model import Model, Target
from grammarkit.regression.outcome import Candidate
from grammarkit.regression.prepare import language_of

FORMAT, VERSION = "grammarkit.model", 1
MAX_BYTES = 2**26


def model_text(model: Model) -> str:
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "target": dataclasses.asdict(model.target),
        "formula": model.formula.text,
        "functions": model.formula.language.definitions,
        "metric": model.metric,
        "front": [
            {
                "size": each.formula.size,
                "error": each.error if math.isfinite(each.error) else None,
                "formula": each.formula.text,
                "effective_length": each.effective_length,
            }
            for each in model.front
        ],
        "missing": model.missing,
        "columns": model.encoding.to_json(),
    }
    return json.dumps(stored, indent=1, ensure_ascii=False) + "\n"


def save_model(model: Model, path: PathLike) -> None:
    write_file(path, model_text(model))


def load_model(path: PathLike) -> Model:
    """Read what `grammarkit fit -o` or `SymbolicRegressor.save` wrote. Nothing in it is run."""
    remedy = "write one with `grammarkit fit DATA -o model.json`"
    try:
        stored = json.loads(read_text(path, limit=MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise DataError(
            f"{path} is not a model, since it is not JSON ({error}); {remedy}"
        ) from None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise DataError(f'{path} is not a model, since its "format" is not "{FORMAT}"; {remedy}')
    if stored.get("version") != VERSION:
        raise DataError(
            f'{path} has "version": {json.dumps(stored.get("version"))}, and this grammarkit '
            f"reads version {VERSION} of the model format; upgrade grammarkit, or fit again"
        )
    try:
        return _model(stored)
    except KeyError as error:
        raise DataError(f"{path} is damaged: {error} is missing; {remedy}") from None
    except (Error, TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{path} is damaged: {error}") from None


def _model(stored: dict[str, Any]) -> Model:
    encoding = Encoding.from_json(stored["columns"])
    for index, feature in enumerate(encoding.features):
        if not _is_sound(feature, index):
            raise ValueError(f'entry {index} of "columns" is not a column')
    language = language_of(encoding, _texts(stored["functions"]))
    if len(set(encoding.names)) < len(encoding.names):
        raise ValueError('two "columns" have the same name')

    def candidate(text: Any, error: Any = None, length: Any = 0) -> Candidate:
        formula = Formula.parse(_texts([text])[0], language)
        return Candidate(formula, math.nan if error is None else float(error), (), int(length))

    front = tuple(
        candidate(each["formula"], each["error"], each["effective_length"])
        for each in stored["front"]
    )
    # The formula may have been edited, say to round its numbers.
    edited = candidate(stored["formula"])
    chosen = next((each for each in front if each.formula == edited.formula), edited)
    about = stored["target"]
    metric, name = _texts([stored["metric"], about["name"]])
    target = Target(name, about["position"], _texts(about["classes"]))
    if len(target.classes) not in (0, 2) or not isinstance(target.position, int | None):
        raise ValueError('"target" does not describe a column')
    return Model(chosen, front, encoding, metric, target, _texts(stored["missing"]))


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list | tuple) or not all(isinstance(each, str) for each in values):
        raise TypeError(f"expected text in {str(values)[:60]}")
    return tuple(values)


def _is_sound(feature: Feature, index: int) -> bool:
    _texts([feature.name, "" if feature.header is None else feature.header, *feature.levels])
    return (
        feature.name.isidentifier()
        and not keyword.iskeyword(feature.name)
        and type(feature.position) is int
        and 0 <= feature.position <= index
        and feature.kind in get_args(Kind.__value__)
        and math.isfinite(feature.fill)
        and feature.level in (feature.levels if feature.kind == "indicator" else [None])
    )
