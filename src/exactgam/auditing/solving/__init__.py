"""The right answer to a fit file: found in doubles, and then proven.

`observations` reads the rows a chunk at a time, and `penalties` gives each penalty a root of the
right rank. `coordinates` finds what is confounded, and coordinates in which H is near the identity.
`newton` finds the minimiser, or `separation` shows that there is none. `proof` encloses it, using
the error bounds of `rounding`; `banded` does the same for a long banded problem. `criteria` looks
for a better λ.

The search takes its formulas from the engines and the proof from the reference, so the proof does
not rest on the code that found the point.
"""
