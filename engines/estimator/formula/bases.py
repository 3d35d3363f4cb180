"""Each value of `bs`: the basis that it names, with mgcv's rules for its size and knots.

A basis that another package registers needs no entry here. Its `bs` is its registered name.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from exactgam import terms
from exactgam.engines.estimator.data.survey import SAMPLE
from exactgam.engines.estimator.formula import knots
from exactgam.engines.estimator.formula.design import ONE
from exactgam.engines.estimator.formula.knots import Sites
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import CROSS_OVER, MAX_DENSE_KNOTS
from exactgam.terms import BaseTerm
from exactgam.values.numbers import shown

_SHRINKAGE = 0.1
"""`cs` and `ts` penalise the null space by this share of the least positive eigenvalue of Ω."""


@dataclass(frozen=True)
class Request:
    """What was asked of one basis, or of one margin of a tensor product.

    `plain` says that the basis is the whole term, with one penalty and no `by`, `id` or `shape`.
    `size` is k if `size_given`, and else the default. `orders` is m. `knots` has an entry for each
    variable, which is empty where none were given.
    """

    variables: tuple[Variable, ...]
    basis: str
    size: int
    size_given: bool
    orders: tuple[int, ...]
    knots: tuple[tuple[float, ...], ...]
    plain: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def x(self) -> str:
        """The name of its first variable."""
        return self.names[0]

    def ends(self, sites: Sites, margin: float = 0.0) -> tuple[float, float]:
        """The two knots if two were given, or else the data's range, widened by `margin`."""
        (low, high), given = sites.ends, self.knots[0]
        if given and not given[0] <= low <= high <= given[-1]:
            raise InputError(f"the data run from {low:g} to {high:g}, past the knots")
        low, high = (given[0], given[-1]) if given else (low, high)
        return low - margin * (high - low), high + margin * (high - low)

    def every_knot(self, extra: int) -> tuple[Fraction, ...] | None:
        """The knots, if more than the two ends were given. There must be k + `extra` of them."""
        if len(given := self.knots[0]) <= 2:
            return None
        if self.size_given and self.size + extra != len(given):
            wanted = f"k = {self.size} needs {self.size + extra} knots, or just the two ends"
            raise InputError(f"{wanted}, and there are {len(given)}")
        return tuple(map(Fraction, given))

    def size_within(self, count: int) -> int:
        """k for data with `count` distinct values. Too large a k is cut, or refused if given."""
        if self.size_given and self.size > count:
            names = ", ".join(self.names)
            raise InputError(f"k is {self.size}, but {names} has only {count} distinct values")
        return min(self.size, count)


Builder = Callable[[Request, Sites], BaseTerm]
"""Makes a term whose λ is 1."""


def _cubic_knots(request: Request, sites: Sites) -> tuple[Fraction, ...]:
    if request.orders not in ((), (2,)):
        raise InputError(
            f'bs="{request.basis}" is cubic with m=2: use "ps" or "bs" for other orders'
        )
    if given := request.every_knot(0):
        return given
    if request.size < 3:
        raise InputError(f"k must be a whole number of at least 3, not {request.size}")
    values = knots.including(sites.distinct(), request.ends(sites))
    return knots.quantiles(values, request.size_within(len(values)))


def _natural(request: Request, sites: Sites) -> BaseTerm:
    return terms.Natural.parse({"x": request.x, "knots": _cubic_knots(request, sites), "lam": 1})


def _cyclic(request: Request, sites: Sites) -> BaseTerm:
    return terms.Cyclic.parse({"x": request.x, "knots": _cubic_knots(request, sites), "lam": 1})


def _smoothing_spline(request: Request, sites: Sites) -> BaseTerm:
    if request.size_given or request.knots[0]:
        raise InputError('bs="ss" has a knot at every distinct value: for fewer, use "cr"')
    if (count := len(sites.distinct())) > CROSS_OVER and request.plain:
        _cubic_knots(replace(request, size=3), sites)  # It checks m.
        return terms.Natural.parse({"x": request.x, "knots": sites.ends, "lam": 1})
    if count > MAX_DENSE_KNOTS:
        raise LimitError(
            "in a tensor product, with by, id, shape or shrinkage, or on data in partitions, "
            f'bs="ss" takes up to {MAX_DENSE_KNOTS:,} distinct values: use "cr"'
        )
    return _natural(replace(request, size=count), sites)


