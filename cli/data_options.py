"""Arguments of the commands that take a table."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from grammarkit.cli import console, options
from grammarkit.errors import FileError, SettingsError
from grammarkit.files import blaming
lazy from grammarkit.data.datasets import Dataset, load_dataset
lazy from grammarkit.data.encoding import Encoding, listed

DATA_HELP = (
    "a CSV, TSV, text or xlsx file, - for standard input, or a built-in name such as diabetes"
)
_SEPARATOR_NAMES = frozendict({"tab": "\t", "\\t": "\t", "space": " "})


def add_table_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading tables (by default, found from the file)")
    group.add_argument(
        "--separator",
        type=lambda text: _SEPARATOR_NAMES.get(text, text),
        metavar="CHAR",
        help="what separates the columns: a character, tab or space",
    )
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the columns have names"
    )
    group.add_argument(
        "--skip", type=options.at_least(0), default=0, metavar="N", help="lines above the table"
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="TEXT",
        help="one more spelling of a missing value, such as -999",
    )


def add_data(parser: argparse.ArgumentParser) -> None:
    """Everything but the table itself, which each command names in its own way (`DATA_HELP`)."""
    group = parser.add_argument_group("columns, by name or by position from 0")
    group.add_argument("--target", metavar="COLUMN", help="what to predict (default: the last)")
    for option, summary in (
        ("--drop", "columns that a formula may not use"),
        ("--category", "columns whose values are codes, not amounts"),
    ):
        group.add_argument(
            option, action="extend", nargs="+", default=[], metavar="COLUMN", help=summary
        )
    add_table_reading(parser)


def add_size(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--size",
        type=options.at_least(1),
        metavar="N",
        help="use the front's largest formula within this size",
    )


def protect(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Refuse, before any work, to write over an input, over another result, or nowhere."""
    taken = {Path(name).resolve() for name in inputs if name and Path(name).is_file()}
    for name in filter(None, outputs):
        if Path(name).resolve() in taken:
            raise SettingsError(f"writing to {name} would overwrite a file in use; name another")
        if Path(name).is_dir():
            raise FileError(f"cannot write {name}: it is a folder; name a file")
        if not Path(name).resolve().parent.is_dir():
            raise FileError(f"cannot write {name}: there is no folder {Path(name).parent}")
        taken.add(Path(name).resolve())


def table_reading(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `read_table`."""
    names = ("separator", "decimal", "header", "skip", "sheet", "missing")
    return {name: getattr(arguments, name) for name in names}


def load_data(arguments: argparse.Namespace, name: str | None = None) -> Dataset:
    """Load `name`, or else `arguments.data`, and say what was made of it."""
    data = read_data(arguments, name)
    describe_columns(data, name or arguments.data)
    return data


def read_data(arguments: argparse.Namespace, name: str | None = None) -> Dataset:
    source = name or arguments.data
    data = load_dataset(
        source,
        target=arguments.target,
        drop=arguments.drop,
        categories=arguments.category,
        seed=getattr(arguments, "seed", 0),
        **table_reading(arguments),
    )
    header = "" if isinstance(data.X.columns[0], str) else ", no header"
    why = "" if arguments.target else " (the last column; --target chooses another)"
    coding = " (0 is {!r}, 1 is {!r})".format(*data.classes) if data.classes else ""
    console.say(f"{source}: {len(data.y):,} rows{header}; the target is {data.target}{coding}{why}")
    for name in data.row_counters():
        console.say(f"{name} counts the rows, and a formula may use it; --drop leaves it out")
    return data


def describe_columns(data: Dataset, source: str) -> None:
    """Say which columns are left out or are categories, and what becomes of missing values."""
    with blaming(source):
        encoding = Encoding.fit(data.X, whole=data.X_whole)
    encoding.warn_of_left_out()
    columns = encoding.features[: encoding.positions]
    if coded := [f"{each.label} ({len(each.levels)})" for each in columns if each.levels]:
        console.say(f"categories, which become indicators: {listed(coded)}")
    gaps = data.X.isna().sum() + (0 if data.X_test is None else data.X_test.isna().sum())
    counted = zip(columns, gaps, strict=True)
    found = [(column.kind, f"{column.label} ({count:,})") for column, count in counted if count]
    for wanted, rule in (("number", "the column's median"), ("indicator", "no category")):
        if counts := [text for kind, text in found if kind == wanted]:
            console.say(f"missing values count as {rule}: {listed(counts)}")
