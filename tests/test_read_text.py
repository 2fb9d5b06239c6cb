import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from grammarkit.errors import FileError
from grammarkit.files import decode_text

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
