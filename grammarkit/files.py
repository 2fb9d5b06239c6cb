"""Reading users' text files, and writing files so that a failure loses nothing."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import charset_normalizer

from grammarkit.errors import DataError, FileError

type PathLike = str | os.PathLike[str]

_ENCODINGS = ("utf_8", "utf_16", "cp1252")


def read_bytes(path: PathLike, *, limit: int) -> bytes:
    """The content of a file, or of standard input for `-`, refused past `limit` bytes."""
    try:
        if path == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(content) > limit:
        raise FileError(f"{path} is over the limit of {limit / 2**20:g} MiB for such a file")
    return content


def read_text(path: PathLike, *, limit: int) -> str:
    """The text of a file without its byte order mark. Line ends stay as they are."""
    return decode_text(read_bytes(path, limit=limit), path)


def decode_text(content: bytes, path: PathLike) -> str:
    readings = charset_normalizer.from_bytes(
        content,
        cp_isolation=list(_ENCODINGS),
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    if not readings:
        raise FileError(f"{path} is not text in a known encoding; save it as UTF-8")
    # The library's own favourite reads most like prose, and turns odd UTF-8 into Windows-1252.
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Name the file in any fault that is found in its data."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def write_file(path: PathLike, content: str | bytes) -> None:
    """Replace a file in one step, so that it is either the old one or the whole new one."""
    payload = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe cannot be replaced, and has no old content to lose.
            Path(path).write_bytes(payload)
        else:
            _replace(Path(path).resolve(), payload)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from None


def _replace(target: Path, payload: bytes) -> None:
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(payload)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
