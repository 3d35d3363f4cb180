"""The limits of the audit."""

MAX_AUDIT_COEFFICIENTS = 3_000
"""Coefficients of an audited fit, unless it is a banded least squares problem."""
MAX_AUDIT_BAND = 12
"""Neighbouring columns that a row of such a banded problem may reach over."""
MAX_AUDIT_DIGITS = 12
"""Digits that an audit can be asked for. Its proof is in doubles."""
