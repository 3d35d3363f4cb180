"""Is this GAM fit right, and to how many digits?

This package holds what every part shares. Read `problem` (what is to be minimised), then `terms`
and `families` (what a model is made of), then `result` (what is read off a fit). `reference` solves
a problem exactly, `engines` solves it in floats, and `conformance` grades any implementation.
"""

import lazy_loader

# The public names stand in __init__.pyi, where editors find them. Each loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
