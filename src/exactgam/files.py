"""Problem files, in JSON or TOML. Every number in one is read and written exactly."""

import json
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.result import jsonable


def read(path: str | Path) -> Any:
    """The content of a JSON or TOML file, with decimals as `Decimal`."""
    path = Path(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
        reader: Any = tomllib if path.suffix.lower() == ".toml" else json
        return reader.loads(text, parse_float=Decimal)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def load(path: str | Path) -> Problem:
    """The problem in a file."""
    return Problem.parse(read(path))


def dumps(problem: Problem) -> str:
    """The text of a JSON problem file that loads as the same problem."""
    return json.dumps(jsonable(problem.model_dump(by_alias=True, exclude_none=True)))
