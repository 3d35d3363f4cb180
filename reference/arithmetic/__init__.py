"""Exact and certified arithmetic that knows nothing of GAMs.

Read `balls` first: it raises the precision until an answer is certain. `linalg` has the matrix
operations that all else uses, and `to_sympy` turns FLINT's numbers into those that users get. The
rest stand alone: `symmetric` matrices, linear `inequalities`, derivatives (`jets`), a proven local
`minimum`, the `tails` of χ² mixtures, polynomial `roots`, `pencils`, `algebraic` numbers, and long
integers in NumPy (`limbs`).
"""
