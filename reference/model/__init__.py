"""From a problem to its normal equations. Nothing here solves them.

In reading order:

- `marginals`: the functions of one basis. Those of `thin_plate` are irrational.
- `term_spaces`: a term's products of marginals, and its constraint.
- `term_penalties` and `shapes`: its penalties, and its inequalities.
- `design` and `row_sums`: the design at a table's rows, and exact sums over them.
- `normal_equations`: `Data`, which does not depend on λ, and `System`, which does.
- `subspaces`: where a solve runs, and whether the minimiser is unique.
- `prior`: the constants of REML and ML.
- `precision`: how a basis with irrational values is kept in balls.
- `cost`: whether a job is small enough for rationals.

The *working* coefficients are the intercept, if any, and then each term's coefficients in a local,
uncentred basis of its span. The *declared* ones are those that a problem file speaks of.

A penalty *spares* a direction that is in its null space. An *idle* direction changes neither a
term's function nor its penalty. A term has one *copy* of its basis for each level of a factor `by`.
A *twin* is a thin plate basis with its irrational values rounded to rationals.
"""
