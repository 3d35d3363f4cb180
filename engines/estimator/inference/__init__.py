"""What is read off a fitted model.

Read in this order:

- `identify`: the choice among equally good fits
- `details`: each term's coefficients, EDF and test, and the covariance
- `significance`: the test of one fit against another, and variance components
- `effects`: predictions, terms and derivatives, with bands and posterior draws
- `matrices`: the design matrix and the covariance that go with `coef_`
- `coefficients`: the parametric coefficients, as R's lm gives them
- `diagnostics`: residuals, and the check of k. `concurvity`: how far the terms overlap.
- `summary`: all that as text. `plots` and `panels`: the same as figures.
"""
