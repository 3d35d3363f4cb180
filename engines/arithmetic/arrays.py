"""Names for the kinds of array that the engines pass around."""

from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from exactgam.engines.arithmetic.double_double import DoubleDouble

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.int64]

Numbers: TypeAlias = Union[Floats, "DoubleDouble"]
"""An array in either precision. Code that only adds, multiplies and indexes serves both."""

OnDevice = Floats
"""An array of a device's own namespace. CuPy's arrays have the interface of NumPy's."""

EPSILON = 2.0**-53
"""The relative error of one rounding to a double."""

DD_EPSILON = 2.0**-102
"""The error of one double-double operation, relative to the size of its operands."""
