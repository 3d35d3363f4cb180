"""From what a user asks for to the terms of a `Model`, with explicit knots and levels.

Read `design` first: it says what a request must give, and how the λ are then numbered. There are
two kinds of request. `features` gives each column of X a term. `reader` reads a formula, with
`syntax` for its grammar, `variables` for its arithmetic, `parametric` for lines and factors, and
`arguments` and then `smooths` for s(), te() and ti(). Each `bs` is in `bases`, and the rules for
knots are in `knots`.
"""
