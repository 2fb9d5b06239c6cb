"""What the benchmarks share: data sets, peers in their own Python, and tables of results."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

# Figures are for one core.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_variable] = "1"


def read_set(path: Path) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A numeric CSV file with a header, whose last column is the target."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def call_peer(script: str, request: dict[str, Any]) -> Any:
    """Run a script of this folder in the peers' Python: JSON in, and JSON on its last line out."""
    python = os.environ.get("GRAMMARKIT_PEER_PYTHON")
    if not python:
        sys.exit("Set GRAMMARKIT_PEER_PYTHON to the peers' Python; see docs/benchmarks.md.")
    finished = subprocess.run(
        [python, Path(__file__).with_name(script)],
        input=json.dumps(request),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(finished.stdout.splitlines()[-1])


def print_row(*cells: object) -> None:
    """One line of a Markdown table, printed at once so that a long run shows its progress."""
    shown = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row("---", *["--:"] * (len(names) - 1))


def print_table(names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print_header(*names)
    for row in rows:
        print_row(*row)
