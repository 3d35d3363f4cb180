"""Is this GAM fit right, and to how many digits?

This package holds what every part shares. Read `problem` (what is to be minimised), then `terms`
and `families` (what a model is made of), then `result` (what is read off a fit). `values` and `io`
read users' data, and `display` shows results.

`reference` solves a problem exactly, and `engines` solves it in floats. `auditing` grades one
fitted model, `conformance` grades a whole library, and `cli` is the command line.
"""

import lazy_loader

# The public names stand in __init__.pyi, where editors find them. Each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
