"""The public grammars of the reference folder."""

import warnings

import grammarkit as gk

PARAMS = {"dataset_n_vars": 3, "dataset_n_is": 2, "dataset_n_os": 2}


def readable_grammars(reference):
    """Each file that reads without error, by its path in the corpus."""
    folder, found = reference / "corpus" / "grammars", {}
    for path in sorted(folder.glob("*/*")):
        dialect = "sge" if "__sge" in path.parent.name else None
        with warnings.catch_warnings(action="ignore"):
            try:
                grammar = gk.load(path, dialect=dialect, params=PARAMS)
            except gk.Error:
                continue
        found[str(path.relative_to(folder))] = grammar
    assert len(found) > 100
    return found
