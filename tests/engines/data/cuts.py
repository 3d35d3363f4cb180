"""Data cut into partitions, and the agreement that a partitioned fit must reach."""

from itertools import pairwise

import dask.array as da
import dask.dataframe as dd
import numpy as np
from numpy.testing import assert_allclose


def array_in(values, *sizes):
    return da.from_array(values, chunks=(sizes, *[1] * (values.ndim - 1)))


def frame_in(data, *sizes):
    assert sum(sizes) == len(data)
    parts = [data.iloc[begin:end] for begin, end in pairwise(np.cumsum([0, *sizes]))]
    return dd.from_map(lambda part: part, parts, meta=data.iloc[:0])


def assert_same_fit(spread, whole, rows, offset=None):
    """The same knots and levels, and 12 digits of the fitted values and the EDF."""
    ones = [1] * len(whole.model_.lambdas)
    assert spread.model_.with_lambdas(ones) == whole.model_.with_lambdas(ones)
    fitted = whole.predict(rows, offset)
    assert_allclose(spread.predict(rows, offset), fitted, rtol=0, atol=1e-12 * abs(fitted).max())
    assert_allclose(spread.edf_, whole.edf_, rtol=1e-12)
