"""Is this GAM fit right, and to how many digits?

This package holds what every part shares. Read in this order:

- `problem`: what is to be minimised. `migration` reads its older format.
- `terms/`, `penalties` and `families`: what a model is made of. `rounded_penalties` restores the
  rank of a penalty that was given in doubles.
- `result`: what is read off a fit, and `solving`: the function that gives one
- `values/` and `io/`: users' data and files. `display/` shows results.
- `errors`, `limits` and `cluster`: what is refused, and the optional use of Dask

`reference` solves a problem exactly, and `engines` solves it in floats. `auditing` grades one
fitted model, `conformance` grades a whole library, and `cli` is the command line.
"""

import lazy_loader

# The public names stand in __init__.pyi, where editors find them. Each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
