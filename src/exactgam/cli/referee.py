"""`exactgam referee`: how good a problem's λ are."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from exactgam.errors import InputError


def referee(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem file, in JSON or TOML.")],
    criterion: Annotated[
        str | None, Option(help="Also give the gap to the best gcv, gcv_per_term, ubre or reml.")
    ] = None,
    nearby: Annotated[bool, Option("--nearby", help="Only go downhill from the file's λ.")] = False,
    digits: Annotated[int, Option(min=1, help="Digits to certify and print.")] = 12,
    as_json: Annotated[bool, Option("--json", help="Print the enclosures, as JSON.")] = False,
) -> None:
    """Give GCV, UBRE and REML at a problem's λ, with their slopes in log λ."""
    from exactgam import load, reference
    from exactgam.result import jsonable

    if nearby and not criterion:
        raise InputError("--nearby needs a --criterion to go down")
    problem = load(file)
    scores = reference.criteria(problem, digits=digits)
    name: Any = criterion
    found = reference.gap(problem, name, nearby=nearby, digits=digits) if criterion else None
    if as_json:
        print(json.dumps(jsonable({"criteria": scores, "gap": found})))
        return
    lines = {"λ": list(problem.lambdas)}
    for label, score in [("gcv", scores.gcv), ("ubre", scores.ubre), ("reml", scores.reml)]:
        lines |= {label: [score.value], f"{label} slope": score.gradient or []}
    if found:
        best = found.optimum
        lines |= {"best λ": best.lambdas, f"best {name}": [best.value], "gap": [found.gap]}
    for label, values in lines.items():
        if values:
            print(f"{label:19}", *(_decimal(value, digits) for value in values))
    if found:
        print(found.optimum.message)


def _decimal(value: Any, digits: int) -> str:
    """Only digits that are certain: a gap, being a difference, may have few or none."""
    from exactgam.result import Enclosure

    if value is None:
        return "undefined"
    if not isinstance(value, Enclosure):
        return f"{float(value):.{digits}g}" if abs(value) < 1e300 else str(value)
    if value.rad and value.low <= 0 <= value.high:
        return f"0 ± {2 * value.rad:.0e}"
    certain = value.mid.adjusted() - value.rad.adjusted() - 1 if value.rad else digits
    return f"{value.mid:.{max(min(digits, certain), 1)}g}"
