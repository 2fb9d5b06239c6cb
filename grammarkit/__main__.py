"""`python -m grammarkit` is the `grammarkit` command."""

from grammarkit.cli.main import as_process

raise SystemExit(as_process())
