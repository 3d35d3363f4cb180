"""The minimiser of one system of equations, and what is read off it.

Read `fit` first: it defines the usual keys of a result for any family. `gaussian` solves least
squares. `generalised` does the same for other families: `rows` multiplies by the design, `deviance`
decides whether there is a minimiser, and `interval_newton` finds and proves it. `shaped` adds shape
constraints. The rest follow textbook algorithms and theory: `backfitting` with its `certificates`,
`local_scoring`, `inference` and the smoother's `spectrum`.
"""
