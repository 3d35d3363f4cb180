"""A formula's `bs="ss"` on the O(n) path of `engines.smoothing_spline`. Read in this order:

- `routing`: which term takes that path. In the model, its straight line then stands for it.
- `details`: the fit's EDF, tests and covariance
- `bands`: what the spline adds to the uncertainty at new rows
- `storage`, `certificate`: its part of a saved model, and its proof
- `dense`: the same model with every knot in its layout, for what needs the whole design
"""
