"""The arrays of a fit file. Each stands in the JSON or in a NumPy file beside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from exactgam.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class OnDisk:
    """A matrix in a .npy file. Only the rows that are asked for are ever in memory."""

    path: Path
    shape: tuple[int, ...]

    def __getitem__(self, rows: Indices) -> Floats:
        # The map is closed at once, or the pages that it has touched would add up to the file.
        return np.asarray(np.load(self.path, mmap_mode="r")[rows], float)


AnyMatrix: TypeAlias = Floats | OnDisk | scipy.sparse.csr_array


def take_rows(matrix: AnyMatrix, rows: Indices) -> Floats:
    """Some rows of a matrix, dense and in memory."""
    part = matrix[rows]
    return part if isinstance(part, np.ndarray) else np.asarray(part.toarray())


def dense(matrix: AnyMatrix) -> Floats:
    """The whole matrix, dense and in memory."""
    return take_rows(matrix, np.arange(matrix.shape[0]))


def _mapped(name: str, info: ValidationInfo) -> tuple[Path, Floats]:
    if not (folder := (info.context or {}).get("folder")):
        raise InputError("expected numbers: only a fit file on disk may name another file")
    path = Path(folder, name)
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except (ValueError, EOFError):
        raise InputError(f"{name} is cut short, or is no .npy file of numbers") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} holds {array.dtype}, not real numbers")
    return path, array


def _numbers(given: object) -> Floats:
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError("expected numbers, in lists of equal length") from None


def _vector(given: object, info: ValidationInfo) -> Floats:
    array = np.array(_mapped(given, info)[1], float) if isinstance(given, str) else _numbers(given)
    if array.ndim > 1:
        raise InputError(f"expected a list of numbers, not an array of shape {array.shape}")
    return np.atleast_1d(array)


def _sparse(given: Mapping[str, object], info: ValidationInfo) -> scipy.sparse.csr_array:
    keys = ("shape", "rows", "columns", "values")
    if set(given) != set(keys):
        raise InputError(f"a sparse matrix has the keys {', '.join(keys)}")
    *whole, values = (_vector(given[key], info) for key in keys)
    if any(not np.all((abs(part) < 2**31) & (part == np.rint(part))) for part in whole):
        raise InputError("a sparse matrix's shape, rows and columns must be whole numbers")
    shape, rows, columns = (part.astype(np.intp) for part in whole)
    if len(shape) != 2 or shape.max() > 1000 * (len(values) + 10):
        raise InputError("a sparse matrix's shape must be two numbers, in keeping with its entries")
    return scipy.sparse.csr_array((values, (rows, columns)), shape=tuple(shape))


def _matrix(given: object, info: ValidationInfo) -> AnyMatrix:
    matrix: AnyMatrix
    if isinstance(given, str):
        path, array = _mapped(given, info)
        matrix = OnDisk(path, array.shape)
    elif isinstance(given, Mapping):
        matrix = _sparse(given, info)
    elif scipy.sparse.issparse(given):
        matrix = scipy.sparse.csr_array(given, dtype=float)
    else:
        matrix = given if isinstance(given, OnDisk) else _numbers(given)
    if len(matrix.shape) != 2 or 0 in matrix.shape:
        raise InputError(f"expected a list of rows, not an array of shape {matrix.shape}")
    return matrix


Vector = Annotated[Floats, PlainValidator(_vector), WithJsonSchema({"type": ["array", "string"]})]
Matrix = Annotated[
    AnyMatrix, PlainValidator(_matrix), WithJsonSchema({"type": ["array", "string", "object"]})
]
