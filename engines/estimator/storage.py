"""Saved models: JSON with a version, whose arrays are doubles in Base64. Reading runs no code.

Coefficients are kept on the raw columns of `Layout`, so that predictions are the same to the bit.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.blocked.roots import AnyRoot, Root
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.data.passes import Response
from exactgam.engines.design.layout import Layout
from exactgam.engines.estimator.fitted import Fitted, KnownDetails, Statistics
from exactgam.engines.estimator.inference.details import Place, RawCorrection, places
from exactgam.engines.estimator.inference.significance import FTest, f_test
from exactgam.engines.predictor import Predictor
from exactgam.errors import InputError
from exactgam.io import safe_write
from exactgam.migration import terms_from_format_1
from exactgam.problem import Model
from exactgam.values import json_text
from exactgam.values.json_text import Json, jsonable
from exactgam.values.numbers import shown
from exactgam.values.schema import Record


def _marker(form: str) -> str:
    return f'"format": "{form.partition("/")[0]}/'


FORMAT = "exactgam-model/2"
MARKER = _marker(FORMAT)

_PIECE = 1 << 16
"""Characters of an array that are written at a time."""

Restored = TypeVar("Restored")

Packed = tuple[str] | tuple[str, str]
"""An array's little-endian doubles, row by row, and their low parts if it is double-double."""


class _Statistics(Record):
    own: Statistics


class SavedSpline(Record):
    """An O(n) smoothing spline's `Posterior`, `mean` and `RawCorrection.spline`, as `moves`.

    `curve` has four rows: the knots' weights and counts, and the values and slopes there.
    """

    term: int
    mean: float
    x: Packed
    curve: Packed
    columns: Packed
    moves: Packed


class _Private(Record):
    """The parts of a `Root` besides its shared columns. `shape` is that of `taken`."""

    values: Packed
    level: Packed
    taken: Packed
    shape: tuple[int, int, int]


class _Fit(Record):
    model: Model
    labels: tuple[str, ...]
    statistics: Statistics
    origins: dict[str, float]
    stored: dict[str, dict[str, tuple[Packed, list[int]]]] | None = None
    y_origin: float
    offset_origin: float
    places: list[Place]
    edf: list[float]
    tests: list[FTest | None]
    coefficients: list[list[float]]
    raw: Packed
    centres: Packed
    loose: Packed | None
    root: Packed
    private_root: _Private | None = None
    correction: tuple[Packed, float, list[float | None]] | None = None
    spline: SavedSpline | None = None


class Saved(Record):
    """A file's content: the estimator's `parameters`, the columns that it read, and the fit."""

    format: str
    parameters: dict[str, Any]
    features: list[str]
    named: bool
    classes: list[bool | int | float | str] | None = None
    fit: dict[str, Any]


def pack(numbers: Numbers) -> list[str]:
    """An array as it is `Packed`."""
    parts = (numbers.hi, numbers.lo) if isinstance(numbers, DoubleDouble) else (numbers,)
    return [b64encode(np.ascontiguousarray(part, "<f8").data).decode() for part in parts]


def unpack(packed: Packed, *shape: int) -> Numbers:
    """The inverse of `pack`, which refuses what is not finite."""
    parts = [np.frombuffer(b64decode(p), "<f8").astype(np.float64).reshape(shape) for p in packed]
    if not all(np.isfinite(part).all() for part in parts):
        raise InputError("an array is not finite")
    return DoubleDouble(*parts) if len(parts) == 2 else parts[0]


_LEVEL_KEYS = ("levels", "by_levels", "reference", "by_reference")


def _as_json(value: object, key: str = "") -> Json:
    """As `jsonable`, but a level that is a number stays one: as text it would be a label."""
    if isinstance(value, Mapping):
        return {name: _as_json(entry, name) for name, entry in value.items()}
    if isinstance(value, list | tuple | frozenset):
        return [_as_json(entry, key) for entry in value]
    if isinstance(value, Fraction) and key in _LEVEL_KEYS:
        return value.numerator if value.denominator == 1 else float(value)
    return jsonable(value)


