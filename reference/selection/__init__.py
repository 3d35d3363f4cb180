"""Choosing λ, and judging another's choice.

Read `criteria` for the definitions and gradients, and `landscape` for one problem at many λ. Then
`global_optimum` proves the best λ where there is only one, `local_search` looks for it elsewhere,
and `targets` sets λ from a term's EDF. `referee` puts these together. `curvature` has the second
derivatives that an estimated family parameter and the corrected covariance need.
"""
