"""Slips that change the whole working. Each is the true working with one thing done wrongly.

A slip is named only if it gives the claimed value, every entry of it. To add one, subclass `Slip`
and list it in `SLIPS`.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

from flint import fmpq_mat

from exactgam.errors import InputError
from exactgam.problem import Problem
from exactgam.reference.arithmetic.linalg import identity, is_zero
from exactgam.reference.model.normal_equations import Data
from exactgam.reference.theory.iteration import Steps
from exactgam.reference.verify.mistakes.iterations import OLD_VALUES
from exactgam.reference.verify.truths import equations
from exactgam.reference.verify.truths.equations import Equations
from exactgam.reference.verify.truths.working import Effort, Working, changed
from exactgam.terms import Functions
from exactgam.values.columns import rationals

_MOST_SWEEPS = 50
_FIT = {"coefficients", "components", "fitted", "predicted", "rss", "penalty", "objective", "gcv"}
_SWEEPS = {
    *("iterates", "objectives", "iteration", "shift", "rate", "decreases", "residuals"),
    *equations.CERTIFICATE,
    *_FIT,
}
_SYSTEM = {"G", "H", "A", "b", "gamma", "lambda_min", "G_eigenvalues", "H_eigenvalues"}
_SMOOTHER = {"edf", "term_edf", "variance_trace", "eigenvalues", "S"}
_FROM_LAMBDA = {"P", "leverages", "loo_residuals", "loocv", "M", "g", "smoother", "shrinkage"}


class Slip(Working):
    """`text` says what went wrong, and `keys` are the claims that it could explain.

    A slip that cannot be made on the problem at hand raises `InputError`.
    """

    text: ClassVar[str]
    keys: ClassVar[set[str]]
    fewest_digits: ClassVar[int] = 0
    """The digits that a claim's decimals must have in all. Fewer could match by chance."""

    def __init__(self, problem: Problem, effort: Effort, wanted: frozenset[str]) -> None:
        super().__init__(self.pose(problem), effort, wanted)

    def pose(self, problem: Problem) -> Problem:
        """The problem that was solved in place of the given one."""
        return problem


def _with_intercept(problem: Problem) -> Problem:
    if not problem.intercept:
        raise InputError("there is no intercept")
    return problem


def _read(system: Equations, theta: fmpq_mat, key: str) -> Any:
    """A key of `Result`, at other coefficients."""
    point = system.point(theta)
    return point[key]() if key in point else getattr(system.fit(theta), key)


class _Separate(Equations):
    def iterate(self, k: int) -> fmpq_mat:
        return self.separate if k else super().iterate(0)

    def limit(self) -> fmpq_mat:
        raise InputError("this slip explains no limit")


class Separate(Slip):
    text = "the terms were fitted separately to the raw y, not to partial residuals"
    keys = _FIT | {"residuals"}
    equations_type = _Separate

    def result(self, key: str) -> Any:
        return _read(self.equations, self.equations.separate, key)

    @cached_property
    def fit(self) -> Any:
        return lambda: self.equations.fit(self.equations.separate)


class _Jacobi(_Separate):
    def iteration(self) -> fmpq_mat:
        return identity(self.declared.size) - self.own_inverse * self.H

    def iterate(self, k: int) -> fmpq_mat:
        theta, matrix = super().iterate(0), self.iteration()
        for _ in range(k):
            theta = matrix * theta + self.separate
        return theta

    def rate(self) -> Any:
        matrix = self.iteration()
        return Steps(matrix, matrix - identity(matrix.nrows()), self.digits).rate


class OldValues(Slip):
    text = OLD_VALUES
    keys = _SWEEPS
    equations_type = _Jacobi

    def result(self, key: str) -> Any:
        if self.options.method != "backfit" or (sweeps := self.options.max_sweeps) is None:
            raise InputError("the result is not that of a stated sweep")
        if sweeps > _MOST_SWEEPS:
            raise InputError("nobody works so many sweeps by hand")
        if key == "objectives":
            return [self.equations.objective(self.equations.iterate(k + 1)) for k in range(sweeps)]
        return _read(self.equations, self.equations.iterate(sweeps), key)


