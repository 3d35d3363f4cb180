"""Solving a problem with the reference."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import partial

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.arithmetic.linalg import Scalar, column
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.banded.fit import solve_banded
from exactgam.reference.fits.backfitting import Backfitting
from exactgam.reference.fits.deviance import Deviance, NoMinimiser
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.gaussian import GaussianFit, GaussianIterate
from exactgam.reference.fits.generalised import GeneralisedFit, require_balls
from exactgam.reference.fits.local_scoring import LocalScoring
from exactgam.reference.fits.shaped import Degenerate, ShapedFitter
from exactgam.reference.model.cost import Arithmetic, stays_rational
from exactgam.reference.model.normal_equations import System
from exactgam.reference.readings import Reading, Readings
from exactgam.reference.selection.choosing import Chooser, rounded
from exactgam.reference.selection.landscape import Landscape
from exactgam.result import ON_REQUEST, Certificate, Result
from exactgam.values.numbers import to_fmpq
from exactgam.values.schema import suggestion

_KEYS = [field.name for field in fields(Result)]

_OF_THE_RUN = ("status", "message", "certificate", "lambdas", "objectives")
"""The keys that are not read off the fit."""

_MOST_ROWS_WITH_ERRORS = 10_000
"""Past this the standard errors cost more than all the rest, and must be asked for by key."""

_LOCAL = "the objective is not convex, so the proven minimiser is a local one"


def obstacle(system: System) -> str | None:
    """A proven reason why the objective has no minimiser, or None if none is known."""
    if system.data.problem.least_squares or not (reason := Deviance(system).obstacle):
        return None
    if not system.data.shaped:
        return reason
    try:  # A shape may forbid the direction in which the objective falls.
        certified(lambda: fitter(system)().rss, 1)
    except NoMinimiser as proven:
        return str(proven)
    return None


def fitter(
    system: System,
    arithmetic: Arithmetic = "auto",
    *,
    near: Fit | None = None,
    landscape: Landscape | None = None,
) -> Callable[[], Fit]:
    """A function that gives the minimiser at the current precision, for any family.

    Each search starts from the answer before, and the first from `near`, the fit of a like problem.
    A family's parameter that is not given is estimated by `landscape`, which by default takes REML.
    """
    if not system.data.shaped:
        return _smooth_fitter(system, arithmetic, near, landscape)
    problem = system.data.problem
    landscape = landscape or Landscape(system.data, problem.options)
    if problem.least_squares:
        solves = 1 + system.design.size / 4
        arithmetic = "rational" if stays_rational(system, arithmetic, solves) else "balls"
    usual, exact = (
        ShapedFitter(
            system, partial(_smooth_fitter, arithmetic=kind, near=None, landscape=landscape)
        )
        for kind in (arithmetic, "rational")
    )

    def fit() -> Fit:
        try:
            return usual()
        except Degenerate:
            if problem.least_squares and isinstance(system.penalty, fmpq_mat):
                return exact()
            raise

    return fit


def _smooth_fitter(
    system: System, arithmetic: Arithmetic, near: Fit | None, landscape: Landscape | None
) -> Callable[[], Fit]:
    """`fitter` for a system whose shapes, if it has any, are left aside."""
    problem = system.data.problem
    if problem.least_squares:
        if stays_rational(system, arithmetic):
            fit = GaussianFit(system)
            return lambda: fit
        return partial(GaussianFit, system, arb_mat)
    require_balls(system, arithmetic)
    deviance = Deviance(system)
    if isinstance(near, GeneralisedFit) and near.deviance.space == deviance.space:
        deviance.near = near.deviance.near
    if not problem.estimates_parameter:
        return partial(GeneralisedFit, system, deviance)
    estimate = (landscape or Landscape(system.data, problem.options)).estimate
    return lambda: GeneralisedFit(system, deviance, estimate(system.lambdas))


@dataclass(frozen=True)
class _Job:
    """What is asked for, whatever the λ."""

    options: Options
    keys: list[str]
    arithmetic: Arithmetic
    landscape: Landscape

    def read(self, fit: Fit) -> dict[str, Reading]:
        readings = Readings(fit, self.options)
        return {key: readings.read(key) for key in self.keys if key not in _OF_THE_RUN}


def _remarks(fit: Fit) -> str | None:
    """What a reader must know of a minimiser: that it is local, or its parameter at a bound."""
    problem, value = fit.data.problem, fit.family_parameter
    remarks = [] if problem.convex else [_LOCAL]
    if value is not None and (parameter := problem.distribution.parameter):
        where = "at the end of its range" if isinstance(value, fmpq) else "a proven local optimum"
        remarks.append(f"the estimate of {parameter.name} is {where}")
    return "; ".join(remarks) or None


def _direct(system: System, job: _Job) -> Callable[[], Result]:
    make = fitter(system, job.arithmetic, landscape=job.landscape)

    def result() -> Result:
        fit = make()
        # An enclosure states its own error, so only an exact answer has a certificate.
        exact = Certificate(fmpq(0), fmpq(0)) if fit.kind is fmpq_mat else None
        return Result("ok", _remarks(fit), certificate=exact, **job.read(fit))

    return result


def _backfit(system: System, job: _Job) -> Callable[[], Result]:
    if not system.data.problem.least_squares:
        return _scoring(system, job)
    backfitting = Backfitting(system, job.options)
    kind, runner = backfitting.runner(job.arithmetic)

    def result() -> Result:
        run = runner()
        theta = column([value for block in run.coefficients for value in block], kind)
        spent = f"the tolerance was not met in {len(run.sweeps)} sweeps"
        values = job.read(GaussianIterate(system, backfitting.declared.working(theta)))
        return Result(
            run.status,
            message=None if run.status == "ok" else spent,
            certificate=Certificate(run.certificate.fitted_error, run.certificate.objective_gap),
            objectives=[sweep.objective for sweep in run.sweeps],
            **values,
        )

    return result


def _scoring(system: System, job: _Job) -> Callable[[], Result]:
    require_balls(system, job.arithmetic)
    scoring = LocalScoring(system, job.options)

    def result() -> Result:
        run, fit = scoring.run()
        spent = f"the tolerance was not met in {sum(i.sweeps for i in run.iterations)} sweeps"
        return Result(
            run.status,
            message=_remarks(fit) if run.status == "ok" else spent,
            certificate=run.certificate,
            objectives=[step.objective for step in run.iterations],
            **job.read(fit),
        )

    return result


_METHODS = {"direct": _direct, "backfit": _backfit}


def _selected(system: System, job: _Job) -> Callable[[], Result]:
    """The method's result at the λ that `select` and `target_edf` choose."""
    chooser, method = Chooser(system.data, job.options), _METHODS[job.options.method]
    job = replace(job, landscape=chooser.landscape)

    def result() -> Result:
        best = chooser.optimum()
        lambdas: list[Scalar] = best.lambdas
        notes = [best.message]
        irrational = any(isinstance(lam, arb) for lam in lambdas)
        if irrational and method is _direct and job.arithmetic != "rational":
            found = method(chooser.landscape.system(lambdas), replace(job, arithmetic="balls"))()
        else:
            notes += ["it is rounded to 17 digits"] * irrational
            lambdas = list(map(rounded, lambdas))
            found = method(System(system.data, lambdas), job)()
        lambdas = [to_fmpq(lam) if isinstance(lam, Fraction) else lam for lam in lambdas]
        message = "; ".join(filter(None, [found.message, *notes]))
        return replace(found, lambdas=lambdas, message=message)

    return result


