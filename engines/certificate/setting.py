"""All that is proven of a fit before its pass over the rows, and the probe for that pass."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from exactgam.engines.arithmetic.arrays import DD_EPSILON, EPSILON, Floats, Numbers
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.blocked.roots import AnyRoot
from exactgam.engines.arithmetic.double_double import DoubleDouble, to_double, to_double_double
from exactgam.engines.certificate import columns, formulas
from exactgam.engines.certificate.boxes import (
    OUT_OF_RANGE,
    SMALL,
    Unproven,
    norm,
    require,
)
from exactgam.engines.certificate.columns import at_a_row
from exactgam.engines.certificate.evidence import FLOOR, SLACK, Probe
from exactgam.engines.certificate.hessians import Frame
from exactgam.engines.certificate.null_space import least_nullity
from exactgam.engines.certificate.terms import values
from exactgam.engines.certificate.terms.enclosure import Enclosure, enclose
from exactgam.engines.design.pieces import Table
from exactgam.engines.design.thin_plate import Construction
from exactgam.engines.fitting import Fit
from exactgam.engines.solvers.shapes import Face

_MOST_DENSE = 2000
"""With shapes or a null space the proof is dense, even where the fit has eliminated a factor."""

_FEW_ROWS = 20_000
"""Up to this many rows, it is worth seeing whether each is a knot of a thin plate spline."""

Rule = Callable[[Numbers], Numbers]
"""A map along ker H, which picks one of the equally good fits."""


def _check_kind(fit: Fit) -> None:
    """Decline a kind of fit that the proof does not apply to."""
    likelihood, layout = fit.objective.likelihood, fit.objective.layout
    require(
        type(likelihood) in formulas.ROWS and type(likelihood.link) in formulas.MEANS,
        f"the formulas of the {fit.model.family} family have no proven error",
    )
    for own in layout.bases:
        for basis in (margin.basis for margin in own.own):
            table, label = basis.functions, own.term.label
            known = isinstance(basis.source, Construction) or (
                basis.source is None and isinstance(table, Table | None)
            )
            require(known, f"the functions of {label} are computed with no proven error")
            jumps = basis.periodic and isinstance(table, Table) and not table.degree
            require(not jumps, f"rounding could wrap a row of {label} across a jump")


def _enclosures(fit: Fit, extent: Floats) -> list[Enclosure]:
    found = []
    for j, rows in enumerate(values.seen(fit.objective.layout, extent)):
        try:
            found.append(enclose(fit, j, rows))
        except Unproven as reason:
            raise Unproven(f"in {fit.model.terms[j].label}, {reason}") from None
    return found


class _Roughness(NamedTuple):
    """The computed √D·v, and how far the root of the exact penalty is from one near D, there."""

    values: Floats
    spill: float


def _frame(fit: Fit, rule: Rule | None) -> Frame:
    """K, whose columns must be all but those of a null space that the terms account for."""
    system, layout = fit.system, fit.objective.layout
    shaped = any(getattr(term, "shape", None) for term in fit.model.terms)
    small = not layout.groups or layout.size <= _MOST_DENSE
    require(small or not shaped, f"a shape stands beside over {_MOST_DENSE:,} coefficients")
    frame = Frame((system.whole if isinstance(system, Face) else system).root, shaped)
    dropped = fit.objective.coordinates.size - frame.rank
    require(small or not dropped, f"it is singular, and has over {_MOST_DENSE:,} coefficients")
    require(
        not dropped or dropped <= least_nullity(layout),
        "the problem is singular, or within rounding of it, and not by its terms alone",
    )
    return Frame(rule(frame.thin)) if rule and not frame.groups else frame


class Setting:
    """A fit's θ and K, with the errors of its columns and of its penalty.

    Standard errors come from the raw root `shown`, by default `Fit.raw_root`. If that has been
    moved by a `rule`, the rule must be given too.
    """

    def __init__(self, fit: Fit, shown: AnyRoot | None = None, rule: Rule | None = None) -> None:
        _check_kind(fit)
        objective, self.frame = fit.objective, _frame(fit, rule)
        coordinates, layout = objective.coordinates, objective.layout
        self.fit, self.theta = fit, to_double_double(fit.solution.theta)
        self.root, self.raw_root = self.frame.thin, coordinates.to_raw(self.frame.thin)
        # A rule ties the levels of an eliminated factor together, and K has no such form.
        tied = rule and self.frame.groups
        self.shown = None if tied else roots.thin(fit.raw_root() if shown is None else shown)
        self.extent = values.extent(layout, objective.rows, objective.all_rows <= _FEW_ROWS)
        self.enclosures = _enclosures(fit, self.extent)
        errors = [0.0, *(own.error for own in self.enclosures)]
        # D sums the penalties' diagonals, and √D·v is taken in doubles.
        terms = int(np.count_nonzero(coordinates.penalties, axis=0).max(initial=0))
        self.form_error = float(np.max(errors)) + (terms + 16) * EPSILON
        self.shrinkage, self.roughness = self._rough(self.root), self._rough(self.theta)
        self.columns = own = columns.columns_of(fit, self.enclosures, self.extent)
        self.leverage = at_a_row(own.working, self.root.hi, coordinates.groups)
        self.sum_error = 2 * own.error + (objective.all_rows + 8 * layout.size + 1024) * DD_EPSILON
        require(self.sum_error + self.form_error + objective.all_rows * EPSILON < SMALL)

    def _rough(self, vectors: DoubleDouble) -> _Roughness:
        spills = [np.zeros(int(self.fit.model.intercept)), *(own.spill for own in self.enclosures)]
        found = (np.sqrt(self.fit.system.penalty) * vectors.hi.T).T
        return _Roughness(found, norm(np.concatenate(spills) @ abs(vectors.hi)))

    def probe(self, own: columns.Columns, root: DoubleDouble, shown: Numbers | None) -> Probe:
        """The probe of ‖z‖ for a thin root, with the raw one that is `shown` in its place."""
        fit, objective = self.fit, self.fit.objective
        coordinates, layout = objective.coordinates, objective.layout
        working = partial(at_a_row, groups=coordinates.groups)
        raw = partial(at_a_row, groups=layout.groups)
        require(own.in_range(working(own.working, root.hi)), OUT_OF_RANGE)
        require(own.error < SMALL)
        exact = coordinates.to_raw(self.theta)
        raw_root = self.raw_root if root is self.root else coordinates.to_raw(root)
        errors, precise = own.error * own.working + own.shift, objective.precise
        drift = working(own.shift, root.hi) + raw(own.drift, raw_root.hi)
        rough, shown = raw(own.rough, raw_root.hi), raw_root.hi if shown is None else shown
        in_doubles, spread = isinstance(shown, np.ndarray), shown
        leak = working(errors, root.hi) + raw(own.drift, raw_root.hi) + in_doubles * rough
        leak += raw(own.raw, (raw_root - shown).hi)
        if in_doubles and (not self.frame.groups or shown.shape[0] == shown.shape[1]):
            spread = shown @ shown.T
        lengths = np.maximum(*(np.linalg.norm(to_double(k), axis=1) for k in (shown, raw_root)))
        roundings = root.shape[1] + 2 * own.steps + len(layout.reader.plan.slots) ** 2 + 16
        blur = working(errors, self.theta.hi) + raw(own.drift, exact.hi)
        return Probe(
            objective.response,
            layout.compact_reader,
            columns.support(layout),
            objective.gaussian,
            exact=exact,
            blur=SLACK * blur + FLOOR,
            used=fit.predictor.coefficients,
            evaluation=own.evaluation,
            spread=spread,
            sizes=np.column_stack([sizes := own.raw * lengths, sizes * own.grain * (not precise)]),
            rounding=roundings * EPSILON,
            leak=SLACK * leak + FLOOR,
            precise=precise,
            drift=SLACK * (drift + (not precise) * rough) + FLOOR,
            gaps=tuple(
                (name, knots, shares, SLACK * raw(most, exact.hi), SLACK * raw(most, raw_root.hi))
                for name, knots, shares, most in own.gaps
            ),
        )

    def form_doubt(self, left: float, left_spill: float, right: float, right_spill: float) -> float:
        """How far uᵀPv is from the product of two `_Roughness`, given their norms and spills."""
        crossed = left * right_spill + left_spill * (right + right_spill)
        return self.form_error * left * right + crossed