class Reversed(Slip):
    text = "the terms were visited in the opposite order"
    keys = _SWEEPS

    def pose(self, problem: Problem) -> Problem:
        order = (problem.options and problem.options.order) or range(len(problem.terms))
        return changed(problem, {"order": list(order)[::-1]})


class Uncentred(Slip):
    """The functions as declared are fitted to y itself, with no intercept."""

    text = "the basis was not centred"
    keys = _SWEEPS | _SYSTEM | _SMOOTHER | {"B", "centred", "coupling"}

    def pose(self, problem: Problem) -> Problem:
        data = Data(problem)
        if all(is_zero(data.centring(j)) for j in range(len(problem.terms))):
            raise InputError("centring changes nothing")
        return problem.replace(intercept=False)


class UncentredOnCentredResponse(Uncentred):
    """The functions as declared are fitted to y − ȳ, and ȳ stands as the intercept."""

    def pose(self, problem: Problem) -> Problem:
        if not problem.least_squares or problem.offset:
            raise InputError("the response is not centred by its mean")
        y = rationals(problem.data[problem.response])
        weights = (
            rationals(problem.data[problem.weights]) if problem.weights else (Fraction(1),) * len(y)
        )
        mean = sum(w * value for w, value in zip(weights, y, strict=True)) / sum(weights)
        name = max(problem.data, key=len) + " (mean)"
        data, new = (
            table and table | {name: [mean] * len(next(iter(table.values())))}
            for table in (problem.data, problem.predict)
        )
        return super().pose(problem).replace(data=data, predict=new, offset=name)

    def result(self, key: str) -> Any:
        return self.fit().edf + 1 if key == "edf" else super().result(key)


class UncentredComponents(Slip):
    """The fit is right, but each term keeps the mean that belongs in the intercept."""

    text = Uncentred.text
    keys: ClassVar = {"intercept", "components"}

    def result(self, key: str) -> Any:
        fit = self.fit()
        thetas = self.by_term(lambda j: self.system.declared(j, fit.theta))
        if key == "components":
            return self.by_term(
                lambda j: (fit.kind(self.declared.uncentred(j)) * thetas[j]).entries()
            )
        means = self.by_term(lambda j: (fit.kind(self.declared.centring(j)) * thetas[j])[0, 0])
        return None if fit.intercept is None else fit.intercept - sum(means)


class _WrongEdf(Slip):
    keys: ClassVar = {"edf", "gcv"}

    def edf(self) -> Any:
        raise NotImplementedError

    def result(self, key: str) -> Any:
        edf, n = self.edf(), self.system.data.n
        if key == "edf":
            return edf
        return None if edf == n else n * self.fit().rss / ((n - edf) * (n - edf))


class AddedEdf(_WrongEdf):
    text = "the EDFs of separate univariate fits were added up, which ignores their correlation"
    keys = _WrongEdf.keys | {"term_edf"}
    intercepts: ClassVar[int | None] = 1
    """How often the sum counts the intercept; None is once for each term."""

    def _shares(self) -> list[Any]:
        if len(self.problem.terms) < 2:
            raise InputError("there is nothing to add")
        return [edf - int(self.problem.intercept) for edf in self.separate_edf()]

    def edf(self) -> Any:
        count = len(self.problem.terms) if self.intercepts is None else self.intercepts
        return sum(self._shares()) + count * self.problem.intercept

    def result(self, key: str) -> Any:
        return self._shares() if key == "term_edf" else super().result(key)


class AddedEdfWithIntercepts(AddedEdf):
    intercepts = None


