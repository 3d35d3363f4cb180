"""Proven bounds on a lone smoothing spline's errors, in O(n) time.

docs/spline-certificate.md gives the argument. Read `proof`, and then `variances`.
"""
