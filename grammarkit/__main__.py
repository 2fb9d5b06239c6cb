"""`python -m grammarkit` is the `grammarkit` command."""

from grammarkit.cli.main import main

raise SystemExit(main())
