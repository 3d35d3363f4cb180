"""The four operations on arrays of double-double numbers, in one loop."""

from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.simd import kernel, step, times, two_sum

ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)

_two_sum = step(two_sum)


@step
def _sum(ah: float, al: float, bh: float, bl: float) -> tuple[float, float]:
    total, error = _two_sum(ah, bh)
    return _two_sum(total, error + (al + bl))


@kernel
def apply(operation: int, ah: Floats, al: Floats, bh: Floats, bl: Floats) -> None:
    """Overwrite a with a + b, a − b, a·b or a/b."""
    if operation <= SUBTRACT:
        sign = 1.0 if operation == ADD else -1.0
        for i in range(len(ah)):
            ah[i], al[i] = _sum(ah[i], al[i], sign * bh[i], sign * bl[i])
    elif operation == MULTIPLY:
        for i in range(len(ah)):
            product, error = times(ah[i], al[i], bh[i], bl[i])
            ah[i], al[i] = _two_sum(product, error)
    else:
        for i in range(len(ah)):
            first = ah[i] / bh[i]
            product, error = times(-first, 0.0, bh[i], bl[i])
            ah[i], al[i] = _two_sum(first, _sum(ah[i], al[i], product, error)[0] / bh[i])
