"""What each family and link is declared to be: its names, ranges, scale and parameter.

The formulas are not here. They are written twice, independently: in `reference.families` and in
`engines.families`. All other code asks these records, and never tests a family's name.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

from pydantic import AfterValidator

from exactgam.errors import InputError
from exactgam.values.numbers import shown
from exactgam.values.schema import suggestion

Real = Fraction | float


@dataclass(frozen=True)
class Interval:
    """The numbers between `low` and `high`. A finite end belongs to it if it is `closed`.

    >>> 0 in Interval(0, 1), 0 in Interval(0, 1, closed=True), str(Interval(0))
    (False, True, 'positive')
    """

    low: Real = -math.inf
    high: Real = math.inf
    closed: bool = False

    def __contains__(self, value: Real) -> bool:
        return self.low <= value <= self.high if self.closed else self.low < value < self.high

    def __str__(self) -> str:
        low, high = (f"{float(end):g}" for end in (self.low, self.high))
        if self.high < math.inf:
            return f"{'' if self.closed else 'strictly '}between {low} and {high}"
        if self.closed:
            return f"{low} or more"
        return {0: "positive", -math.inf: "finite"}.get(float(self.low), f"above {low}")


REALS, POSITIVE, UNIT = Interval(), Interval(0), Interval(0, 1)
NOT_NEGATIVE, CLOSED_UNIT = Interval(0, closed=True), Interval(0, 1, closed=True)


@dataclass(frozen=True)
class Link:
    """η = g(μ): a monotone map from the `means` onto the `predictors`."""

    name: str
    means: Interval
    predictors: Interval = REALS
    increasing: bool = True


@dataclass(frozen=True)
class Parameter:
    """A family's own parameter. A given value must be `allowed`; an estimate lies in `search`."""

    name: str
    allowed: Interval
    search: tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Family:
    """A distribution of the response.

    - `links`: the links that it takes, the default first
    - `convex`: those under which the deviance is convex in η whatever y is, so that a local
      minimiser of the objective is the global one
    - `response`, `means`: the ranges of y and of μ
    - `known_scale`: whether the scale is 1 by definition, and so is not estimated
    - `has_likelihood`: false for a quasi-family, which has no log-likelihood and no AIC
    - `quadratic`: whether the deviance is (y − μ)²; with the identity link that is least squares
    - `trials`: whether y is a share of successes, and the weight the number of trials
    """

    name: str
    links: tuple[str, ...]
    convex: tuple[str, ...]
    response: Interval
    means: Interval
    known_scale: bool
    parameter: Parameter | None = None
    aliases: tuple[str, ...] = ()
    has_likelihood: bool = True
    quadratic: bool = False
    trials: bool = False

    def predictors(self, link: str) -> Interval:
        """The η whose mean lies in this family's range. A fit keeps every training row inside.

        >>> str(FAMILIES["poisson"].predictors("identity"))
        'positive'
        """
        if link == "identity":
            return self.means
        if link == "log" and self.means.high < math.inf:
            return Interval(high=math.log(self.means.high))
        return LINKS[link].predictors

    def check_response(self, low: Real, high: Real) -> None:
        """Refuse a response whose least or greatest value is outside the family's range."""
        if low not in self.response or high not in self.response:
            rule = f"{self.response}{', with the trials as weights' if self.trials else ''}"
            found = f"it runs from {shown(low)} to {shown(high)}"
            article = "an" if self.name[0] in "aeiou" else "a"
            raise InputError(f"{article} {self.name} response must be {rule}; {found}")

    def check_parameter(self, value: Real) -> None:
        """Refuse a value that the family's parameter cannot take."""
        if self.parameter is None:
            raise InputError(f"the {self.name} family has no parameter to give")
        if value not in self.parameter.allowed:
            what = f"{self.parameter.name} of the {self.name} family"
            raise InputError(f"{what} must be {self.parameter.allowed}, not {shown(value)}")


LINKS: dict[str, Link] = {
    link.name: link
    for link in (
        Link("identity", REALS),
        Link("log", POSITIVE),
        Link("logit", UNIT),
        Link("probit", UNIT),
        Link("cloglog", UNIT),
        Link("sqrt", POSITIVE, POSITIVE),
        Link("inverse", POSITIVE, POSITIVE, increasing=False),
        Link("inverse_square", POSITIVE, POSITIVE, increasing=False),
    )
}
_LINK_ALIASES = {"1/mu^2": "inverse_square"}

