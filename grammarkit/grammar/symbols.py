"""The text of one alternative as symbols: each dialect's quotes, escapes, blanks and names."""

import codecs
import re
from collections.abc import Iterator

from grammarkit.grammar import dialects
from grammarkit.grammar.dialects import Dialect
from grammarkit.grammar.findings import Findings
from grammarkit.grammar.ir import CodonValue, NonTerminal, Production, Span, Symbol, Terminal
from grammarkit.grammar.ranges import LARGEST_RANGE

# What reads alike in every dialect, as most alternatives do, and can skip the slower readers.
_TEXT, _NAME = r"(?:[\w()\[\]{}.,;+*/%&!=^-]++|:(?!:)| (?! ))++", r"<(?!GECodonValue)\w{1,200}+>"
_PLAIN = re.compile(_TEXT, re.ASCII)
_PLAIN_WITH_NAMES = re.compile(rf"(?:{_TEXT}|{_NAME})++", re.ASCII)
_PLAIN_PIECE = re.compile(r"<\w++>|[^<]++")
_PLAIN_QUOTED = re.compile(r'"[ !#-\[\]-~]++"')
_PYTHON_ESCAPE = re.compile(
    r"""\\(?:[\\'"abfnrtv]|[0-3][0-7]{2}|[0-7]{1,2}|\Z"""
    r"|x\w{0,2}|u\w{0,4}|U\w{0,8}|N(?:\{[\w -]*\})?)"
)
_C_ESCAPE = re.compile(rf"{dialects.LINE_JOIN}|\\(.)", re.DOTALL)
_C_ESCAPES = frozendict(zip("0abfnrtv", "\0\a\b\f\n\r\t\v", strict=True))
_CODON_VALUE = re.compile(r"<GECodonValue(?:-(\d{1,18}))?(?:\+(\d{1,18}))?>", re.ASCII)
_LARGEST_CODON = 255