def _root_record(root: AnyRoot) -> dict[str, object]:
    if not isinstance(root, Root):
        return {"root": pack(root)}
    own = {
        "values": pack(root.private),
        "level": pack(root.level.astype("f8")),
        "taken": pack(root.taken),
    }
    return {"root": pack(root.shared), "private_root": own | {"shape": root.taken.shape}}


def _root(fit: _Fit, size: int) -> AnyRoot:
    shared = unpack(fit.root, size, -1)
    if (own := fit.private_root) is None:
        return shared
    level, private = to_double(unpack(own.level, size)), unpack(own.values, size, own.shape[1])
    if not -1 <= level.min() <= level.max() < own.shape[0] or to_double(private)[level < 0].any():
        raise InputError("its covariance does not match its levels")
    return Root(shared, private, level.astype(np.int64), to_double(unpack(own.taken, *own.shape)))


def record(fitted: Fitted) -> dict[str, object]:
    """A fit as JSON data."""
    predictor, details = fitted.predictor, fitted.details
    correction, more = details.correction, {}
    if fitted.spline:
        from exactgam.engines.estimator.splines import storage

        more["spline"] = storage.record(fitted)
    return {
        "model": _as_json(fitted.model.model_dump(by_alias=True, exclude_none=True)),
        "labels": fitted.labels,
        "statistics": _as_json(asdict(fitted.statistics)),
        "origins": predictor.layout.origins,
        "stored": {
            place: {name: (pack(array), array.shape) for name, array in arrays.items()}
            for place, arrays in predictor.layout.stored.items()
            if arrays
        },
        "y_origin": predictor.response.y_origin,
        "offset_origin": predictor.response.offset_origin,
        "places": list(details.edf),
        "edf": list(details.edf.values()),
        "tests": jsonable(list(details.tests.values())),
        "coefficients": [to_double(own).tolist() for own in details.coefficients],
        "raw": pack(predictor.coefficients),
        "centres": pack(predictor.centres),
        "loose": None if fitted.loose is None else pack(fitted.loose),
        **_root_record(details.root),
        "correction": correction and (pack(correction.root), *correction[1:3]),
        **more,
    }


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a format 1 record.

    Format 1 had no constraints and no figures for single levels. It stored a test as (statistic,
    rank).
    """
    keys = dict(content)
    keys["model"] = keys["model"] | {"terms": terms_from_format_1(keys["model"]["terms"])}
    s = _Statistics.parse({"own": keys["statistics"]}).own
    known = Model.parse(keys["model"]).distribution.known_scale
    keys["tests"] = [
        f_test(wald, rank, s.scale, None if known else s.residual_df) if rank and s.scale else None
        for wald, rank in keys["tests"]
    ]
    keys["edf"] = keys.pop("term_edf")
    keys["statistics"] = replace(
        s, shortfall=None if s.converged else "backfitting ran out of sweeps"
    )
    return keys | {"places": [Place(j) for j in range(len(keys["edf"]))]}


def restore(content: dict[str, Any]) -> Fitted:
    """The fit in a `record`. Every array's size is checked, as the kernels check none."""
    own = _Fit.parse(content if "places" in content else _from_format_1(content))
    model, statistics = own.model, own.statistics
    terms = set(range(len(model.terms)))
    numeric = {name for term in model.terms for name in term.numeric_inputs}
    if (
        len({len(own.places), len(own.edf), len(own.tests)}) > 1
        or not set(map(Place, terms)) <= set(own.places) <= set(places(model))
        or len(own.labels) != len(terms)
        or len(own.coefficients) != len(terms)
        or not {*statistics.shared, *(extreme.term for extreme in statistics.extremes)} <= terms
        or not numeric <= set(statistics.ranges)
    ):
        raise InputError("its results do not match its terms")
    stored = {
        place: {name: to_double_double(unpack(p, *shape)) for name, (p, shape) in arrays.items()}
        for place, arrays in (own.stored or {}).items()
    }
    layout = Layout(model, own.origins, stored)
    response = Response.of(model, own.y_origin, own.offset_origin)
    raw, centres = unpack(own.raw, layout.size), unpack(own.centres, layout.size)
    loose = None if own.loose is None else to_double_double(unpack(own.loose, layout.size))
    details = KnownDetails(
        [np.array(c) for c in own.coefficients],
        dict(zip(own.places, own.edf, strict=True)),
        dict(zip(own.places, own.tests, strict=True)),
        _root(own, layout.size),
        own.correction
        and RawCorrection(
            to_double(unpack(own.correction[0], layout.size, -1)), *own.correction[1:]
        ),
    )
    predictor, spline = Predictor(model, layout, response, raw, centres), None
    if own.spline:
        from exactgam.engines.estimator.splines import storage

        spline, predictor = storage.restore(own.spline, predictor, details.root.shape[1])
        if correction := details.correction:
            moves = unpack(own.spline.moves, correction.root.shape[1], len(spline.counts))
            details = replace(details, correction=correction._replace(spline=to_double(moves)))
    fitted = Fitted(predictor, own.labels, statistics, loose, details, spline=spline)
    if [len(c) for c in own.coefficients] != [fitted.size(j) for j in range(len(terms))]:
        raise InputError("its results do not match its terms")
    return fitted


