"""48 published model calls, fitted here and by mgcv: do they agree, and how long does each take?

    uv run python benchmarks/published.py [--cache FOLDER] [NUMBER ...]

The calls and most tables are in ../shared/data/published. R's answers are kept in the cache, so a
second run fits only ours. Prints a Markdown table, with times in CPU seconds. The gap is the
largest difference between the two linear predictors, in the peer's standard errors. Where it is
over 1%, the two fits' criteria are compared.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

import exactgam
from exactgam import engines, reference

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"
REFERENCE_ENTRIES = 1_000_000
"""Rows × coefficients past which the reference is too slow for this script."""

FAMILIES = {"gamma/log": "Gamma(link=log)", "quasi": "quasi(variance=mu)"}


@dataclass
class Call:
    """A row of calls.tsv. `ours` and `theirs` are the same options, in the two spellings."""

    table: str
    ours: dict = field(default_factory=dict)
    theirs: str = 'method="REML"'
    formula: str = ""
    factors: tuple = ()
    peer: str = "gam"
    source: str = ""
    family: str = ""


def with_knots(table, name, knots):
    theirs = f'method="REML", knots=list({name}=c({", ".join(map(repr, knots))}))'
    return Call(table, {"knots": {name: knots}}, theirs)


WAGE_TOUR = 'wage ~ s(year, bs="ps", k=20) + s(age, bs="ps", k=20) + education'
CHICAGO_TOUR = (
    'death ~ s(time, bs="ps", k=200) + te(o3median, tmpd, bs="ps", k=10)'
    ' + s(pm10median, bs="ps", k=20)'
)
SETTINGS = [
    *(Call("trees") for _ in range(2)),
    Call("trees", {"select": "gcv", "gamma": 1.4}, "gamma=1.4"),
    *(Call(table) for table in ["trees"] * 2 + ["brain"] * 3),
    Call("wesdr", {"select": "ml", "shrink": True}, 'method="ML", select=TRUE'),
    *map(Call, ["chicago", "mack", "bird"]),
    Call("cairo", {"rho": 0.6}),
    Call("sitka", factors=("id.num",)),
    *map(Call, ["mcycle", "hubble"]),
    with_knots("co2s", "month", np.linspace(1, 13, 10).tolist()),
    *map(Call, ["mcycle", "normal", "normal", "by_number", "by_factor", "by_factor", "rail"]),
    *map(Call, ["nb", "beta"]),
    Call("noise", {"shrink": True}, 'method="REML", select=TRUE'),
    *map(Call, ["mcycle", "mpg", "mpg", *["meuse"] * 4, "csale", "CO2"]),
    with_knots("bird_move", "week", [0, 52]),
    Call("CO2"),
    with_knots("bird_move", "week", [0, 52]),
    Call("CO2"),
    with_knots("daphnia", "day", [0, 365]),
    Call("Wage"),
    Call("Wage", theirs="", peer="gam::gam"),
    Call("Wage"),
    Call("Wage", formula=WAGE_TOUR),
    Call("chicago", formula=CHICAGO_TOUR),
    Call("trees", formula='Volume ~ s(Height, bs="ps", shape="increasing")', peer=""),
    Call("mcycle", formula="accel ~ s(times)"),
]


def calls():
    """Each call, with the formula and the family that calls.tsv gives it."""
    with open(DATA / "published" / "calls.tsv", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for call, row in zip(SETTINGS, rows, strict=True):
        call.source, call.family = row["source"], FAMILIES.get(row["family"], row["family"])
        call.formula = call.formula or row["formula"].partition("  [")[0]
    return SETTINGS


def with_thin_plates(formula):
    """The formula with mgcv's default basis written out, since ours is `cr`."""

    def explicit(match):
        inside = match[1]
        return match[0] if re.search(r"bs *=|df *=|, *\d+$", inside) else f's({inside}, bs="tp")'

    return re.sub(r"\bs\(((?:[^()]|\([^()]*\))*)\)", explicit, formula)


def run_r(function, *arguments):
    command = f"{function}({', '.join(arguments)})"
    source = f"source({json.dumps(str(HERE / 'published.R'))})"
    subprocess.run(["Rscript", "-e", source, "-e", command], check=True)


def table_path(name, cache):
    for folder in (DATA / "published", DATA, cache):
        if (path := folder / f"{name}.csv").exists():
            return path
    run_r("write_table", json.dumps(name), json.dumps(str(path)))
    return path


