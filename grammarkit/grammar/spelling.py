"""Writing one production so that a dialect reads it back as it is."""

import re

from grammarkit.errors import GrammarError
from grammarkit.grammar import dialects
from grammarkit.grammar.ir import CodonValue, NonTerminal, OpenRange, Production, Terminal

_PLAIN = re.compile(r"[\w()\[\].,+*/-]++(?: [\w()\[\].,+*/-]++)*+", re.ASCII)
# A bracket is safe where a blank comes before any `>` or any other symbol.
_PONYGE2_SPECIAL = re.compile(r"""['"|#\\]|::=|<[^\s>]{0,200}+(?:>|\Z)|<\S{200}|^GE_RANGE:""")
_LIBGE_SPECIAL = re.compile(r'["|<>\\]|  |^#')
_LIBGE_ESCAPES = str.maketrans(
    {char: f"\\{letter}" for char, letter in zip('\0\a\b\f\n\r\t\v"\\', '0abfnrtv"\\', strict=True)}
)


def spell(production: Production, dialect: str | None = None, *, blocks: bool = False) -> str:
    """The production's text, quoted only where it must be. Raises if the dialect has no way."""
    if not production.symbols:
        return {"grape": "", "sge": "None"}.get(dialect or "", '""')
    parts = []
    last = len(production.symbols) - 1
    for index, symbol in enumerate(production.symbols):
        match symbol:
            case NonTerminal(name):
                parts.append(name)
            case OpenRange(parameter):
                parts.append(f"GE_RANGE:{parameter}")
            case CodonValue(bounds):
                parts.append(f"<GECodonValue{f'-{bounds[0]}+{bounds[1]}' if bounds else ''}>")
            case Terminal(text) if _PLAIN.fullmatch(text) and text != "None":
                parts.append(text)
            case Terminal(text):
                exposed = (index == 0 and text[0].isspace()) or (
                    index == last and text[-1].isspace()
                )
                if dialect in ("grape", "sge"):
                    parts.append(_unquoted(production, text, exposed, dialect, blocks))
                elif dialect == "libge":
                    parts.append(_libge(text, exposed))
                else:
                    parts.append(_ponyge2(text, exposed, index == last, dialect == "ponyge2"))
    return "".join(parts)


def _ponyge2(text: str, exposed: bool, is_last: bool, only_ascii: bool) -> str:
    def is_plain(chars: str) -> bool:
        return chars.isprintable() and (chars.isascii() or not only_ascii)

    if not exposed and is_plain(text) and not _PONYGE2_SPECIAL.search(text + " " * is_last):
        return text
    escaped = "".join(
        char if is_plain(char) and char != "\\" else char.encode("unicode-escape").decode()
        for char in text
    )
    # PonyGE2 sees the start of a rule even inside quotes, and cannot escape a quote.
    escaped = re.sub(r"(>\s*:):=", r"\1\\x3a=", escaped)
    runs = re.findall(r"""[^"]+|"[^']*""", escaped) if "'" in escaped else [escaped]
    return "".join(f"'{run}'" if '"' in run else f'"{run}"' for run in runs)


def _libge(text: str, exposed: bool) -> str:
    if not exposed and text.isprintable() and not _LIBGE_SPECIAL.search(text):
        return text
    return f'"{text.translate(_LIBGE_ESCAPES)}"'


def _unquoted(production: Production, text: str, exposed: bool, dialect: str, blocks: bool) -> str:
    """GRAPE and SGE have no quotes, so there are texts that they cannot hold."""
    obstacles = {"a blank at its start or end": exposed, "'::='": "::=" in text}
    if dialect == "grape":
        obstacles |= {
            "a bar": "|" in text,
            "a line break, a tab or a run of blanks": re.sub(r"\s+", " ", text) != text,
            "text that looks like a name": bool(re.search(dialects.GRAPE.name, text)),
        }
    else:
        escapes = [*dialects.SGE_ESCAPES, r"\n"] if blocks else [r"\eb"]
        alone = len(production.symbols) == 1
        obstacles |= {
            "a line break": "\n" in text or "\r" in text,
            "the word None alone": alone and text == "None",
            "text that looks like an escape": any(escape in text for escape in escapes),
        }
        if alone and not re.search("<.+>", text):
            text = text.replace("|", r"\eb")
        elif blocks:
            obstacles["a bracket before the letter e"] = "<e" in text or ">e" in text
            for escape, meaning in dialects.SGE_ESCAPES.items():
                text = text.replace(meaning, escape)
        else:
            obstacles["< or > outside a .pybnf file (use --blocks)"] = "<" in text or ">" in text
            text = text.replace("|", r"\eb")
    for obstacle, present in obstacles.items():
        if present:
            tool = dialects.named(dialect).tool
            raise GrammarError(f"{tool} has no way to write {obstacle}, as in {spell(production)}")
    return text
