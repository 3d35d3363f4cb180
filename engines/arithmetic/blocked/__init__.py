"""The matrices of a fit with a large factor, in space that is linear in its levels. Read in order:

- `groups`: the columns by level, and block-diagonal matrices with that pattern
- `structured`: those with a dense border, as G has, or with a part of low rank, as H⁻¹ has
- `traces`: the products of such matrices that the derivatives in λ need
- `roots`: the root of a covariance, for bands, draws and storage
- `pencil`: the eigenvalues that the test of a random effect needs

The functions of `traces` and `roots` take plain arrays too, so that their callers are written once.
"""
