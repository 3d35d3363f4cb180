"""Following a wrong figure that the student used with more digits than they wrote down.

Nothing says what those digits were. So we look for values that round to what was written, and
from which a right formula gives the later claim.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import sub

from flint import fmpq

from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.mistakes.worksheet import (
    FAILURES,
    ClaimedFigure,
    Figure,
    Formula,
    NoFigure,
    Reworking,
    Worksheet,
    refilled,
)

_MOST_UNKNOWNS = 100

Written = dict[int, tuple[fmpq, fmpq]]
"""For each entry of a key that is claimed, the number as written and half its last place."""

Moves = dict[tuple[str, int], fmpq]
"""For some entries of some keys, a share of their slack, from −1 to 1."""


def _worked(sheet: Worksheet, formula: Formula, moves: Moves) -> Figure:
    """The formula's value, with some entries of its inputs moved by a share of their slack."""

    def claimed(key: str) -> ClaimedFigure | None:
        if (entry := sheet.claimed(key)) is None or entry.slack is None:
            return entry
        pairs = enumerate(zip(entries(entry.carried), entries(entry.slack), strict=True))
        moved = [value + slack * moves.get((key, k), 0) for k, (value, slack) in pairs]
        return entry._replace(carried=refilled(entry.carried, moved))

    return replace(sheet, claimed=claimed, known={}).work(sheet.key, formula)[0]


def _centred(slopes: list[list[float]], misses: list[float], now: list[fmpq]) -> list[fmpq]:
    """The moves d that minimise the greatest entry of |d| and of |misses − (d − now)·slopes|."""
    import numpy as np  # These are slow to import, and seldom needed.
    from scipy.optimize import linprog

    rows = np.vstack([np.transpose(slopes), np.eye(size := len(slopes))])
    aims = np.r_[misses + np.array(now, dtype=float) @ np.array(slopes), np.zeros(size)]
    sides = np.c_[np.vstack([rows, -rows]), -np.ones(2 * len(rows))]
    best = linprog(np.eye(size + 1)[-1], sides, np.r_[aims, -aims], bounds=(-1, 1))
    if not best.success:
        raise NoFigure
    return [fmpq(*float(move).as_integer_ratio()) for move in best.x[:size]]


def _nearest(sheet: Worksheet, formula: Formula, aims: Written) -> Reworking:
    read = replace(sheet, known={}).work(sheet.key, formula)[1]
    own = {key: entry for key in read if read[key] and (entry := sheet.claimed(key))}
    unknowns = [(key, k) for key in own for k, slack in enumerate(entries(own[key].slack)) if slack]
    if not 0 < len(unknowns) <= _MOST_UNKNOWNS:
        raise NoFigure

    def misses(moves: Moves) -> list[float]:
        found = entries(_worked(sheet, formula, moves))
        return [float((aim - found[k]) / unit) for k, (aim, unit) in aims.items()]

    first, moves = misses({}), dict.fromkeys(unknowns, fmpq(0))
    slopes = [list(map(sub, first, misses({unknown: fmpq(1)}))) for unknown in unknowns]
    for _ in range(2):  # The second round allows for the formula's curvature.
        found = _centred(slopes, misses(moves), list(moves.values()))
        moves = dict(zip(unknowns, found, strict=True))
    return Reworking(_worked(sheet, formula, moves), tuple(own), False, guessed=True)


def from_unwritten_digits(sheet: Worksheet, written: Written) -> Iterator[Reworking]:
    """For each right formula, its value at the unrounded inputs that come nearest to a claim."""
    aims = {k: (value, slack) for k, (value, slack) in written.items() if slack}
    for formula in sheet.fitting(sheet.key) if aims else ():
        with suppress(*FAILURES):
            yield _nearest(sheet, formula, aims)
