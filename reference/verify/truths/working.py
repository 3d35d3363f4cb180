"""The true value of every claim on a problem, by key."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Options, Problem
from exactgam.reference import api
from exactgam.reference.arithmetic.balls import Undecided, certified
from exactgam.reference.arithmetic.linalg import column, hstack, inner
from exactgam.reference.declared import Declared
from exactgam.reference.fits import local_scoring
from exactgam.reference.fits.fit import Fit
from exactgam.reference.fits.inference import leverages, loocv, unscaled_covariance
from exactgam.reference.fits.spectrum import shrinkage
from exactgam.reference.model.cost import Arithmetic, affords_spectrum
from exactgam.reference.model.normal_equations import Data, System
from exactgam.reference.selection import referee
from exactgam.reference.solver import evaluate, fitter
from exactgam.reference.theory import overlap, smoothing, splines, symbolic
from exactgam.reference.theory.inputs import vector
from exactgam.reference.theory.reals import square_root
from exactgam.reference.verify.claims import rules
from exactgam.reference.verify.claims.paths import Counted, Rule
from exactgam.reference.verify.truths import equations, irls, textbook
from exactgam.reference.verify.truths.equations import Equations
from exactgam.result import Result
from exactgam.terms import BaseTerm
from exactgam.values.numbers import to_fmpq

RESULT_KEYS = tuple(field.name for field in fields(Result))


@dataclass(frozen=True)
class Effort:
    """How hard to work: the digits of an enclosure, and the arithmetic of a Gaussian solve."""

    digits: int
    arithmetic: Arithmetic = "auto"


@dataclass(frozen=True)
class Givens:
    """What an exercise states, as the formulas of follow-through marking need it.

    `lambdas` leaves out any that is infinite, `blocks` has each term's coefficients, `order` is
    that of backfitting, and `rows` gives the formulas of IRLS.
    """

    y: list[fmpq]
    w: list[fmpq]
    offset: list[fmpq]
    intercept: int
    lambdas: list[fmpq]
    blocks: list[range]
    order: list[int]
    rows: Callable[[], irls.RowFormulas]

    @property
    def n(self) -> int:
        """The number of rows of positive weight."""
        return sum(map(bool, self.w))

    @classmethod
    def of(cls, problem: Problem) -> "Givens":
        declared = Declared(System(Data(problem)))
        read, options = declared.data.design.column, problem.options or Options()
        return cls(
            y=read(problem.response, 0),
            w=read(problem.weights, 1),
            offset=read(problem.offset, 0),
            intercept=int(problem.intercept),
            lambdas=[to_fmpq(p.lam) for p in problem.penalties if isinstance(p.lam, Fraction)],
            blocks=declared.blocks,
            order=list(options.order or range(len(problem.terms))),
            rows=cache(lambda: irls.RowFormulas(declared)),
        )


def changed(problem: Problem, changes: dict[str, Any]) -> Problem:
    """The problem with other keys, options or λ. One `lambda` replaces every λ."""
    options = {key: changes[key] for key in changes if key in Options.model_fields}
    rest = {key: changes[key] for key in changes if key not in {*options, "lambda"}}
    if options:
        rest["options"] = Options.parse(dict(problem.options or Options()) | options)
    problem = Problem.parse(dict(problem) | rest) if rest else problem
    if "lambda" not in changes:
        return problem
    lam = changes["lambda"]
    return problem.with_lambdas(lam if isinstance(lam, list) else [lam] * len(problem.lambdas))


class Working:
    """One problem worked out on demand. The `Result` keys in `wanted` are solved for together.

    A slip is a subclass that does one thing wrongly.
    """

    equations_type = Equations

    def __init__(self, problem: Problem, effort: Effort, wanted: frozenset[str]) -> None:
        self.problem, self.wanted, self.digits = problem, wanted, effort.digits
        self.options = problem.options or Options()
        # Rationals would round a chosen λ, and so answer another problem.
        rational = problem.least_squares and not (self.options.select or self.options.target_edf)
        self.arithmetic = effort.arithmetic if rational else "auto"

    @cached_property
    def system(self) -> System:
        return api.fixed_system(self.problem)

    @cached_property
    def declared(self) -> Declared:
        """For what does not depend on λ or on the family."""
        return Declared(System(Data(self.problem)))

    @cached_property
    def equations(self) -> Equations:
        system = api.gaussian_system(self.problem, "a claim on the normal equations")
        return self.equations_type(system, self.options, self.digits)

    @cached_property
    def fit(self) -> Callable[[], Fit]:
        return fitter(self.system, self.arithmetic)

    @cached_property
    def solved(self) -> Result:
        keys = self.wanted.intersection(RESULT_KEYS)
        return evaluate(self.problem, digits=self.digits, keys=keys, arithmetic=self.arithmetic)

    def result(self, key: str) -> Any:
        """A key of `Result`, as `solve` gives it."""
        if self.solved.status == "undecided" and key != "status":
            raise Undecided(self.solved.message)
        if key in self.wanted or getattr(self.solved, key) is not None:
            return getattr(self.solved, key)
        return Working(self.problem, Effort(self.digits), frozenset([key])).result(key)

    def witness(self) -> Any:
        """Any null direction of H will do, at any scale."""
        if (example := self.result("witness")) is None:
            return None
        system = self.declared.system
        terms = range(len(self.problem.terms))
        directions = (
            column([value for j in terms for value in system.data.component(j, direction)])
            for direction in system.null_directions
        )
        return rules.any_direction(example, hstack(list(directions)))

    def objectives(self) -> Any:
        """The objective after each sweep: of a run of backfitting, or as many as are claimed."""
        if self.options.method == "backfit" or not self.problem.least_squares:
            return self.result("objectives")
        sweeps = rules.first_few(lambda k: self.equations.objective(self.equations.iterate(k)))
        # A direct solve reports none, and what it reports must hold as a claim.
        return Rule(lambda c: iter([(None, None)]) if c.value is None else sweeps.answers(c))

    def standard_errors(self) -> Any:
        """As `solve` gives them; in rationals, as exact square roots."""
        errors = self.result("standard_errors")
        if errors is None or self.arithmetic != "rational" or self.options.method != "direct":
            return errors
        fit = self.fit()
        variances = fit.data.design.variances(unscaled_covariance(fit, "bayesian"))
        return [e and square_root(fit.scale * v) for e, v in zip(errors, variances, strict=True)]

    def loocv(self) -> object:
        """As `solve` gives it; in rationals, exactly."""
        if self.arithmetic != "rational" or self.options.method != "direct":
            return self.result("loocv")
        return loocv(fit := self.fit(), leverages(fit))

    def eigenvalues(self) -> list[Any]:
        """The smoother's, the greatest first."""
        make = self.fit if affords_spectrum(self.system) else fitter(self.system, "balls")
        values: list[Any] = certified(lambda: shrinkage(make()), self.digits)
        return values

    def separate_edf(self) -> list[Any]:
        """The EDF of each term fitted alone, with the intercept if there is one."""
        alone = (self.problem.replace(terms=[term], options=None) for term in self.problem.terms)
        return [fitter(System(problem))().edf for problem in alone]

    def by_term(self, read: Callable[[int], Any]) -> list[Any]:
        return [read(j) for j in range(len(self.problem.terms))]

    def _term(self, index: Any) -> BaseTerm:
        terms = self.problem.explicit().terms
        if type(index) is not int or not 0 <= index < len(terms):
            raise InputError(f"term must be from 0 to {len(terms) - 1}")
        return terms[index]

    def _dimension(self, term: int) -> int:
        space = self.declared.data.spaces[term]
        return int(space.size - space.redundant(False).ncols())

    def _contrast(self, weights: Any) -> dict[str, Any]:
        """Σ cᵢyᵢ for the `weights` c, and the same sum for the constant and each function."""
        design = self.declared.data.design
        contrast = column(vector("weights", weights, design.rows))
        parts = [column([1] * design.rows)] * design.intercept + self.by_term(self.declared.centred)
        return {
            "response": inner(contrast, column(design.column(self.problem.response, 0))),
            "basis": (contrast.transpose() * hstack(parts)).entries(),
        }

    def reinsch(self) -> dict[str, Any]:
        """The Reinsch form and algorithm of a smoothing spline."""
        problem = self.problem
        api.gaussian_system(problem, "the Reinsch form")
        if (term := textbook.smoothing_spline_term(problem)) is None:
            raise InputError(
                "the Reinsch form needs one plain `natural` term, with a knot at each x"
            )
        weights = problem.data[problem.weights] if problem.weights else None
        lam = term.lambdas[0] if term.lambdas else 0
        form = smoothing.reinsch(problem.data[term.x], lam, weights, digits=self.digits)
        algorithm = textbook.reinsch_algorithm(problem, form.knots, form.weights)
        return (
            vars(form)
            | vars(algorithm)
            | {
                "gamma": textbook.with_or_without_ends(algorithm.gamma),
                "eigenvalues": rules.in_any_order(form.eigenvalues[::-1]),
                "shrinkage": rules.in_any_order(form.shrinkage),
            }
        )

    def _differences(self) -> Rule:
        terms = enumerate(self.problem.terms)
        omegas = [(term, own) for j, term in terms if (own := self.declared.omegas(j))]
        orders = [(own[0].nrows(), textbook.difference_order(term, own)) for term, own in omegas]
        matrices = [textbook.differences(size, d) for size, d in orders if d is not None]
        if not matrices or len(matrices) < len(orders):
            raise InputError("D needs each penalty to be a plain `difference`")
        return textbook.up_to_sign(matrices)

    def _irls(self, beta: object = None, eta: object = None, mu: object = None) -> Counted:
        rows, start = irls.RowFormulas(Declared(self.system)), irls.Start(beta, eta, mu)
        return Counted(partial(irls.iteration, rows, start), first=1)

    def _scoring(self, beta: object = None, eta: object = None, mu: object = None) -> object:
        """The solver's own run or, from a stated start, plain IRLS counted from 0."""
        started = self.options.start is not None and self.options.method == "direct"
        if not started and irls.Start(beta, eta, mu) == irls.Start():
            return local_scoring.local_scoring(self.problem, digits=self.digits)
        steps = self._irls(beta, eta, mu)
        return {"iterations": Counted(lambda k: steps.entry(k + 1))}

    def _conversion(self, to: Any, term: int = 0) -> dict[str, fmpq_mat]:
        return {"matrix": splines.conversion(self._term(term), to)}

    def _target(self, df: Any) -> dict[str, Any]:
        return {"lambda": smoothing.lambda_for_df(self.problem, df, digits=self.digits)}

    def _inference(self, view: Any = "bayesian", level: Any = "0.95") -> Any:
        return api.inference(
            self.problem, view=view, level=level, digits=self.digits, arithmetic=self.arithmetic
        )

    def _risk(self, mean: Any, variance: Any) -> Any:
        return api.risk(self.problem, mean, variance, digits=self.digits)

    def _f_test(self, terms: Any) -> Any:
        smaller = self.problem.replace(terms=terms, options=None)
        return api.f_test(smaller, self.problem, digits=self.digits)

    def _angles(self, first: int = 0, second: int = 1) -> overlap.Angles:
        return overlap.angles(self.problem, first, second, digits=self.digits)

    def _equation(self, key: str) -> Any:
        return equations.QUANTITIES[key](self.equations)

    def _final(self, key: str) -> Any:
        value = self.equations.certificate(self.equations.final())[key]
        return value() if callable(value) else value

    def quantities(self) -> dict[str, Any]:
        """Every key that may be claimed."""
        problem, digits = self.problem, self.digits
        return {
            **{key: partial(self.result, key) for key in RESULT_KEYS},
            **{key: partial(self._equation, key) for key in equations.QUANTITIES},
            **{key: partial(self._final, key) for key in equations.CERTIFICATE},
            "standard_errors": self.standard_errors,
            "loocv": self.loocv,
            "witness": self.witness,
            "objectives": self.objectives,
            "at": lambda theta: self.equations.at(theta),
            "residuals": lambda: equations.residuals(self.fit()),
            "dimension": lambda: self.by_term(self._dimension),
            "uncentred": lambda: self.by_term(self.declared.uncentred),
            "centring": lambda: self.by_term(lambda j: self.declared.centring(j).entries()),
            "centred": lambda: self.by_term(self.declared.centred),
            "B": lambda: self.declared.B,
            "Omega": lambda: [m for omegas in self.by_term(self.declared.omegas) for m in omegas],
            "greville": lambda: self.by_term(lambda j: splines.greville(self._term(j))),
            "S": lambda: smoothing.smoother_matrix(problem, digits=digits),
            "eigenvalues": lambda: rules.in_any_order(self.eigenvalues()),
            "separate_edf": self.separate_edf,
            "contrast": self._contrast,
            "conversion": self._conversion,
            "reinsch": self.reinsch,
            "target": self._target,
            "symbolic": lambda: symbolic.symbolic_fit(problem),
            "concurvity": lambda: overlap.concurvity(problem, digits=digits),
            "angles": self._angles,
            "inference": self._inference,
            "risk": self._risk,
            "f_test": self._f_test,
            "criteria": lambda: referee.criteria(problem, digits=digits),
            "optimum": lambda criterion: referee.optimum(problem, criterion, digits=digits),
            "scoring": self._scoring,
            "irls": self._irls,
            "D": self._differences,
            "leverages": lambda: leverages(self.fit()),
            "loo_residuals": lambda: textbook.leave_one_out(
                fit := self.fit(), equations.residuals(fit)
            ),
        }
