"""Long least-squares fits of one spline, such as a Whittaker smoother, in time linear in its size.

`tridiagonal` solves banded equations in balls, and `fit` sets them up and reads the answers.
"""
