"""A formula's s(), te() and ti(), with mgcv's arguments."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from exactgam import terms
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.formula import bases
from exactgam.engines.estimator.formula.bases import THIN_PLATES, Request
from exactgam.engines.estimator.formula.design import (
    Part,
    Survey,
    positive,
    shaped,
    smoothing,
    whole,
)
from exactgam.engines.estimator.formula.knots import Sites
from exactgam.engines.estimator.formula.syntax import Node, Value, listed, literal
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.terms import BaseTerm
from exactgam.values.schema import suggestion

_SHARED = ("k", "bs", "m", "by", "sp", "fx", "id", "knots")
KEYWORDS = {
    "s": (*_SHARED, "df", "shape", "xt"),
    "te": (*_SHARED, "d", "np"),
    "ti": (*_SHARED, "d", "np", "mc"),
}

_DF_KNOTS = 64
"""A term with a `df` stands for a smoothing spline, so it gets at least this many knots."""


def _per(key: str, value: Value, count: int) -> list[Value]:
    """An argument with one value for all the margins, or one for each."""
    values = listed(value) or [None]
    if len(values) not in (1, count):
        raise InputError(f"{key} needs one value, or one for each of the {count} margins")
    return values * (count // len(values))


def _flags(key: str, value: Value, count: int, default: bool) -> list[bool]:
    if any(flag not in (None, True, False) for flag in listed(value)):
        raise InputError(f"{key} must be TRUE or FALSE")
    return [default if flag is None else bool(flag) for flag in _per(key, value, count)]


def numbers(name: str, value: object) -> tuple[float, ...]:
    """A list of finite numbers, which may be empty."""
    values = listed(value.tolist() if hasattr(value, "tolist") else value)
    found = [float(v) for v in values if type(v) is not bool and isinstance(v, int | float)]
    if len(found) < len(values) or not all(map(math.isfinite, found)):
        raise InputError(f"{name} must be a list of numbers")
    return tuple(found)


def _request(
    variables: Sequence[Variable],
    default: int,
    bs: Value,
    k: Value,
    m: Value,
    knots: Sequence[Value],
) -> Request:
    name = str(bs or ("cr" if len(variables) == 1 else "tp"))
    bases.builder(name)
    if len(variables) > (3 if name in THIN_PLATES else 1):
        most = "up to three variables" if name in THIN_PLATES else "one variable"
        raise InputError(f'bs="{name}" takes {most}')
    given = k not in (None, -1)
    orders = tuple(whole("m", order) for order in listed(m))
    if len(orders) > 2:
        raise InputError("m has at most two numbers, as each term has one penalty")
    size = whole("k", k, 1) if given else default or 10 * (name not in THIN_PLATES)
    places = tuple(numbers("knots", own) for own in knots)
    return Request(tuple(variables), name, size, given, orders, places)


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


class Smooth:
    """One call of s(), te() or ti(). `requests` has one entry for each margin."""

    def __init__(self, call: Node) -> None:
        self.head, arguments, keywords = call.head, list(call.arguments), dict(call.keywords)
        for key in keywords:
            if key not in KEYWORDS[self.head]:
                raise InputError(f"{key}= is not supported: {suggestion(key, KEYWORDS[self.head])}")
        if (
            self.head == "s"
            and [a.kind for a in arguments[1:]] == ["number"]
            and "df" not in keywords
        ):
            keywords["df"] = arguments.pop()  # s(year, 4), as in R's gam package.
        self.by = Variable.read(keywords.pop("by")) if "by" in keywords else None
        self.own = [Variable.read(node) for node in arguments]
        if not self.own:
            raise InputError("it needs a variable")
        if len({x.name for x in self.own}) < len(self.own):
            raise InputError("it names a variable twice")
        self.variables = [*self.own, *filter(None, [self.by])]
        by = f", by={self.by.name}" if self.by else ""
        self.label = f"{self.head}({', '.join(x.name for x in self.own)}{by})"
        if (
            "xt" in keywords
            and keywords["xt"].calls("list")
            and set(keywords["xt"].keywords) == {"bs"}
        ):
            keywords["xt"] = keywords["xt"].keywords["bs"]
        self._given = given = {key: literal(node) for key, node in keywords.items()}
        self.kind = given["bs"] if self.head == "s" and given.get("bs") in ("re", "fs") else None
        if "xt" in given and self.kind != "fs":
            raise InputError('xt is only for the basis of a bs="fs" term, as in xt="cr"')
        if self.kind == "fs" and (self.by or len(self.own) < 2):
            raise InputError('bs="fs" takes numeric variables and then one factor, and no by')
        self.df = positive("df", given["df"]) if given.get("df") is not None else None
        self.id = None if given.get("id") is None else str(given["id"])
        self.requests = self._plain() if self.head == "s" else self._margins()
        if self.size > MAX_COEFFICIENTS:
            raise LimitError(f"it is past the limit of {MAX_COEFFICIENTS:,} coefficients")

    def _plain(self, variables: Sequence[Variable] = ()) -> list[Request]:
        get = self._given.get
        if self.kind == "re":
            return []
        bs = (get("xt") or "tp") if self.kind == "fs" else get("bs")
        variables = variables or self.own[: len(self.own) - (self.kind == "fs")]
        count, default = len(variables), 0
        if self.df is not None and bs is None and count == 1:
            default = max(_DF_KNOTS, math.ceil(4 * self.df))
        knots = [get("knots")] if count == 1 else _per("knots", get("knots"), count)
        return [_request(variables, default, bs, get("k"), get("m"), knots)]

    def _margins(self) -> list[Request]:
        get = self._given.get
        sizes = [whole("d", d, 1) for d in listed(get("d"))] or [1] * len(self.own)
        if sum(sizes) != len(self.own) or len(sizes) > 4:
            raise InputError(
                "it takes up to 4 margins, and d must add up to the number of variables"
            )
        variables, knots = iter(self.own), iter(_per("knots", get("knots"), len(self.own)))
        settings = zip(
            sizes, *(_per(key, get(key), len(sizes)) for key in ("bs", "k", "m")), strict=True
        )
        return [
            _request(list(islice(variables, d)), 5**d, bs, k, m, list(islice(knots, d)))
            for d, bs, k, m in settings
        ]

    @property
    def size(self) -> int:
        """About how many coefficients it has."""
        return math.prod(request.size or 30 for request in self.requests) if self.requests else 10

    @property
    def factors(self) -> list[str]:
        """The columns that it reads as factors, whatever they hold."""
        if self.kind == "re":
            return [self.own[0].name] if len(self.own) == 1 else []
        return [request.x for request in self.requests if request.basis == "re"]

    def _random(self, table: Table) -> BaseTerm:
        """Independent effects for each combination of the factors, times any numeric variables."""
        groups = [x.name for x in self.own if x.is_factor(table) or len(self.own) == 1]
        slopes = [x.name for x in self.own if x.name not in groups]
        if not groups:
            raise InputError(f"a random effect needs a factor: write factor({self.own[0].name})")
        first, *rest = (
            terms.Random.parse({"x": name, "levels": table.levels(name), "lam": 1})
            for name in groups
        )
        if len(self.own) == 1 or (len(self.own) == 2 and slopes and not self.by):
            return first.model_copy(update={"by": slopes[0]}) if slopes else first
        others: list[BaseTerm] = [other.replace(lam=0, penalties=[]) for other in rest]
        others += [terms.Linear(x=name) for name in slopes]
        return terms.Tensor.parse({"margins": [first, *others]})

    def _basis(
        self, request: Request, survey: Survey, linked: Sequence[Request]
    ) -> tuple[BaseTerm, Sites]:
        """One margin, whose knots are spread over the variables of all the `linked` margins."""
        for variable in () if request.basis == "re" else request.variables:
            name = variable.name
            if variable.is_factor(survey.table):
                raise InputError(f'{name} is a factor: write {name} alone, or s({name}, bs="re")')
            if len(request.variables) == 1 and not survey.extents[name].between:
                raise InputError(f"{name} has fewer than 3 distinct values: write {name} alone")
        knots = tuple(
            own or survey.knots.get(x.name, ())
            for x, own in zip(request.variables, request.knots, strict=True)
        )
        if request.basis not in THIN_PLATES and (
            len(knots[0]) == 1 or any(a >= b for a, b in pairwise(knots[0]))
        ):
            raise InputError("knots must be two or more increasing numbers")
        columns = dict.fromkeys(tuple(x.name for x in other.variables) for other in linked)
        sites = Sites(survey.table, survey.extents, tuple(columns))
        return bases.builder(request.basis)(replace(request, knots=knots), sites), sites

    def _factor_smooth(self, survey: Survey) -> BaseTerm:
        """A curve for each level. All share one λ for roughness, and one for each free trend."""
        group = next((x for x in self.own if x.is_factor(survey.table)), self.own[-1])
        (request,) = self._plain([x for x in self.own if x is not group])
        curve, _ = self._basis(request, survey, [request])
        trends = [{"trend": j, "lambda": 1} for j in range(curve.null_dimension)]
        penalties = [*map(terms.penalised.as_entry, curve.term_penalties), *trends]
        short = {"lam": 0} | ({"penalty": None} if "penalty" in dict(curve) else {})
        copies = {"by": group.name, "by_levels": survey.table.levels(group.name), "by_random": True}
        return curve.replace(penalties=penalties, **short, **copies)

    def _product(self, survey: Survey, linked: Sequence["Smooth"]) -> BaseTerm:
        """The basis of s(), or the tensor product of the margins of te() or ti()."""
        count, margins = len(self.requests), []
        centred = _flags("mc", self._given.get("mc"), count, self.head == "ti")
        (by_values,) = _flags("np", self._given.get("np"), 1, True)
        for m, request in enumerate(self.requests):
            margin, sites = self._basis(request, survey, [other.requests[m] for other in linked])
            if count == 1:
                return margin
            confined = centred[m] and request.basis != "re"
            margin = margin.model_copy(update={"constraint": "sum_to_zero" if confined else "none"})
            nodes = bases.value_nodes(margin, sites) if by_values else None
            margins.append(margin.model_copy(update={"nodes": nodes}))
        return terms.Tensor.parse({"margins": margins})

    def link(self, first: "Smooth") -> None:
        """Take the basis of the first smooth with the same `id`: one λ means little otherwise."""
        for key in ("bs", "k", "m", "d", "xt"):
            if self._given.get(key) not in (None, first._given.get(key)):
                raise InputError(
                    f"smooths with one id share the basis of the first, whose {key} differs"
                )
        if (self.head, len(self.own)) != (first.head, len(first.own)):
            raise InputError("smooths with one id must be of one kind, with as many variables")
        shared = {key: first._given.get(key) for key in ("bs", "k", "m", "d", "xt")}
        self._given, self.kind = self._given | shared, first.kind
        self.requests = self._plain() if self.head == "s" else self._margins()

    def part(self, survey: Survey, linked: Sequence["Smooth"], shrink: bool) -> Part:
        """The term, with the knots and levels that the data give it."""
        table = survey.table
        if self.kind:
            term = self._random(table) if self.kind == "re" else self._factor_smooth(survey)
        else:
            term = self._product(survey, linked)
        if self.by:
            term = multiplied(term, self.by, table, self.by.is_ordered(table))
        term = shaped(term, self._given.get("shape"))
        # As in mgcv, a smooth is centred even in a model with no intercept.
        free = self.kind or (self.by and not term.by_levels) or term.keeps_mean
        centred = term.holds_constant and not free
        term = term.model_copy(update={"constraint": "sum_to_zero" if centred else "none"})
        unpenalised = _flags("fx", self._given.get("fx"), max(len(self.requests), 1), False)
        if shrink and not any(unpenalised):
            term = term.with_shrinkage(smoothing("sp", None))
        return self._weighted(_named(term, self.id) if self.id else term, unpenalised)

    def _weighted(self, term: BaseTerm, unpenalised: list[bool]) -> Part:
        """The term with the λ that `sp` and `fx` fix."""
        penalties, sp = term.term_penalties, listed(self._given.get("sp"))
        if len(sp) not in (0, len(penalties), len(term.lambdas)):
            raise InputError(f"sp needs {len(penalties)} value(s), one for each penalty")
        sp = sp * (len(term.lambdas) // len(sp)) if sp else [None] * len(term.lambdas)
        sp = [None if isinstance(value, int | float) and value < 0 else value for value in sp]
        owners = [min(p.margin or 0, len(unpenalised) - 1) for p in penalties] * term.copies
        sp = [0 if unpenalised[m] else value for m, value in zip(owners, sp, strict=True)]
        if self.df is not None and (sp != [None] or self.id):
            raise InputError(
                "df sets a single free λ, so it takes no sp, fx, id, factor by or shrinkage"
            )
        lambdas = tuple(smoothing("sp", value) for value in sp)
        return Part(
            self.label, term.with_lambdas(lambdas), tuple(v is not None for v in sp), self.df
        )


def _named(term: BaseTerm, name: str) -> BaseTerm:
    """The term with an id on each λ, so that they are the λ of any like term with this name."""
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


def top_level_knots(given: object, smooths: Sequence[Smooth]) -> dict[str, tuple[float, ...]]:
    """The `knots` parameter of a fit: a list for each of some of the smooths' variables."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError('knots must map variables to lists, as in knots={"hour": [0, 24]}')
    known = dict.fromkeys(x.name for smooth in smooths for x in smooth.own)
    for name in given:
        if name not in known:
            raise InputError(
                f"knots names {name!r}, which is in no smooth: {suggestion(name, known)}"
            )
    return {name: numbers(f"the knots of {name}", own) for name, own in given.items()}
