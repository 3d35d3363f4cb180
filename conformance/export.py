"""`exactgam export`: the frozen cases with their answers, as JSON that needs nothing of ours."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import cycle
from pathlib import Path
from typing import Any

from exactgam.conformance import frozen
from exactgam.errors import InputError
from exactgam.io import safe_write
from exactgam.problem import Problem
from exactgam.reference import evaluate
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.result import Enclosure
from exactgam.terms import ThinPlate
from exactgam.values import json_text
from exactgam.values.json_text import jsonable
from exactgam.values.numbers import rational_text, rounded, to_fraction
from exactgam.values.schema import suggestion

FORMAT = "exactgam-case/2"
INDEX_FORMAT = "exactgam-cases/2"

ENCLOSED_DIGITS = 40
LONGEST_FRACTION = 400
"""Characters in a rational that is written in full. A longer one is written as an enclosure."""

_MARKER = '"format": "exactgam-case'
_TINY = Decimal("1e-340")
_GUIDE = Path(frozen.__file__).with_name("README.md")


def _nested(convert: Callable[[Any], Any], value: Any) -> Any:
    return [_nested(convert, entry) for entry in value] if type(value) is list else convert(value)


def _tame(value: Any) -> Any:
    """A value far below the least double as a wider enclosure of 0, whose exponent is readable."""
    if isinstance(value, Enclosure) and max(value.mid.copy_abs(), value.rad) < _TINY:
        return Enclosure(Decimal(0), 2 * _TINY)
    return value


def _double(value: Any) -> float | None:
    """The nearest double. Dividing Python's integers rounds correctly."""
    if not isinstance(value, Enclosure):
        return None if value is None else float(to_fraction(value))
    if float(value.low) != float(value.high):
        raise Undecided(f"{value} holds a point halfway between two doubles")
    return float(value.high) or 0.0


def _exact(value: Any) -> Any:
    if value is None or isinstance(value, Enclosure):
        return jsonable(value)
    if len(text := rational_text(value)) <= LONGEST_FRACTION:
        return text
    mid = rounded(value, ENCLOSED_DIGITS)
    return jsonable(Enclosure(mid, Decimal(1).scaleb(mid.adjusted() + 1 - ENCLOSED_DIGITS)))


def _expected(exact: Any, allowance: frozen.Allowance, digits: float) -> dict[str, Any]:
    scales = cycle(allowance.scale)

    def tolerance(value: float | None) -> float | None:
        share = 10.0**-digits * next(scales)
        if value is None:
            return None
        return float(rounded(Fraction(share + allowance.slack + 4 * math.ulp(value)), 3))

    exact = _nested(_tame, exact)
    value = _nested(_double, exact)
    return {"value": value, "tolerance": _nested(tolerance, value), "exact": _nested(_exact, exact)}


def _is_rational(problem: Problem) -> bool:
    parts = (part for term in problem.terms for part in term.marginals)
    return problem.least_squares and not any(isinstance(part, ThinPlate) for part in parts)


def problem_of(case: Mapping[str, Any]) -> Problem:
    """The problem in an exported case of any format, as `json.load` reads it."""
    if case.get("format") not in (FORMAT, "exactgam-case/1"):
        raise InputError(f"the format is {case.get('format')!r:.60}, not {FORMAT!r}")
    return Problem.parse(frozen.with_constraints(case["problem"]))


def answered(case: frozen.Frozen, digits: int) -> dict[str, Any]:
    """A frozen case with its answers, and with tolerances for so many digits."""
    problem = Problem.parse(case.problem)
    select = problem.options and problem.options.select
    # Whatever method a case asks for, the answer is the minimiser.
    result = evaluate(
        problem.replace(options={"select": select}),
        digits=ENCLOSED_DIGITS,
        keys=["unique", *case.allowances],
        arithmetic="rational" if _is_rational(problem) and not select else "auto",
    )
    if result.status == "undecided":
        raise Undecided(f"{case.id}: {result.message}")
    # A criterion is flat at its minimum, so a search for that is held to half the digits.
    asked = digits / 2 if select else digits
    return {
        "format": FORMAT,
        "id": case.id,
        "check": case.check,
        "regimes": list(case.regimes),
        "digits": digits,
        "problem": case.problem,
        "status": result.status,
        "unique": None if select else result.unique,
        "expected": {
            name: _expected(getattr(result, name), allowance, asked)
            for name, allowance in case.allowances.items()
        },
    }


def _case_text(case: dict[str, Any]) -> str:
    """A line for each key and each quantity. The problem's doubles are written out in full."""
    problem = json_text.Written(json_text.dumps(case["problem"], single=json_text.exact))
    return json_text.dumps(case | {"problem": problem}, depth=2) + "\n"


def _index_text(cases: list[frozen.Frozen], digits: int) -> str:
    head = {"format": INDEX_FORMAT, "version": frozen.VERSION, "digits": digits, "licence": "MIT"}
    rows = ({"id": c.id, "file": _file(c), "check": c.check, "regimes": c.regimes} for c in cases)
    return json_text.dumps(head | {"cases": list(rows)}, depth=2) + "\n"


def _file(case: frozen.Frozen) -> str:
    return f"cases/{case.id}.json"


def _selected(having: Iterable[str], without: Iterable[str]) -> list[frozen.Frozen]:
    wanted, unwanted = (
        {names} if isinstance(names, str) else {*names} for names in (having, without)
    )
    labelled = [(c, {c.check, c.check.partition(".")[0], *c.regimes}) for c in frozen.cases()]
    known = sorted({label for _, labels in labelled for label in labels})
    for name in sorted((wanted | unwanted) - set(known)):
        raise InputError(f"no case has the label {name!r:.60}: {suggestion(name, known)}")
    cases = [case for case, labels in labelled if wanted <= labels and not unwanted & labels]
    if not cases:
        raise InputError("no case has just these labels")
    return cases


def export(
    folder: str | os.PathLike[str],
    *,
    digits: int = 6,
    having: Iterable[str] = (),
    without: Iterable[str] = (),
    track: Callable[[list[frozen.Frozen]], Iterable[frozen.Frozen]] = iter,
) -> list[Path]:
    """Write the frozen cases into a folder, with an index and a guide, and return their paths.

    A case's labels are its check, that check's topic and its regimes. It is written if it has all
    those in `having` and none in `without`. `track` walks through the cases, to show progress.

    >>> paths = export("cases", having=["linear", "poisson"])
    >>> {path.suffix for path in paths}
    {'.json'}
    """
    if not 1 <= digits <= 15:
        raise InputError(f"digits must be from 1 to 15, not {digits}")
    cases = _selected(having, without)
    paths = {case.id: Path(folder, _file(case)) for case in cases}
    index, guide = Path(folder, "index.json"), Path(folder, _GUIDE.name)
    for path in (index, guide, *paths.values()):
        safe_write.check_writable(path, _MARKER)
    for case in track(cases):
        safe_write.write(paths[case.id], _case_text(answered(case, digits)), _MARKER)
    safe_write.write(guide, _GUIDE.read_bytes(), _MARKER)
    safe_write.write(index, _index_text(cases, digits), _MARKER)
    return list(paths.values())
