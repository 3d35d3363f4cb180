"""The true values of claims on the normal equations Hθ = b: sweeps, rates and certificates."""

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from flint import fmpq, fmpq_mat

from exactgam.errors import InputError, LimitError
from exactgam.limits import MAX_SWEEPS_SHOWN
from exactgam.problem import Options
from exactgam.reference.api import radius
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.arithmetic.linalg import (
    block_diagonal,
    column,
    generalised_inverse,
    identity,
    inner,
    projector,
    take,
)
from exactgam.reference.fits.backfitting import Backfitting, Sweep
from exactgam.reference.fits.gaussian import GaussianIterate
from exactgam.reference.model.normal_equations import System
from exactgam.reference.theory.inputs import vector
from exactgam.reference.theory.iteration import Steps
from exactgam.reference.theory.reals import multiply, reciprocal, spectrum, square_root
from exactgam.reference.verify.claims import rules
from exactgam.reference.verify.claims.judging import entries
from exactgam.reference.verify.claims.paths import Counted, Rule

_SINGULAR = "H is singular, so this is its least positive eigenvalue"


def residuals(fit: Any) -> list[Any]:
    """y − fitted."""
    response = fit.data.design.column(fit.data.problem.response, 0)
    return [None if f is None else y - f for y, f in zip(response, fit.fitted, strict=True)]


class Equations:
    """A Gaussian problem in its declared bases, the intercept eliminated, and its backfitting."""

    def __init__(self, system: System, options: Options, digits: int) -> None:
        self.system, self.options, self.digits = system, options, digits
        self.backfitting = Backfitting(system, options)
        self.declared = self.backfitting.declared
        self.H, self.b = self.declared.confined
        if not self.declared.size:
            raise InputError("a model with no terms has no equations left to claim")
        self._sweeps: list[Sweep] = []
        self._asked = 0

    @cached_property
    def A(self) -> list[fmpq_mat]:
        """Each term's own block of H."""
        return [take(self.H, block, block) for block in self.declared.blocks]

    @cached_property
    def own_inverse(self) -> fmpq_mat:
        """D⁻¹, for the block diagonal D of H."""
        return block_diagonal(list(map(generalised_inverse, self.A)))

    @cached_property
    def inverse(self) -> fmpq_mat:
        return generalised_inverse(self.H)

    @property
    def separate(self) -> fmpq_mat:
        """Each term fitted alone to the response: Aⱼ⁻¹bⱼ."""
        return self.own_inverse * self.b

    def _sweep(self, k: int) -> Sweep | None:
        """The k-th sweep, or None if the iteration had reached a minimiser before it."""
        if k > MAX_SWEEPS_SHOWN:
            raise LimitError(f"sweep {k} is past the limit of {MAX_SWEEPS_SHOWN}")
        if k > self._asked:
            options = self.options.replace(tolerance=0, max_sweeps=k)
            run = certified(Backfitting(self.system, options).runner("rational")[1])
            self._sweeps, self._asked = run.sweeps, k
        return self._sweeps[k - 1] if 0 < k <= len(self._sweeps) else None

    def iterate(self, k: int) -> fmpq_mat:
        """θ after k sweeps."""
        self._sweep(k)
        if done := self._sweeps[:k]:
            return column(entries(done[-1].coefficients))
        return self.declared.admit(self.options.start or [[Fraction(0)] * self.declared.size])

    def decreases(self, k: int) -> list[fmpq]:
        """The fall ΔᵀAΔ of the objective at each step of the k-th sweep."""
        if not k:
            raise InputError("sweep 0 is the start, and takes no steps")
        sweep = self._sweep(k)
        return [step.decrease for step in sweep.steps] if sweep else [fmpq(0)] * len(self.A)

    def iteration(self) -> fmpq_mat:
        """M in θ ← Mθ + c."""
        return self.backfitting.iteration

    def rate(self) -> Any:
        return radius(self.backfitting.contraction, self.digits)

    def limit(self) -> fmpq_mat:
        """Where the sweeps go from the start. They converge whether or not H is singular."""
        matrix, start = self.backfitting.iteration, self.iterate(0)
        steps = Steps(matrix, matrix - identity(matrix.nrows()))
        return start + steps.total(self.iterate(1) - start)

    def final(self) -> fmpq_mat:
        """The θ that the options give: the last iterate of backfitting, or a minimiser."""
        if self.options.method == "backfit":
            return column(entries(certified(self.backfitting.runner("rational")[1]).coefficients))
        return self.inverse * self.b

    def eigenvalues(self, matrix: fmpq_mat) -> list[Any]:
        """Those of H or G, the greatest first."""
        return spectrum(matrix, identity(matrix.nrows()), matrix.rank())

    def gamma(self) -> Any:
        """The least positive eigenvalue of H."""
        if not (rank := self.H.rank()):
            raise InputError("H is zero, so there is no γ")
        return self.eigenvalues(self.H)[rank - 1]

    def gamma_rule(self) -> Rule:
        remark = _SINGULAR if self.H.rank() < self.H.nrows() else None
        return rules.lower_bound(certified(self.gamma, self.digits), remark)

    def spectrum_rule(self, matrix: fmpq_mat) -> Rule:
        return rules.in_any_order(certified(partial(self.eigenvalues, matrix), self.digits))

    def residual(self, theta: fmpq_mat) -> fmpq_mat:
        return self.declared.residual(theta)

    def objective(self, theta: fmpq_mat) -> fmpq:
        return self.declared.objective(theta)

    def certificate(self, theta: fmpq_mat) -> dict[str, Any]:
        """q = Hθ − b, how far θ is from a minimiser, and the bounds on that from γ."""
        q = self.residual(theta)
        square = inner(q, q)

        def over_gamma(top: Any) -> Rule:
            return rules.bounded(lambda g: multiply(top(), reciprocal(g)), self.gamma, self.digits)

        return {
            "q": q.entries,
            "q_norm": lambda: square_root(square),
            "gap": lambda: inner(q, self.inverse * q),
            "error": lambda: square_root(inner(self.inverse * q, self.inverse * q)),
            "gap_bound": over_gamma(lambda: square),
            "error_bound": over_gamma(lambda: square_root(square)),
        }

    def fit(self, theta: fmpq_mat) -> GaussianIterate:
        """What can be read off any declared coefficients."""
        return GaussianIterate(self.system, self.declared.working(theta))

    def point(self, theta: fmpq_mat) -> dict[str, Any]:
        """What may be claimed of a given θ. Its components are determined even if H is singular."""
        fit, data, terms = self.fit(theta), self.system.data, range(len(self.A))
        return self.certificate(theta) | {
            "coefficients": lambda: self.declared.split(theta),
            "components": lambda: [data.component(j, fit.theta) for j in terms],
            "fitted": lambda: fit.fitted,
            "residuals": lambda: residuals(fit),
            "rss": lambda: fit.rss,
            "penalty": lambda: fit.penalty,
            "objective": lambda: self.objective(theta),
        }

    def after(self, k: int) -> dict[str, Any]:
        return self.point(self.iterate(k)) | {"decreases": lambda: self.decreases(k)}

    def at(self, theta: Any) -> dict[str, Any]:
        given = column(vector("theta", entries(theta), self.declared.size))
        if (self.declared.admissible + projector(self.declared.idle)) * given != given:
            raise InputError("an infinite λ forbids this theta")
        return self.point(given)


