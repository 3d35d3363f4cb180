"""The estimator: from a user's data and choices to a fitted model, and what it can then do."""
