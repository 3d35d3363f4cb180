"""Number, date or label? This is decided here for every source, from a column's own cells alone.

1. A categorical column holds labels, as does one that the model uses as a factor.
2. Otherwise, if any cell is a number, a date, or digits with no letter, every cell must be a
   number or every cell a date. A mistyped number is thus an error, and never a level. A band such
   as 18-24 or 65+ does not count as digits.
3. A column of only `true` and `false` holds 1 and 0.
4. Any other column holds labels, unless `check_labels` finds them doubtful.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Literal, NamedTuple

from exactgam.errors import InputError
from exactgam.values import dates
from exactgam.values.cells import Cells, library_of
from exactgam.values.levels import TRUTH, Level, level, look_alike
from exactgam.values.numbers import DECIMAL, NUMBER, is_number, shown

Use = Literal["any", "groups", "factor"]
"""How a model uses a column: in any way that suits it; as the groups of a random effect; or as a
declared `factor()`, in which each different cell is a different level."""

MISSING = "the value is missing"

MARKS = frozenset(
    {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)
"""Text that stands for a missing value in a text file or workbook, and among numbers anywhere."""

_AS_LABELS = "If these are labels, say so with factor(), a Categorical or a list of levels"

_FIGURES = re.compile(rf"{NUMBER.pattern}|(?=.*\d)[\W\d_]+", re.DOTALL)
_WITH_COMMA = re.compile(r"[+−-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+−-]?(?:0|[1-9][0-9]{0,2}(?:[.,][0-9]{3})?)")
_MONTH = re.compile(r"(?:19|20)[0-9]{2}/(?:1[0-2]|[1-9])|(?:1[0-2]|[1-9])/(?:19|20)[0-9]{2}")
_PADDED = re.compile(r"(?:.*/)?0[0-9]")
_MEASURED = re.compile(
    r"\W*\d+(?!\d|[.):] | - )"  # 12 kg and 31 Jan 2024, but not the numbered label "1. Urban".
    r"|(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
    r"(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?)\.?[ -]\d"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]*day)?,? .*\d|Q[1-4][ -]\d{4}"
    r"|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|AUD|CAD|[SDN][EKO]K|[A-Z]{1,2}\$|kr\.?|Rs\.?) ?-?\d"
)
_BOUND = r"[$€£]?(0|[1-9][\d,]*|\d*\.\d+)[kK%]?"
_RANGE = re.compile(rf"{_BOUND} ?(?:-|–|to) ?{_BOUND}\D*")
_OPEN_RANGE = re.compile(rf"[<>≤≥]=? ?{_BOUND}\D*|{_BOUND}\+\D*|[(\[][^,]+,[^,]+[)\]]")

_FEW_LABELS = 8
"""So few labels, each in several rows, are groups even if they look like amounts: 2wd and 4wd."""


class _WrongTypeError(InputError, TypeError):
    """A cell is of a type that has no meaning in a table. scikit-learn expects a `TypeError`."""


def _plain(cell: object) -> object:
    """A cell without padding, as one of Python's own types where NumPy has another, or None."""
    if isinstance(cell, str):
        return cell.strip() or None
    if type(cell) in (int, Fraction):
        return cell
    if library_of(cell) == "numpy" and hasattr(cell, "dtype") and hasattr(cell, "item"):
        if cell.dtype.kind == "M":
            return None if str(cell) == "NaT" else str(cell)
        cell = None if type(cell).__name__ == "MaskedConstant" else cell.item()
    # pandas' NA and NaT cannot be compared, and pandas may not be loaded.
    if type(cell).__name__ in ("NAType", "NaTType") or (
        isinstance(cell, Decimal) and cell.is_nan()
    ):
        return None
    return None if isinstance(cell, float) and cell != cell else cell


def _is_band(text: str) -> bool:
    """Whether text names a range of amounts, which makes it a label.

    >>> [_is_band(text) for text in ("18-24", "5 to 9 years", "65+", "(0,10]", "2020-11", "1-5-20")]
    [True, True, True, True, False, False]
    """
    if ends := _RANGE.fullmatch(text):
        low, high = (float(end.replace(",", "")) for end in ends.groups())
        return low < high
    return bool(_OPEN_RANGE.fullmatch(text))