FAMILIES: dict[str, Family] = {}
"""Every registered family, by its name."""

_OUT_OF_SCOPE = {
    "a location-scale model": ("gaulss", "gammals", "gevlss", "gumbls", "twlss", "ziplss", "shash"),
    "a survival model": ("cox.ph", "cox.pht", "coxph", "cnorm"),
    "a model with several linear predictors": ("multinom", "mvn"),
    "a family that exactgam does not fit": ("ocat", "scat", "ziP", "expectile"),
}


def register_family(family: Family) -> None:
    """Make a family known to problems, formulas and the harness. Each solver needs its formulas."""
    taken = {name for known in FAMILIES.values() for name in (known.name, *known.aliases)}
    if clash := taken.intersection((family.name, *family.aliases)):
        raise InputError(f"there is already a family named {min(clash)!r}")
    for link in family.links:
        link_named(link)
    FAMILIES[family.name] = family


def family_named(name: str) -> Family:
    """The family with this name or alias.

    >>> family_named("nb").name
    'negative_binomial'
    """
    if name in FAMILIES:
        return FAMILIES[name]
    for family in FAMILIES.values():
        if name in family.aliases:
            return family
    for kind, names in _OUT_OF_SCOPE.items():
        if name in names:
            raise InputError(f"{name} is not supported: it is {kind}")
    raise InputError(f"unknown value {shown(name)}: {suggestion(name, FAMILIES)}")


def link_named(name: str) -> Link:
    """The link with this name, or with R's name for it."""
    if link := LINKS.get(_LINK_ALIASES.get(name, name)):
        return link
    raise InputError(f"unknown value {shown(name)}: {suggestion(name, LINKS)}")


FamilyName = Annotated[str, AfterValidator(lambda name: family_named(name).name)]
LinkName = Annotated[str, AfterValidator(lambda name: link_named(name).name)]

_SHARES = ("logit", "probit", "cloglog", "log", "identity")
_COUNTS = ("log", "identity", "sqrt")

for _family in (
    Family(
        "gaussian",
        links=("identity", "log", "inverse", "sqrt"),
        convex=("identity",),
        response=REALS,
        means=REALS,
        known_scale=False,
        aliases=("quasi",),  # R's quasi() has a constant variance unless it is given another.
        quadratic=True,
    ),
    Family("binomial", _SHARES, _SHARES, CLOSED_UNIT, UNIT, known_scale=True, trials=True),
    Family("poisson", _COUNTS, _COUNTS, NOT_NEGATIVE, POSITIVE, known_scale=True),
    Family(
        "gamma",
        links=("inverse", "log", "identity", "sqrt"),
        convex=("inverse", "log"),
        response=POSITIVE,
        means=POSITIVE,
        known_scale=False,
        aliases=("Gamma",),
    ),
    Family(
        "inverse_gaussian",
        links=("inverse_square", "inverse", "log", "identity"),
        convex=("inverse_square", "inverse"),
        response=POSITIVE,
        means=POSITIVE,
        known_scale=False,
        aliases=("inverse.gaussian",),
    ),
    Family(
        "negative_binomial",
        links=_COUNTS,
        convex=("log",),
        response=NOT_NEGATIVE,
        means=POSITIVE,
        known_scale=True,
        parameter=Parameter("theta", POSITIVE, (Fraction(1, 10**4), Fraction(10**8))),
        aliases=("nb", "negbin"),
    ),
    Family(
        "tweedie",
        links=("log", "identity", "sqrt", "inverse"),
        convex=("log",),
        response=NOT_NEGATIVE,
        means=POSITIVE,
        known_scale=False,
        parameter=Parameter("p", Interval(1, 2), (Fraction(101, 100), Fraction(199, 100))),
        aliases=("tw", "Tweedie"),
    ),
    Family(
        "beta",
        links=("logit", "probit", "cloglog"),
        convex=(),
        response=UNIT,
        means=UNIT,
        known_scale=True,
        parameter=Parameter("phi", POSITIVE, (Fraction(1, 10**4), Fraction(10**12))),
        aliases=("betar",),
    ),
    Family("quasipoisson", _COUNTS, _COUNTS, NOT_NEGATIVE, POSITIVE, False, has_likelihood=False),
    Family(
        "quasibinomial",
        links=_SHARES,
        convex=_SHARES,
        response=CLOSED_UNIT,
        means=UNIT,
        known_scale=False,
        has_likelihood=False,
        trials=True,
    ),
):
    register_family(_family)