def _shrunk_natural(request: Request, sites: Sites) -> BaseTerm:
    """`cs`. The penalty on the values at the knots is QR⁻¹Qᵀ, in Reinsch's notation."""
    places = _cubic_knots(request, sites)
    width = places[-1] - places[0]
    h = np.array([float((b - a) / width) for a, b in pairwise(places)])
    q = np.diff(np.diff(np.eye(len(places)), axis=0) / h[:, None], axis=0)
    r = np.diag(h[:-1] + h[1:]) / 3 + (np.diag(h[1:-1], 1) + np.diag(h[1:-1], -1)) / 6
    least = np.linalg.svd(np.linalg.solve(np.linalg.cholesky(r), q), compute_uv=False)[-1] ** 2
    penalty = {"derivative": 2, "shrink": Fraction(_SHRINKAGE * least) / width**3, "lambda": 1}
    return terms.Natural.parse({"x": request.x, "knots": places, "penalties": [penalty]})


def _b_splines(request: Request, sites: Sites, degree: int, penalty: tuple[str, int]) -> BaseTerm:
    if given := request.every_knot(degree + 1):
        keys = {"degree": degree, "knots": given, "penalty": dict([penalty]), "lambda": 1}
        return terms.BSpline.parse({"x": request.x, **keys})
    size = request.size if request.size_given else max(request.size, degree + 1)
    ends = request.ends(sites, 0.001)
    return knots.even_bspline(request.x, ends, size, degree, penalty, ONE)


def _p_spline(request: Request, sites: Sites) -> BaseTerm:
    orders = request.orders or (2,)
    return _b_splines(request, sites, orders[0] + 1, ("difference", orders[-1]))


def _derivative_b_spline(request: Request, sites: Sites) -> BaseTerm:
    degree, *rest = request.orders or (3,)
    return _b_splines(
        request, sites, degree, ("derivative", rest[0] if rest else max(degree - 1, 0))
    )


def _cyclic_p_spline(request: Request, sites: Sites) -> BaseTerm:
    orders, places = request.orders or (2,), request.every_knot(1)
    if places is None:
        places = tuple(map(Fraction, np.linspace(*request.ends(sites), request.size + 1).tolist()))
    keys = {"degree": orders[0] + 1, "penalty": {"difference": orders[-1]}, "lambda": 1}
    return terms.CyclicBSpline.parse({"x": request.x, "knots": places, **keys})


def _thin_plate(request: Request, sites: Sites, shrunk: bool = False) -> BaseTerm:
    if len(request.orders) > 1:
        raise InputError("m is one number for a thin plate spline")
    if len({len(own) for own in request.knots}) > 1:
        raise InputError("a thin plate spline needs as many knots for each of its variables")
    points = np.unique(np.array(request.knots).T, axis=0) if request.knots[0] else sites.points()
    names, order = list(request.names), [*request.orders, None][0]
    term = terms.ThinPlate.parse({"x": names, "m": order, "lambda": 1})
    if not request.size:
        request = replace(request, size=term.polynomials + (8, 27, 100)[len(names) - 1])
    if request.knots[0] and request.size > len(points):
        raise InputError(f"k is {request.size}, but there are only {len(points)} knots")
    keys: dict[str, object] = {"x": names, "m": order, "k": request.size_within(len(points))}
    if shrunk:
        least = knots.least_energy(points, term)
        keys["penalties"] = [{"derivative": term.order, "shrink": _SHRINKAGE * least, "lambda": 1}]
    term = terms.ThinPlate.parse(keys if shrunk else keys | {"lambda": 1})
    # The points are distinct and number at least k, and validating thousands of them is slow.
    columns = (map(Fraction, column) for column in points.T.tolist())
    return term.model_copy(update={"knots": tuple(zip(*columns, strict=True))})


