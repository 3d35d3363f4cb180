"""Columns of long integers as base-2¹⁶ digits, so that NumPy multiplies and sums them exactly.

The top limb is signed and the others are not. A product of two limbs is below 2³² in size, so every
partial sum of `MOST_ROWS` of them is an integer that a double holds, in whatever order BLAS adds.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgam.errors import LimitError
from exactgam.limits import MAX_EXACT_BITS
from exactgam.values.columns import Column, is_array

Array = NDArray[Any]
"""A NumPy array; one of integers of any length has the object dtype."""

MOST_ROWS = 2**14


def afford(bits: int) -> None:
    """Refuse integers that would take this many bits in all."""
    if bits > MAX_EXACT_BITS:
        raise LimitError(
            f"the exact powers of the data would take over {MAX_EXACT_BITS // 2**23} MB, "
            "which is the reference's limit; the CPU engine takes more"
        )


def integers(values: Column) -> tuple[Array, int]:
    """A numeric column as integers over one common denominator."""
    if not is_array(values):
        scale = 1
        for denominator in {value.denominator for value in values}:
            scale = math.lcm(scale, denominator)
            afford(scale.bit_length() * len(values))
        return np.array([v.numerator * (scale // v.denominator) for v in values], object), scale
    fractions, exponents = np.frexp(values)
    whole = np.ldexp(fractions, 53).astype(np.int64)
    spare = np.maximum(np.frexp((whole & -whole).astype(float))[1] - 1, 0)
    exponents = np.where(whole == 0, 0, exponents - 53 + spare)
    shift = max(-int(exponents.min()), 0)
    afford((shift + int(exponents.max()) + 53) * len(values))
    return (whole >> spare).astype(object) << (exponents + shift).astype(object), 1 << shift


def magnitude(values: Array) -> int:
    """The least b with every |value| < 2ᵇ."""
    return int(max(values.max(), -values.min())).bit_length()


def split(values: Array, bits: int) -> Array:
    """The limbs of integers below 2^bits in size: a row for each place, the lowest first."""
    count = bits // 16 + 1
    data = b"".join([value.to_bytes(2 * count, "little", signed=True) for value in values])
    limbs = np.frombuffer(data, "<u2").reshape(-1, count).T.astype(np.int32, order="C")
    limbs[-1] = np.frombuffer(data, "<i2")[count - 1 :: count]
    return limbs


def multiply(a: Array, b: Array, bits: int) -> Array:
    """The limbs of the entrywise product, which is known to be below 2^bits in size."""
    sums = np.zeros((len(a) + len(b), a.shape[1]), np.int64)
    for place, limb in enumerate(b.astype(np.int64)):
        sums[place : place + len(a)] += a * limb
    for place in range(len(sums) - 1):
        sums[place + 1] += sums[place] >> 16
        sums[place] &= 0xFFFF
    limbs = sums[: bits // 16 + 1].astype(np.int32)
    # Any higher place only repeats the sign, which two's complement also puts in this one.
    limbs[-1] = limbs[-1].astype(np.int16)
    return limbs


def join(sums: Array) -> Sequence[int]:
    """Σ sums[k, a, b]·2^(16(a + b)) for each k."""
    count, height, width = sums.shape
    digits = np.zeros((count, height + width - 1), np.int64)
    for a in range(height):
        digits[:, a : a + width] += sums[:, a].astype(np.int64)
    value = np.zeros(count, object)
    for digit in digits.T[::-1]:
        value = (value << 16) + digit.astype(object)
    return list(value)
