"""The canonical layout: a short rule on one line, and a long one with each bar under the `=`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grammarkit.grammar import dialects

WIDTH = 88
# Alternatives up to this long are values rather than structure, and share their lines.
_SHORT = 8


@dataclass(slots=True)
class Cell:
    """An alternative's text, with the comment beside it and those on the lines below it."""

    text: str
    beside: str = ""
    below: list[str] = field(default_factory=list)
    ends_line: bool = False


@dataclass
class Entry:
    """A clause. `assign` is what follows the name."""

    name: str
    cells: list[Cell]
    above: list[str] = field(default_factory=list)
    assign: str = " ::="


def document(entries: Sequence[Entry], dialect: str | None, closing: Sequence[str] = ()) -> str:
    one_line = dialects.named(dialect).continuation == "nothing"
    paragraphs = [[*entry.above, *_lines(entry, one_line)] for entry in entries]
    return "\n".join("\n".join(lines) + "\n" for lines in [*paragraphs, closing] if lines)


def _lines(entry: Entry, one_line: bool) -> Iterator[str]:
    head, cells = entry.name + entry.assign, entry.cells
    indent = " " * (len(head) - 1)
    width = len(head) + sum(len(cell.text) + 3 for cell in cells) - 2
    has_breaks = any(cell.beside or cell.below or cell.ends_line for cell in cells[:-1])
    packed = all(len(cell.text) <= _SHORT for cell in cells)
    fits = one_line or (width <= WIDTH and not has_breaks and (packed or len(cells) <= 4))
    line, length = [head], len(head)
    for index, cell in enumerate(cells):
        is_full = len(line) > 1 and (not packed or length + len(cell.text) + 3 > WIDTH)
        if is_full and not fits:
            yield " ".join(line)
            line = []
        if not line:
            line, length = [f"{indent}|"], len(head)
        elif index:
            line.append("|")
            length += 2
        line += [cell.text] if cell.text else []
        length += len(cell.text) + 1
        if cell.beside or cell.below or cell.ends_line:
            yield " ".join(line) + f"  {cell.beside}" * bool(cell.beside)
            yield from (indent + comment for comment in cell.below)
            line = []
    if line:
        yield " ".join(line)