def _random(request: Request, sites: Sites) -> BaseTerm:
    return terms.Random.parse({"x": request.x, "levels": sites.table.levels(request.x), "lam": 1})


def _registered(request: Request, sites: Sites) -> BaseTerm:
    if request.orders or request.knots[0]:
        raise InputError(f'bs="{request.basis}" takes no m and no knots')
    record = terms.BASES[request.basis]
    assert issubclass(record, terms.Curve)
    values = sites.distinct()
    ranks = np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).round().astype(np.intp)
    keys = record.keys_over(values[ranks].tolist(), request.size)
    return record.parse({"basis": request.basis, "x": request.x, "lambda": 1, **keys})


_BUILDERS: dict[str, Builder] = {
    "cr": _natural,
    "cs": _shrunk_natural,
    "cc": _cyclic,
    "ps": _p_spline,
    "cp": _cyclic_p_spline,
    "bs": _derivative_b_spline,
    "ss": _smoothing_spline,
    "tp": _thin_plate,
    "ts": partial(_thin_plate, shrunk=True),
    "re": _random,
}

AT_QUANTILES = ("cr", "cs", "cc")
"""The bases whose default knots are quantiles of the distinct values."""

THIN_PLATES = ("tp", "ts")
"""The bases that take several variables."""

_SHAPED = 'is one of scam\'s: for a shape constraint write shape="{}"'
_REFUSED = {
    "ad": "is an adaptive smooth, which is not supported",
    **dict.fromkeys(["so", "sf", "sw"], "is a soap film smooth, which is not supported"),
    **dict.fromkeys(["ds", "gp", "sos", "mrf", "sz"], "is not supported"),
    "mpi": _SHAPED.format("increasing"),
    "mpd": _SHAPED.format("decreasing"),
    "cx": _SHAPED.format("convex"),
    "cv": _SHAPED.format("concave"),
}


def builder(name: object) -> Builder:
    """The function that makes the basis `bs=name`."""
    if isinstance(name, str) and name in _BUILDERS:
        return _BUILDERS[name]
    plugged = [
        key
        for key, record in terms.BASES.items()
        if issubclass(record, terms.Curve) and not record.__module__.startswith(terms.__name__)
    ]
    if name in plugged:
        return _registered
    known = f"is unknown: the bases are {', '.join([*_BUILDERS, 'fs', *plugged])}"
    raise InputError(f"bs={shown(name)} {_REFUSED.get(str(name), known)}")


def basis_name(term: BaseTerm) -> str:
    """A term's basis as a formula would name it.

    >>> basis_name(terms.Natural(x="age", knots=[20, 40, 60], lam=1))
    'cr'
    """
    if isinstance(term, terms.Tensor):
        return " × ".join(map(basis_name, term.margins))
    forms = [penalty.form for penalty in term.term_penalties]
    shrunk = any(form.shrink for form in forms)
    name = {
        "natural": "cs" if shrunk else "cr",
        "thin_plate": "ts" if shrunk else "tp",
        "bspline": "bs" if forms and forms[0].derivative is not None else "ps",
        "cyclic": "cc",
        "cyclic_bspline": "cp",
        "random": "re",
    }.get(term.basis, term.basis)
    name = f"fs of {name}" if term.by_random and name != "re" else name
    return ", ".join([name, *(getattr(term, "shape", None) or ())])


def value_nodes(margin: BaseTerm, sites: Sites) -> tuple[Fraction, ...] | None:
    """Evenly spaced points at which a tensor's margin is reparameterised by its values, as in mgcv.

    None where that does not apply. A margin of several variables is not reparameterised, and a
    cubic regression spline's coefficients are its values already. Nor is a cyclic P-spline whose
    period is the data's range, since its first and last points would coincide.
    """
    if len(margin.numeric_inputs) != 1 or isinstance(margin, terms.Natural | terms.Cyclic):
        return None
    low, high = sites.ends
    if isinstance(margin, terms.CyclicBSpline) and math.isclose(
        margin.knots[-1] - margin.knots[0], high - low
    ):
        return None
    return tuple(map(Fraction, np.linspace(low, high, margin.basis_size - margin.sums_to_zero)))
