"""Saved models: JSON with a version, whose arrays are doubles in Base64. Reading runs no code.

Coefficients are kept on the raw columns of `Layout`, so that predictions are the same to the bit.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double
from exactgam.engines.data.passes import Response
from exactgam.engines.design.kernel_plan import Layout
from exactgam.engines.estimator.fitted import Details, Fitted, Statistics
from exactgam.engines.predictor import Predictor
from exactgam.errors import InputError
from exactgam.io import safe_write
from exactgam.problem import Model
from exactgam.result import jsonable
from exactgam.values.numbers import shown
from exactgam.values.schema import Record


def _marker(form: str) -> str:
    return f'"format": "{form.partition("/")[0]}/'


FORMAT = "exactgam-model/1"
MARKER = _marker(FORMAT)

Restored = TypeVar("Restored")

Packed = tuple[str] | tuple[str, str]
"""An array's little-endian doubles, row by row, and their low parts if it is double-double."""


class _Fit(Record):
    model: Model
    labels: tuple[str, ...]
    statistics: Statistics
    origins: dict[str, float]
    y_origin: float
    offset_origin: float
    term_edf: list[float]
    tests: list[tuple[float, int]]
    coefficients: list[list[float]]
    raw: Packed
    centres: Packed
    loose: Packed | None
    root: Packed


class Saved(Record):
    """A file's content: the estimator's `parameters`, the columns that it read, and the fit."""

    format: str
    parameters: dict[str, Any]
    features: list[str]
    named: bool
    fit: dict[str, Any]


def pack(numbers: Numbers) -> list[str]:
    """An array as it is `Packed`."""
    parts = (numbers.hi, numbers.lo) if isinstance(numbers, DoubleDouble) else (numbers,)
    return [b64encode(part.astype("<f8").tobytes()).decode() for part in parts]


def unpack(packed: Packed, *shape: int) -> Numbers:
    """The inverse of `pack`, which refuses what is not finite."""
    parts = [np.frombuffer(b64decode(p), "<f8").astype(np.float64).reshape(shape) for p in packed]
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("an array is not finite")
    return DoubleDouble(*parts) if len(parts) == 2 else parts[0]


def record(fitted: Fitted) -> dict[str, Any]:
    """A fit as JSON data."""
    predictor, details = fitted.predictor, fitted.details
    return {
        "model": jsonable(fitted.model.model_dump(by_alias=True, exclude_none=True)),
        "labels": fitted.labels,
        "statistics": jsonable(fitted.statistics),
        "origins": predictor.layout.origins,
        "y_origin": predictor.response.y_origin,
        "offset_origin": predictor.response.offset_origin,
        "term_edf": details.edf,
        "tests": details.tests,
        "coefficients": [to_double(own).tolist() for own in details.coefficients],
        "raw": pack(predictor.coefficients),
        "centres": pack(predictor.centres),
        "loose": None if fitted.loose is None else pack(fitted.loose),
        "root": pack(details.root),
    }


def restore(content: dict[str, Any]) -> Fitted:
    """The fit in a `record`. Every array's size is checked, as the kernels check none."""
    own = _Fit.parse(content)
    model, statistics = own.model, own.statistics
    counts = {len(listed) for listed in (own.labels, own.term_edf, own.tests, model.terms)}
    numeric = {name for term in model.terms for name in term.numeric_inputs}
    if (
        len(counts) > 1
        or [len(c) for c in own.coefficients] != [term.size for term in model.terms]
        or not set(statistics.shared) <= set(range(len(model.terms)))
        or not numeric <= set(statistics.ranges)
    ):
        raise InputError("its results do not match its terms")
    layout = Layout(model, own.origins)
    response = Response.of(model, own.y_origin, own.offset_origin)
    raw, centres = unpack(own.raw, layout.size), unpack(own.centres, layout.size)
    loose = None if own.loose is None else unpack(own.loose, layout.size)
    coefficients = [np.array(c) for c in own.coefficients]
    details = Details(coefficients, own.term_edf, own.tests, unpack(own.root, layout.size, -1))
    predictor = Predictor(model, layout, response, raw, centres)
    return Fitted(predictor, own.labels, statistics, loose, lambda: details)


def _plain(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(v) for v in value] if isinstance(value, list | tuple) else jsonable(value)


def write(path: str | Path, form: str, parameters: dict[str, Any], content: dict[str, Any]) -> None:
    """Write a file of the format `form`. It replaces only another of that kind."""
    head = {"format": form, "parameters": {key: _plain(v) for key, v in parameters.items()}}
    safe_write.write(path, json.dumps(head | content, indent=1) + "\n", _marker(form))


def read(path: str | Path, form: str, build: Callable[[dict[str, Any]], Restored]) -> Restored:
    """What `build` makes of a file of the format `form`."""
    try:
        content = json.loads(Path(path).read_bytes())
        found = content.get("format") if isinstance(content, dict) else None
        if found != form:
            raise InputError(f"its format is {shown(found)}, and this exactgam reads {form!r}")
        return build(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, LookupError, ArithmeticError, AssertionError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a saved model: {error}") from None


def save(
    path: str | Path, fitted: Fitted, parameters: dict[str, Any], features: list[str], named: bool
) -> None:
    """Write a model. It replaces only another saved model."""
    write(path, FORMAT, parameters, {"features": features, "named": named, "fit": record(fitted)})


def load(path: str | Path) -> tuple[Saved, Fitted]:
    """Read a model."""
    return read(path, FORMAT, lambda content: (saved := Saved.parse(content), restore(saved.fit)))
