"""Why a claim is wrong: it follows from an earlier figure, or a known slip gives it.

Read in this order:

- `worksheet`: the student's own figures, and the formulas that lead from one to the next
- `least_squares`, `splines`, `iterations`: those formulas, with the slips made in each
- `patterns`: slips that show in a value itself, such as a constant factor
- `unrounding`: the digits of a wrong figure that the student used, but did not write
- `following`: applies all of those to one wrong claim, using the file's other claims
- `slips`: slips that change the whole working, such as leaving a basis uncentred
"""
