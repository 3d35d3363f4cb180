"""The one writer of JSON text, for problems, models, reports, cases and requests."""

import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from numbers import Rational
from typing import TypeAlias

from exactgam.limits import MAX_EXPONENT
from exactgam.values.numbers import decimal_text, rational_text

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def _entries(value: object) -> Mapping[object, object] | list[object] | None:
    """The members of a mapping, dataclass, list, tuple or array; None for a single value."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list | tuple):
        return list(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.tolist() if getattr(value, "ndim", 0) and hasattr(value, "tolist") else None


def jsonable(value: object) -> Json:
    """JSON data for any value: a rational is "29/15", and what JSON has no type for is its text.

    >>> jsonable({"edf": Fraction(29, 15), "lambdas": (0.5, float("inf"))})
    {'edf': '29/15', 'lambdas': [0.5, 'inf']}
    """
    if isinstance(value, float):
        return value if isfinite(value) else str(value)
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(entries := _entries(value), Mapping):
        return {str(key): jsonable(entry) for key, entry in entries.items()}
    if entries is not None:
        return [jsonable(entry) for entry in entries]
    if type(value).__module__ == "numpy" and hasattr(value, "item"):
        return jsonable(item) if type(item := value.item()) is not type(value) else str(value)
    return rational_text(value) if isinstance(value, Rational) else str(value)


def plain(value: object) -> str:
    """A single value as `jsonable` gives it. A float has the fewest digits that identify it."""
    return _ENCODER.encode(jsonable(value))


def exact(value: object) -> str:
    """A single value, for a reader that takes decimals as they are written.

    >>> exact(0.1), exact(Fraction(1, 10)), exact(Fraction(1, 3))
    ('0.1000000000000000055511151231257827021181583404541015625', '0.1', '"1/3"')
    """
    if isinstance(value, float) and isfinite(value):
        digits = format(Decimal(value), "f")
        return digits if "." in digits else digits + ".0"
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, Fraction):
        # 80 digits hold a double of ordinary size, which a float reader then reads back too.
        text = decimal_text(value, 80)
        if text and abs(Decimal(text).adjusted()) <= MAX_EXPONENT:
            return text
    return plain(value)


class Written(str):
    """JSON text that `dumps` includes as it is, so that one part can have a style of its own."""


def dumps(value: object, depth: int = 0, single: Callable[[object], str] = plain) -> str:
    """JSON text, with no newline at its end. `single` writes each value that has no members.

    The outer `depth` levels have a line for each member, but a list of single values is one line.

    >>> print(dumps({"x": [0, Fraction(1, 2)], "terms": [{"basis": "linear"}]}, 2, exact))
    {
      "x": [0, 0.5],
      "terms": [
        {"basis": "linear"}
      ]
    }
    """
    if (entries := _entries(value)) is None:
        return value if isinstance(value, Written) else single(value)
    if isinstance(entries, Mapping):
        opening, closing = "{}"
        items = [f"{plain(str(k))}: {dumps(v, depth - 1, single)}" for k, v in entries.items()]
    else:
        opening, closing = "[]"
        items = [dumps(entry, depth - 1, single) for entry in entries]
    if depth > 0 and items and (opening == "{" or items[0][0] in "[{"):
        # A newline within text is escaped, so every one that is left starts a line.
        return opening + ("\n" + ",\n".join(items)).replace("\n", "\n  ") + "\n" + closing
    return opening + ", ".join(items) + closing
