"""Problem files, in JSON or TOML. Every number in one is read and written exactly."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from exactgam.errors import InputError, LimitError
from exactgam.io import safe_write
from exactgam.limits import MAX_EXPONENT, MAX_FILE_BYTES, MAX_NESTING
from exactgam.migration import FILE_KEYS, FORMAT
from exactgam.problem import Model, Problem
from exactgam.values import json_text
from exactgam.values.columns import rationals
from exactgam.values.numbers import shown
from exactgam.values.schema import Record

Source = Problem | str | Path | Mapping[str, object]
"""A problem, the path of a problem file, or a mapping with a file's keys."""

MARKER = '"checksum": "exactgam-problem'

_TOO_DEEP = f"lists and tables nest deeper than the limit of {MAX_NESTING}"
_KEY_ORDER = (
    *("basis", "x", "columns", "margins", "levels", "reference", "by", "by_levels"),
    *("degree", "m", "k", "knots", "functions", "domain", "penalty", "lambda", "penalties"),
)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {shown(repeated)} is given twice")
    return table


def _integer(text: str) -> int | Decimal:
    """Python refuses to read a long int, so one is left to `exact`, which has our own limit."""
    return int(text) if len(text) < 600 else Decimal(text)


def _check_nesting(content: Any) -> None:
    layer: list[Any] = [[content]]
    for _ in range(MAX_NESTING + 1):
        entries = (e for node in layer for e in (node.values() if type(node) is dict else node))
        layer = [entry for entry in entries if type(entry) in (dict, list)]
    if layer:
        raise LimitError(_TOO_DEEP)


def _decode(data: bytes, toml: bool) -> Any:
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"the file is past the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        text = data.decode(json.detect_encoding(data))
        if toml:
            return tomllib.loads(text, parse_float=Decimal)
        return json.loads(
            text, parse_float=Decimal, parse_int=_integer, object_pairs_hook=_without_repeats
        )
    except UnicodeError as error:
        raise InputError(f"save the file as UTF-8: {error}") from None
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        line = re.search(r"line (\d+),? column \d+[^:]*$", str(error))
        near = ", in " + shown(text.split("\n")[int(line[1]) - 1].strip(" ")) if line else ""
        raise InputError(f"not valid {'TOML' if toml else 'JSON'}: {error}{near}") from None
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    except ArithmeticError:
        raise LimitError(f"an exponent is past the limit of ±{MAX_EXPONENT}") from None
    except InputError:
        raise
    except ValueError:
        raise LimitError("an integer is too long for TOML: put it in quotes") from None


def read(path: str | Path) -> Any:
    """The content of a JSON or TOML file, with decimals as `Decimal`."""
    try:
        with open(path, "rb") as file:
            content = _decode(file.read(MAX_FILE_BYTES + 1), Path(path).suffix.lower() == ".toml")
        _check_nesting(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    return content


def load(source: str | Path | Mapping[str, object], *, doubles: bool = False) -> Problem:
    """Read and validate a problem from a JSON or TOML file, or from a mapping with a file's keys.

    The path of a table is relative to the file. With `doubles`, a table too large to hold as
    rationals (see `MAX_EXACT_TABLE_ROWS`) is rounded to doubles.

    >>> load({"data": {"y": ["0.1", "1/3"]}, "response": "y", "terms": []}).data
    {'y': (Fraction(1, 10), Fraction(1, 3))}
    """
    content, folder = content_of(source)
    with naming(source):
        return problem_in(content, folder, doubles)


def content_of(source: Any) -> tuple[Any, Path]:
    """What a file holds, or else the source itself, and the folder that its paths start from."""
    return (
        (read(source), Path(source).parent) if isinstance(source, str | Path) else (source, Path())
    )


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """If the source is a file, put its name in front of any message about bad input."""
    try:
        yield
    except InputError as error:
        if not isinstance(source, str | Path):
            raise
        raise type(error)(f"{source}: {error}") from None


def problem_in(given: Any, folder: Path, doubles: bool = False) -> Problem:
    """The problem in a file's content."""
    fields = given if isinstance(given, Mapping) else {}
    paths = [key for key in ("data", "predict") if isinstance(fields.get(key), str | Path)]
    if paths:
        from exactgam.io import tables

        Problem.check_keys(key for key in fields if key not in FILE_KEYS)
        model = Model.parse({key: fields[key] for key in Model.model_fields if key in fields})
        given = dict(fields)
        for key in paths:
            names = model.inputs if key == "data" else model.predictors
            rounded = model.numeric_inputs if doubles else ()
            given[key] = tables.for_problem(folder / fields[key], names, rounded, key == "predict")
    return Problem.parse(given)


def dumps(problem: Problem, checksum: bool = False) -> str:
    """The text of a JSON problem file that loads as the same problem.

    With `checksum` it has the key by which `safe_write` knows a file that nobody has edited.
    """
    content: dict[str, object] = {"format": FORMAT}
    if checksum:
        content["checksum"] = "exactgam-problem" + safe_write.CHECKSUM
    heading = ("family", "link", "family_parameter", "response", "weights", "offset", "intercept")
    content |= {key: value for key in heading if (value := getattr(problem, key)) is not None}
    content["terms"] = keys_of(problem.terms)
    for key in ("data", "predict"):
        if table := getattr(problem, key):
            content[key] = {name: rationals(table[name]) for name in table}
    if problem.options is not None:
        options = json_text.dumps(keys_of(problem.options), single=json_text.exact)
        content["options"] = json_text.Written(options)
    if problem.claims is not None:
        content["claims"] = json_text.Written(json_text.dumps(keys_of(problem.claims), 1, _claim))
    return json_text.dumps(content, 2, json_text.exact) + "\n"


def save(problem: Problem, path: str | Path) -> None:
    """Write a JSON problem file. It replaces only one that exactgam wrote and nobody edited.

    >>> problem = load({"data": {"y": ["0.1", "1/3"]}, "response": "y", "terms": []})
    >>> save(problem, "mean.json")
    >>> load("mean.json") == problem
    True
    """
    if Path(path).suffix.lower() == ".toml":
        raise InputError(f"{path}: problem files are written as JSON")
    safe_write.write(path, dumps(problem, checksum=True), MARKER)


def keys_of(value: object) -> object:
    """A value with each record in it replaced by the keys that a file gives it."""
    if isinstance(value, Record):
        keys = {type(value).model_fields[k].alias or k: v for k, v in value if v is not None}
        if "penalties" in keys:
            keys.pop("lambda", None)
        value = {key: keys[key] for key in _KEY_ORDER if key in keys} | keys
    if isinstance(value, Mapping):
        return {key: keys_of(entry) for key, entry in value.items()}
    return list(map(keys_of, value)) if isinstance(value, list | tuple) else value


def _claim(value: object) -> str:
    """A claim keeps its form, since 1/2 claims more than 0.5 does."""
    return json_text.exact(value) if isinstance(value, Decimal) else json_text.plain(value)
