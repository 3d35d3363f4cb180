"""Exact and certified mathematics. Independent of `exactgam.engines` by design."""

from exactgam.reference.solver import evaluate, solve

__all__ = ["evaluate", "solve"]
