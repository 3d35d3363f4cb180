"""Follow-through marking: a later step is worked again from the student's own earlier figures.

A `Formula` gives one key from others, which it reads from a `Worksheet`. A key that the student
claimed has their figure there. Any other is worked out from their figures if one of those bears
on it, and otherwise has its true value. A formula that does not give the true value from true
inputs does not fit the problem at hand, and is not used.

The figures are rationals, with 40 digits standing in for an irrational number. So nothing here is
a proof, and nothing here decides whether a claim holds: it only explains one that does not.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

from flint import arb, ctx, fmpq, fmpq_mat

from exactgam.errors import ExactgamError
from exactgam.reference.arithmetic.algebraic import Algebraic
from exactgam.reference.arithmetic.linalg import column
from exactgam.reference.verify.claims.judging import Range, entries, nested, truth_of
from exactgam.reference.verify.truths.working import Givens

Figure: TypeAlias = "fmpq | list[Figure]"

BITS = 160
_MOST_MIXED = 4
"""Up to so many rounded inputs, each is tried both as it was written and in full."""


class NoFigure(Exception):
    """A key has no value that a formula can use."""


FAILURES = (NoFigure, ExactgamError, ArithmeticError, ValueError, LookupError, TypeError)
"""What a formula raises on figures of the wrong shape, or on a problem that it is not for."""


def figure_of(value: object) -> Figure:
    """A computed value as rationals in nested lists."""
    if isinstance(value := nested(value), list):
        return [figure_of(entry) for entry in value]
    if isinstance(value, Algebraic):
        with ctx.workprec(BITS):
            value = value.ball()
    if isinstance(value, arb) and value.is_finite():
        mantissa, exponent = value.mid().man_exp()
        if abs(exponent) < 10_000:
            return mantissa * fmpq(2) ** int(exponent)
    if isinstance(span := truth_of(value), Range):
        return (span.low + span.high) / 2
    raise NoFigure


def refilled(shape: Figure, values: Iterable[fmpq]) -> Figure:
    """Some values in the nesting of `shape`."""
    rest = iter(values)
    return [refilled(part, rest) for part in shape] if isinstance(shape, list) else next(rest)


def close(a: Figure, b: Figure) -> bool:
    """Whether two figures agree to the digits that true values are worked out to."""
    left, right = entries(a), entries(b)
    size = max(map(abs, left + right), default=0)
    same = (abs(x - y) * 10**24 <= size + fmpq(1, 10**6) for x, y in zip(left, right, strict=True))
    return len(left) == len(right) and all(same)


class Formula(NamedTuple):
    """A way to work out the keys that match `keys`. If it is a mistake, `slip` says which."""

    keys: re.Pattern[str]
    compute: Callable[["Worksheet"], object]
    slip: str | None


FORMULAS: list[Formula] = []

Compute = TypeVar("Compute", bound=Callable[["Worksheet"], object])


def gives(keys: str, slip: str | None = None) -> Callable[[Compute], Compute]:
    """Register a formula for the keys that match a pattern, in which # stands for any number."""

    def register(compute: Compute) -> Compute:
        FORMULAS.append(Formula(re.compile(keys.replace("#", "[0-9]+")), compute, slip))
        return compute

    return register


def _formulas(key: str, slips: bool) -> list[Formula]:
    return [f for f in FORMULAS if bool(f.slip) == slips and f.keys.fullmatch(key)]


class ClaimedFigure(NamedTuple):
    """A claimed key: the figure as `written`, and the unrounded one that it was `carried` from.

    Where that is not known, `carried` is as written, and `slack` is how far off each entry may be.
    """

    written: Figure
    carried: Figure
    slack: "Figure | None" = None


