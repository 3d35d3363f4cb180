"""Each kind of term, family and criterion, and each thing done after a fit, small and large.

    uv run python benchmarks/features.py [fits] [after] [--only WORD ...] [--no-peer]

The peer is mgcv: `gam` on the small table and discrete `bam` on the large. Times in Python are of
a warm call, and a command's is of a new process that reads Parquet. Prints Markdown tables.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from random import uniform

import numpy as np
import pandas as pd
from timing import timed

import exactgam

SIZES = (1_000, 200_000)
PEER_SECONDS = 10

PLAIN = 's(age, bs="cr") + s(income, bs="cr") + s(dose, bs="cr")'
FITS = {
    "Thin plate": ('y ~ s(age, bs="tp") + s(income, bs="tp") + s(dose, bs="tp")', {}),
    "Thin plate in two": ('y ~ s(east, north, k=50) + s(age, bs="cr")', {}),
    "`ti`": (f"y ~ {PLAIN} + ti(age, dose)", {}),
    "`fs`, 40 levels": ('y ~ s(age, bs="cr") + s(dose, site, bs="fs", k=5)', {}),
    "Factor `by`": ('y ~ arm + s(age, by=arm, bs="cr") + s(dose, bs="cr")', {}),
    "Crossed effects": (f'y ~ {PLAIN} + s(site, bs="re") + s(batch, bs="re")', {}),
    "Cyclic": (f'y ~ {PLAIN} + s(hour, bs="cp")', {}),
    "Shrinkage": (f"y ~ {PLAIN}", {"shrink": True}),
    "Increasing": ('y ~ s(age, bs="cr") + s(dose, bs="ps", shape="increasing")', {}),
    "Smoothing spline": ('y ~ s(income, bs="ss") + s(age, bs="cr")', {}),
    "ML": (f"y ~ {PLAIN}", {"select": "ml"}),
    "GCV": (f"y ~ {PLAIN}", {"select": "gcv"}),
    "Leave-one-out CV": (f"y ~ {PLAIN}", {"select": "loocv"}),
    "Probit": (f"event ~ {PLAIN}", {"family": "binomial(link=probit)"}),
    "Quasi-Poisson": (f"count ~ {PLAIN}", {"family": "quasipoisson"}),
    "Negative binomial": (f"count ~ {PLAIN}", {"family": "nb"}),
    "Gamma": (f"cost ~ {PLAIN}", {"family": "Gamma(link=log)"}),
    "Inverse Gaussian": (f"cost ~ {PLAIN}", {"family": "inverse.gaussian(link=log)"}),
    "Tweedie": (f"claims ~ {PLAIN}", {"family": "tw"}),
    "Beta": (f"share ~ {PLAIN}", {"family": "betar"}),
}
METHODS = {"reml": "REML", "ml": "ML", "gcv": "GCV.Cp", "loocv": "NCV"}

AFTER = {
    "`summary`": lambda model, rows: str(model.summary()),
    "`band` of every row": lambda model, rows: model.band(rows),
    "The same, corrected": lambda model, rows: model.band(rows, corrected=True),
    "A simultaneous band": lambda model, rows: model.partial_effect(0, simultaneous=True),
    "`derivative` at every row": lambda model, rows: model.derivative(0, rows),
    "100 posterior draws": lambda model, rows: model.posterior_draws(rows, count=100),
    "`residuals` of every row": lambda model, rows: model.residuals(rows),
    "`check_k`": lambda model, rows: model.check_k(),
    "`concurvity`": lambda model, rows: model.concurvity(rows),
    "`plot`": lambda model, rows: model.plot(),
    "`qq_plot`": lambda model, rows: model.qq_plot(),
    "`audit`": lambda model, rows: exactgam.audit(model, rows),
}


def table(rows):
    """Covariates in natural units, skewed, correlated and tied, with a response of each family."""
    random = np.random.default_rng(2)
    z = 0.5 * random.normal(size=rows) + 0.85 * random.normal(size=(5, rows))
    site, batch = (random.beta(1, 2, rows) * 40).astype(int), random.integers(150, size=rows)
    hour, arm = random.uniform(0, 24, rows), random.choice(4, rows, p=[0.5, 0.3, 0.15, 0.05])
    eta = np.sin(1.5 * z[0] + arm / 4) + np.tanh(z[1]) * z[1] / 2 + np.tanh(z[2]) + np.cos(hour / 4)
    eta += np.sin(z[3]) * z[4] / 3 + random.normal(0, 0.3, (2, 150))[[[0], [1]], [site, batch]].sum(
        0
    )
    mean, chance = np.exp(eta / 2), 1 / (1 + np.exp(1.5 - eta / 2))
    covariates = {
        "age": np.round(45 + 12 * z[0]),
        "income": np.round(3e4 * np.exp(0.6 * z[1]), 2),
        "dose": 1e-3 * np.exp(0.5 * z[2]),
        "east": 4e5 + 2e4 * z[3],
        "north": 5e6 + 2e4 * z[4],
        "hour": hour,
    }
    labels = {"site": site, "batch": batch, "arm": arm}
    responses = {
        "y": eta + random.normal(size=rows),
        "event": 1 * (random.random(rows) < chance),
        "count": random.poisson(mean * random.gamma(3, 1 / 3, rows)),
        "cost": mean * random.gamma(4, 1 / 4, rows),
        "claims": random.gamma(random.poisson(mean**0.5), mean**0.5),
        "share": random.beta(12 * chance, 12 * (1 - chance)).clip(1e-6, 1 - 1e-6),
    }
    labelled = {name: pd.Categorical([f"k{k}" for k in codes]) for name, codes in labels.items()}
    return pd.DataFrame(covariates | labelled | responses)


def warm(job):
    """The least time of the calls after the first that fit in 0.3 s."""
    return timed(job, max(1, min(20, int(0.3 / timed(job)[0]))))[0]


def warm_fit(data, formula, settings):
    """The least time of a few fits, each in other units, so that no basis comes from a cache."""
    numbers, times = ["age", "income", "dose", "east", "north", "hour"], []
    while len(times) < 2 or (sum(times[1:]) < 0.3 and len(times) < 20):
        data = data.assign(**{name: data[name] * (1 + 1e-6 * uniform(0, 1)) for name in numbers})
        times.append(timed(partial(exactgam.fit, data, formula, **settings))[0])
    return min(times)


def command(path, formula, settings):
    words = [f"--{key}" if value is True else f"--{key}={value}" for key, value in settings.items()]
    words = [sys.executable, "-m", "exactgam", "fit", path, formula, "--quiet", *words]
    return timed(partial(subprocess.run, words, check=True, capture_output=True))[0]


def peer(path, formula, settings, small):
    """mgcv's time, or None if it has no such fit or takes too long."""
    method = METHODS[settings.get("select", "reml")]
    if "shape=" in formula or '"ss"' in formula or (not small and method == "NCV"):
        return None
    fitter = f'gam(method="{method}"' if small else f'bam(method="{method}"'
    if not small and method == "REML":
        fitter = "bam(discrete=TRUE, nthreads=2"
    call = f"{fitter}, {formula}, family={settings.get('family', 'gaussian')}, data=d, "
    call += "select=TRUE)" if "shrink" in settings else "select=FALSE)"
    script = f"""library(mgcv); d <- read.csv("{path}", stringsAsFactors=TRUE)
        cat(min(replicate({3 if small else 1}, system.time({call})[[3]])))"""
    words = ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", "-e", script]
    try:
        return float(
            subprocess.check_output(words, timeout=PEER_SECONDS, stderr=subprocess.DEVNULL)
        )
    except subprocess.TimeoutExpired:
        return None


