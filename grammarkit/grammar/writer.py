"""Writing a grammar as BNF that reads back equal."""

from contextlib import suppress

from grammarkit.errors import GrammarError
from grammarkit.grammar.findings import errors_among
from grammarkit.grammar.ir import Grammar, Production, Source
from grammarkit.grammar.spelling import spell
lazy from grammarkit.grammar import layout, reader
lazy from grammarkit.grammar.editing import Editor


def production_text(production: Production) -> str:
    """The plain text of a production in the default dialect, quoted only where it must be."""
    return spell(production)


def write(grammar: Grammar) -> str:
    """The grammar's text. All that has not changed since it was read stays as it was written."""
    source = grammar.source
    if not source or not source.clauses:
        return write_afresh(grammar, grammar.dialect)
    text = Editor(grammar, source).text()
    if source.irregular and text != source.text and not reads_back(text, source.dialect, grammar):
        # An edit beside something like an unclosed quote can change what its neighbours mean.
        return write_afresh(grammar, source.dialect)
    return text


def write_afresh(grammar: Grammar, dialect: str | None) -> str:
    """The grammar in the canonical layout, with no regard for its source."""
    return layout.document(
        [
            layout.Entry(
                rule.name,
                [layout.Cell(spell(p, dialect, blocks=grammar.blocks)) for p in rule.productions],
            )
            for rule in sorted(grammar.rules, key=lambda rule: rule.name != grammar.start)
        ],
        dialect,
    )


def reads_back(text: str, dialect: str | None, grammar: Grammar) -> bool:
    with suppress(GrammarError):
        source = Source("<text>", text, dialect)
        read, found = reader.read(source, params=grammar.params, blocks=grammar.blocks)
        return read == grammar and not errors_among(found)
    return False