def peer_fit(number, call, cache, seed=0):
    if not (path := cache / f"{number}-{seed}.json").exists():
        arguments = [call.formula, f"family={call.family}", "data=data", call.theirs]
        text = f"{call.peer}({', '.join(filter(None, arguments))})"
        table, factors = table_path(call.table, cache), json.dumps(call.factors)[1:-1]
        quoted = [json.dumps(str(value)) for value in (table, text, path)]
        run_r("write_fit", *quoted[:2], f"as.character(c({factors}))", quoted[2], str(seed))
    return json.loads(path.read_text())


def our_fit(call, data, **more):
    formula = with_thin_plates(call.formula)
    return exactgam.fit(data, formula, family=call.family, **call.ours, **more)


def gap(estimate, theirs):
    return float(np.max(abs(np.subtract(estimate, theirs["estimate"])) / theirs["error"]))


def excess(call, model, data, theirs):
    """Our criterion less that of mgcv's fit, and who worked it out.

    mgcv's λ are converted to ours where they can be. Those of its null-space penalties cannot, and
    then its own figure for the criterion is taken, which has the same constant.
    """
    key, problem = call.ours.get("select", "reml"), model.problem(data)
    problem = problem.with_options(exactgam.Options(report=[key]))
    small = len(data) * len(model.coef_) <= REFERENCE_ENTRIES

    def value(posed):
        result = reference.solve(posed, keys=[key], digits=10) if small else engines.solve(posed)
        return float(getattr(result, key))

    converts = not (call.ours.get("shrink") or '"fs"' in call.formula)
    other = value(problem.with_lambdas(theirs["lambdas"])) if converts else theirs["criterion"]
    return value(problem) - other, "the reference" if small else "the CPU engine"


def compare(number, call, cache):
    """A call's outcome, and the other cells of its row."""
    data = pd.read_csv(table_path(call.table, cache))
    try:
        our_fit(call, data)  # Numba compiles, or loads, on the first call.
    except exactgam.InputError as error:
        return "refused", ["", "", "", "", str(error)]
    start = time.process_time()
    model = our_fit(call, data)
    cells = [f"{model.edf_:.2f}", f"{time.process_time() - start:.3f}"]
    estimate = model.predict(data, linear=True)
    if not call.peer:
        exact = np.array(exactgam.solve(model.problem(data)).fitted, dtype=float)
        size = gap(estimate, {"estimate": exact, "error": model.band(data).standard_error})
        note = "mgcv has no such term, so this is beside the reference"
        return "agrees" if size <= 0.01 else "differs", [*cells, "", f"{size:.0e}", note]
    theirs = peer_fit(number, call, cache)
    size = gap(estimate, theirs)
    cells += [f"{theirs['seconds']:.3f}", f"{size:.0e}"]
    if size <= 0.01:
        return "agrees", [*cells, ""]
    more, judge = excess(call, model, data, theirs)
    note = f"by {judge}, our criterion is {'lower' if more < 0 else 'higher'} by {abs(more):.2g}"
    if '"fs"' in call.formula:
        itself = gap(peer_fit(number, call, cache, seed=1)["estimate"], theirs)
        turned = replace(call, formula=call.formula.replace('"fs"', '"trends"'))
        alike = gap(estimate, peer_fit(f"{number}-trends", turned, cache))
        note += f"; mgcv is {itself:.0e} from itself on shuffled rows, and {alike:.0e} from ours"
        note += " when given our basis of the null space"
    return "better" if more < 0 else "differs", [*cells, note]


def certificates(cache):
    """Print each call's certificate, or why it has none, and how many have one."""
    counts = Counter()
    for number, call in enumerate(calls(), 1):
        try:
            data = pd.read_csv(table_path(call.table, cache))
            found = our_fit(call, data, certify=True).certificate_
            counts["no certificate" if isinstance(found, str) else "certified"] += 1
        except exactgam.InputError as error:
            found, counts["refused"] = error, counts["refused"] + 1
        print(number, call.source, found, sep=" | ", flush=True)
    print(dict(counts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", type=int, nargs="*")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "published")
    parser.add_argument("--certify", action="store_true", help="Only count the certificates.")
    given = parser.parse_args()
    given.cache.mkdir(exist_ok=True)
    if given.certify:
        certificates(given.cache)
        return
    print("| # | Call | Outcome | EDF | Ours, s | gam, s | Gap | |")
    print("|--:|---|---|--:|--:|--:|--:|---|")
    outcomes = Counter()
    for number, call in enumerate(calls(), 1):
        if number in (given.numbers or [number]):
            outcome, cells = compare(number, call, given.cache)
            outcomes[outcome] += 1
            print("|", " | ".join([str(number), call.source, outcome, *cells]), "|", flush=True)
    print("\n" + ", ".join(f"{outcome}: {count}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
