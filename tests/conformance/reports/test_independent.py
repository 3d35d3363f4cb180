"""The lines that check a finding's right value, run in each language against the reference."""

import shutil
import subprocess

import pytest

from exactgam import Problem, reference
from exactgam.conformance.records.runs import Comparison
from exactgam.conformance.reports import independent
from exactgam.conformance.subjects.wire import wire_problem
from tests.conformance.made_up import entry, wrong

DATA = {
    "x": [0, 0.5, 1, 2, 3, 3.5, 4, 5, 6, 7, 7.5, 8],
    "u": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8],
    "g": [1, 2, 9] * 4,
    "w": [1, 2, 0, 0.5] * 3,
    "y": [1, 3, 2, 5, 4, 7, 9, 8, 6, 2, 3, 1],
}
NATURAL = {"basis": "natural", "x": "x", "knots": [0, 1, 3, 6, 8], "lambda": 0.5}
BSPLINE = NATURAL | {"basis": "bspline", "degree": 3, "knots": list(range(-6, 16, 2))}
LINE, FACTOR = {"basis": "linear", "x": "u"}, {"basis": "factor", "x": "g"}
CASES = [
    ("fitted", "gaussian", [NATURAL | {"lambda": 1e17}, LINE]),
    ("edf", "gaussian", [NATURAL | {"basis": "cyclic"}, FACTOR]),
    ("predicted", "poisson", [BSPLINE | {"penalty": {"difference": 2}}]),
    ("standard_errors", "gaussian", [BSPLINE | {"penalty": {"derivative": 2}}]),
    ("gcv", "gaussian", [LINE, FACTOR | {"basis": "random", "lambda": 2}]),
    ("log_likelihood", "gaussian", [NATURAL]),
]


def made_up(key, family, terms, language, shift=0.0):
    new = {name: column[1:3] for name, column in DATA.items() if name in "xug"}
    file = {"data": DATA, "response": "y", "weights": "w", "predict": new}
    problem = Problem.parse(file | {"family": family, "terms": terms})
    right = getattr(reference.solve(problem), key)
    right = float(right[0] if isinstance(right, list) else right) + shift
    shown = Comparison(quantity=key, exact=(right,), got=(right + 1,), allowed=(1e-6,))
    setup = {"python": "X = np.column_stack(", "r": "d <- data.frame("}[language]
    snippet = {"language": language, "setup": setup, "values": {}}
    keys = {"problem": wire_problem(problem), "comparisons": [shown], "snippet": snippet}
    return entry(wrong("a"), finding=keys).findings[0]


@pytest.mark.parametrize(("key", "family", "terms"), CASES)
def test_lines_are_offered_only_if_they_give_the_right_value(key, family, terms):
    assert independent.program(made_up(key, family, terms, "python"))
    assert not independent.program(made_up(key, family, terms, "python", shift=0.1))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_lines_in_r_give_the_same_values():
    source, expected = [], []
    for key, family, terms in CASES:
        finding = made_up(key, family, terms, "r")
        columns = {f"x{j}": term["x"] for j, term in enumerate(terms, 1)} | {"y": "y", "w": "w"}
        kind = {"g": "factor"}
        listed = (f"{k} = {kind.get(v, 'c')}(c{tuple(DATA[v])})" for k, v in columns.items())
        source += [f"d <- data.frame({', '.join(listed)}); new <- d[2:3, ]"]
        source += [independent.program(finding), "cat(sprintf('%.17g ', right[1]))"]
        expected.append(finding.comparisons[0].exact[0])
    done = subprocess.run(["Rscript", "-"], input="\n".join(source), text=True, capture_output=True)
    assert list(map(float, done.stdout.split())) == pytest.approx(expected, rel=1e-6), done.stderr