class AddedEdfWithoutIntercept(AddedEdf):
    text = f"{AddedEdf.text}, and the intercept was left out"
    keys, intercepts = _WrongEdf.keys, 0

    def pose(self, problem: Problem) -> Problem:
        return _with_intercept(problem)


class NoIntercept(_WrongEdf):
    text = "the intercept was left out of the EDF: it adds an eigenvalue of 1 to the smoother"
    keys = _WrongEdf.keys | {"variance_trace", "eigenvalues"}

    def pose(self, problem: Problem) -> Problem:
        return _with_intercept(problem)

    def edf(self) -> Any:
        return self.fit().edf - 1

    def result(self, key: str) -> Any:
        return self.fit().variance_trace - 1 if key == "variance_trace" else super().result(key)

    def eigenvalues(self) -> list[Any]:
        return super().eigenvalues()[1:]


class Unpenalised(Slip):
    text = "the penalty was left out of the equations"
    keys = _SWEEPS | _SYSTEM | _SMOOTHER

    def pose(self, problem: Problem) -> Problem:
        return changed(problem, {"lambda": 0})


class Unweighted(Slip):
    text = "the penalty was not multiplied by λ"
    keys = Unpenalised.keys | {"P"}

    def pose(self, problem: Problem) -> Problem:
        return changed(problem, {"lambda": 1})


def _with_other_lambda(what: str, other: Callable[[Fraction, int], Fraction]) -> type[Slip]:
    """The slip of using `other(λ, n)` for each λ."""

    class OtherLambda(Slip):
        text, keys, fewest_digits = what, _SWEEPS | _SYSTEM | _SMOOTHER | _FROM_LAMBDA, 4

        def pose(self, problem: Problem) -> Problem:
            usual = [lam for lam in problem.lambdas if isinstance(lam, Fraction) and lam]
            if len(usual) < len(problem.lambdas):
                raise InputError("a λ is 0 or infinite")
            return problem.with_lambdas(other(lam, problem.rows) for lam in usual)

    return OtherLambda


class Untruncated(Slip):
    text = "a truncated power was not set to 0 before its knot"
    keys = _FIT | _SYSTEM | _SMOOTHER | {"uncentred", "centring", "centred", "B", "Omega", "P"}

    def pose(self, problem: Problem) -> Problem:
        terms = [
            term.replace(functions=[text.replace("_+", "") for text in term.functions])
            if isinstance(term, Functions)
            else term
            for term in problem.terms
        ]
        if terms == list(problem.terms):
            raise InputError("there is no truncated power")
        return problem.replace(terms=terms)


class _OnlyRss(Equations):
    def objective(self, theta: fmpq_mat) -> Any:
        return self.fit(theta).rss


class OnlyRss(Slip):
    text = "the penalty was left out of the objective"
    keys: ClassVar = {"objective", "objectives"}
    equations_type = _OnlyRss

    def result(self, key: str) -> Any:
        return self.fit().rss


class _Negated(Equations):
    def residual(self, theta: fmpq_mat) -> fmpq_mat:
        return -super().residual(theta)


class NegatedResidual(Slip):
    text = "this is b − Hθ, and q is Hθ − b"
    keys: ClassVar = {"q"}
    equations_type = _Negated


SLIPS: tuple[type[Slip], ...] = (
    *(Separate, OldValues, Reversed, Uncentred, UncentredOnCentredResponse, UncentredComponents),
    *(AddedEdf, AddedEdfWithIntercepts, AddedEdfWithoutIntercept, NoIntercept),
    *(Unpenalised, Unweighted, OnlyRss, NegatedResidual, Untruncated),
    _with_other_lambda("λ was squared, as when the rows λD stand for √λ·D", lambda lam, n: lam**2),
    _with_other_lambda("the penalty was divided by λ", lambda lam, n: 1 / lam),
    _with_other_lambda("nλ was taken for λ, as if the RSS were a mean", lambda lam, n: n * lam),
)
