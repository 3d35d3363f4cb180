"""Each family's formulas for one row, in balls. `exactgam.families` declares names and ranges.

Read `base` for the interface, `links` for the links, and then any family: `counts` is the shortest.
The others are in `continuous`, `binomial`, `beta` and `tweedie`.
A new family is a subclass of `ExponentialFamily` (or of `Formulas`) and one call of `register`.
"""

from flint import arb, fmpq

from exactgam.errors import InputError
from exactgam.families import family_named, link_named
from exactgam.reference.arithmetic.jets import Real
from exactgam.reference.families import beta, binomial, continuous, counts, tweedie
from exactgam.reference.families.base import ExponentialFamily, Formulas

__all__ = ["ExponentialFamily", "Formulas", "formulas", "register"]

_CLASSES: dict[tuple[str, str], type[Formulas]] = {}


def register(name: str, general: type[Formulas], **by_link: type[Formulas]) -> None:
    """Give the reference a declared family's formulas, with faster ones for some of its links."""
    family = family_named(name)
    _CLASSES.update({(family.name, link): by_link.get(link, general) for link in family.links})


def formulas(name: str, link: str, parameter: Real | fmpq | None = None) -> Formulas:
    """A family's formulas under a link. With a parameter, they belong to the current precision.

    >>> poisson = formulas("poisson", "log")
    >>> [float(value) for value in poisson.newton(fmpq(3), arb(0))]
    [2.0, 1.0]
    """
    family, link = family_named(name), link_named(link).name
    if (family.name, link) not in _CLASSES:
        raise InputError(f"the reference has no formulas for {name} with the {link} link")
    value = arb(parameter) if isinstance(parameter, fmpq) else parameter
    return _CLASSES[family.name, link](family, link, value)


register("gaussian", continuous.Gaussian)
register("gamma", continuous.Gamma, log=continuous.GammaLog, inverse=continuous.GammaInverse)
register("inverse_gaussian", continuous.InverseGaussian)
register("poisson", counts.Poisson, log=counts.PoissonLog)
register("quasipoisson", counts.QuasiPoisson, log=counts.QuasiPoissonLog)
register("negative_binomial", counts.NegativeBinomial, log=counts.NegativeBinomialLog)
register("tweedie", tweedie.Tweedie, log=tweedie.TweedieLog)
register("beta", beta.Beta)
register(
    "binomial",
    binomial.Binomial,
    logit=binomial.Logit,
    probit=binomial.Probit,
    cloglog=binomial.CLogLog,
)
register(
    "quasibinomial",
    binomial.QuasiBinomial,
    logit=binomial.QuasiLogit,
    probit=binomial.QuasiProbit,
    cloglog=binomial.QuasiCLogLog,
)
