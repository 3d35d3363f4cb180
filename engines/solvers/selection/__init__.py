"""Choose λ, and the family's parameter where it is estimated. Read the modules in this order:

- `choice`: what a caller asks for, and `choose`, which answers it
- `criteria`: GCV, UBRE, REML and ML, written once for every path that needs them
- `jets`: a value with its gradient and Hessian
- `derivatives`: the parts of the criteria at one λ, with their derivatives in ρ = log λ
- `curvature`: the rest of the second derivatives of REML and ML, at a greater cost
- `search`, `steps`: Newton's method on ρ
- `approach`: the first passes of a non-Gaussian search
- `scan`: the look along each λ for a deeper basin
- `sampled`: the search of a large fit, on a sample of its rows
- `scale`, `leave_one_out`, `null_space`: what REML, leave-one-out CV and ML need besides
- `targets`: the λ that give a stated EDF
"""

from exactgam.engines.solvers.selection.choice import Choice, Chosen, choose, head_start

__all__ = ["Choice", "Chosen", "choose", "head_start"]
