"""Choosing λ, and judging another's choice.

Read `criteria` for the definitions and gradients, and `landscape` for one problem at many λ. Then
`global_optimum` proves the best λ where there is only one, and `local_search` looks for it
elsewhere. For two or three λ, `branch_and_bound` proves that nothing is better, from the
polynomials of `determinants`. `targets` sets λ from a term's EDF, `choosing` puts these
together, and `referee` has the functions that users call. `curvature` has the second derivatives
that an estimated family parameter and the corrected covariance need.
"""
