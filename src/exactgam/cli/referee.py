"""`exactgam referee`: how good a problem's λ are."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from exactgam.errors import InputError
from exactgam.result import Enclosure, Value


def referee(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem file, in JSON or TOML.")],
    criterion: Annotated[
        str | None, Option(help="Also give the gap to the best by a criterion, such as reml.")
    ] = None,
    nearby: Annotated[bool, Option("--nearby", help="Only go downhill from the file's λ.")] = False,
    prove: Annotated[
        bool, Option("--prove", help="Take minutes, if need be, to prove two or three λ global.")
    ] = False,
    digits: Annotated[int, Option(min=1, help="Digits to certify and print.")] = 12,
    as_json: Annotated[bool, Option("--json", help="Print the enclosures, as JSON.")] = False,
) -> None:
    """Give GCV, UBRE, REML and ML at a problem's λ, with their slopes in log λ."""
    from exactgam import load, reference
    from exactgam.values.json_text import jsonable

    if nearby and not criterion:
        raise InputError("--nearby needs a --criterion to search downhill on")
    problem = load(file)
    scores = reference.criteria(problem, loocv=criterion == "loocv", digits=digits)
    name: Any = criterion
    found = (
        reference.gap(problem, name, nearby=nearby, prove=prove, digits=digits)
        if criterion
        else None
    )
    if as_json:
        print(json.dumps(jsonable({"criteria": scores, "gap": found})))
        return
    lines: dict[str, Sequence[Value]] = {"λ": problem.lambdas}
    for label in ("gcv", "ubre", "reml", "ml", "loocv"):
        if score := getattr(scores, label):
            lines |= {label: [score.value], f"{label} slope": score.gradient or []}
    if found:
        best = found.optimum
        lines |= {"best λ": best.lambdas, f"best {name}": [best.value], "gap": [found.gap]}
    for label, values in lines.items():
        if values:
            print(f"{label:19}", *(_decimal(value, digits) for value in values))
    if found:
        print(found.optimum.message)


def _decimal(value: Value, digits: int) -> str:
    """Only digits that are certain: a gap, being a difference, may have few or none."""
    if value is None:
        return "undefined"
    if not isinstance(value, Enclosure):
        return f"{float(value):.{digits}g}" if -1e300 < value < 1e300 else str(value)
    if value.rad and value.low <= 0 <= value.high:
        return f"0 ± {2 * value.rad:.0e}"
    certain = value.mid.adjusted() - value.rad.adjusted() - 1 if value.rad else digits
    return f"{value.mid:.{max(min(digits, certain), 1)}g}"
