"""`grammarkit predict`."""

import argparse

from grammarkit.cli import console, data_options, options
from grammarkit.files import blaming
lazy from grammarkit.data.datasets import load_tables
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
    model = load_model(arguments.model)
    if arguments.size:
        model = model.choose(arguments.size)
    table, _ = load_tables(arguments.data, **data_options.table_reading(arguments))
    with blaming(arguments.data):
        result = model.predictions(table).to_frame()
    if arguments.keep:
        result = table.join(result, lsuffix=" (earlier)")
    console.emit(spreadsheet_csv(result), arguments.output)
