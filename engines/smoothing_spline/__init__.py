"""The cubic smoothing spline, with a knot at every distinct x, in O(n) time. Read in this order:

- `kernels`: two information filters that fit one spline, on the numbers of `arithmetic`
- `smoother`: one spline on weighted rows, and its fitted curve
- `search`: the λ of a lone Gaussian spline; `estimator` offers that as `SmoothingSpline`
- `joint`: one spline beside other terms, which are called *dense*
- `sweeps`: several splines by backfitting, and other families by Newton's method
- `fitting`: such a fit as a `Fit`; `criterion` and `tuning` choose its λ
- `posterior`, `term_tests`: its uncertainty at any x, and its tests
- `certificate`: the proven bounds of a lone spline
- `answer`: its `Result`
- `routing`: which problems come this way

The criteria and the Newton loop are those of `engines.solvers`.
"""
