"""The parameters of `GAM`, checked and put in the solver's terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from inspect import signature
from typing import NamedTuple, ParamSpec, get_args

from exactgam.display.progress import Progress
from exactgam.engines.estimator.formula import syntax
from exactgam.engines.estimator.formula.design import positive
from exactgam.engines.solvers.selection import Choice
from exactgam.errors import InputError, within
from exactgam.families import Family, family_named
from exactgam.problem import Criterion, Model, Options
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

_Arguments = ParamSpec("_Arguments")

_AR = "autocorrelated (AR) errors are not supported"
_OTHER_NAMES = {
    **dict.fromkeys(["rho", "AR.start", "correlation"], _AR),
    **dict.fromkeys(["sp", "alpha", "lambda"], "write lam"),
    **dict.fromkeys(["theta", "p", "phi", "power"], "write family_parameter"),
    **dict.fromkeys(["k", "n_knots"], "write n_splines, or k= in a formula's s()"),
    **dict.fromkeys(["na.action", "na_action"], 'write missing="drop" or missing="raise"'),
    "weights": "pass sample_weight to GAM.fit, or weights to exactgam.fit",
    "sample_weight": "pass it to GAM.fit, or pass weights to exactgam.fit",
    "offset": "pass it to fit, or put offset() in the formula",
    "data": "pass the table to fit",
    "criterion": "write select",
    "distribution": "write family",
    "spline_order": "write degree",
    "constraints": "write shape",
    "fit_intercept": 'for no intercept, end the formula with "- 1"',
}
"""What to say of a parameter of mgcv, pyGAM or scikit-learn that has another name here, or none."""

_CRITERIA: dict[str, Criterion] = {name: name for name in get_args(Criterion)}
_CRITERIA |= {"freml": "reml", "ncv": "loocv"}
_GCV_OR_UBRE = "gcv.cp"

_QUASI = {"constant": "gaussian", "mu": "quasipoisson", "mu(1-mu)": "quasibinomial"}
"""The family that has each variance function of R's quasi()."""


def refusing_unknown(init: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """Have a constructor refuse an unknown parameter, and say how it is spelt here."""
    known = list(signature(init).parameters)[1:]

    @wraps(init)
    def checked(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> None:
        for name in keywords:
            if name not in known:
                advice = _OTHER_NAMES.get(name) or suggestion(name, known)
                raise InputError(f"there is no parameter {shown(name)}: {advice}")
        init(*arguments, **keywords)

    return checked


class Distribution(NamedTuple):
    """A family's name, with its link and its parameter if they were given."""

    family: str
    link: str | None
    parameter: object


def distribution(family: object, link: object, parameter: object) -> Distribution:
    """Read a family, which may be written as a call in R.

    >>> distribution("Gamma(link=log)", None, None)
    Distribution(family='gamma', link='log', parameter=None)
    >>> distribution("nb(theta=2)", "sqrt", None)
    Distribution(family='negative_binomial', link='sqrt', parameter=2)
    """
    if not isinstance(family, str) or not isinstance(link, str | None):
        raise InputError("give the family and the link by name, such as 'binomial' and 'probit'")
    with within("family"):
        if "(" not in family and family != "quasi":
            return Distribution(family_named(family).name, link, parameter)
        call = syntax.parse(f"~{family}")[1] if "(" in family else syntax.Node("name", family, "")
        record = family_named(call.head)
        given = _arguments(call, record)
        if call.head == "quasi":
            variance = str(given.pop("variance", "constant")).replace(" ", "")
            if variance not in _QUASI:
                raise InputError(f"the variance of quasi() is one of {', '.join(_QUASI)}")
            record = family_named(_QUASI[variance])
            given.setdefault("link", link or "identity")
        for key, value in (("link", link), ("parameter", parameter)):
            if value is not None and given.setdefault(key, value) != value:
                raise InputError(f"its {key} is given twice, and differently")
    link = None if given.get("link") is None else str(given["link"])
    return Distribution(record.name, link, given.get("parameter"))


def _arguments(call: syntax.Node, record: Family) -> dict[str, object]:
    """The arguments of a family's call. In mgcv, each family's parameter may be called theta."""
    own = ["theta", record.parameter.name] if record.parameter else []
    keys = dict.fromkeys(own, "parameter") | {"link": "link"}
    keys |= dict.fromkeys(["variance", "var"] * (call.head == "quasi"), "variance")
    places = list(dict.fromkeys(keys.values()))
    if len(call.arguments) > len(places):
        raise InputError(f"{call.head}() takes only {' and '.join(places)}")
    nodes = dict(zip(places, call.arguments, strict=False))
    for key, node in call.keywords.items():
        if key not in keys:
            raise InputError(f"{call.head}() has no argument {key}: {suggestion(key, keys)}")
        nodes[keys[key]] = node
    return {
        key: node.text if node.kind == "call" and key != "parameter" else syntax.literal(node)
        for key, node in nodes.items()
    }


def criterion(select: object, outline: Model, mixed: bool) -> Criterion:
    """The criterion that `select` names, or the default for a model of this family.

    `mixed` says that the penalties have different units, as a formula's do. One λ for all would
    then mean nothing, so "gcv" chooses each λ, as in mgcv.
    """
    if select is None:
        return "gcv" if outline.least_squares and not mixed else "reml"
    if isinstance(select, bool):
        raise InputError(f"select names the criterion: for mgcv's select, write shrink={select}")
    if (name := str(select).lower()) == _GCV_OR_UBRE:
        return "ubre" if outline.distribution.known_scale else "gcv_per_term"
    if name not in _CRITERIA:
        raise InputError(f"select: unknown value {shown(select)}: {suggestion(select, _CRITERIA)}")
    return "gcv_per_term" if name == "gcv" and mixed else _CRITERIA[name]


@lru_cache(maxsize=64)
def solver_options(
    method: str, select: str, max_sweeps: int | None, gamma: float | None
) -> Options:
    """The options of a solve. They are kept, as validating them is much of a small fit's time."""
    if method.lower() in (*_CRITERIA, _GCV_OR_UBRE):
        raise InputError(
            f'method is "direct" or "backfit": for the criterion, write select="{method}"'
        )
    return Options.parse(
        {"method": method, "select": select, "max_sweeps": max_sweeps, "gamma": gamma}
    )


@dataclass(frozen=True)
class Settings:
    """How to fit. `options.select` is the criterion for each λ that is not fixed.

    If `df` is set, λ is chosen to give that total EDF instead. `default` says that the user named
    no criterion, so that REML may replace one that nearly interpolates the data.
    """

    options: Options
    df: float | None
    device: str
    certify: bool
    progress: Progress | None
    default: bool = False

    def choice(
        self,
        free: bool,
        fixed: frozenset[int] = frozenset(),
        targets: tuple[tuple[int, float], ...] = (),
        parameter: bool = False,
    ) -> Choice | None:
        """What to choose: λ that are `free` or have `targets`, or the family's `parameter`."""
        df = None if self.df is None else positive("df", self.df)
        if df and not free:
            raise InputError("df needs a λ to choose, and the model has none that is free")
        assert self.options.select
        choice = Choice(self.options.select, df, fixed, float(self.options.gamma or 1), targets)
        return choice if free or targets or parameter else None