@dataclass(frozen=True)
class Worksheet:
    """The figures from which `key` is worked out.

    `claimed` gives a key's `ClaimedFigure`, if the student has one. Those in `rounded` are read as
    they were written. `slipped` forces a mistaken formula on a key that they did not claim. `read`
    collects each key that was looked up, with whether the student's figure for it is not the truth.
    """

    key: str
    givens: Givens
    true: Callable[[str], Figure]
    claimed: Callable[[str], ClaimedFigure | None]
    rounded: frozenset[str] = frozenset()
    slipped: Mapping[str, Formula] = field(default_factory=dict)
    read: dict[str, bool] = field(default_factory=dict)
    known: dict[str, tuple[Figure, dict[str, bool]]] = field(default_factory=dict)
    sound: dict[tuple[str, Formula], bool] = field(default_factory=dict)

    def for_key(self, key: str) -> "Worksheet":
        """A fresh worksheet on which to work out this key."""
        return replace(self, key=key, read={}, known={})

    @property
    def table(self) -> str:
        """The start that `key` shares with the other keys of its table, such as "sweep.2."."""
        return self.key[: self.key.rfind(".") + 1]

    @property
    def number(self) -> int:
        """The number of the sweep or iteration that `key` belongs to."""
        return int(self.table.split(".")[-2])

    def __call__(self, name: str) -> Figure:
        """The figure of a key. ".x" is the x in the same table, and "<x" that in the one before."""
        if name[0] == "<":
            name = f"{self.table.rsplit('.', 2)[0]}.{self.number - 1}.{name[1:]}"
        key = self.table + name[1:] if name[0] == "." else name
        if key not in self.known:
            self.known[key] = self._look_up(key)
        figure, read = self.known[key]
        self.read.update(read)
        return figure

    def _look_up(self, key: str) -> tuple[Figure, dict[str, bool]]:
        if (entry := self.claimed(key)) is not None:
            figure = entry.written if key in self.rounded else entry.carried
            return figure, {key: not close(figure, self.true(key))}
        if key in self.slipped:
            figure, read = self.work(key, self.slipped[key])
            return figure, read | {key: True}
        seen = {key: False}
        for formula in self.fitting(key):
            figure, read = self.work(key, formula)
            if any(read.values()):
                return figure, seen | read
            seen |= read
        return self.true(key), seen

    def work(self, key: str, formula: Formula) -> tuple[Figure, dict[str, bool]]:
        """A key by one formula, and what that read."""
        sheet = replace(self, key=key, read={})
        with ctx.workprec(BITS):
            return figure_of(formula.compute(sheet)), sheet.read

    def fitting(self, key: str) -> Iterator[Formula]:
        """The right formulas for a key that give its true value from true inputs."""
        for formula in _formulas(key, slips=False):
            if (key, formula) not in self.sound:
                self.sound[key, formula] = False
                truths = Worksheet(key, self.givens, self.true, self._true_entry)
                with suppress(*FAILURES):
                    self.sound[key, formula] = close(truths.work(key, formula)[0], self.true(key))
            if self.sound[key, formula]:
                yield formula

    def _true_entry(self, key: str) -> ClaimedFigure:
        return ClaimedFigure(self.true(key), self.true(key))

    def matrix(self, name: str) -> fmpq_mat:
        """A key as a matrix. A flat list is a column."""
        return as_matrix(self(name))

    def column(self, name: str) -> fmpq_mat:
        """A key's entries, end to end."""
        return column(entries(self(name)))

    def scalar(self, name: str) -> fmpq:
        """A key that is one number."""
        (value,) = entries(self(name))
        return value

    def each(self, name: str) -> list[fmpq_mat]:
        """A key that has a matrix for each term or penalty."""
        figure, true = self(name), self.true(name)
        several = isinstance(true, list) and len(true) > 1
        parts = figure if several and isinstance(figure, list) else [figure]
        return [as_matrix(part) for part in parts]


def as_matrix(figure: Figure) -> fmpq_mat:
    """A figure as a matrix. A flat list is a column."""
    while isinstance(figure, list) and len(figure) == 1 and _depth(figure) > 2:
        figure = figure[0]
    return fmpq_mat(figure) if _depth(figure) == 2 else column(entries(figure))


def _depth(figure: Figure) -> int:
    return 1 + _depth(figure[0]) if isinstance(figure, list) and figure else 0


class Reworking(NamedTuple):
    """A key as the student may have found it.

    `sources` are their figures that it rests on and that are not the truth. `slip` is the mistake
    in it, if there is one, and `slip_at` the key at which that was made. If the figure may
    rest on digits that the student did not write, it is `guessed`.
    """

    figure: Figure
    sources: tuple[str, ...]
    rounded: bool
    slip: str | None = None
    slip_at: str | None = None
    guessed: bool = False


def _readings(sheet: Worksheet, formula: Formula) -> Iterator[tuple[Reworking, list[str]]]:
    """The formula's value under each guess at which inputs the student used in rounded form.

    The guesses with the fewest rounded inputs come first. Each comes with the unclaimed keys that
    the formula read.
    """
    with suppress(*FAILURES):
        read = replace(sheet, known={}).work(sheet.key, formula)[1]
        own = {key: entry for key in read if (entry := sheet.claimed(key)) is not None}
        loose = [key for key, entry in own.items() if not close(entry.written, entry.carried)]
        mixed = len(loose) <= _MOST_MIXED
        choices = (
            product([0, 1], repeat=len(loose)) if mixed else [[0] * len(loose), [1] * len(loose)]
        )
        for choice in sorted(choices, key=sum):
            rounded = frozenset(key for key, chosen in zip(loose, choice, strict=True) if chosen)
            with suppress(*FAILURES):
                figure, used = replace(sheet, rounded=rounded, known={}).work(sheet.key, formula)
                sources = tuple(key for key in own if used.get(key))
                guessed = any(any(entries(own[key].slack)) for key in sources)
                found = Reworking(figure, sources, bool(rounded), guessed=guessed)
                yield found, [k for k in read if k not in own]


def without_a_slip(sheet: Worksheet) -> Iterator[Reworking]:
    """The values that right formulas give from the student's figures, where those are not true."""
    for formula in sheet.fitting(sheet.key):
        yield from (found for found, _ in _readings(sheet, formula) if found.sources)


def with_one_slip(sheet: Worksheet) -> Iterator[Reworking]:
    """The values that one known slip gives: in this step, or in an earlier one not shown."""
    for slip in _formulas(sheet.key, slips=True):
        for found, _ in _readings(sheet, slip):
            yield found._replace(slip=slip.slip, slip_at=sheet.key)
    for formula in sheet.fitting(sheet.key):
        unshown = next((keys for _, keys in _readings(sheet, formula)), [])
        for key in unshown:
            for slip in _formulas(key, slips=True):
                for found, _ in _readings(replace(sheet, slipped={key: slip}), formula):
                    yield found._replace(slip=slip.slip, slip_at=key)
