"""The formulas of each family and link, in floating point, for every device.

`exactgam.families` declares what a family is: its names, links, ranges and parameter. Here it gets
its deviance and likelihood. Read the modules in this order:

- `links`: the mean as a function of the linear predictor η, and its derivatives
- `likelihood`: what a family must supply, and all that follows from it
- `exponential`: the Gaussian, binomial, Poisson, Gamma and inverse Gaussian families
- `parametric`: the negative binomial, Tweedie and beta families, which have a parameter
- `special`: the special functions that they share
"""

from exactgam.engines.families import exponential, parametric
from exactgam.engines.families.likelihood import Likelihood
from exactgam.errors import InputError

__all__ = ["Likelihood", "likelihood_named", "register_likelihood"]

_LIKELIHOODS: dict[str, type[Likelihood]] = {
    "gaussian": exponential.Gaussian,
    "binomial": exponential.Binomial,
    "poisson": exponential.Poisson,
    "gamma": exponential.Gamma,
    "inverse_gaussian": exponential.InverseGaussian,
    "quasipoisson": exponential.QuasiPoisson,
    "quasibinomial": exponential.QuasiBinomial,
    "negative_binomial": parametric.NegativeBinomial,
    "tweedie": parametric.Tweedie,
    "beta": parametric.Beta,
}


def register_likelihood(name: str, formulas: type[Likelihood]) -> None:
    """Let the engines fit the family that `exactgam.families.register_family` declared."""
    if name in _LIKELIHOODS:
        raise InputError(f"the engines already have a family named {name!r}")
    _LIKELIHOODS[name] = formulas


def likelihood_named(name: str) -> type[Likelihood]:
    """The formulas of a family.

    >>> likelihood_named("poisson").canonical_link
    'log'
    """
    if name not in _LIKELIHOODS:
        raise InputError(f"the engines have no formulas for the {name} family")
    return _LIKELIHOODS[name]
