"""Limits on the size of an input. Past one, the input is refused before any work is done."""

MAX_DIGITS = 20_000
"""Characters in one number."""

MAX_EXPONENT = 1_100
"""Size of a decimal exponent. Every double can be written in full within it."""

MAX_DEGREE = 40
"""Degree of a spline or of a function's polynomial."""

MAX_NESTING = 50
"""Depth of brackets in a function."""

MAX_FUNCTION_LENGTH = 2_000
"""Characters in one function."""

MAX_COEFFICIENTS = 10_000
"""Coefficients in a dense solve."""
