"""Smoothing splines, with a knot at every x, in O(n) time."""
