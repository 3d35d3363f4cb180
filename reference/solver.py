"""Solving a problem with the reference."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import Imprecise, Undecided, certified
from exactgam.reference.arithmetic.linalg import column
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.fits.backfitting import Backfitting
from exactgam.reference.fits.deviance import NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit, GaussianIterate
from exactgam.reference.fits.generalised import generalised_fitter, require_balls
from exactgam.reference.fits.local_scoring import LocalScoring
from exactgam.reference.model.cost import Arithmetic, stays_rational
from exactgam.reference.model.normal_equations import System
from exactgam.reference.selection.referee import Referee
from exactgam.result import Certificate, Result
from exactgam.values.numbers import to_fmpq
from exactgam.values.schema import suggestion

_KEYS = [field.name for field in fields(Result)]

_MOST_ROWS_WITH_ERRORS = 10_000
"""Past this the standard errors cost more than all the rest, and must be asked for by key."""


def fitter(system: System, arithmetic: Arithmetic = "auto") -> Callable[[], Fit]:
    """A function that gives the system's fit at the current precision."""
    if not system.data.problem.least_squares:
        return generalised_fitter(system, arithmetic)
    if stays_rational(system, arithmetic):
        fit = GaussianFit(system)
        return lambda: fit
    return lambda: GaussianFit(system, arb_mat)


def read(fit: Fit, keys: Iterable[str]) -> dict[str, Any]:
    """The values of those `Result` keys that a fit defines."""
    return {key: getattr(fit, key) for key in keys if hasattr(type(fit), key)}


def _direct(
    system: System, options: Options, keys: list[str], arithmetic: Arithmetic
) -> Callable[[], Result]:
    make = fitter(system, arithmetic)

    def result() -> Result:
        fit = make()
        # An enclosure states its own error, so only an exact answer has a certificate.
        exact = Certificate(fmpq(0), fmpq(0)) if fit.kind is fmpq_mat else None
        return Result("ok", certificate=exact, **read(fit, keys))

    return result


def _backfit(
    system: System, options: Options, keys: list[str], arithmetic: Arithmetic
) -> Callable[[], Result]:
    if not system.data.problem.least_squares:
        return _scoring(system, options, keys, arithmetic)
    backfitting = Backfitting(system, options)
    kind, runner = backfitting.runner(arithmetic)

    def result() -> Result:
        run = runner()
        theta = column([value for block in run.coefficients for value in block], kind)
        spent = f"the tolerance was not met in {len(run.sweeps)} sweeps"
        return Result(
            run.status,
            message=None if run.status == "ok" else spent,
            certificate=Certificate(run.certificate.fitted_error, run.certificate.objective_gap),
            objectives=[sweep.objective for sweep in run.sweeps],
            **read(GaussianIterate(system, backfitting.declared.working(theta)), keys),
        )

    return result


def _scoring(
    system: System, options: Options, keys: list[str], arithmetic: Arithmetic
) -> Callable[[], Result]:
    require_balls(system, arithmetic)
    scoring = LocalScoring(system, options)

    def result() -> Result:
        run, fit = scoring.run()
        spent = f"the tolerance was not met in {sum(i.sweeps for i in run.iterations)} sweeps"
        return Result(
            run.status,
            message=None if run.status == "ok" else spent,
            certificate=run.certificate,
            objectives=[iteration.objective for iteration in run.iterations],
            **read(fit, keys),
        )

    return result


_METHODS = {"direct": _direct, "backfit": _backfit}


def _selected(
    system: System, options: Options, keys: list[str], arithmetic: Arithmetic
) -> Callable[[], Result]:
    """The method's result at the λ that `options.select` chooses."""
    assert options.select
    referee, method = Referee(system.data, options.select), _METHODS[options.method]

    def result() -> Result:
        best = referee.optimum()
        lambdas, notes = best.lambdas, [best.message]
        irrational = any(isinstance(lam, arb) for lam in lambdas)
        if irrational and method is _direct and arithmetic != "rational":
            found = method(referee.landscape.system(lambdas), options, keys, "balls")()
        else:
            if irrational:
                if lambdas[0].rel_accuracy_bits() < 64:
                    raise Imprecise
                lambdas = [Fraction(lam.mid().str(17, radius=False)) for lam in lambdas]
                notes.append("it is rounded to 17 digits")
            found = method(System(system.data, lambdas), options, keys, arithmetic)()
        lambdas = [to_fmpq(lam) if isinstance(lam, Fraction) else lam for lam in lambdas]
        message = "; ".join(filter(None, [found.message, *notes]))
        return replace(found, lambdas=lambdas, message=message)

    return result


def _wanted(problem: Problem, keys: Iterable[str] | None) -> list[str]:
    if keys is None:
        few = problem.rows <= _MOST_ROWS_WITH_ERRORS
        return [key for key in _KEYS if few or key != "standard_errors"]
    wanted = list(keys)
    for key in wanted:
        if key not in _KEYS:
            raise InputError(f"a result has no key {key!r:.40}: {suggestion(key, _KEYS)}")
    return wanted


def evaluate(
    problem: Problem,
    options: Options | None = None,
    *,
    digits: int = 30,
    keys: Iterable[str] | None = None,
    arithmetic: Arithmetic = "auto",
) -> Result:
    """`solve` without SymPy: a rational is FLINT's `fmpq`."""
    options = options or problem.options or Options()
    wanted, system = _wanted(problem, keys), System(problem)
    try:
        method = _selected if options.select else _METHODS[options.method]
        compute = method(system, options, wanted, arithmetic)
        result: Result = certified(compute, digits, system.design.size)
    except NoMinimiser as reason:
        return Result("no_minimiser", message=str(reason))
    except Undecided as cap:
        return Result("undecided", message=str(cap), unique=system.unique)
    return result


def solve(
    problem: Problem,
    options: Options | None = None,
    *,
    digits: int = 30,
    keys: Iterable[str] | None = None,
    arithmetic: Arithmetic = "auto",
) -> Result:
    """The answer in SymPy's rationals, or in enclosures that are certain to `digits` digits.

    Given `keys`, only those values are worked out. With `arithmetic="auto"` a Gaussian problem
    stays rational while that is quick. Roots and logarithms are enclosed in either arithmetic.
    """
    result = evaluate(problem, options, digits=digits, keys=keys, arithmetic=arithmetic)
    converted: Result = to_sympy(result)
    return converted
