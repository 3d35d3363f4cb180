"""Proven bounds on a fit's errors, with every rounding accounted for.

docs/certificate.md gives the argument. Read the modules in this order:

- `balls`: arithmetic on arrays with proven errors, `exp` and `log` included
- `formulas`: each link and family in that arithmetic
- `columns`: bounds on the columns of the design and on their errors
- `evidence`: the pass over the rows
- `null_space`: the directions that are null whatever the data
- `proof`: from the sums of that pass to the bounds
- `spline`, `spline_variances`: another proof, for a smoothing spline in O(n) time
"""

from exactgam.engines.certificate.proof import Bounds, certify

__all__ = ["Bounds", "certify"]
