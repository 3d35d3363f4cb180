"""The estimator: from a user's data and choices to a fitted model, and what it can then do.

Read in this order:

- `gam`, `classifier`: the classes that users see. `estimator` has their `fit`, `results` their
  predictions, and `analysis` the rest.
- `parameters`: the parameters, checked and put in the solver's terms
- `data/`: what is passed as X and y, read into a table
- `formula/`: the terms of the model, from a formula or from the columns
- `training`: one fit. `extreme_levels` handles a level whose counts are all 0, and `outcomes` names
  the ways in which a fit falls short.
- `fitted`: what is kept of a fit once its rows are gone. `storage` writes that to a file.
- `inference/`: bands, tests, diagnostics, the summary and the plots
- `splines/`: what all that needs of a `bs="ss"` term that takes the O(n) path
"""
