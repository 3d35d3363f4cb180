"""Text and numbers as a report shows them. Whatever a subject says is data, never markup."""

import os
import re
import shlex
from collections.abc import Iterable

from exactgam.errors import printable
from exactgam.io.safe_write import CHECKSUM

MARKER = "<!-- exactgam-report"
STAMP = f"{MARKER}{CHECKSUM} -->"
"""The comment by which a page is known as ours, and as not edited since it was written."""

_FOLDERS = re.compile(
    r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'<>\n]*[/\\]"""
    r"""|(?<![\w.:/)\]])(?:/|[A-Za-z]:\\)(?:[^\s"'<>:/\\]+[/\\])+"""
)
_INSTALLED = re.compile(r".*-packages[/\\](.*)")


def without_paths(text: str) -> str:
    """The text with each absolute path cut to its file name, or to its place in a package."""
    return _FOLDERS.sub(lambda m: inner[1] if (inner := _INSTALLED.match(m[0])) else "", text)


def relative_to(words: str, folder: str) -> str:
    """Part of a command, with the paths inside `folder` made relative to it."""
    return re.sub(rf"""(?<![^\s'"=]){re.escape(folder + os.sep)}""", "./", words)


def lines(text: str) -> str:
    """The text with every control character but newlines and tabs spelt out."""
    return re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text.replace("\r\n", "\n"))


def clipped(text: str, most: int) -> str:
    """The text, or its two ends if it has more than `most` characters."""
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def command(words: Iterable[str]) -> str:
    """One line for a POSIX shell, in which each word stays one word."""
    return shlex.join(map(printable, words))


def slug(text: str) -> str:
    """A name that is safe as a file name or an anchor."""
    return re.sub("[^a-z0-9]+", "-", text.lower())[:60].strip("-") or "x"


def capitalised(words: str) -> str:
    """The words as the start of a sentence. A symbol such as λ stays as it is."""
    return words[:1].upper() + words[1:] if words[:1].isascii() else words


def counted(count: int, noun: str) -> str:
    """`1 case`, `1,200 cases`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def number(value: float | None) -> str:
    """The shortest text that reads back as the double."""
    return "null" if value is None else repr(float(value)).removesuffix(".0").replace("nan", "NaN")


def digits(value: float | None) -> str:
    """A count of correct digits, rounded down so that 5.97 is not taken for 6."""
    return "–" if value is None else f"{int(value * 10 + 1e-9) / 10:.1f}"


def rounded(value: float, figures: int) -> str:
    """A number to so many significant figures, in full unless it is very large or small.

    >>> rounded(1234.5, 2), rounded(0.000012345, 2)
    ('1200', '1.2e-05')
    """
    return number(float(f"{value:.{figures}g}"))


def told_apart(one: float | None, other: float | None) -> tuple[str, str]:
    """Two numbers with one figure more than it takes to tell them apart, and at least three.

    >>> told_apart(1.684213, 1.794005), told_apart(1e9 + 0.5, 1e9 + 2.25)
    (('1.68', '1.79'), ('1000000000.5', '1000000002.2'))
    """
    if one is None or other is None:
        return number(one), number(other)
    alike = [k for k in range(1, 17) if rounded(one, k) == rounded(other, k)]
    figures = min(max(alike, default=1) + 2, 17)
    return rounded(one, figures), rounded(other, figures)
