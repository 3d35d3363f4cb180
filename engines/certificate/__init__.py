"""Proven bounds on a fit's errors, with every rounding accounted for.

docs/mathematics.md gives the argument. Read the modules in this order:

- `balls` and `gammas`: arithmetic on arrays with proven errors, `exp`, `log` and Γ included
- `formulas`: each link and family in that arithmetic
- `evidence`: the pass over the rows
- `boxes`: matrices with proven errors
- `terms`: how far each term's columns and penalties are from exact ones
- `columns`: from that, bounds on the columns of the design and on their errors
- `null_space`: the directions that are null whatever the data
- `hessians`: H in the coordinates of the computed root, level by level
- `setting`: all that is known before the pass
- `shapes`: which inequalities bind
- `proof`: from the sums of the pass to the bounds
"""

from exactgam.engines.certificate.proof import Bounds, certify

__all__ = ["Bounds", "certify"]
