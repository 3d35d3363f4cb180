"""The levels of a factor. A label is its text, and a number is its value."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from exactgam.errors import InputError
from exactgam.values.numbers import DECIMAL, exact, is_number, shown
from exactgam.values.schema import suggestion

Level = str | Fraction

TRUTH = {"false": 0, "true": 1}
"""The words that are numbers in a column that holds nothing else, in any letter case."""


def tidy(text: str) -> str:
    """A name or label without padding, and with its accents in one encoding."""
    return unicodedata.normalize("NFC", text.strip())


def level(cell: object) -> Level:
    """The level of a cell. Anything but a number, such as a date or an interval, is its text.

    >>> level(" 1.10"), level(1.5), level(True)
    ('1.10', Fraction(3, 2), Fraction(1, 1))
    """
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, int) and abs(cell) < 2**63:
        return Fraction(cell)
    return exact(cell) if is_number(cell) else str(cell).removesuffix(" 00:00:00")


def level_text(value: Level) -> str:
    """A level as a user would write it.

    >>> level_text(Fraction(0.1)), level_text(Fraction(3)), level_text("03")
    ('0.1', '3', '03')
    """
    return str(value if isinstance(value, str) or value.denominator == 1 else float(value))


def quick_key(value: Level) -> Level | int:
    """The level, or an equal integer, which is several times quicker to hash and to compare."""
    return value if isinstance(value, str) or value.denominator != 1 else value.numerator


def _order(value: Level) -> tuple[bool, Fraction | int, str]:
    if not isinstance(value, str):
        return False, value if value.denominator != 1 else value.numerator, ""
    if len(value) < 19 and value.isascii() and value.isdigit():
        return False, int(value), value
    if DECIMAL.fullmatch(value):
        with suppress(InputError):
            return False, exact(value), value
    return True, 0, value


def sorted_levels(cells: Iterable[Level]) -> tuple[Level, ...]:
    """The distinct levels: numbers and numerals by value, and then other text by code point.

    >>> sorted_levels(["b", "10", "9", "1.10", "1.1", "b"])
    ('1.1', '1.10', '9', '10', 'b')
    """
    # Hashing a Fraction is slow, so repeats of one object are dropped first.
    distinct = {quick_key(cell): cell for cell in {id(cell): cell for cell in cells}.values()}
    return tuple(sorted(distinct.values(), key=_order))


def _value(given: Level) -> Fraction | None:
    """The number that a level is or spells. A double stands for its shortest decimal, as typed."""
    if not isinstance(given, str):
        short = given.denominator > 1 and abs(given) < 2**53 and float(given) == given
        return exact(repr(float(given))) if short else given
    if given.lower() in TRUTH:
        return Fraction(TRUTH[given.lower()])
    with suppress(InputError):
        return _value(exact(given))
    return None


def places(cells: Iterable[Level], levels: Sequence[Level]) -> list[int | None]:
    """Each cell's position among the levels, or None if it is none of them.

    Text matches only the same text. But a number has no spelling of its own, so a number and a
    numeral match if they have the same value and no other level has it. Levels that were read from
    a text file thus serve for a frame of numbers, and the other way round.

    >>> places(["1.10", "1.100", Fraction(2), Fraction(11, 10)], ["1.1", "1.10", "2"])
    [1, None, 2, None]
    """
    index = {key: place for place, key in enumerate(map(quick_key, levels))}
    by_value: dict[Fraction | None, list[int]] = {}

    def place(cell: Level) -> int | None:
        if (found := index.get(quick_key(cell))) is not None or (value := _value(cell)) is None:
            return found
        for position, other in enumerate(() if by_value else levels):
            by_value.setdefault(_value(other), []).append(position)
        text = isinstance(cell, str)
        rivals = [p for p in by_value.get(value, ()) if not (text and isinstance(levels[p], str))]
        return rivals[0] if len(rivals) == 1 else None

    return [place(cell) for cell in cells]


def distinct_levels(cells: Iterable[Level], declared: Sequence[object] = ()) -> tuple[Level, ...]:
    """The distinct levels: in the `declared` order, or else sorted.

    A number counts as the numeral that it matches.

    >>> distinct_levels(["high", "low", "high"], declared=["low", "medium", "high"])
    ('low', 'high')
    """
    rank = {quick_key(level(label)): place for place, label in enumerate(declared)}
    found = sorted_levels(cells)
    found = tuple(sorted(found, key=lambda cell: rank.get(quick_key(cell), 0))) if rank else found
    texts = [cell for cell in found if isinstance(cell, str)]
    if len(texts) in (0, len(found)):
        return found
    matched = zip(found, places(found, texts), strict=True)
    return tuple(cell for cell, place in matched if isinstance(cell, str) or place is None)


def unseen(cell: Level, levels: Sequence[Level]) -> InputError:
    """The error for a cell that is none of the levels."""
    return InputError(f"unseen level {shown(cell)}: {suggestion(cell, map(level_text, levels))}")


def look_alike(levels: Iterable[Level]) -> tuple[str, str] | None:
    """Two labels that differ only in letter case, width, spacing or a final full stop, if any do.

    >>> look_alike(["Loam", "clay", "loam"])
    ('Loam', 'loam')
    """
    seen: dict[str, str] = {}
    for text in (value for value in levels if isinstance(value, str)):
        folded = unicodedata.normalize("NFKC", text).casefold()
        key = re.sub(r"[\s\u00ad\u200b-\u200f\u2060\ufeff]", "", folded).rstrip(".")
        if seen.setdefault(key, text) != text:
            return seen[key], text
    return None