def _is_figure(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(_FIGURES.fullmatch(cell) or dates.kind_of_time(cell)) and not _is_band(cell)
    return is_number(cell) or dates.kind_of_time(cell) is not None


def _are_truths(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) and value.lower() in TRUTH for value in values)


def holds_labels(cells: Cells) -> bool:
    """Whether a column that the model could use either way is a factor.

    >>> [holds_labels(Cells(c)) for c in (["4wd", "fwd"], ["1.5", "l.5"], ["12%"], ["TRUE", "NA"])]
    [True, False, False, False]
    """
    if cells.categorical:
        return True
    if any(_is_figure(_plain(value)) for value in cells.values):
        return False
    texts = {value for value in map(_plain, cells.values) if isinstance(value, str)} - MARKS
    return not (texts and _are_truths(texts))


def present(cells: Cells) -> list[object]:
    """`cells.values` without padding, and with None for each that is missing."""
    values = list(map(_plain, cells.values))
    marked = [i for i, value in enumerate(values) if isinstance(value, str) and value in MARKS]
    # A frame or a Parquet file has a true null, so there NA among labels is Namibia.
    if marked and (cells.separator is not None or not holds_labels(cells)):
        for index in marked:
            values[index] = None
    return values


def _complete(name: str, cells: Cells) -> list[object]:
    """`present`, refusing a value that is missing or of an unreadable type."""
    values = present(cells)
    for index, value in enumerate(values):
        if value is None:
            given, reason = _plain(cells.values[index]), MISSING
            if given is not None and holds_labels(cells):
                reason += f", or {shown(given)} is a label that must be spelt otherwise in a file"
            raise cells.fault(name, index, InputError(reason))
        if isinstance(value, list | dict | set | bytes | complex):
            reason = f"an argument must be a string, a number or a date, and not {shown(value)}"
            if isinstance(value, complex):
                reason = f"Complex data not supported: {value}"
            raise cells.fault(name, index, _WrongTypeError(reason))
    return values


def labels_in(name: str, cells: Cells) -> list[Level]:
    """The level of each of `cells.values`. Equal cells share one object, to save memory."""
    known: dict[tuple[type, object], Level] = {}
    found: list[Level] = []
    values = _complete(name, cells)
    try:
        for value in values:
            if type(value) not in (str, int, float, bool):
                found.append(level(value))
            else:
                key = type(value), value
                found.append(known[key] if key in known else known.setdefault(key, level(value)))
    except InputError as error:
        raise cells.fault(name, len(found), error) from None
    return found


def check_labels(name: str, levels: Sequence[Level], use: Use, rows: int) -> None:
    """Refuse a column's labels if they were not declared as such, and may well be something else.

    >>> check_labels("mass", ["12 kg", "7.5 kg"], "any", 3)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    exactgam.errors.InputError: column 'mass' holds text such as '12 kg', which looks like ...
    """
    doubted = map(str, levels if use == "any" and len(levels) > min(_FEW_LABELS, rows / 2) else ())
    amounts = [text for text in doubted if _MEASURED.match(text) and not _is_band(text)]
    if len(amounts) > 0.8 * len(levels):
        raise InputError(
            f"column {name!r} holds text such as {shown(amounts[0])}, which looks like amounts or "
            f"dates: write plain numbers, or dates as 2024-01-31. {_AS_LABELS}"
        )
    if use != "factor" and (pair := look_alike(levels)):
        raise InputError(
            f"column {name!r} has both {shown(pair[0])} and {shown(pair[1])}: spell them alike. "
            "If they do differ, say so with factor(), a Categorical or a list of levels"
        )


def may_mark_thousands(texts: Iterable[str]) -> bool:
    """Whether every numeral is like 800 or 1.200, so that none shows what its mark means."""
    return all(map(_THOUSANDS.fullmatch, texts))


