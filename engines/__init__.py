"""Fits in floating point, to 12 digits. They share no code with `exactgam.reference`.

Start at `fitting`, the one path that every fit takes. It draws on these, from the bottom up:

- `arithmetic`: double-double and structured matrices.
- `design`: from a model's terms to raw columns, working coordinates and diagonal penalties.
- `devices` and `data`: the sums over the rows, on the CPU or CUDA, in memory or through Dask.
- `families`: each family's deviance and its derivatives.
- `solvers`: the factorisations, Newton's method and the choice of λ.

From a fit, `predictor` evaluates the function, `readings`, `term_tests` and `smoothness` give its
statistics, `certificate` proves its accuracy, and `answer` writes a `Result`. The tests draw on
`tails` and, for a large factor, on `level_tests`. `estimator` is the scikit-learn interface, and
`smoothing_spline` the O(n) path for a knot at every x.
"""

from exactgam.engines import devices
from exactgam.problem import Options, Problem
from exactgam.result import Result


def solve(problem: Problem, options: Options | None = None, *, device: str = "cpu") -> Result:
    """Solve a problem in floating point. `options` defaults to the problem's own."""
    from exactgam.engines.smoothing_spline import routing  # Numba loads only once it is needed.

    return routing.solve(problem, options, device)


def require(device: str) -> str:
    """The hardware behind a device's name; a `SetupError` says what is missing if there is none."""
    return devices.get(device).description
