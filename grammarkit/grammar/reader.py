"""Reading a grammar from a file, a bundled name or text."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
lazy import difflib

import grammarkit.grammars
from grammarkit.errors import Diagnostic, FileError, GrammarError, Notice, SettingsError
from grammarkit.files import PathLike, read_text
from grammarkit.grammar import dialects, lint, ranges, typos
from grammarkit.grammar.clauses import ClauseReader
from grammarkit.grammar.findings import Findings, errors_among, in_file_order
from grammarkit.grammar.ir import Clause, Grammar, NonTerminal, Production, Rule, Source, Span

LARGEST_FILE = 8 * 2**20


class Reading(NamedTuple):
    """A grammar, which may be ill formed, and every finding about it in file order."""

    grammar: Grammar
    diagnostics: list[Diagnostic]


def load(
    path: PathLike,
    *,
    dialect: str | None = None,
    params: Mapping[str, int] | None = None,
    start: str | None = None,
    blocks: bool | None = None,
) -> Grammar:
    """Read a file, a bundled grammar, or standard input for `-`.

    `dialect` is "ponyge2", "grape", "libge" or "sge". `params` gives values to `GE_RANGE:name`.
    `start` names the start rule, which is otherwise the first. `blocks` turns on the `{: :}`
    filter, and defaults from the suffix `.pybnf`. A `GrammarError` lists every fault.
    """
    reading = read(fetch(path, dialect), params=params, start=start, blocks=blocks)
    return replace(_accepted(reading), dialect=dialect)


def parse(
    text: str,
    *,
    dialect: str | None = None,
    params: Mapping[str, int] | None = None,
    start: str | None = None,
    blocks: bool | None = None,
) -> Grammar:
    """Read BNF text. The keywords are those of `load`."""
    if not isinstance(text, str):
        raise SettingsError(f"parse takes BNF text, got {type(text).__name__}; load takes a file")
    if len(text) > LARGEST_FILE:
        raise GrammarError(f"the text is over the limit of {LARGEST_FILE >> 20} MiB for a grammar")
    source = Source("<text>", text.removeprefix("\ufeff"), dialect)
    return _accepted(read(source, params=params, start=start, blocks=blocks))


def as_grammar(grammar: Grammar | PathLike) -> Grammar:
    """A grammar as it is, or the one at a path or with a bundled name."""
    return grammar if isinstance(grammar, Grammar) else load(grammar)


def parse_productions(
    text: str, dialect: str | None = None, *, blocks: bool = False
) -> tuple[Production, ...]:
    """The alternatives of a right-hand side. The rules that they use need not exist."""
    source = Source("<text>", f"<_> ::= {text}", dialect)
    findings = Findings(source)
    clause, *others = ClauseReader(source.text, dialects.named(dialect), blocks, findings).clauses()
    faults = [d for d in findings.collected() if d.severity == "error" or d.code == "open-quote"]
    if faults or others:
        cause = faults[0].message if faults else "it holds a whole rule"
        raise GrammarError(f"cannot read the production {text!r}: {cause}")
    # Positions in this text would mean nothing in the grammar that the productions join.
    return tuple(
        Production(
            tuple(NonTerminal(s.name) if isinstance(s, NonTerminal) else s for s in p.symbols)
        )
        for alternative in clause.alternatives
        for p in alternative.productions
    )


def bundled() -> dict[str, Path]:
    """The grammars that come with grammarkit, by name."""
    files = Path(grammarkit.grammars.__file__).parent.iterdir()
    return {file.stem: file for file in sorted(files) if file.suffix in (".bnf", ".pybnf")}


def fetch(path: PathLike, dialect: str | None = None) -> Source:
    """The text of a grammar. A file comes before a bundled grammar of the same name."""
    dialects.named(dialect)
    if not isinstance(path, str | os.PathLike):
        raise SettingsError(f"a grammar must be a path or a bundled name, got {path!r}")
    name = os.fspath(path)
    if "::=" in name and not os.path.exists(name):  # noqa: PTH110
        raise SettingsError("this is BNF text where a path is needed; read text with gk.parse")
    if name != "-" and (os.path.isdir(name) or not os.path.exists(name)):  # noqa: PTH110, PTH112
        known = bundled()
        if name in known:
            # The bundled files are in the default dialect, whatever the user's own are in.
            return Source(known[name].name, known[name].read_text(), None)
        if not os.path.isdir(name):  # noqa: PTH112
            nearest = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {nearest[0]}?" if nearest else f"those are {', '.join(known)}"
            raise FileError(f"{name} is neither a file nor a bundled grammar; {hint}")
    return Source(display_name(name), read_text(name, limit=LARGEST_FILE), dialect)


def display_name(path: PathLike) -> str:
    return "<stdin>" if path == "-" else str(path)


def read(
    source: Source,
    *,
    params: Mapping[str, int] | None = None,
    start: str | None = None,
    blocks: bool | None = None,
) -> Reading:
    """Read as much as can be read, and find every error. Raises only where nothing can be."""
    blocks = source.name.endswith("pybnf") if blocks is None else blocks
    dialect, findings = dialects.named(source.dialect), Findings(source)
    clauses = ClauseReader(source.text, dialect, blocks, findings).clauses()
    mistyped = typos.find(source.text, dialect, clauses)
    if mistyped and source.dialect is None:
        # Left inside the rule above it, a mistyped rule would hide faults of both.
        findings, meant = Findings(source), typos.mended(source.text, mistyped)
        clauses = ClauseReader(meant, dialect, blocks, findings).clauses()
    typos.report(source.text, dialect, mistyped, findings)
    found = findings.collected()
    lines = {d.location.line for d in found if d.location and d.code == "mistyped-rule"}
    found = [
        d
        for d in found
        if d.code != "ignored-text" or not d.location or d.location.line not in lines
    ]
    if not clauses:
        nothing = Diagnostic(
            "there is no rule here",
            "write rules as <name> ::= alternative | alternative",
            source.locate(Span(0, 1)),
            code="no-rules",
        )
        raise GrammarError(*([replace(d, severity="error") for d in found] or [nothing]))
    rules = _rules(clauses)
    start = _start(rules, start)
    grammar = Grammar(
        (rules.pop(start), *rules.values()),
        start,
        blocks,
        source.dialect,
        source=replace(source, clauses=tuple(clauses), irregular=bool(found)),
    )
    grammar = ranges.bind(grammar, params or {})
    excused = {typo.name for typo in mistyped if source.dialect is None} - grammar.by_name.keys()
    return Reading(grammar, in_file_order(found + lint.errors(grammar, excused=excused)))


def _rules(clauses: list[Clause]) -> dict[str, Rule]:
    productions: dict[str, list[Production]] = {}
    spans: dict[str, Span] = {}
    for name, head, _, alternatives in clauses:
        spans.setdefault(name, Span(head.start, head.start + len(name)))
        productions.setdefault(name, []).extend([*a.productions for a in alternatives])
    ranges.require_few_enough(sum(map(len, productions.values())))
    return {name: Rule(name, tuple(found), spans[name]) for name, found in productions.items()}


def _start(rules: dict[str, Rule], start: str | None) -> str:
    if start is None:
        return next(iter(rules))
    if not isinstance(start, str):
        raise SettingsError(f"start must be the name of a rule, got {start!r}")
    name = start if start in rules else f"<{start}>"
    if name not in rules:
        nearest = difflib.get_close_matches(start, rules, n=1, cutoff=0)
        raise GrammarError(f"there is no rule {start} to start from; did you mean {nearest[0]}?")
    return name


def _accepted(reading: Reading) -> Grammar:
    if errors := errors_among(reading.diagnostics):
        raise GrammarError(*errors)
    # These change what the grammar means, so they cannot wait until the user runs `check`.
    for code in ("open-quote", "mistyped-rule", "tight-rule"):
        if found := next((d for d in reading.diagnostics if d.code == code), None):
            warnings.warn(str(found), Notice, stacklevel=3)
    return reading.grammar
