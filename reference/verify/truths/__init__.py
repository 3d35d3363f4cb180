"""The true value of everything that may be claimed, worked out when it is first asked for.

Read in this order:

- `working`: every key on a problem, most of them answered by the solver or the theory
- `equations`: the keys on the normal equations, with sweeps of backfitting and certificates
- `textbook`: difference matrices, the Reinsch algorithm and leave-one-out residuals
- `irls`: iteratively reweighted least squares from a stated start
"""
