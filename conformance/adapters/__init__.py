"""The code that runs beside a library, in its own interpreter. It never imports exactgam.

Any adapter is served by `launch` and `serving` (Python) or by `serve.R`. Our own adapters write
their library calls as source with `script` or `script.R`, and stand in three folders: `additive`
and `smoothers` for Python, and `r`. `smoothers/csaps.py` is the shortest, and the one to copy.
"""
