"""From a model's terms to the design matrix and the penalties that the solvers work with.

The design matrix is never stored. A pass over the rows evaluates *raw* columns, few of which are
non-zero in a row. The solvers use *working* coordinates, in which every constraint holds and every
penalty is diagonal. Results are given in the *declared* coefficients of the problem.

1. `bases` has the records for a basis, and the place where a new one registers. The built-in ones
   are in `splines`, `columns` and `thin_plate`, which draw on `pieces`, `b_splines`, `radial` and
   `multipole`.
2. `layout` puts a model's raw columns side by side, and `kernel_plan` writes them as the flat
   tables that the kernels read. `grouping` finds the columns that a large factor lets go first.
3. `roughness` writes each declared penalty as a sum of squares, and `eigenbasis` finds coordinates
   in which such sums are diagonal.
4. `spectra` applies these to one margin, `blocks` to one term, and `coordinates` joins the terms.
"""
