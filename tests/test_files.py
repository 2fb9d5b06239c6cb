import os
import signal
import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grammarkit.errors import FileError
from grammarkit.files import decode_text, write_file

ODD = "é×≤→ñ°µ²€中Ж😀\u00a0\u200b\x1b\u0301<e> ::= |a\r\n"  # noqa: RUF001


@settings(max_examples=400)
@given(st.text(ODD) | st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
@example("# coding: cp1252\né")
@example("+/v8 looks like the mark of UTF-7")
@example("a" * 5000 + "≤")
def test_valid_utf8_is_never_read_as_anything_else(text):
    assert decode_text(text.encode(), "f") == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@given(text=st.text("éñü°µ€abc ,12\r\n", min_size=1))
def test_what_windows_saves(encoding, text):
    assert decode_text(f"{text} x".encode(encoding), "f") == f"{text} x"


def test_unknown_encoding_is_refused():
    with pytest.raises(FileError, match="save it as UTF-8"):
        decode_text(b"\x81\x8d\x8f", "f")


def start_writing(folder, preamble):
    """Another process replaces `model.json`, after `preamble` has arranged a mishap."""
    (folder / "model.json").write_text("old")
    code = f"""
import os, resource, signal
from grammarkit.files import write_file
{preamble}
write_file({str(folder / "model.json")!r}, "new" * 100_000)
"""
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))", "FileError: cannot write"),
        ("os.fsync = lambda _: signal.default_int_handler(signal.SIGINT, None)", "Interrupt"),
    ],
    ids=["no room", "Ctrl-C"],
)
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, mishap, message):
    assert message in start_writing(tmp_path, mishap).stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"model.json": "old"}


def test_a_kill_leaves_the_old_file(tmp_path):
    killed = start_writing(tmp_path, "os.fsync = lambda _: signal.raise_signal(signal.SIGKILL)")
    assert killed.returncode == -signal.SIGKILL
    assert (tmp_path / "model.json").read_text() == "old"


def test_a_link_and_its_permissions_survive(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_file(link, "new")
    assert link.is_symlink() and real.read_text() == "new" and real.stat().st_mode & 0o777 == 0o600


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "grammarkit", "fmt", "extended"]
    ended = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, cwd=tmp_path)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")
