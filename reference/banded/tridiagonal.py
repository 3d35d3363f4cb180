"""Symmetric banded equations in balls, by block cyclic reduction.

A banded matrix is block tridiagonal. Eliminating every other block leaves a block tridiagonal
matrix of half the size, and so on. Each value then depends on a chain of only log n steps, so the
balls stay narrow; in a factorisation row by row they would widen by some factor at every row.
"""

from collections.abc import Iterable, Sequence

from flint import arb, arb_mat

from exactgam.reference.arithmetic.linalg import Scalar


class Banded:
    """A symmetric matrix, as its blocks on the `diagonal` and those `beside` them on the right.

    The last block is padded with zeros.
    """

    def __init__(self, size: int, diagonal: list[arb_mat], beside: list[arb_mat]) -> None:
        self.size, self.diagonal, self.beside = size, diagonal, beside
        self.width: int = diagonal[0].nrows()

    @classmethod
    def of(cls, size: int, width: int, entries: Iterable[tuple[int, int, Scalar]]) -> "Banded":
        """The sum of the entries (i, j, value), none more than `width` from the diagonal."""
        count = -(-size // width)
        diagonal = [arb_mat(width, width) for _ in range(count)]
        beside = [arb_mat(width, width) for _ in range(count - 1)]
        for i, j, value in entries:
            (block, row), (other, col) = divmod(i, width), divmod(j, width)
            if other >= block:
                (diagonal if other == block else beside)[block][row, col] += value
        return cls(size, diagonal, beside)

    def __getitem__(self, place: tuple[int, int]) -> arb:
        (block, row), (other, col) = divmod(min(place), self.width), divmod(max(place), self.width)
        return (self.diagonal if other == block else self.beside)[block][row, col]

    def plus(self, factor: Scalar, other: "Banded") -> "Banded":
        """This matrix plus a multiple of another."""
        diagonal, beside = (
            [a + b * factor for a, b in zip(mine, theirs, strict=True)]
            for mine, theirs in ((self.diagonal, other.diagonal), (self.beside, other.beside))
        )
        return Banded(self.size, diagonal, beside)

    def inner(self, other: "Banded") -> arb:
        """tr(AB), to which only the band of B contributes."""
        on, off = (
            sum(((a.transpose() * b).trace() for a, b in zip(mine, theirs, strict=True)), arb(0))
            for mine, theirs in ((self.diagonal, other.diagonal), (self.beside, other.beside))
        )
        return on + 2 * off


class Reduction:
    """The elimination of a positive definite `Banded` matrix. Too few bits raise ZeroDivisionError.

    At each level, an odd block's unknowns are x = A⁻¹b − L·(those before) − R·(those after).
    """

    def __init__(self, matrix: Banded) -> None:
        self.size, self.width = matrix.size, matrix.width
        diagonal, beside, zero = (
            list(matrix.diagonal),
            matrix.beside,
            arb_mat(self.width, self.width),
        )
        diagonal[-1] = arb_mat(diagonal[-1])
        for i in range((self.size - 1) % self.width + 1, self.width):
            diagonal[-1][i, i] = 1
        self.levels: list[list[tuple[arb_mat, arb_mat, arb_mat]]] = []
        while len(diagonal) > 1:
            level, even, joined = [], diagonal[::2], []
            for k, block in enumerate(diagonal[1::2]):
                before, last = beside[2 * k], k + 1 == len(even)
                inverse = block.inv()
                left, right = (
                    inverse * before.transpose(),
                    zero if last else inverse * beside[2 * k + 1],
                )
                even[k] = even[k] - before * left
                if not last:
                    even[k + 1] = even[k + 1] - beside[2 * k + 1].transpose() * right
                    joined.append(-before * right)
                level.append((inverse, left, right))
            self.levels.append(level)
            diagonal, beside = even, joined
        self.top = diagonal[0].inv()

    def solve(self, values: Sequence[Scalar]) -> list[arb]:
        """H⁻¹b."""
        width, zero = self.width, arb_mat(self.width, 1)
        padded = [*values, *[0] * (-self.size % width)]
        blocks = [arb_mat(width, 1, padded[i : i + width]) for i in range(0, len(padded), width)]
        stack = []
        for level in self.levels:
            odd, blocks = blocks[1::2], blocks[::2]
            for k, (b, (_, left, right)) in enumerate(zip(odd, level, strict=True)):
                blocks[k] = blocks[k] - left.transpose() * b
                if k + 1 < len(blocks):
                    blocks[k + 1] = blocks[k + 1] - right.transpose() * b
            stack.append(odd)
        known = [self.top * blocks[0]]
        for level, odd in zip(reversed(self.levels), reversed(stack), strict=True):
            rows = zip(odd, level, known, [*known[1:], zero], strict=False)
            found = [a * b - left * x - right * z for b, (a, left, right), x, z in rows]
            known = _interleaved(known, found)
        return [entry for block in known for entry in block.entries()][: self.size]

    def inverse(self) -> Banded:
        """The band of H⁻¹."""
        zero = arb_mat(self.width, self.width)
        diagonal, beside = [self.top], list[arb_mat]()
        for level in reversed(self.levels):
            odd, links = [], []
            rows = zip(level, diagonal, [*diagonal[1:], zero], [*beside, zero], strict=False)
            for (inverse, left, right), before, after, across in rows:
                to_before = -(left * before + right * across.transpose())
                to_after = -(left * across + right * after)
                odd.append(inverse - to_before * left.transpose() - to_after * right.transpose())
                links += [to_before.transpose(), to_after]
            diagonal = _interleaved(diagonal, odd)
            beside = links[: len(diagonal) - 1]
        return Banded(self.size, diagonal, beside)


def _interleaved(even: list[arb_mat], odd: list[arb_mat]) -> list[arb_mat]:
    both = [*even, *odd]
    both[::2], both[1::2] = even, odd
    return both
