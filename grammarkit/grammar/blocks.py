"""The `{: :}` filter, which turns markers in a phenotype into indented lines."""

import re

from grammarkit.grammar.ir import Grammar

_MARKER = re.compile(r"\{:|:\}")


def finish_phenotype(grammar: Grammar, text: str) -> str:
    """The phenotype that the user's program gets, from the text that a derivation spells.

    SGE's escapes need no step here: the reader has replaced them already.
    """
    if not grammar.blocks:
        return text
    level = 0

    def line_break(marker: re.Match[str]) -> str:
        nonlocal level
        level += 1 if marker[0] == "{:" else -1
        return "\n" + "  " * level

    return "\n".join(line for line in _MARKER.sub(line_break, text).split("\n") if line.strip())