def _wanted(problem: Problem, options: Options, keys: Iterable[str] | None) -> list[str]:
    if keys is None:
        few = problem.rows <= _MOST_ROWS_WITH_ERRORS
        usual = [k for k in _KEYS if k not in ON_REQUEST and (few or k != "standard_errors")]
        return [*usual, *(options.report or ())]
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
    """`solve` without SymPy, which is slow to load and to convert to. A rational is FLINT's `fmpq`.

    >>> mean = Problem.parse({"data": {"y": [1, 2, 4]}, "response": "y", "terms": []})
    >>> evaluate(mean, keys=["intercept"]).intercept == fmpq(7, 3)
    True
    """
    options = options or problem.options or Options()
    options.check_selection(problem)
    wanted = _wanted(problem, options, keys)
    if arithmetic in ("auto", "balls") and (
        banded := solve_banded(problem, options, wanted, digits)
    ):
        return banded
    system = System(problem)
    job = _Job(options, wanted, arithmetic, Landscape(system.data, options))
    try:
        method = _selected if options.select or options.target_edf else _METHODS[options.method]
        result: Result = certified(method(system, job), digits, system.design.size)
    except NoMinimiser as reason:
        return Result("no_minimiser", message=str(reason))
    except Undecided as cap:
        return Result("undecided", message=str(cap), unique=system.unique if system.exact else None)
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

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> line = {"data": data, "response": "y", "terms": [{"basis": "linear", "x": "x"}]}
    >>> solve(Problem.parse(line)).fitted
    [5/6, 7/3, 23/6]
    """
    result = evaluate(problem, options, digits=digits, keys=keys, arithmetic=arithmetic)
    converted: Result = to_sympy(result)
    return converted
