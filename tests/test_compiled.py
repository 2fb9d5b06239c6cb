"""The cache of compiled code, on a small package of its own so that compiling is quick."""

import os
import subprocess
import sys

import pytest

USE = """
import logging, sys
import grammarkit.genome
grammarkit.genome.__path__.append(sys.argv[1])
from grammarkit.genome.outer import twice_the_step
logging.basicConfig(level=logging.INFO)
print(twice_the_step(1))
"""
OUTER = """
from grammarkit.compiled import kernel
from grammarkit.genome.inner import step

@kernel
def twice_the_step(x):
    return 2 * step(x)
"""
INNER = """
from grammarkit.compiled import subroutine

@subroutine
def step(x):
    return x + {}
"""


@pytest.fixture
def start(tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "outer.py").write_text(OUTER)
    (source / "inner.py").write_text(INNER.format(1))
    variables = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda: subprocess.Popen(
        [sys.executable, "-B", "-c", USE, source], env=variables, cwd=tmp_path, **pipes
    )


def outcome(process):
    """What it computed, and whether it had to compile."""
    out, err = process.communicate()
    assert process.returncode == 0, err
    return int(out), "compiling" in err


def test_two_first_runs_at_once_leave_a_cache_that_follows_the_source(start, tmp_path):
    both = [outcome(process) for process in [start(), start()]]
    assert [value for value, _ in both] == [4, 4]
    assert any(compiled for _, compiled in both)
    assert outcome(start()) == (4, False)
    (tmp_path / "source" / "inner.py").write_text(INNER.format(10))
    assert outcome(start()) == (22, True)


def test_an_install_that_cannot_be_written_to_uses_the_users_cache(start, tmp_path):
    # Permissions would not stop root.
    (tmp_path / "source" / "__pycache__").write_text("")
    assert [outcome(start()), outcome(start())] == [(4, True), (4, False)]


def test_a_damaged_cache_is_compiled_again(start, tmp_path):
    outcome(start())
    for length in (0, 1000):
        (file,) = (tmp_path / "source" / "__pycache__").iterdir()
        file.write_bytes(file.read_bytes()[:length])
        assert outcome(start()) == (4, True)
    assert outcome(start()) == (4, False)
