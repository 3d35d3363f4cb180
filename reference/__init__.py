"""Exact and certified mathematics. Independent of `exactgam.engines` by design."""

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
