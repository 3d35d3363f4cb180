"""SciPy's make_smoothing_spline: the natural cubic smoothing spline of one variable."""

from __future__ import annotations

from ..script import Script, adapter
from .one_variable import SPLINE, load_sorted, report_slopes

_SEARCH_IN_UNITS_OF_X = """
from unittest import mock
from scipy.optimize import OptimizeResult
found = OptimizeResult(success=True)
def search(gcv, args, **_):
    scores = {{}}
    for lam in np.ptp(X) ** 3 * np.logspace(-9, 3, 37):
        try:
            scores[lam] = gcv(lam, *args)
        except ValueError:
            break
    found.x = min(scores, key=scores.get)
    return found
with mock.patch("scipy.interpolate._bsplines.minimize_scalar", search):
    spline = make_smoothing_spline({})
"""


@adapter(
    "scipy",
    "scipy",
    SPLINE | {"zero_weights": False, "min_rows": 5, "min_distinct": 5, "select": ["gcv"]},
    {"extrapolate_polynomial": "the docstring of `BSpline`, under `extrapolate`"},
)
def fit(script: Script) -> None:
    """Fit at the given λ, or at one that it chooses by GCV and does not tell."""
    script.run("from scipy.interpolate import make_smoothing_spline")
    load_sorted(script)
    lam = None if "select" in script.options else script.terms[0]["lambda"]
    data = f"X[order, 0], y[order]{script.weights('w', 'w[order]')}"
    if lam is None:
        script.without(
            "search_up_to_n",
            "the search for λ ends at the number of rows, whatever the units of x",
            _SEARCH_IN_UNITS_OF_X.format(data),
            fitted="spline(X[:, 0])",
            lambdas="[found.x]",
        )
    script.run(f"spline = make_smoothing_spline({data}, lam={lam})")
    script.predictions("spline(X{}[:, 0])")
    if lam is not None:
        script.without(
            "penalised_line",
            "rounding lets the penalty act on a straight line, the more as λ or |y| grows",
            f"line = np.polynomial.Polynomial.fit(X[:, 0], y, 1{script.weights('w', 'w**0.5')})\n"
            "y = y - line(X[:, 0])\n"
            f"rest = make_smoothing_spline({data}, lam={lam})\n"
            "spline = lambda x: rest(x) + line(x)",
        )
    report_slopes(script, "spline({}, nu=1)")
