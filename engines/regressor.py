"""scikit-learn's base classes for a regressor, which a program loads only if it uses them.

Importing any part of scikit-learn takes longer than all the rest of a first fit. So `Regressor`
starts on a stand-in, and gets the real bases at the moment that anyone imports them. No program can
name them before then, so `isinstance` never sees the stand-in.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

_BASES = "sklearn.base"


class _Inherited:
    """An attribute that the real bases supply. Reading it loads them."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        import_module(_BASES)
        return getattr(owner if instance is None else instance, self._name)


class _StandIn:
    get_params, set_params, score = _Inherited(), _Inherited(), _Inherited()
    get_metadata_routing, set_fit_request = _Inherited(), _Inherited()
    set_predict_request, set_score_request = _Inherited(), _Inherited()
    __repr__, __dir__, __sklearn_tags__ = _Inherited(), _Inherited(), _Inherited()
    _repr_html_, _repr_mimebundle_ = _Inherited(), _Inherited()

    def __init_subclass__(cls, **keywords: Any) -> None:
        if not cls.__module__.startswith("exactgam."):  # It may call its bases through super().
            import_module(_BASES)
            super(Regressor, cls).__init_subclass__(**keywords)


if TYPE_CHECKING:
    from sklearn.base import BaseEstimator, RegressorMixin

    class Regressor(RegressorMixin, BaseEstimator): ...  # type: ignore[misc]

else:

    class Regressor(_StandIn):
        """A subclass of `RegressorMixin` and `BaseEstimator`."""


def _inherit(module: ModuleType) -> None:
    Regressor.__bases__ = (module.RegressorMixin, module.BaseEstimator)
    for estimator in Regressor.__subclasses__():
        estimator.__init_subclass__()  # scikit-learn adds the set_…_request methods here.


register_post_import_hook(_inherit, _BASES)
