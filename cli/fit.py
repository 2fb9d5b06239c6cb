"""`grammarkit fit`."""

import argparse
import dataclasses
import itertools
import shutil
import sys

lazy import pandas as pd

from grammarkit.cli import console, data_options, options, search_options
from grammarkit.files import blaming, write_file
lazy from grammarkit.data.datasets import Dataset, with_test_rows
lazy from grammarkit.data.encoding import Feature
lazy from grammarkit.experiments.fit_report import fit_report
lazy from grammarkit.experiments.tables import printable, show
lazy from grammarkit.regression.assessment import Assessment, assess, hold_out
lazy from grammarkit.regression.metrics import CLASS_METRICS
lazy from grammarkit.regression.model_file import model_text
lazy from grammarkit.regression.options import SearchOptions

EXAMPLE = """
grammarkit fit diabetes
grammarkit fit houses.xlsx --target price --drop id -o model.json --report report.html
grammarkit fit data.csv --grammar mine.bnf --max-size 20
"""

_METRICS = frozendict(rmse="RMSE", mae="MAE", error="Error rate", f1="1 - F1")
_FRONT_ROWS = 15


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=data_options.DATA_HELP)
    options.add_output(parser, "the model, as JSON,")
    parser.add_argument("--report", metavar="FILE", help="write one HTML page about the model")
    held_out = parser.add_mutually_exclusive_group()
    held_out.add_argument(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="the share of rows set aside to judge the fit (default: 0.2, or 0 below 30 rows)",
    )
    held_out.add_argument("--test", metavar="FILE", help="judge the fit on this table instead")
    data_options.add_size(parser)
    options.add_seed(parser)
    data_options.add_data(parser)
    group = parser.add_argument_group("what kind of formula")
    group.add_argument("--grammar", metavar="GRAMMAR", help=options.GRAMMAR_HELP)
    group.add_argument(
        "--search",
        choices=["terms", "ge"],
        help="a weighted sum of sentences, or one sentence (default: ge with a grammar or preset)",
    )
    group.add_argument("--start-formula", metavar="TEXT", help="a known formula to improve on")
    group.add_argument(
        "--pruning",
        choices=["auto", "none", "dynamic", "static"],
        default="auto",
        help="prune the grammar during GE (default: as the preset does, else none)",
    )
    search_options.add_search(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    inputs = [arguments.data, arguments.test, arguments.grammar]
    data_options.protect(inputs, [arguments.output, arguments.report])
    keywords = search_options.search_keywords(arguments)
    functions = keywords.pop("functions", ())
    wanted = SearchOptions(
        grammar=options.load_grammar(arguments) if arguments.grammar else None,
        search=arguments.search,
        start=arguments.start_formula,
        pruning=None if arguments.pruning == "none" else arguments.pruning,
        **keywords,
    )
    whole = data_options.read_data(arguments)
    if arguments.test:
        data = with_test_rows(whole, arguments.test, **data_options.table_reading(arguments))
    else:
        data = hold_out(whole, arguments.holdout, arguments.seed)
    data_options.describe_columns(data, arguments.data)
    with console.progress_bar("searching") as progress:
        found = assess(data, wanted, functions, seed=arguments.seed, progress=progress)
    if arguments.size:
        found = dataclasses.replace(found, model=found.model.choose(arguments.size))

    with blaming(arguments.test or arguments.data):
        front, facts = found.front(), _facts(found, data, len(whole.y))
    equation = console.paint(f"{printable(data.target)} = {found.model.formula}", "bold")
    summary = "\n".join([equation, "", *map(printable, facts), "", *_front(found, front)])
    # Neither a closed pipe nor a full disk may cost the result of a long search.
    try:
        if arguments.output:
            console.emit(model_text(found.model), arguments.output)
        if arguments.report:
            write_file(arguments.report, _report(found, front, facts))
    finally:
        (console.say if arguments.output == "-" else console.emit)(summary)


def _report(found: Assessment, front: pd.DataFrame, facts: list[str]) -> str:
    return fit_report(
        target=found.model.target.name,
        formula=found.model.formula.text,
        facts=facts,
        front=front,
        actual=found.y,
        predicted=found.model.predict(found.X),
        rows="held-out rows" if found.is_held_out else "training rows",
        ranks=found.outcome.ranks,
    )


def _facts(found: Assessment, data: Dataset, all_rows: int) -> list[str]:
    model, fitted = found.model, len(data.y)
    used = [model.encoding.features[index] for index in model.formula.columns_used]
    used.sort(key=lambda feature: feature.position)
    by_column = itertools.groupby(used, key=lambda feature: feature.position)
    rows = f"{len(found.y):,} held-out rows" if found.is_held_out else "those same rows"
    errors = found.error(model.predict(found.X)), found.linear_error(), found.mean_error()
    facts = [
        *filter(None, (_meaning([*features], data) for _, features in by_column)),
        f"Size {model.formula.size}, fitted on all {fitted:,} rows."
        if fitted == all_rows
        else f"Size {model.formula.size}, fitted on {fitted:,} of the {all_rows:,} rows "
        "(--holdout 0 fits on all).",
        f"{_METRICS[model.metric]} on {rows}: {show(errors[0])}; linear model {show(errors[1])}; "
        f"always {'one class' if model.metric in CLASS_METRICS else 'the mean'} {show(errors[2])}.",
    ]
    if (rate := found.error_rate()) is not None:
        facts.append(f"Taking the nearer of its two values, the error rate is {show(rate)}.")
    return facts


def _meaning(features: list[Feature], data: Dataset) -> str:
    """What the formula's names for one column stand for, where they do not say."""
    feature, *others = features
    in_file = feature.position + (feature.position >= (data.target_position or 0))
    column = repr(feature.header) if feature.header else f"column {in_file}"
    if feature.level is not None:
        likewise = f"; likewise {', '.join(each.name for each in others)}" * bool(others)
        return f"{feature.name} is 1 where {column} is {feature.level!r}, and else 0{likewise}."
    if feature.header:
        is_plain = feature.header.replace(" ", "_") == feature.name
    else:
        is_plain = in_file == feature.position
    return "" if is_plain else f"{feature.name} is {column}."


def _front(found: Assessment, front: pd.DataFrame) -> list[str]:
    chosen, step = found.model.formula.size, -(-len(front) // _FRONT_ROWS)
    shown = front[(front.index % step == 0) | front["size"].isin([chosen, front["size"].max()])]
    part = f"{len(shown)} of {len(front)} sizes" if len(shown) < len(front) else "each size"
    errors = front.columns.drop(["size", "formula"])
    lines = [f"  size{''.join(f'{name:>11}' for name in errors)}  formula"]
    for row in shown.to_dict("records"):
        mark = "*" if row["size"] == chosen else " "
        figures = "".join(f"{show(row[name]):>11}" for name in errors)
        lines.append(f"{mark}{row['size']:>5}{figures}  {row['formula']}")
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        lines = [line if len(line) <= width else f"{line[: width - 3]}..." for line in lines]
    return [f"The best formula at {part} (--size N takes another):", *lines]
