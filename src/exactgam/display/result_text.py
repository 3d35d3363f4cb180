"""A result as plain text for a terminal: exact values beside decimals, long lists abridged."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import fmpq

from exactgam.display.document import Document, Table
from exactgam.errors import printable
from exactgam.values.numbers import RATIONALS, Enclosure, rational_text, rounded

_LONGEST_FRACTION = 28
_LONGEST_LIST = 8

_STATUSES = {
    "budget_exhausted": "the iteration stopped before it met its tolerance",
    "non_finite": "a value overflowed or became NaN",
    "cache_drift": "the running residual no longer agrees with the coefficients",
    "rank_failed": "a block could not be factorised",
    "no_minimiser": "the objective has no minimum, so some coefficient runs to infinity",
    "undecided": "the answer could not be settled within the limit on precision",
}
Line = tuple[str, str]

ShownValue: TypeAlias = "float | Fraction | fmpq | Enclosure | None"


class Shown(NamedTuple):
    """What is shown of a result. Each mapping goes from a label to the values that are known.

    `by_term` has a list of values for each term, and `bounds` are those of a certificate.
    """

    status: str
    message: str | None
    unique: bool | None
    witness: Sequence[Sequence[ShownValue]] | None
    intercept: ShownValue
    numbers: Mapping[str, ShownValue]
    by_term: Mapping[str, Sequence[Sequence[ShownValue]]]
    lists: Mapping[str, Sequence[ShownValue]]
    bounds: Mapping[str, ShownValue] | None


def _decimal(value: ShownValue, digits: int) -> str:
    if value is None:
        return "undetermined"
    if isinstance(value, Enclosure):
        if value.rad and abs(value.mid) <= value.rad:
            return f"0 ± {_bound(max(value.high, -value.low))}"
        return f"{Context(digits).plus(value.mid):g}"
    if isinstance(value, RATIONALS):
        return f"{rounded(value, digits):g}"
    return f"{value:.{min(digits, 17)}g}" if isinstance(value, float) else str(value)


def _fraction(value: ShownValue) -> str | None:
    """A rational in full, if it is short enough to read."""
    if isinstance(value, RATIONALS):
        text = rational_text(value)
        return text if len(text) <= _LONGEST_FRACTION else None
    return "undetermined" if value is None else None


def _is_rounded(value: ShownValue, decimal: str) -> bool:
    """Whether a decimal differs from the reference's value. A float makes no claim to be exact."""
    if isinstance(value, RATIONALS):
        return Fraction(Decimal(decimal)) != Fraction(int(value.numerator), int(value.denominator))
    return isinstance(value, Enclosure)


def _values(label: str, values: Sequence[ShownValue], digits: int) -> Iterator[Line]:
    """Fractions where they are short, and decimals where they add something."""
    cut = len(values) > _LONGEST_LIST
    seen = [*values[:4], *values[-2:]] if cut else values

    def joined(texts: list[str]) -> str:
        if cut:
            return f"{', '.join([*texts[:4], '…', *texts[4:]])}  ({len(values):,} values)"
        return ", ".join(texts)

    decimals = [_decimal(value, digits) for value in seen]
    fractions = [text for text in map(_fraction, seen) if text]
    if len(fractions) < len(seen):
        yield label, "≈ " * any(map(_is_rounded, seen, decimals)) + joined(decimals)
    elif not any("/" in text for text in fractions):
        yield label, joined(fractions)
    else:
        sign = "≈" if any(map(_is_rounded, seen, decimals)) else "="
        if len(seen) == 1:
            yield label, f"{fractions[0]} {sign} {decimals[0]}"
        else:
            yield label, joined(fractions)
            yield "", f"{sign} {joined(decimals)}"


def _bound(value: Fraction | float | Enclosure) -> str:
    """An upper bound to two digits, rounded up so that it is still one."""
    if isinstance(value, Enclosure):
        value = value.high
    if not isinstance(value, float | int):
        return f"{rounded(value, 2, ROUND_CEILING):g}"
    return f"{Context(2, ROUND_CEILING).plus(Decimal(value)):g}"


def _lines(result: Shown, labels: Sequence[str], intercept: bool, digits: int) -> Iterator[Line]:
    reasons = filter(None, [result.status, result.message or _STATUSES.get(result.status)])
    yield "status", ": ".join(reasons)
    if result.unique is not None:
        yield "unique", "yes" if result.unique else "no: H is singular, so many fits are optimal"
    if result.witness:
        yield "witness", "adding any multiple of these to the terms leaves the objective unchanged"
        for label, values in zip(labels, result.witness, strict=True):
            yield from _values(f"  {label}", values, digits)
    for name, value in result.numbers.items():
        yield from _values(name, [value], digits)
    yield "", ""
    if result.intercept is not None and intercept:
        yield from _values("intercept", [result.intercept], digits)
    for j, label in enumerate(labels):
        if parts := {name: terms[j] for name, terms in result.by_term.items() if terms[j]}:
            yield label, ""
        for name, part in parts.items():
            yield from _values(f"  {name}", part, digits)
    yield "", ""
    for name, values in result.lists.items():
        yield from _values(name, values, digits)
    if result.bounds is not None:
        proven = [f"{name} ≤ {_bound(v)}" for name, v in result.bounds.items() if v is not None]
        yield "certificate", ", ".join(proven) or "none"


def result_text(result: Shown, labels: Sequence[str], intercept: bool, digits: int = 12) -> str:
    """The result in two columns, for terms with these `labels`, to `digits` significant digits.

    >>> result = Shown("ok", None, None, None, None, {"EDF": Fraction(29, 15)}, {}, {}, None)
    >>> print(result_text(result, [], True, 4))
    status  ok
    EDF     29/15 ≈ 1.933
    """
    lines = [tuple(map(printable, line)) for line in _lines(result, labels, intercept, digits)]
    width = max(len(label) for label, text in lines if text)
    return "\n".join(f"{label:{width}}  {text}".rstrip() for label, text in lines).rstrip()


def result_document(result: Shown) -> Document:
    """The same lines as a table for a notebook. A result alone knows its terms only by number."""
    count = len(next(iter(result.by_term.values()), result.witness or ()))
    lines = _lines(result, [f"term {j}" for j in range(count)], True, 12)
    return Document([Table(("quantity", "value"), [line for line in lines if any(line)])])
