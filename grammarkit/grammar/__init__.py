"""Grammars: the IR, and reading, writing, analysing and comparing it."""
