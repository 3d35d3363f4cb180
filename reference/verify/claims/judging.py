"""What a claimed value says, and whether a true value bears it out.

An integer, a fraction or a formula must equal the true value. A decimal must be the true value
rounded to the digits shown, a tie going either way. An enclosure must hold the true value.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.reference.theory.reals import compare
from exactgam.reference.theory.symbolic import Ratio
from exactgam.reference.verify.claims.formulas import formula
from exactgam.result import Enclosure
from exactgam.values.numbers import RATIONALS, exact, is_number, rational_text, to_fmpq

Verdict = Literal["holds", "wrong", "undecided"]

_WORDS = {"true": True, "false": False, "undetermined": None, "null": None}
_WORDS_OF_INFINITY = ("inf", "infinity", "∞", "oo")
_LONG_INTEGER = 599
"""A file's reader hands over an integer of this many digits as a `Decimal`."""


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, which are the same for an exact one."""

    low: Any
    high: Any


def is_enclosure(value: Any) -> bool:
    """Whether a claim is an enclosure as JSON writes one."""
    return isinstance(value, Mapping) and set(value) == {"mid", "rad"}


def _rational(value: Any) -> fmpq:
    return to_fmpq(exact(value))


def _decimal(claim: Any) -> Decimal | None:
    """The claim with the digits that it shows, if it is a decimal. A float shows its `repr`."""
    if isinstance(claim, float):
        return Decimal(repr(float(claim)))
    if isinstance(claim, Decimal):
        whole = claim.as_tuple().exponent == 0 and len(claim.as_tuple().digits) >= _LONG_INTEGER
        return None if whole else claim
    if isinstance(claim, str) and "/" not in claim and set(claim) & set(".eE"):
        return Decimal(claim.strip().replace("−", "-"))
    return None


def meaning(claim: Any) -> Any:
    """A `Range`, a function of λ, infinity, a truth value, or None for "undetermined"."""
    if claim is None or isinstance(claim, bool):
        return claim
    if isinstance(claim, Enclosure) or is_enclosure(claim):
        ends = claim if isinstance(claim, Mapping) else vars(claim)
        mid, rad = _rational(ends["mid"]), _rational(ends["rad"])
        if rad < 0:
            raise InputError("an enclosure's rad must not be negative")
        return Range(mid - rad, mid + rad)
    word = str(claim).strip().lower() if isinstance(claim, str | float | Decimal) else ""
    if word in _WORDS or word in _WORDS_OF_INFINITY:
        return _WORDS.get(word, math.inf)
    if isinstance(claim, str) and not is_number(claim):
        return truth_of(formula(claim))
    value = _rational(claim)
    if (decimal := _decimal(claim)) is None:
        return Range(value, value)
    half = fmpq(10) ** int(decimal.as_tuple().exponent) / 2
    return Range(_rational(decimal) - half, _rational(decimal) + half)


def truth_of(value: Any) -> Any:
    """A computed value in the forms that `meaning` gives."""
    if isinstance(value, Ratio) and value.top.is_constant() and value.bottom.is_constant():
        value = value.top(0) / value.bottom(0)
    if isinstance(value, Enclosure):
        return Range(to_fmpq(value.low), to_fmpq(value.high))
    if isinstance(value, RATIONALS) and not isinstance(value, bool):
        value = fmpq(int(value.numerator), int(value.denominator))
    return Range(value, value) if isinstance(value, fmpq | Algebraic) else value


def judge_entry(claim: Any, value: Any) -> Verdict:
    """The verdict on one number or word. Only an enclosure can leave it undecided."""
    if isinstance(value, str):
        return "holds" if claim == value else "wrong"
    said, truth = meaning(claim), truth_of(value)
    if not (isinstance(said, Range) and isinstance(truth, Range)):
        return "holds" if type(said) is type(truth) and said == truth else "wrong"
    if compare(truth.high, said.low) < 0 or compare(said.high, truth.low) < 0:
        return "wrong"
    inside = compare(said.low, truth.low) <= 0 and compare(truth.high, said.high) <= 0
    return "holds" if inside else "undecided"


def nested(value: Any) -> Any:
    """The value with matrices, arrays and tuples as lists."""
    if isinstance(value, fmpq_mat) or hasattr(value, "tolist"):
        value = value.tolist()
    return [nested(entry) for entry in value] if isinstance(value, list | tuple) else value


Indices = tuple[int, ...]


def leaves(value: Any, place: Indices = ()) -> Iterator[tuple[Indices, Any]]:
    """Each entry of nested lists, with its indices."""
    if not isinstance(value, list):
        yield place, value
        return
    for k, entry in enumerate(value):
        yield from leaves(entry, (*place, k))


def entries(value: Any) -> list[Any]:
    """The entries of nested lists or of a matrix, end to end."""
    return [entry for _, entry in leaves(nested(value))]


def grouped_alike(a: Any, b: Any) -> bool:
    """Whether two values group their entries in the same way, as far down as both are nested."""
    a, b = unwrapped(a), unwrapped(b)
    if any(not isinstance(v, list) or len(v) == len(entries(v)) for v in (a, b)):
        return len(entries(a)) == len(entries(b))
    return len(a) == len(b) and all(map(grouped_alike, a, b))


def unwrapped(value: Any) -> Any:
    """The value without the brackets of lists that have one entry."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


@dataclass(frozen=True)
class Judgement:
    """A verdict, and the place, claimed value and true value of each entry that does not hold.

    If the shapes differ, `faults` has one entry, which is the whole value.
    """

    verdict: Verdict
    faults: list[tuple[Indices, Any, Any]]


def judge(claim: Any, value: Any) -> Judgement:
    """The verdict on a whole value, which may be written flat, or with brackets around one entry.

    >>> [judge(claim, fmpq(29, 15)).verdict for claim in ("1.93", "1.930", "58/30")]
    ['holds', 'wrong', 'holds']
    """
    claim, value = nested(claim), nested(value)
    said, true = list(leaves(claim)), entries(value)
    if not grouped_alike(claim, value):
        return Judgement("wrong", [((), claim, value)])
    marks = [(judge_entry(c, t), (place, c, t)) for (place, c), t in zip(said, true, strict=True)]
    worse: tuple[Verdict, ...] = ("wrong", "undecided")
    for verdict in worse:
        if faults := [fault for mark, fault in marks if mark == verdict]:
            return Judgement(verdict, faults)
    return Judgement("holds", [])


def digits_shown(claim: Any) -> int:
    """About the most digits in any entry of a claim."""
    texts = (rational_text(e) if isinstance(e, RATIONALS) else str(e) for e in entries(claim))
    return max(map(len, texts), default=0)


def significant(claim: Any) -> float:
    """The significant digits of a claim's decimals in all; infinite if it has no decimal.

    >>> significant(["0.0120", 3, "1.5"]), significant("1/3")
    (5, inf)
    """
    numbers = (entry for entry in entries(claim) if not isinstance(entry, str) or is_number(entry))
    decimals = [decimal for entry in numbers if (decimal := _decimal(entry)) is not None]
    return sum(len(decimal.as_tuple().digits) for decimal in decimals) or math.inf
