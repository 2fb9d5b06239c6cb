"""Laying a file out canonically. Each alternative keeps its own spelling, and comments stay."""

from collections.abc import Iterator

from lark import Token

from grammarkit.errors import GrammarError
from grammarkit.grammar import dialects, gaps, layout, portability, syntax, writer
from grammarkit.grammar.ir import Grammar, Source
from grammarkit.grammar.layout import Cell, Entry
from grammarkit.grammar.syntax import span_of


def format_grammar(grammar: Grammar) -> str:
    """The grammar in the canonical layout of its own dialect, with the file's own line ends."""
    text = writer.write(grammar)
    source = grammar.source or Source("", "", grammar.dialect)
    entries, closing = entries_of(text, source.dialect)
    # SGE cannot read a rule of several lines, so its files keep to one even with no dialect given.
    style = source.dialect or ("sge" if portability.looks_like_sge(text) else None)
    formatted = layout.document(entries, style, closing)
    if line_end := gaps.LINE_END.search(text):
        formatted = gaps.LINE_END.sub(line_end[0], formatted)
    if source.irregular and not writer.reads_back(formatted, source.dialect, grammar):
        raise GrammarError(
            f"another layout would change what {source.name} means; "
            "mend what `grammarkit check` warns of first"
        )
    return formatted


def entries_of(text: str, dialect: str | None) -> tuple[list[Entry], list[str]]:
    """The clauses of a text with their comments, and the comments that follow the last."""
    reading = dialects.named(dialect)
    clauses = syntax.outline(text, reading).clauses
    starts = [span_of(tokens[0]).start for tokens in clauses]
    above = _paragraphs(text[: starts[0]])
    entries: list[Entry] = []
    for (head, *parts), following in zip(clauses, [*starts[1:], len(text)], strict=True):
        last = head
        for index in reversed(range(len(parts))):
            if parts[index].type != "COMMENT":
                last = parts[index]
                break
        # A comment on the clause's last line belongs to it, and later ones to the next clause.
        own = [
            part
            for part in parts
            if span_of(part).start <= span_of(last).start or _is_beside(text, last, part)
        ]
        entry = Entry(syntax.name_of(head), [], above)
        if dialect == "grape" and entries and head == f"{entry.name}::=":
            entry.assign = "::="  # GRAPE gives the missing blank a meaning.
        entry.cells = list(_cells(text, head, own, entry, reading))
        entries.append(entry)
        above = _paragraphs(text[span_of([head, *own][-1]).end : following])
    return entries, above[:-1] if above[-1:] == [""] else above


def _cells(
    text: str, head: Token, parts: list[Token], entry: Entry, dialect: dialects.Dialect
) -> Iterator[Cell]:
    cells, previous = [Cell("")], head
    # The alternative that a comment belongs to. One that the dialect drops cannot be that.
    owner = cells[0] if dialect.keeps_empty else None
    for part in parts:
        cell = cells[-1]
        if part.type == "BAR":
            # A bar may open the line below the name, and then draws no warning.
            is_blank = len(cells) == 1 and not cell.text and not dialect.keeps_empty
            cell.ends_line = is_blank and gaps.has_break(
                text[span_of(head).end : span_of(part).start]
            )
            owner = cell if dialect.keeps_empty else owner
            cells.append(Cell(""))
        elif part.type == "COMMENT":
            if owner is None:
                entry.above.append(part.strip())
            elif _is_beside(text, previous, part) and not owner.beside and not owner.below:
                owner.beside = part.strip()
            else:
                owner.below.append(part.strip())
        else:
            first, *others = _texts(text, part, dialect)
            if not cell.text:
                cell.text = first
            elif previous.type == "COMMENT":
                cells.append(Cell(first))
            else:
                # What an unclosed quote joins stays joined, for the tools that take it as text.
                cell.text += text[span_of(previous).end : span_of(part).start] + first
            cells += map(Cell, others)
            owner = cells[-1]
        previous = part
    yield from cells


def _texts(text: str, part: Token, dialect: dialects.Dialect) -> list[str]:
    texts = [text[start:end] for start, end in syntax.spans_in(part, text, dialect)]
    return [" ".join(found.split()) for found in texts] if dialect.key == "grape" else texts


def _is_beside(text: str, before: Token, comment: Token) -> bool:
    return not gaps.has_break(text[span_of(before).end : span_of(comment).start])


def _paragraphs(text: str) -> list[str]:
    """The lines of what stands between clauses, with one empty line for each run of them."""
    lines: list[str] = []
    *whole, last = gaps.LINE_END.split(text)
    for line in [*map(str.strip, whole), *filter(None, [last.strip()])]:
        if line.strip("\\") or (lines and lines[-1]):
            lines.append(line if line.strip("\\") else "")
    return lines
