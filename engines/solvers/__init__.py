"""Minimise the penalised deviance, seeing the rows only through p × p sums. Read in this order:

- `objective`: the deviance, held as its latest quadratic expansion (the *working model*)
- `factorisations`, `subspaces`: the working model's Hessian, factorised
- `elimination`: the same with a large factor's blocks eliminated
- `error_bound`, `whitening`: whether the rows must be read again for more digits, and how
- `family_passes`: what a chunk of rows adds to the expansion, outside least squares
- `newton`: the damped Newton loop; `minimiser` runs it on the objective
- `sample`: a stand-in for the objective of a large fit
- `separation`: the test for data on which no finite fit is best
- `shapes`: the working model's minimiser under shape constraints
- `backfit`: the same minimiser, one term at a time
- `selection/`: the choice of λ
"""