def fits(tables, folder, wanted, with_peer):
    print(
        "| Feature | Rows | Python, s | Command, s | mgcv, s | Ratio |\n|---|--:|--:|--:|--:|--:|"
    )
    for name, (formula, settings) in FITS.items():
        for rows, data in tables.items() if wanted(name) else ():
            ours = warm_fit(data, formula, settings)
            cells = [name, f"{rows:,}", f"{ours:.3g}"]
            cells += [f"{command(folder / f'{rows}.parquet', formula, settings):.2f}"]
            theirs = with_peer and peer(folder / f"{rows}.csv", formula, settings, rows == SIZES[0])
            cells += [f"{theirs:.3g}", f"{theirs / ours:.1f}"] if theirs else ["", ""]
            print("|", " | ".join(cells), "|", flush=True)


def after(tables, wanted):
    formula = f'count ~ {PLAIN} + arm + s(site, bs="re")'
    models = [exactgam.fit(data, formula, family="poisson") for data in tables.values()]
    print("| After a fit |", " | ".join(f"{rows:,} rows, s" for rows in tables), "|\n|---|--:|--:|")
    for name, job in AFTER.items():
        if wanted(name):
            times = (
                warm(partial(job, *pair)) for pair in zip(models, tables.values(), strict=True)
            )
            print(f"| {name} |", " | ".join(f"{seconds:.3g}" for seconds in times), "|", flush=True)


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["fits", "after"])
    parser.add_argument("--only", nargs="+", default=[""], help="rows whose name has such a word")
    parser.add_argument("--no-peer", action="store_true")
    given = parser.parse_args()

    def wanted(name):
        return any(word.lower() in name.lower() for word in given.only)

    tables = {rows: table(rows) for rows in SIZES}
    for rows, data in tables.items():
        data.to_csv(folder / f"{rows}.csv", index=False)
        data.to_parquet(folder / f"{rows}.parquet")
    if "fits" in given.parts:
        fits(tables, folder, wanted, not given.no_peer)
    if "after" in given.parts:
        after(tables, wanted)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