def _in_pieces(value: str, after: str) -> Iterator[str]:
    yield '"'
    for first in range(0, len(value), _PIECE):
        yield json_text.plain(value[first : first + _PIECE])[1:-1]
    yield '"' + after


def write(
    path: str | Path, form: str, parameters: Mapping[str, object], content: Mapping[str, object]
) -> None:
    """Write a file of the format `form`. It replaces only another of that kind."""
    head, long = {"format": form, "parameters": parameters}, []

    def single(value: object) -> str:
        """A large array is written straight to the file, in the place of a character that JSON
        never holds. Copied with each level of the text, it would take several times its size."""
        if isinstance(value, str) and len(value) > _PIECE:
            long.append(value)
            return "\0"
        return str(value) if type(value) is int else json_text.plain(value)

    first, *texts = (json_text.dumps({**head, **content}, 2, single) + "\n").split("\0")
    pieces = (piece for pair in zip(long, texts, strict=True) for piece in _in_pieces(*pair))
    encoded = (piece.encode(errors="backslashreplace") for piece in pieces)
    safe_write.write(path, first, _marker(form), encoded)


def read(path: str | Path, form: str, build: Callable[[dict[str, Any]], Restored]) -> Restored:
    """What `build` makes of a file of the format `form`, or of an earlier version of it."""
    kind, _, version = form.partition("/")
    try:
        content = json.loads(Path(path).read_bytes())
        found = content.get("format") if isinstance(content, dict) else None
        if found not in [f"{kind}/{k}" for k in range(1, int(version) + 1)]:
            raise InputError(f"its format is {shown(found)}, and this exactgam reads {form!r}")
        return build(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        AssertionError,
        RecursionError,
    ) as error:
        raise InputError(f"{path} cannot be read as a saved model: {error}") from None


def save(
    path: str | Path,
    fitted: Fitted,
    parameters: Mapping[str, object],
    features: list[str],
    named: bool,
    classes: object,
) -> None:
    """Write a model. It replaces only another saved model."""
    content = {"features": features, "named": named, "classes": classes, "fit": record(fitted)}
    write(path, FORMAT, parameters, content)


def load(path: str | Path) -> tuple[Saved, Fitted]:
    """Read a model."""
    return read(path, FORMAT, lambda content: (saved := Saved.parse(content), restore(saved.fit)))
