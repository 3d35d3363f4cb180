"""The arguments of a formula's s(), te() and ti(), which are mgcv's. No data is read here."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

from exactgam.engines.estimator.formula import bases
from exactgam.engines.estimator.formula.bases import THIN_PLATES, Request
from exactgam.engines.estimator.formula.design import (
    positive,
    whole,
)
from exactgam.engines.estimator.formula.syntax import Argument, Node, listed, literal
from exactgam.engines.estimator.formula.variables import Variable
from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_COEFFICIENTS
from exactgam.values.schema import suggestion

_SHARED = ("k", "bs", "m", "by", "sp", "fx", "id", "knots")
KEYWORDS = {
    "s": (*_SHARED, "df", "shape", "xt"),
    "te": (*_SHARED, "d", "np"),
    "ti": (*_SHARED, "d", "np", "mc"),
}

_DF_KNOTS = 64
"""A term with a `df` stands for a smoothing spline, so it gets at least this many knots."""


def _per(key: str, value: Argument, count: int) -> list[Argument]:
    """An argument with one value for all the margins, or one for each."""
    values = listed(value) or [None]
    if len(values) not in (1, count):
        raise InputError(f"{key} needs one value, or one for each of the {count} margins")
    return values * (count // len(values))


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
    bs: Argument,
    k: Argument,
    m: Argument,
    knots: Sequence[Argument],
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


def _keywords(call: Node) -> tuple[list[Node], dict[str, Node]]:
    """A call's variables and its options, where s(x, 4) gives a df and xt=list(bs=…) an xt."""
    variables, options = list(call.arguments), dict(call.keywords)
    for key in options:
        if key not in KEYWORDS[call.head]:
            raise InputError(f"{key}= is not supported: {suggestion(key, KEYWORDS[call.head])}")
    if call.head == "s" and [node.kind for node in variables[1:]] == ["number"]:
        if "df" in options:
            raise InputError("it is given df twice")
        options["df"] = variables.pop()
    if (xt := options.get("xt")) and xt.calls("list") and list(xt.keywords) == ["bs"]:
        options["xt"] = xt.keywords["bs"]
    return variables, options


class Smooth:
    """One call of s(), te() or ti(), as it was written.

    `own` are its variables but for `by`, and `requests` has an entry for each margin. `kind` is
    "re" or "fs" for those two uses of s(), and else None. `options` holds the other arguments.
    """

    def __init__(self, call: Node) -> None:
        self.head, (arguments, keywords) = call.head, _keywords(call)
        self.by = Variable.read(keywords.pop("by")) if "by" in keywords else None
        self.own = [Variable.read(node) for node in arguments]
        if not self.own:
            raise InputError("it needs a variable")
        if len({x.name for x in self.own}) < len(self.own):
            raise InputError("it names a variable twice")
        self.variables = [*self.own, *filter(None, [self.by])]
        by = f", by={self.by.name}" if self.by else ""
        self.label = f"{self.head}({', '.join(x.name for x in self.own)}{by})"
        self.options = given = {key: literal(node) for key, node in keywords.items()}
        self.kind = given["bs"] if self.head == "s" and given.get("bs") in ("re", "fs") else None
        if "xt" in given and self.kind != "fs":
            raise InputError('xt is only for the basis of a bs="fs" term, as in xt="cr"')
        if self.kind == "fs" and (self.by or len(self.own) < 2):
            raise InputError('bs="fs" takes numeric variables and then one factor, and no by')
        self.df = positive("df", given["df"]) if given.get("df") is not None else None
        self.id = None if given.get("id") is None else str(given["id"])
        self.requests = self.plain() if self.head == "s" else self._margins()
        if self.size > MAX_COEFFICIENTS:
            raise LimitError(f"it is past the limit of {MAX_COEFFICIENTS:,} coefficients")

    def plain(self, variables: Sequence[Variable] = ()) -> list[Request]:
        """The one basis of s(), on its numeric `variables`. A random effect has none."""
        get = self.options.get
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
        get = self.options.get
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

    def flags(self, key: str, count: int, default: bool) -> list[bool]:
        """An option that is TRUE or FALSE, for each of `count` margins."""
        if key not in self.options:
            return [default] * count
        if any(flag not in (None, True, False) for flag in listed(self.options.get(key))):
            raise InputError(f"{key} must be TRUE or FALSE")
        given = _per(key, self.options.get(key), count)
        return [default if flag is None else bool(flag) for flag in given]

    def link(self, first: "Smooth") -> None:
        """Take the basis of the first smooth with the same `id`, as a shared λ needs one basis."""
        for key in ("bs", "k", "m", "d", "xt"):
            if self.options.get(key) not in (None, first.options.get(key)):
                raise InputError(
                    f"smooths with one id share the basis of the first, whose {key} differs"
                )
        if (self.head, len(self.own)) != (first.head, len(first.own)):
            raise InputError("smooths with one id must be of one kind, with as many variables")
        shared = {key: first.options.get(key) for key in ("bs", "k", "m", "d", "xt")}
        self.options, self.kind = self.options | shared, first.kind
        self.requests = self.plain() if self.head == "s" else self._margins()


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
