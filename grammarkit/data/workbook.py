"""One sheet of a workbook, as comma-separated text, so that it is read like any other table."""

import csv
import io
import logging

lazy import python_calamine

from grammarkit.data.cells import is_number
from grammarkit.errors import DataError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How xlsx and ods files begin, and xls files."""

_JUDGED_ROWS = 100


def sheet_text(content: bytes, sheet: str | None) -> str:
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise DataError(f"there is no sheet {sheet!r}; it has {', '.join(book.sheet_names)}")
        rows = _open(book, sheet or _first_table(book)).to_python(skip_empty_area=False)
    except python_calamine.CalamineError as error:
        raise DataError(f"not a workbook that can be read ({error}); save it as xlsx") from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_shown, row) for row in rows)
    return text.getvalue()


def _as_shown(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _open(book: python_calamine.CalamineWorkbook, name: str) -> python_calamine.CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_table(book: python_calamine.CalamineWorkbook) -> str:
    """The first visible sheet that has rows of numbers, which a cover or notes do not."""
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == python_calamine.SheetVisibleEnum.Visible
        and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
    ]
    if not visible:
        raise DataError("it has no visible sheet; name one with --sheet")
    if len(visible) == 1:
        return visible[0]

    def has_table(name: str) -> bool:
        rows = _open(book, name).to_python(nrows=_JUDGED_ROWS)
        return sum(len(row) > 1 and any(is_number(str(cell)) for cell in row) for row in rows) > 2

    chosen = next(filter(has_table, visible), visible[0])
    others = ", ".join(repr(name) for name in visible if name != chosen)
    logging.getLogger("grammarkit").info(f"sheet: {chosen!r} (--sheet chooses one of {others})")
    return chosen