def doubtful_mark(texts: Sequence[str], separator: str | None) -> int | None:
    """The position of a numeral whose comma or point could as well mark thousands, if any.

    A cell such as 12,5 or 1234 anywhere in the column settles the doubt. A point is in doubt only
    where the file might use decimal commas. That is so if semicolons separate its cells, or if 800
    stands beside 1.200, since a program that wrote 1.200 as a decimal would have written 800.000.

    >>> [doubtful_mark(["800", "1.200"], separator) for separator in ",;\\t"]
    [None, 1, 1]
    >>> doubtful_mark(["1,200", "12,5"], ";"), doubtful_mark(["1,200", "125"], ";")
    (None, 0)
    """
    if not may_mark_thousands(texts):
        return None
    pointed = [text for text in texts if "." in text]
    uneven = len(pointed) < len(texts) and any(text.endswith("0") for text in pointed)
    marks = {",", "."} if separator == ";" or (uneven and separator not in (",", "")) else {","}
    return next((i for i, text in enumerate(texts) if not marks.isdisjoint(text)), None)


class NumericCells(NamedTuple):
    """For each of a column's `Cells.values`, a number or its text with a decimal point."""

    values: list[object]
    dates: bool = False


def numbers_in(name: str, cells: Cells, fractions: bool = False) -> NumericCells:
    """The cells as numbers, or an error that names the first that is none.

    With `fractions`, text such as 1/12 is a number, as it is in a problem file.

    >>> numbers_in("x", Cells(["12,5", 3])).values
    ['12.5', 3]
    >>> numbers_in("day", Cells(["1970-01-31"]))
    NumericCells(values=[Fraction(30, 1)], dates=True)
    """
    values = _complete(name, cells)
    if values and dates.kind_of_time(values[0]):
        return NumericCells(_days(name, cells, values), dates=True)
    if _are_truths(values):
        return NumericCells([TRUTH[str(value).lower()] for value in values])
    texts = {index: value for index, value in enumerate(values) if isinstance(value, str)}
    if (doubt := doubtful_mark(list(texts.values()), cells.separator)) is not None:
        index = list(texts)[doubt]
        raise cells.fault(name, index, _ambiguous(texts[index]))
    months = len(texts) == len(values) > 1 and all(map(_MONTH.fullmatch, texts.values()))
    points = [index for index, text in texts.items() if "." in text]
    for index, text in texts.items():
        if DECIMAL.fullmatch(text):
            continue
        if _WITH_COMMA.fullmatch(text):
            if points:
                commas = sum("," in other for other in texts.values())
                rarer = points[0] if len(points) < commas else index
                raise cells.fault(name, rarer, _ambiguous(texts[rarer]))
            values[index] = text.replace(",", ".")
        elif not (fractions and NUMBER.fullmatch(text)) or months or _PADDED.match(text):
            raise cells.fault(name, index, _not_a_number(text))
    return NumericCells([int(value) if isinstance(value, bool) else value for value in values])


def _ambiguous(text: str) -> InputError:
    return InputError(
        f"the {'comma' if ',' in text else 'point'} in {shown(text)} may mark thousands or "
        "decimals: write no thousands marks, and save with decimal points and commas between cells"
    )


def _not_a_number(text: str) -> InputError:
    if NUMBER.fullmatch(text):
        what = "may be a fraction, a date or a label: write a decimal, or a date as 2024-01-31"
    else:
        what = "is not a finite number, such as 12.5 or -3e4, in a column that holds no dates"
        if not dates.kind_of_time(text):
            what = "is not a finite number, such as 12.5 or -3e4, nor a date, such as 2024-01-31"
    return InputError(f"{shown(text)} {what}. {_AS_LABELS}")


def _days(name: str, cells: Cells, values: Sequence[object]) -> list[object]:
    kind, found = dates.kind_of_time(values[0]), list[object]()
    try:
        for value in values:
            if dates.kind_of_time(value) != kind:
                raise InputError(f"{shown(value)} is not {kind}, as {shown(str(values[0]))} is")
            found.append(dates.days(value))
    except InputError as error:
        raise cells.fault(name, len(found), error) from None
    return found
