"""Float64 fits. Independent of `exactgam.reference` by design."""
