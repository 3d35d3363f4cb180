"""The theory of additive splines, computed exactly.

The functions here return SymPy's values. Those of the same names in the modules return FLINT's.

Read in this order:

- `splines`: truncated powers, the natural basis, and conversion between bases
- `smoothing`: the smoother matrix, the Reinsch form, and λ for a target EDF
- `symbolic`: a fit as rational functions of λ
- `overlap`: concurvity, and the angles between two terms
- `smoothers`: backfitting with any linear smoothers, which `iteration` shows to converge or not
- `reals` and `inputs`: exact algebraic numbers, and vectors and matrices as users give them
"""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from exactgam.reference.arithmetic.to_sympy import map_values, to_sympy
from exactgam.reference.theory import overlap, smoothers, smoothing, splines, symbolic
from exactgam.reference.theory.splines import natural_powers, truncated_powers
from exactgam.values.expression import Piecewise

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


def _piecewise(function: Piecewise) -> Any:
    import sympy

    t, ends = sympy.Symbol("t"), to_sympy(function.breaks)
    pieces = (
        sympy.nan if piece is None else sympy.Poly(to_sympy(piece.coeffs()[::-1]), t).as_expr()
        for piece in function.pieces
    )
    return sympy.Piecewise(*zip(pieces, [*(t < end for end in ends), True], strict=True))


def _convert(value: Any) -> Any:
    import sympy

    if isinstance(value, list) and value and isinstance(value[0], Piecewise):
        return list(map(_piecewise, value))
    if value is math.inf:
        return sympy.oo
    expanded = map_values(lambda v: v.expression() if isinstance(v, symbolic.Ratio) else v, value)
    return to_sympy(expanded)


def _in_sympy(function: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
    @wraps(function)
    def converted(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
        return _convert(function(*args, **kwargs))

    return converted


angles = _in_sympy(overlap.angles)
backfit_smoothers = _in_sympy(smoothers.backfit_smoothers)
basis_functions = _in_sympy(splines.basis_functions)
concurvity = _in_sympy(overlap.concurvity)
conversion = _in_sympy(splines.conversion)
derivative_penalty = _in_sympy(splines.derivative_penalty)
greville = _in_sympy(splines.greville)
lambda_for_df = _in_sympy(smoothing.lambda_for_df)
local_smoother = _in_sympy(smoothers.local_smoother)
reinsch = _in_sympy(smoothing.reinsch)
smoother_matrix = _in_sympy(smoothing.smoother_matrix)
symbolic_fit = _in_sympy(symbolic.symbolic_fit)

__all__ = [
    "angles",
    "backfit_smoothers",
    "basis_functions",
    "concurvity",
    "conversion",
    "derivative_penalty",
    "greville",
    "lambda_for_df",
    "local_smoother",
    "natural_powers",
    "reinsch",
    "smoother_matrix",
    "symbolic_fit",
    "truncated_powers",
]
