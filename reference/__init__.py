"""Exact and certified mathematics. Independent of `exactgam.engines` by design."""

from exactgam.reference.questions import (
    backfit,
    certify,
    convergence_rate,
    f_test,
    inference,
    risk,
    smoother_eigenvalues,
)
from exactgam.reference.solver import evaluate, solve

__all__ = [
    "backfit",
    "certify",
    "convergence_rate",
    "evaluate",
    "f_test",
    "inference",
    "risk",
    "smoother_eigenvalues",
    "solve",
]
