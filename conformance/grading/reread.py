"""A fit whose statistics follow other formulas, as a library's convention or fault has them."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from flint import arb

from exactgam.reference.arithmetic.linalg import Scalar
from exactgam.reference.fits.fit import Fit
from exactgam.reference.readings import Readings
from exactgam.reference.theory.overlap import worst_concurvity
from exactgam.result import KEYS, ON_REQUEST

Formula = Callable[[Any], Any]
"""A function of a fit of any family."""


class _Reread:
    """A view of a fit. It keeps nothing, so no value depends on the order of reading.

    A key that is made from a changed one changes with it, unless it has a formula of its own.
    """

    def __init__(self, fit: Fit, formulas: Mapping[str, Formula]) -> None:
        self._fit, self._formulas = fit, formulas

    def __getattr__(self, key: str) -> Any:
        if key in self._formulas:
            return self._formulas[key](self._fit)
        value = value_of(self._fit, key)
        sources, follow = _FOLLOWERS.get(key, ((), None))
        if follow and value is not None and any(name in self._formulas for name in sources):
            return follow(value, self._fit, self)
        return value


def _df_ratio(old: Any, new: Any) -> Scalar:
    return old.residual_df / new.residual_df


def _scale(scale: Scalar, old: Any, new: Any) -> Scalar:
    return scale if old.data.problem.distribution.known_scale else scale * _df_ratio(old, new)


def _errors(errors: list[Any], old: Any, new: Any) -> list[Any] | None:
    if new.scale is None or not old.scale > 0:
        return None
    factor = arb(new.scale / old.scale).nonnegative_part().sqrt()
    return [
        _errors(one, old, new) if isinstance(one, list) else None if one is None else one * factor
        for one in errors
    ]


def _aic(aic: Scalar, old: Any, new: Any) -> Scalar | None:
    if new.log_likelihood is None:
        return None
    return aic + 2 * (new.edf - old.edf) - 2 * (new.log_likelihood - old.log_likelihood)


_FOLLOWERS: dict[str, tuple[tuple[str, ...], Callable[[Any, Any, Any], Any] | None]] = {
    "residual_df": (("edf",), lambda df, old, new: df + old.edf - new.edf),
    "gcv": (("edf",), lambda gcv, old, new: gcv * _df_ratio(old, new) ** 2),
    "ubre": (("edf",), lambda ubre, old, new: ubre + 2 * (new.edf - old.edf) / old.data.n),
    "scale": (("edf",), _scale),
    **{key: (("edf", "scale"), _errors) for key in KEYS if key.endswith("_errors")},
    "aic": (("edf", "log_likelihood"), _aic),
}
"""For each key, those that it is made from, and its new value from its old one and the two fits."""


def value_of(fit: Fit, key: str) -> Any:
    """A key of a reply, or any other attribute, read off a fit or off a view of one."""
    if isinstance(fit, _Reread):
        return getattr(fit, key)
    if key == "concurvity":
        return [v if v is None else float(v) for v in worst_concurvity(fit.data.problem)]
    if key in ON_REQUEST:
        return Readings(fit, fit.data.problem.options).read(key)
    return getattr(fit, key)


def as_it_was(fit: Fit) -> Fit:
    """The fit under all the views of it."""
    return as_it_was(fit._fit) if isinstance(fit, _Reread) else fit


def reread(fit: Fit, formulas: Mapping[str, Formula]) -> Fit:
    """The fit with other formulas for some keys. Each formula is given the fit as it was."""
    return cast(Fit, _Reread(fit, formulas))
