"""Slips that show in a value itself, whatever step it comes from."""

from collections.abc import Iterator

from flint import fmpq, fmpq_mat

from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.mistakes.worksheet import Figure, as_matrix

_FACTORS = [fmpq(k) ** power for k in (2, 3, 4, 6) for power in (1, -1)]
_INTEGRALS = {"Omega", "P", "penalty", "reinsch.R", "reinsch.K", "reinsch.roughness"}
_ROOTS = ("errors", "_norm")


def _times(figure: Figure, factors: Iterator[fmpq]) -> Figure:
    if isinstance(figure, list):
        return [_times(entry, factors) for entry in figure]
    return figure * next(factors)


def _matrix(figure: Figure) -> fmpq_mat | None:
    try:
        return as_matrix(figure)
    except (ValueError, TypeError):  # Its rows differ in length.
        return None


def distortions(
    right: Figure, written: Figure, rows: int, key: str
) -> Iterator[tuple[str, Figure]]:
    """Each slip with what it would make of the right value. `written` suggests where signs differ.

    A single number is only said to be halved, doubled, or out by a factor of the number of `rows`,
    as other ratios come about too easily by chance.

    >>> next(distortions(fmpq(2), fmpq(-1), 5, "rss"))
    ('a sign: it is reversed', -2)
    """
    true, said = entries(right), entries(written)
    if (matrix := _matrix(right)) is not None and min(matrix.nrows(), matrix.ncols()) > 1:
        yield "the matrix is transposed", matrix.transpose().tolist()
    if len(true) != len(said):
        return
    if key.endswith(_ROOTS):
        yield "the square root was not taken", _times(right, iter(true))
    flips = [fmpq(-1 if a * b < 0 else 1) for a, b in zip(true, said, strict=True)]
    if count := flips.count(-1):
        some = f"{count} {'entry has' if count == 1 else 'entries have'} the wrong one"
        whole = count == sum(map(bool, true))
        yield f"a sign: {'it is reversed' if whole else some}", _times(right, iter(flips))
    factors = _FACTORS if sum(map(bool, true)) > 1 else _FACTORS[:2]
    for factor in dict.fromkeys([*factors, fmpq(rows), fmpq(1, rows)]):
        hint = ", as from half an integral" * (2 * factor == 1 and key in _INTEGRALS)
        hint = hint or " (there are so many rows)" * (rows in (factor, 1 / factor))
        text = f"a constant factor: this is {factor} times the right value{hint}"
        yield text, _times(right, iter([factor] * len(true)))
