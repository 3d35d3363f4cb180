"""The exact solver. Every answer is exact, or is an interval proven to hold the exact value.

It never imports `exactgam.engines`, so that it can check them. Read in this order:

- `solver`: `solve`, which runs the steps below. `api` has the other public functions.
- `bases` and `families/`: each spline basis as exact polynomials, and each family's formulas
- `model/`: from a problem to its normal equations. `declared` restates them in the user's bases.
- `fits/`: the minimiser at given λ, with its proof. `banded/` is for one long spline.
- `selection/`: the criteria, and the search for λ
- `readings/`: each key of a result, read off a fit
- `theory/` and `verify/`: the theory of additive splines, and the marking of worked examples
- `arithmetic/`: the rationals, matrices and balls (intervals, as midpoint and radius) beneath all
"""

from exactgam.reference.api import (
    backfit,
    certify,
    convergence_rate,
    f_test,
    inference,
    risk,
    smoother_eigenvalues,
)
from exactgam.reference.arithmetic.balls import Undecided
from exactgam.reference.fits.local_scoring import local_scoring
from exactgam.reference.selection.referee import criteria, gap, optimum
from exactgam.reference.solver import evaluate, solve

__all__ = [
    "Undecided",
    "backfit",
    "certify",
    "convergence_rate",
    "criteria",
    "evaluate",
    "f_test",
    "gap",
    "inference",
    "local_scoring",
    "optimum",
    "risk",
    "smoother_eigenvalues",
    "solve",
]
