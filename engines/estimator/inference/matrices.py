"""The design matrix and the covariance, over the coefficients that `coef_` lists."""
