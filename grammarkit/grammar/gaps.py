"""The layout between two alternatives: blanks, line breaks, a bar and comments."""

import functools
import re
from collections.abc import Sequence

LINE_END = re.compile(r"\r\n?|\n")
_COMMENT_OR_BAR = re.compile(r"(#[^\r\n]*)|([\r\n][ \t]*)\||[ \t]*\|")
_ENDS_LINE = re.compile(r"[ \t]*[\r\n]")
_COMMENT_FIRST = re.compile(r"[ \t]*#[^\r\n]*")
_LONG_RUN = 16


def comments_in(gap: str) -> list[str]:
    return re.findall(r"#[^\r\n]*", gap)


def has_break(gap: str) -> bool:
    return "\n" in gap or "\r" in gap


def is_plain(gap: str) -> bool:
    """Whether a gap is a bar and layout, and so can serve as a model for new gaps."""
    return gap.replace("\\", "").strip() == "|"


def join(gaps: Sequence[str], *, is_last: bool) -> str:
    """The gap that is left when the alternatives between these gaps go. Comments all stay."""
    if len(gaps) > _LONG_RUN:
        # Comments pile up, and one by one each would be searched again for every later gap.
        halves = gaps[: len(gaps) // 2], gaps[len(gaps) // 2 :]
        gaps = [join(half, is_last=is_last) for half in halves]
    return functools.reduce(functools.partial(_join_two, is_last=is_last), gaps)


def _join_two(before: str, after: str, *, is_last: bool) -> str:
    if not is_last and _keeps_before(before, after):
        return before + _comments(after).lstrip(" \t")
    # A comment on a line that goes must not end up beside the line above it.
    has_own_line = has_break(before) and _COMMENT_FIRST.match(after)
    remains = _without_bar(before) if has_own_line else _comments(before)
    if remains and (not after or _ENDS_LINE.match(after)):
        remains = remains.rstrip()
    elif remains:
        remains, after = re.sub(r"(?<=[ \t])  \Z", "", remains), after.lstrip(" \t")
    return remains + after


def _keeps_before(before: str, after: str) -> bool:
    if "|" not in before or "|" not in after:
        return "|" in before
    if ("#" in before) != ("#" in after) and has_break(before) == has_break(after):
        return "#" in before or _bar_ends_line(before)
    return has_break(before) and (not has_break(after) or _bar_ends_line(before))


def _bar_ends_line(gap: str) -> bool:
    return gap.lstrip(" \t").startswith("|")


def _comments(gap: str) -> str:
    """A gap without its bar if it holds a comment, and otherwise nothing."""
    return _without_bar(gap) if "#" in gap else ""


def _without_bar(gap: str) -> str:
    return _COMMENT_OR_BAR.sub(lambda found: found[1] or (found[2] and f"{found[2]} ") or "", gap)


def split(gap: str, separator: str) -> tuple[str, str]:
    """The gaps round an alternative added at the start of `gap`. A comment keeps its line."""
    comment = _COMMENT_FIRST.match(gap)
    line_end = LINE_END.search(separator)
    if comment and line_end and "\\" not in separator:
        cut = line_end.start()
        return separator[:cut] + comment[0] + separator[cut:], gap[comment.end() :]
    if "#" in gap and _bar_ends_line(gap):
        return gap, separator
    return separator, gap
