"""Checking worked examples: the function behind `exactgam verify`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exactgam import files
from exactgam.errors import InputError
from exactgam.numbers import shown
from exactgam.problem import Problem
from exactgam.reference.verify.derivation import steps
from exactgam.reference.verify.marking import Marker
from exactgam.reference.verify.report import Example, Mark, Verification
from exactgam.reference.verify.sheets import MatrixFile, ProblemSheet, Sheet

__all__ = ["EXAMPLES", "Example", "Mark", "Verification", "steps", "verify"]

EXAMPLES = Path(__file__).parent / "examples"
"""The built-in worked examples. The first line of each is its title."""

Source = Problem | str | Path | Mapping[str, Any]


def _marks(sheet: Sheet, claims: Mapping[str, Any] | None) -> tuple[Mark, ...]:
    marker = Marker(sheet, claims or {})
    return tuple(map(marker.mark, marker.claims))


def _example(source: Source, name: str | None = None) -> Example:
    if not isinstance(source, Problem | str | Path | Mapping):
        raise InputError(f"expected a problem, a path or a mapping but found {shown(source)}")
    path = str(source) if isinstance(source, str | Path) else None
    content = files.read(path) if path is not None else source
    matrices = isinstance(content, Mapping) and "matrices" in content
    problem = source if matrices or isinstance(source, Problem) else files.load(source)
    try:
        if isinstance(problem, Problem):
            marks = _marks(ProblemSheet(problem), problem.claims)
        else:
            file = MatrixFile.parse(content)
            marks = _marks(file.sheet(), file.claims)
    except InputError as error:
        raise type(error)(f"{path}: {error}" if path else str(error)) from None
    return Example(name or path or "claims", marks)


def verify(*sources: Source) -> Verification:
    """Check the `claims` of files, mappings or problems; with none, the built-in examples.

    An integer, a fraction or a formula must equal the true value, and a decimal must be the true
    value rounded to the digits shown. Bad input, an unknown key included, raises `InputError`.
    """
    if sources:
        return Verification(tuple(map(_example, sources)))
    titles = {path: path.read_text("utf-8").partition("\n")[0] for path in EXAMPLES.glob("*.toml")}
    named = (_example(path, titles[path].removeprefix("# ")) for path in sorted(titles))
    return Verification(tuple(named))