class SymbolReader:
    """Reads the alternatives of one text. Offsets are into that text."""

    def __init__(self, text: str, dialect: Dialect, blocks: bool, findings: Findings) -> None:
        self._text, self._dialect, self._blocks, self._findings = text, dialect, blocks, findings
        name = f"(?P<name>{dialect.name})"
        match dialect.key:
            case "grape":
                self._read, piece = self._grape, rf"{name}|[^<]+|<"
            case "sge":
                self._read, piece = self._sge, rf"{name}|[^<>]+|(?P<bare>[<>])"
            case "libge":
                self._read = self._libge
                piece = (
                    rf"{name}|(?P<quoted>{dialects.DOUBLE_QUOTED})|(?P<bare><)|"
                    rf'(?P<blank>(?:\s|{dialects.LINE_JOIN})+)|(?:[^\s"<>\\]|\\[^\r\n])+|>'
                )
            case _:
                self._read = self._ponyge2
                piece = (
                    rf"(?P<lines> *+[\r\n]+ *)|{name}|(?P<quoted>{dialects.QUOTED})|"
                    r"""(?P<protected>\\['"|#<])|(?:[^'"<\r\n\\]|\\\\|\\(?!['"|#<]))+|<"""
                )
        self._piece = re.compile(piece)
        self._strips_quotes = dialect.key not in ("grape", "sge")

    def production(self, span: Span) -> Production:
        text = self._text[span.start : span.end]
        if not text or (text == "None" and self._dialect.key == "sge"):
            return Production((), span)
        if _PLAIN.fullmatch(text):
            return Production((Terminal(text),), span)
        if _PLAIN_WITH_NAMES.fullmatch(text):
            return Production(_plain(text, span.start), span)
        if self._strips_quotes and _PLAIN_QUOTED.fullmatch(text):
            return Production((Terminal(text[1:-1]),), span)
        return Production.of(self._read(list(self._piece.finditer(self._text, *span))), span)

    def _ponyge2(self, pieces: list[re.Match[str]]) -> Iterator[Symbol]:
        for piece in pieces:
            match piece.lastgroup:
                case "name":
                    yield _use(piece)
                case "lines":
                    yield Terminal(piece[0].strip(" ").replace("\r\n", "\n").replace("\r", "\n"))
                case "quoted":
                    yield Terminal(self._unescape(piece[0][1:-1], piece))
                case "protected":
                    self._warn_of_backslash(piece)
                    yield Terminal(piece[0][1])
                case _:
                    self._refuse_assignment(piece)
                    yield Terminal(self._unescape(piece[0], piece))

    def _unescape(self, text: str, piece: re.Match[str]) -> str:
        def character(escape: re.Match[str]) -> str:
            if escape[0] == "\\" or escape[0][1] == piece[0][0] != "\\":
                self._warn_of_backslash(piece)
                return escape[0][-1]
            try:
                # Encoding refuses half of a surrogate pair, which no file could hold.
                return codecs.decode(escape[0].encode(), "unicode-escape").encode().decode()
            except UnicodeError:
                self._findings.error(
                    "bad-escape",
                    Span(*piece.span()),
                    f"{escape[0]} is not a complete escape",
                    r"write \\ for a backslash",
                )
                return ""

        if self._dialect.key == "ponyge2" and not text.isascii():
            self._findings.warn(
                "garbled-text",
                Span(*piece.span()),
                "PonyGE2 garbles text that is not ASCII",
                r"write such characters as escapes, like \u00e9",
            )
            text = text.encode(errors="replace").decode("latin-1")
        return _PYTHON_ESCAPE.sub(character, text) if "\\" in text else text

    def _warn_of_backslash(self, piece: re.Match[str]) -> None:
        self._findings.warn(
            "backslash",
            Span(*piece.span()),
            "PonyGE2 crashes on this backslash",
            r"quote the character, and write \\ for a backslash; or use --dialect libge",
        )

    def _grape(self, pieces: list[re.Match[str]]) -> Iterator[Symbol]:
        for piece in pieces:
            if piece.lastgroup == "name":
                yield _use(piece)
            else:
                self._refuse_assignment(piece)
                yield Terminal(re.sub(r"\s+", " ", piece[0]))

    def _libge(self, pieces: list[re.Match[str]]) -> Iterator[Symbol]:
        for index, piece in enumerate(pieces):
            match piece.lastgroup:
                case "name":
                    yield self._codon_value(piece) or _use(piece)
                case "quoted":
                    yield Terminal(_unescape_c(piece[0][1:-1]))
                case "blank":
                    if _unescape_c(piece[0]) and pieces[index + 1][0] != ">":
                        yield Terminal(" ")
                case "bare":
                    self._findings.error(
                        "bare-bracket",
                        Span(*piece.span()),
                        "libGE takes this < for the start of a name",
                        r'write it as "<" or \<',
                    )
                case _:
                    yield Terminal(_unescape_c(piece[0]))

    def _codon_value(self, piece: re.Match[str]) -> CodonValue | None:
        found = _CODON_VALUE.fullmatch(piece[0])
        if not found:
            return None
        if not any(found.groups()):
            return CodonValue()
        low = int(found[1] or 0)
        high = int(found[2] or max(low, _LARGEST_CODON))
        if not 0 <= high - low < LARGEST_RANGE:
            self._findings.error(
                "bad-range",
                Span(*piece.span()),
                f"{piece[0]} must have from 1 to {LARGEST_RANGE:,} values",
                "write <GECodonValue-LOW+HIGH>, the lower bound first",
            )
        return CodonValue((low, high))

    def _sge(self, pieces: list[re.Match[str]]) -> Iterator[Symbol]:
        has_name = any(piece.lastgroup == "name" for piece in pieces)
        for piece in pieces:
            if piece.lastgroup == "name":
                yield _use(piece)
            elif piece.lastgroup == "bare" and has_name:
                self._findings.warn(
                    "bare-bracket",
                    Span(*piece.span()),
                    f"SGE loses this {piece[0]}",
                    r"write \l for < and \g for >, in a .pybnf file",
                )
            else:
                self._refuse_assignment(piece)
                yield Terminal(self._unescape_sge(piece))

    def _unescape_sge(self, piece: re.Match[str]) -> str:
        """SGE replaces its escapes in the finished phenotype, which comes to the same."""
        text = piece[0]
        if self._blocks:
            for escape, meaning in dialects.SGE_ESCAPES.items():
                text = text.replace(escape, meaning)
            return text.replace(r"\n", "{::}")
        if r"\eb" in text:
            self._findings.warn(
                "sge-escape",
                Span(*piece.span()),
                r"\eb is read as a bar, but SGE does so only in a .pybnf file",
                "give the file the suffix .pybnf",
            )
        return text.replace(r"\eb", "|")

    def _refuse_assignment(self, piece: re.Match[str]) -> None:
        if "::=" in piece[0]:
            start = piece.start() + piece[0].index("::=")
            self._findings.add(
                "warning" if self._dialect.key == "ponyge2" else "error",
                "mistyped-rule",
                Span(start, start + len("::=")),
                "this ::= does not follow the name of a rule",
                "start a rule with <name> ::=; a blank in a name needs --dialect libge or sge, "
                "and ::= as text needs quotes",
            )


def _plain(text: str, start: int) -> tuple[Symbol, ...]:
    symbols: list[Symbol] = []
    for piece in _PLAIN_PIECE.findall(text):
        end = start + len(piece)
        symbols.append(NonTerminal(piece, Span(start, end)) if piece[0] == "<" else Terminal(piece))
        start = end
    return tuple(symbols)


def _use(piece: re.Match[str]) -> NonTerminal:
    return NonTerminal(piece[0], Span(*piece.span()))


def _unescape_c(text: str) -> str:
    return _C_ESCAPE.sub(lambda escape: _C_ESCAPES.get(escape[1], escape[1] or ""), text)
