"""Passes: each takes a grammar and returns a well-formed one. Chain them with `|`."""
