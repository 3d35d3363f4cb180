"""What the reference says of a problem beyond its `Result`, in SymPy's numbers and enclosures."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from flint import fmpq_poly

from exactgam.errors import InputError, LimitError
from exactgam.problem import Options, Problem
from exactgam.reference.arithmetic.algebraic import enclosed_modulus, greatest_modulus
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.arithmetic.linalg import column
from exactgam.reference.arithmetic.to_sympy import to_sympy
from exactgam.reference.declared import Declared
from exactgam.reference.fits.backfitting import Backfitting, Run
from exactgam.reference.fits.certificates import Bounds, Certifier
from exactgam.reference.fits.inference import (
    FTest,
    Inference,
    Risk,
    View,
    assess,
    compare,
    infer,
)
from exactgam.reference.fits.spectrum import shrinkage
from exactgam.reference.model.cost import (
    Arithmetic,
    affords_spectrum,
    require_rational,
    stays_rational,
)
from exactgam.reference.model.normal_equations import System
from exactgam.reference.solver import fitter
from exactgam.result import Value
from exactgam.values.columns import rationals
from exactgam.values.numbers import NumberLike, exact, to_fmpq


def _answer(compute: Callable[[], Any], digits: int, system: System) -> Any:
    return to_sympy(certified(compute, digits, system.design.size))


def fixed_system(problem: Problem) -> System:
    """The system of a problem whose λ are given, not left to `select`."""
    if problem.options and (problem.options.select or problem.options.target_edf):
        raise InputError("this needs fixed λ: solve first, then use `with_lambdas` and no `select`")
    return System(problem)


def gaussian_system(problem: Problem, job: str) -> System:
    """`fixed_system`, for a job that needs a least-squares fit with no shape constraint."""
    if not problem.least_squares:
        given = f"{problem.family} with the {problem.link} link"
        raise InputError(f"{job} needs the gaussian family and the identity link, not {given}")
    if (system := fixed_system(problem)).data.shaped:
        raise InputError(f"{job} needs a fit that is linear in y, and a `shape` makes it nonlinear")
    return system


def backfit(
    problem: Problem,
    options: Options | None = None,
    *,
    digits: int = 30,
    arithmetic: Arithmetic = "auto",
) -> Run:
    """Backfit a least-squares problem, and return every sweep with each term's update.

    `options` give the start, the order of the terms, the tolerance and the most sweeps. They
    default to the problem's own.

    >>> data = {"u": [0, 1, 2], "v": [0, 2, 1], "y": [0, 2, 4]}
    >>> terms = [{"basis": "linear", "x": "u"}, {"basis": "linear", "x": "v"}]
    >>> lines = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> [sweep.coefficients for sweep in backfit(lines, Options(order=(1, 0), max_sweeps=2)).sweeps]
    [[[3/2], [1]], [[15/8], [1/4]]]
    """
    system = gaussian_system(problem, "backfitting")
    runner = Backfitting(system, options or problem.options).runner(arithmetic)[1]
    run: Run = _answer(runner, digits, system)
    return run


def convergence_rate(
    problem: Problem, options: Options | None = None, *, digits: int = 30
) -> Value:
    """The factor by which a sweep of backfitting shrinks the error in the long run.

    It is the spectral radius of the sweep's iteration matrix, outside the null space of H. It is
    exact, unless it is the modulus of a complex eigenvalue of high degree: that is enclosed.

    >>> data = {"u": [0, 1, 2], "v": [0, 2, 1], "y": [0, 2, 4]}
    >>> terms = [{"basis": "linear", "x": "u"}, {"basis": "linear", "x": "v"}]
    >>> convergence_rate(Problem.parse({"data": data, "response": "y", "terms": terms}))
    1/4
    """
    system = gaussian_system(problem, "the rate of backfitting")
    return to_sympy(radius(Backfitting(system, options or problem.options).contraction, digits))


def radius(polynomial: fmpq_poly, digits: int) -> Value:
    """The greatest |z| over the roots: algebraic where that is affordable, or else enclosed."""
    try:
        return greatest_modulus(polynomial)
    except LimitError:
        return certified(lambda: enclosed_modulus(polynomial), digits)


def certify(
    problem: Problem, coefficients: Sequence[Sequence[NumberLike]], *, digits: int = 30
) -> Bounds:
    """Prove how far some coefficients are from the minimiser of a least-squares problem.

    `coefficients` has one list for each term, in the basis that the problem declares. The bounds
    come from the exact residual of the normal equations: see `Bounds`. Here the right slope is 3/2:

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> line = {"data": data, "response": "y", "terms": [{"basis": "linear", "x": "x"}]}
    >>> certify(Problem.parse(line), [[1]]).coefficient_error
    1/2
    """
    system = gaussian_system(problem, "a certificate")
    require_rational(system, "a certificate")
    given = Options.parse({"start": coefficients})
    given.check_fits(system.data.problem.terms)
    certifier = Certifier(Declared(system))
    theta = column([to_fmpq(value) for block in given.start or () for value in block])
    bounds: Bounds = _answer(lambda: certifier.bounds_of_any(theta), digits, system)
    return bounds


def smoother_eigenvalues(problem: Problem, *, digits: int = 30) -> list[Value]:
    """The eigenvalues of the smoother matrix on the rows of positive weight, the greatest first.

    They are exact algebraic numbers on a small least-squares problem, and otherwise enclosures.

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> terms = [{"basis": "natural", "x": "x", "lambda": 1}]
    >>> smoother_eigenvalues(Problem.parse({"data": data, "response": "y", "terms": terms}))
    [1, 1, 1/10]
    """
    system = fixed_system(problem)
    make = fitter(system, "auto" if affords_spectrum(system) else "balls")
    values: list[Value] = _answer(lambda: shrinkage(make()), digits, system)
    return values


def inference(
    problem: Problem,
    *,
    view: View = "bayesian",
    level: NumberLike = "0.95",
    digits: int = 30,
    arithmetic: Arithmetic = "auto",
) -> Inference:
    """Covariances, pointwise bands at `level`, leverages and leave-one-out cross-validation.

    The `bayesian` view takes the covariance as scale·H⁻¹, and the `frequentist` as scale·H⁻¹GH⁻¹.

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> line = {"data": data, "response": "y", "terms": [{"basis": "linear", "x": "x"}]}
    >>> inference(Problem.parse(line)).leverages
    [5/6, 1/3, 5/6]
    """
    system = fixed_system(problem)
    # Leave-one-out CV adds a fraction for each row, and their denominators multiply.
    if problem.least_squares and not stays_rational(system, arithmetic, 1 + problem.rows / 50):
        arithmetic = "balls"
    make = fitter(system, arithmetic)
    answer: Inference = _answer(lambda: infer(make(), view, exact(level)), digits, system)
    return answer


def f_test(smaller: Problem, larger: Problem, *, digits: int = 30) -> FTest:
    """The approximate F-test of a model against a larger one, or χ² test if the scale is known.

    The statistic is the fall in deviance per EDF gained, over the larger model's scale. That the
    models are nested is not checked.

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> terms = [{"basis": "linear", "x": "x"}]
    >>> line = Problem.parse({"data": data, "response": "y", "terms": terms})
    >>> test = f_test(line.replace(terms=[]), line)
    >>> test.statistic, test.df, test.residual_df
    (27, 1, 1)
    """
    if _observed(smaller) != _observed(larger):
        raise InputError("the two models must share their family, link, response and weights")
    small, large = fixed_system(smaller), fixed_system(larger)
    null, full = fitter(small), fitter(large)
    test: FTest = _answer(lambda: compare(null(), full()), digits, large)
    return test


def _observed(problem: Problem) -> tuple[object, ...]:
    weights = rationals(problem.data[problem.weights]) if problem.weights else (1,) * problem.rows
    law = problem.family, problem.link, problem.family_parameter
    return *law, rationals(problem.data[problem.response]), weights


def risk(
    problem: Problem, mean: Iterable[NumberLike], variance: NumberLike, *, digits: int = 30
) -> Risk:
    """The bias, variance and prediction risk of a least-squares fit, when the truth is known.

    y is taken to have the given `mean` at each row, and independent errors of variance `variance`/w
    for the weight w. The problem's own response is not used.

    >>> data = {"x": [0, 1, 2], "y": [1, 2, 4]}
    >>> line = {"data": data, "response": "y", "terms": [{"basis": "linear", "x": "x"}]}
    >>> risk(Problem.parse(line), mean=[0, 1, 4], variance=1).bias
    [-1/3, 2/3, -1/3]
    """
    if (sigma2 := exact(variance)) < 0:
        raise InputError("the variance must not be negative")
    # The mean gets a column of its own, since the response's may be read as a predictor too.
    name = max(problem.data, key=len) + " (mean)"
    system = gaussian_system(
        problem.replace(data=problem.data | {name: mean}, response=name), "risk"
    )
    make = fitter(system)
    answer: Risk = _answer(lambda: assess(make(), to_fmpq(sigma2)), digits, system)
    return answer
