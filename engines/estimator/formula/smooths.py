"""From a call of s(), te() or ti() to its term, with knots and levels from the data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from exactgam import terms
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import bases
from exactgam.engines.estimator.formula.arguments import Smooth
from exactgam.engines.estimator.formula.bases import THIN_PLATES, Request
from exactgam.engines.estimator.formula.design import (
    Part,
    TrainingData,
    shaped,
    smoothing,
)
from exactgam.engines.estimator.formula.knots import Sites
from exactgam.engines.estimator.formula.syntax import listed
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError
from exactgam.terms import BaseTerm


def multiplied(term: BaseTerm, by: Variable | None, table: Table, contrasts: bool) -> BaseTerm:
    """A term times a numeric variable, or with a copy for each level of a factor.

    With `contrasts` the first level gets no copy, and the others are differences from it.
    """
    if by is None or not by.is_factor(table):
        return term if by is None else term.model_copy(update={"by": by.name})
    levels = table.levels(by.name)
    skip = int(contrasts and len(levels) > 1)
    keys = {"by": by.name, "by_levels": levels[skip:], "by_reference": levels[:skip] or None}
    return term.model_copy(update=keys)


def _random(smooth: Smooth, table: Table) -> BaseTerm:
    """Independent effects for each combination of the factors, times any numeric variables."""
    groups = [x.name for x in smooth.own if x.is_factor(table) or len(smooth.own) == 1]
    slopes = [x.name for x in smooth.own if x.name not in groups]
    if not groups:
        raise InputError(f"a random effect needs a factor: write factor({smooth.own[0].name})")
    first, *rest = (
        terms.Random.parse({"x": name, "levels": table.levels(name), "lam": 1}) for name in groups
    )
    if len(smooth.own) == 1 or (len(smooth.own) == 2 and slopes and not smooth.by):
        return first.model_copy(update={"by": slopes[0]}) if slopes else first
    others: list[BaseTerm] = [other.replace(lam=0, penalties=[]) for other in rest]
    others += [terms.Linear(x=name) for name in slopes]
    return terms.Tensor.parse({"margins": [first, *others]})


def _basis(
    request: Request, survey: TrainingData, linked: Sequence[Request]
) -> tuple[BaseTerm, Sites]:
    """One margin, whose knots are spread over the variables of all the `linked` margins."""
    for variable in () if request.basis == "re" else request.variables:
        name = variable.name
        if variable.is_factor(survey.table):
            raise InputError(f'{name} is a factor: write {name} alone, or s({name}, bs="re")')
        if len(request.variables) == 1 and not survey.extents[name].between:
            raise InputError(f"{name} has fewer than 3 distinct values: write {name} alone")
    if survey.knots:
        pairs = zip(request.variables, request.knots, strict=True)
        request = replace(request, knots=tuple(k or survey.knots.get(x.name, ()) for x, k in pairs))
    given = request.knots[0]
    curve = given and request.basis not in THIN_PLATES
    if curve and (len(given) == 1 or any(a >= b for a, b in pairwise(given))):
        raise InputError("knots must be two or more increasing numbers")
    columns = dict.fromkeys([other.names for other in linked])
    sites = Sites(survey.table, survey.extents, tuple(columns))
    return bases.builder(request.basis)(request, sites), sites


def _factor_smooth(smooth: Smooth, survey: TrainingData) -> BaseTerm:
    """A curve for each level. All share one λ for roughness, and one for each free trend."""
    group = next((x for x in smooth.own if x.is_factor(survey.table)), smooth.own[-1])
    (request,) = smooth.plain([x for x in smooth.own if x is not group])
    curve, _ = _basis(request, survey, [request])
    trends = [{"trend": j, "lambda": 1} for j in range(curve.null_dimension)]
    penalties = [*map(terms.penalised.as_entry, curve.term_penalties), *trends]
    short = {"lam": 0} | ({"penalty": None} if "penalty" in dict(curve) else {})
    copies = {"by": group.name, "by_levels": survey.table.levels(group.name), "by_random": True}
    return curve.replace(penalties=penalties, **short, **copies)


def _product(
    smooth: Smooth, survey: TrainingData, linked: Sequence[Smooth], plain: bool
) -> BaseTerm:
    """The basis of s(), or the tensor product of the margins of te() or ti()."""
    count, margins = len(smooth.requests), []
    centred = smooth.flags("mc", count, smooth.head == "ti")
    (by_values,) = smooth.flags("np", 1, True)
    for m, request in enumerate(smooth.requests):
        asked = replace(request, plain=plain and count == 1) if request.basis == "ss" else request
        margin, sites = _basis(asked, survey, [other.requests[m] for other in linked])
        if count == 1:
            return margin
        confined = centred[m] and request.basis != "re"
        margin = margin.model_copy(update={"constraint": "sum_to_zero" if confined else "none"})
        nodes = bases.value_nodes(margin, sites) if by_values else None
        margins.append(margin.model_copy(update={"nodes": nodes}))
    return terms.Tensor.parse({"margins": margins})


def smooth_part(
    smooth: Smooth, survey: TrainingData, linked: Sequence[Smooth], shrink: bool
) -> Part:
    """The term, with the knots and levels that the data give it."""
    table = survey.table
    if smooth.kind:
        term = _random(smooth, table) if smooth.kind == "re" else _factor_smooth(smooth, survey)
    else:
        # A subclass of `Table` has its rows elsewhere, and the O(n) path needs them all at once.
        plain = not (smooth.by or smooth.id or shrink or smooth.options.get("shape"))
        term = _product(smooth, survey, linked, plain and type(table) is Table)
    named = not smooth.kind and smooth.requests[0].basis == "ss"
    every_knot = named and isinstance(term, terms.Natural) and term.basis_size == 2
    if smooth.by:
        term = multiplied(term, smooth.by, table, smooth.by.is_ordered(table))
    term = shaped(term, smooth.options.get("shape"))
    # As in mgcv, a smooth is centred even in a model with no intercept.
    free = smooth.kind or (smooth.by and not term.by_levels) or term.keeps_mean
    centred = term.holds_constant and not free
    constraint = "sum_to_zero" if centred else "none"
    if term.constraint != constraint or "constraint" not in term.model_fields_set:
        term = term.model_copy(update={"constraint": constraint})
    unpenalised = smooth.flags("fx", max(len(smooth.requests), 1), False)
    if shrink and not any(unpenalised):
        term = term.with_shrinkage(smoothing("sp", None))
    part = _weighted(smooth, _named(term, smooth.id) if smooth.id else term, unpenalised)
    return part._replace(every_knot=True) if every_knot else part


def _weighted(smooth: Smooth, term: BaseTerm, unpenalised: list[bool]) -> Part:
    """The term with the λ that `sp` and `fx` fix."""
    penalties, sp = term.term_penalties, listed(smooth.options.get("sp"))
    if not (sp or smooth.df or True in unpenalised):  # Each λ is 1 already, and is to be chosen.
        return Part(smooth.label, term, (False,) * (len(penalties) * term.copies))
    if len(sp) not in (0, len(penalties), len(term.lambdas)):
        raise InputError(f"sp needs {len(penalties)} value(s), one for each penalty")
    sp = sp * (len(term.lambdas) // len(sp)) if sp else [None] * len(term.lambdas)
    sp = [None if isinstance(value, int | float) and value < 0 else value for value in sp]
    owners = [min(p.margin or 0, len(unpenalised) - 1) for p in penalties] * term.copies
    sp = [0 if unpenalised[m] else value for m, value in zip(owners, sp, strict=True)]
    if smooth.df is not None and (sp != [None] or smooth.id):
        raise InputError(
            "df sets a single free λ, so it takes no sp, fx, id, factor by or shrinkage"
        )
    lambdas = tuple(smoothing("sp", value) for value in sp)
    return Part(
        smooth.label, term.with_lambdas(lambdas), tuple(v is not None for v in sp), smooth.df
    )


def _named(term: BaseTerm, name: str) -> BaseTerm:
    """The term with an `id` on each λ, so that smooths with the same `name` share their λ."""
    update: dict[str, object] = {}
    if isinstance(term, terms.Tensor):
        update["margins"] = tuple(_named(m, f"{name}.{k}") for k, m in enumerate(term.margins, 1))
    if own := getattr(term, "penalties", None):
        update["penalties"] = tuple(
            penalty.model_copy(update={"id": f"{name}[{k}]"}) for k, penalty in enumerate(own, 1)
        )
    elif term.term_penalties and not update:
        update["id"] = name
    return term.model_copy(update=update)