QUANTITIES: dict[str, Callable[[Equations], Any]] = {
    "G": lambda e: e.declared.G,
    "P": lambda e: e.declared.P,
    "H": lambda e: e.declared.H,
    "b": lambda e: e.declared.b.entries(),
    "square": lambda e: e.declared.square,
    "A": lambda e: [take(e.declared.H, block, block) for block in e.declared.blocks],
    "nullity": lambda e: e.declared.size - e.declared.H.rank(),
    "G_eigenvalues": lambda e: e.spectrum_rule(e.declared.G),
    "H_eigenvalues": lambda e: e.spectrum_rule(e.declared.H),
    "lambda_min": lambda e: e.eigenvalues(e.declared.H)[-1],
    "gamma": lambda e: e.gamma_rule(),
    "separate": lambda e: e.point(e.separate),
    "coupling": lambda e: e.own_inverse * (e.H - block_diagonal(e.A)),
    "iteration": lambda e: e.iteration(),
    "shift": lambda e: (e.iterate(1) - e.iteration() * e.iterate(0)).entries(),
    "rate": lambda e: e.rate(),
    "sweep": lambda e: Counted(e.after, first=1),
    "iterates": lambda e: rules.first_few(lambda k: e.iterate(k).entries(), e.declared.size),
    "limit": lambda e: e.point(e.limit()),
}
"""The claims on the equations, by key."""

CERTIFICATE = ("q", "q_norm", "gap", "error", "gap_bound", "error_bound")
"""The keys of `Equations.certificate`."""
