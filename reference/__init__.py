"""Exact and certified mathematics. Independent of `exactgam.engines` by design."""

from exactgam.reference.balls import Undecided
from exactgam.reference.questions import (
    backfit,
    certify,
    convergence_rate,
    f_test,
    inference,
    risk,
    smoother_eigenvalues,
)
from exactgam.reference.referee import criteria, gap, optimum
from exactgam.reference.scoring import local_scoring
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
