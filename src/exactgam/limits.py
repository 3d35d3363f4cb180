"""Limits on the size of an input. Past one, the input is refused before any work is done."""

MAX_DIGITS = 20_000
"""Characters in one number."""

MAX_EXPONENT = 1_100
"""Size of a decimal exponent. Every double can be written in full within it."""

MAX_DEGREE = 40
"""Degree of a spline or of a function's polynomial."""

MAX_NESTING = 50
"""Depth of brackets in a function, and of lists and tables in a file."""

MAX_FUNCTION_LENGTH = 2_000
"""Characters in one function."""

MAX_FORMULA_LENGTH = 20_000
"""Characters in a model formula."""

MAX_ROWS = 1_000_000_000
"""Rows in a problem."""

MAX_EXACT_TABLE_ROWS = 100_000
"""Rows up to which a float engine, too, is given a table's decimals exactly and not as doubles."""

MAX_WHOLE_CELLS = 25_000_000
"""Rows × wanted columns of a Parquet file that a fit reads whole. A larger one goes to Dask."""

MAX_FILE_BYTES = 2**30
"""Size of a problem file. Larger data belongs in a table."""

MAX_SWEEPS = 1_000_000
"""Sweeps of backfitting."""

MAX_COEFFICIENTS = 10_000
"""Coefficients in a dense solve. Of an eliminated factor, those of one level count."""

MAX_LEVELS = 1_000_000
"""Levels of a factor in a float engine."""

MAX_BORDERED_ENTRIES = 200_000_000
"""With a factor eliminated: all the coefficients × those of a dense solve."""

MAX_PENALTY_ENTRIES = 20_000_000
"""λ × coefficients in a float engine."""

MAX_RESULT_ENTRIES = 200_000_000
"""Rows × columns of a design matrix, or of posterior draws, that a fitted model returns."""

MAX_THIN_PLATE_KNOTS = 5_000
"""Knots of a thin plate spline in two or three variables, or of a full one, in a float engine."""

MAX_TURNS = 10**15
"""Periods through which a float engine wraps the x of a cyclic term."""

MAX_REFERENCE_COEFFICIENTS = 1_200
"""Coefficients in a problem for the reference."""

MAX_BANDED_ENTRIES = 4_000_000
"""(Coefficients + rows) × bandwidth² of a banded solve in the reference: about 3 GB."""

MAX_CERTIFIED_DIGITS = 10_000
"""Digits asked of an enclosure."""

MAX_RATIONAL_WORK = 300
"""Estimated work of a solve that must stay in rationals, in units of roughly one CPU second."""

MAX_BALL_WORK = 1.5e13
"""coefficients³ × bits^1.5 of one attempt in ball arithmetic: minutes, and under 4 GB."""

MAX_EXACT_BITS = 2**33
"""Bits in the exact powers of one term's columns, over all rows."""

MAX_DENSE_ENTRIES = 20_000_000
"""Entries of a design that the reference builds whole. A direct Gaussian solve builds none."""

MAX_MODULUS_WORK = 2e8
"""degree⁵ × bits of a polynomial whose complex root is to have an exact modulus: seconds."""

MAX_ALGEBRAIC_DEGREE = 64
"""Degree of an algebraic number that is built from others, as in a claim with square roots."""

MAX_SYMBOLIC_WORK = 1e9
"""coefficients³ × monomials², weighted by the length of the numbers, of a fit with symbolic λ."""

MAX_SMOOTHER_ROWS = 1_000
"""Rows of a smoother matrix that is built whole."""

MAX_SMOOTHER_UNKNOWNS = 150
"""Rows × smoothers in backfitting with given smoother matrices."""

MAX_SWEEPS_SHOWN = 1_000
"""Sweeps whose iterates are listed or claimed."""

MAX_PENCIL_WORK = 1e13
"""coefficients⁴ × bits × (1 + bits/500) of a proof that a λ is the global optimum: minutes."""

MAX_SURFACE_WORK = 1e9
"""coefficients³ × Π(rank + 1) over the penalties, of a proof for two or three λ: minutes."""

MAX_SUBDIVISION_WORK = 1e9
"""Polynomial coefficients that such a proof may work out before it gives the bound so far."""

MAX_FORMULA_SIZE = 5_000
"""Characters in a claim's formula, with its powers written out as products."""

MAX_STEPS_ENTRIES = 20_000
"""Entries of the design, or of H, in a derivation that is printed."""

MAX_ITERATE_ENTRIES = 200_000
"""Sweeps × coefficients of backfitting in the reference, which keeps every iterate."""

MAX_SPECTRUM_ORDER = 300
"""Order of a matrix whose eigenvalues the theory encloses, such as the knots of a Reinsch form."""

CROSS_OVER = 300
"""Up to this many knots a smoothing spline takes the dense path, which has every result."""

MAX_DENSE_KNOTS = 2_000
"""Knots of smoothing splines that need a dense solve, of `ns`, and of a thin plate spline in the
reference. A formula's thin plate spline takes a sample of this many points."""

MAX_AUDIT_COEFFICIENTS = 3_000
"""Coefficients of an audited fit, unless it is a banded least squares problem."""

MAX_AUDIT_BAND = 12
"""Neighbouring columns that a row of such a banded problem may reach over."""

MAX_AUDIT_DIGITS = 12
"""Digits that an audit can be asked for. Its proof is in doubles."""

MAX_BALL_ENTRIES = 4_000_000
"""Rows × coefficients of a design in balls that is kept whole. Most jobs can do without it."""
