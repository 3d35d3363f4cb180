"""Thin plate splines, in balls. `exactgam.terms.ThinPlate` has the definition.

`eigenspace` proves the span of the leading eigenvectors, `radial` makes functions of it, and
`functions` adds the polynomials and registers the basis.
"""
