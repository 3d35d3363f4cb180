"""The protocol's JSON Schemas. `python -m exactgam.conformance.schemas DIR` writes them."""

import json
import sys
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, RootModel

from exactgam.conformance.subjects.protocol import Description, Reply
from exactgam.problem import Options, Problem


class Describe(BaseModel):
    """Asks for a description. It may come at any time, and any number of times."""

    op: Literal["describe"]


class FitOptions(Options):
    """A problem's options, and `tighten` for a subject that declares `tightens`."""

    tighten: bool = False


class Fit(BaseModel):
    """Asks for a fit. `options` goes only to a subject that declares them."""

    op: Literal["fit"]
    problem: Problem
    options: FitOptions | None = None


class Request(RootModel[Describe | Fit]):
    """A line that a subject reads."""


def schemas() -> dict[str, str]:
    """The text of each schema, by file name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{model.__name__.lower()}.schema.json": json.dumps(
            dialect | model.model_json_schema(), indent=1, ensure_ascii=False
        )
        + "\n"
        for model in (Request, Description, Reply)
    }


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(sys.argv[1], name).write_text(text, encoding="utf-8")
