"""Names for the kinds of array that the engines pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]

Numbers = Any
"""`Floats` or `DoubleDouble`. Code that only adds, multiplies and indexes serves both."""

OnDevice = Any
"""A float64 array of a device's own namespace: NumPy's or CuPy's."""

EPSILON = 2.0**-53
"""The relative error of one rounding to a double."""

DD_EPSILON = 2.0**-102
"""The error of one double-double operation, relative to the size of its operands."""
