"""`grammarkit predict`."""

import argparse

from grammarkit.cli import console, data_options, options
from grammarkit.errors import SettingsError
from grammarkit.files import blaming
lazy from grammarkit.data.datasets import load_tables, load_with_copy
lazy from grammarkit.experiments.tables import spreadsheet_csv
lazy from grammarkit.regression.model_file import load_model

EXAMPLE = """
grammarkit predict model.json new.csv -o predictions.csv
grammarkit predict model.json new.xlsx --keep
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file written by `grammarkit fit -o`")
    parser.add_argument("data", metavar="DATA", help=data_options.DATA_HELP)
    parser.add_argument(
        "--keep", action="store_true", help="write the table's own columns beside the predictions"
    )
    data_options.add_size(parser)
    options.add_output(parser, "the predictions")
    data_options.add_table_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    data_options.protect([arguments.model, arguments.data], [arguments.output])
    if (arguments.output or "").lower().endswith((".xlsx", ".xls", ".ods")):
        raise SettingsError("predictions are written as CSV, so name a .csv file")
    model = load_model(arguments.model)
    if arguments.size:
        model = model.choose(arguments.size)
    reading = data_options.table_reading(arguments)
    reading["missing"] = [*model.missing, *arguments.missing]
    if arguments.keep:
        table, copy = load_with_copy(arguments.data, **reading)
    else:
        table, _ = load_tables(arguments.data, **reading)
    with blaming(arguments.data):
        result = model.predictions(table).to_frame()
    if arguments.keep:
        result = copy.join(result, lsuffix=" (earlier)")
    elif table.index[-1] - table.index[0] >= len(table):
        console.say("rows without data get no line; --keep shows which row each prediction is for")
    console.emit(spreadsheet_csv(result), arguments.output)
