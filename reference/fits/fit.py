"""What is read off a minimiser, for any family and in rationals or balls.

Each attribute is named after its key in `Result`, and is worked out only when it is asked for.
"""

from collections.abc import Callable
from functools import cached_property, partial

from flint import fmpq_mat

from exactgam.reference.arithmetic.balls import sqrt
from exactgam.reference.arithmetic.linalg import Kind, Matrix, Scalar, inner, is_zero, take, trace
from exactgam.reference.model.design import Design
from exactgam.reference.model.normal_equations import System


class Fit:
    """A minimiser of a `System`, in the numbers of `kind`: `fmpq_mat` or `arb_mat`.

    A family supplies `theta`, `gram`, `gradient`, `rss`, `scale`, `log_likelihood` and `aic`, and
    replaces `mean`, `weights` and `pearson` where they are not the Gaussian ones.

    Where H is singular, `theta` is one minimiser, and a value that differs between minimisers is
    None. A fit in balls belongs to the precision at which it was made.
    """

    family_parameter: Scalar | None = None
    """The estimate of the family's parameter, where the problem leaves it to be estimated."""

    def __init__(self, system: System, kind: Kind = fmpq_mat) -> None:
        self.system, self.data, self.kind = system, system.data, kind
        self.terms = range(len(self.data.spaces))

    @cached_property
    def theta(self) -> Matrix:
        """The working coefficients, the intercept first."""
        raise NotImplementedError

    @cached_property
    def gram(self) -> Matrix:
        """G = XᵀWX at the Fisher weights, on `system.solvable`."""
        raise NotImplementedError

    @property
    def gradient(self) -> Matrix:
        """Half the objective's gradient at `theta`, in all the working coefficients."""
        raise NotImplementedError

    @cached_property
    def rss(self) -> Scalar:
        """The deviance."""
        raise NotImplementedError

    @cached_property
    def scale(self) -> Scalar | None:
        """The dispersion."""
        raise NotImplementedError

    @cached_property
    def log_likelihood(self) -> Scalar | None:
        raise NotImplementedError

    @cached_property
    def aic(self) -> Scalar | None:
        raise NotImplementedError

    def mean(self, eta: Scalar) -> Scalar | None:
        """The inverse link."""
        return eta

    @cached_property
    def weights(self) -> list[Scalar]:
        """The Fisher weight of each row."""
        return self.data.design.column(self.data.problem.weights, 1)

    @cached_property
    def pearson(self) -> list[Scalar]:
        """Each row's squared Pearson residual, w(y − μ)²/V(μ); zero where w is."""
        response = self.data.design.column(self.data.problem.response, 0)
        rows = zip(self.weights, response, self.fitted, strict=True)
        return [w * (y - mu) * (y - mu) if w else w for w, y, mu in rows]

    @cached_property
    def roughness(self) -> Matrix:
        """P on `system.solvable`."""
        return self.kind(self.system.solvable.restrict(self.system.penalty))

    @cached_property
    def hessian(self) -> Matrix:
        """H = G + P on `system.solvable`."""
        return self.gram + self.roughness

    @cached_property
    def inverse(self) -> Matrix:
        """H⁻¹ on `system.solvable`."""
        return self.hessian.inv()

    @cached_property
    def influence(self) -> Matrix:
        """F = H⁻¹G on `system.solvable`."""
        return self.inverse * self.gram

    def determined(self, read: Callable[[Matrix], list[Scalar]]) -> list[Scalar | None]:
        """A linear function's values at the minimiser, None for those that ker H moves."""
        values = read(self.theta)
        for direction in self.system.null_directions:
            values = [None if d else v for v, d in zip(values, read(direction), strict=True)]
        return values

    @property
    def unique(self) -> bool:
        return self.system.unique

    @cached_property
    def witness(self) -> list[list[Scalar]] | None:
        """A null direction of H, as each term's values at the training rows. None if H is regular.

        One that is not zero at those rows is preferred, and is scaled so its largest value is 1.
        """
        witness = None
        for direction in self.system.null_directions:
            witness = [self.data.component(j, direction) for j in self.terms]
            if peak := max((value for values in witness for value in values), key=abs):
                return [[value / peak for value in values] for values in witness]
        return witness

    @cached_property
    def intercept(self) -> Scalar | None:
        if not self.data.problem.intercept:
            return None
        return self.determined(lambda theta: [self.data.intercept(theta)])[0]

    def _by_term(self, read: Callable[[int, Matrix], list[Scalar]]) -> list[list[Scalar | None]]:
        return [self.determined(partial(read, j)) for j in self.terms]

    @cached_property
    def coefficients(self) -> list[list[Scalar | None]]:
        found = self._by_term(lambda j, theta: self.system.declared(j, theta).entries())
        pairs = zip(self.data.spaces, found, strict=True)
        return [own if space.declares_coefficients else [None] * len(own) for space, own in pairs]

    @cached_property
    def components(self) -> list[list[Scalar | None]]:
        return self._by_term(self.data.component)

    def predictor(self, design: Design) -> list[Scalar | None]:
        """The linear predictor η at a design's rows, the offset included."""
        eta = self.determined(design.times)
        if not (offset := self.data.problem.offset):
            return eta
        pairs = zip(eta, design.column(offset, 0), strict=True)
        return [None if value is None else value + shift for value, shift in pairs]

    def _means(self, design: Design) -> list[Scalar | None]:
        return [None if eta is None else self.mean(eta) for eta in self.predictor(design)]

    @cached_property
    def fitted(self) -> list[Scalar | None]:
        return self._means(self.data.design)

    @cached_property
    def predicted(self) -> list[Scalar | None] | None:
        return self._means(self.data.new) if self.data.new else None

    def penalty_at(self, theta: Matrix) -> Scalar:
        """θᵀPθ."""
        return inner(theta, self.kind(self.system.penalty) * theta)

    @cached_property
    def penalty(self) -> Scalar:
        return self.penalty_at(self.theta)

    @cached_property
    def objective(self) -> Scalar:
        return self.rss + self.penalty

    @cached_property
    def edf(self) -> Scalar:
        return inner(self.inverse, self.gram)

    @cached_property
    def term_edf(self) -> list[Scalar | None]:
        """The trace of each term's block of F; None for a term that ker H runs through."""
        kernel, blocks = self.system.kernel, self.data.design.blocks
        return [
            trace(self.influence, share) if is_zero(take(kernel, block)) else None
            for share, block in zip(self.system.shares, blocks, strict=True)
        ]

    @cached_property
    def variance_trace(self) -> Scalar:
        return inner(self.influence, self.influence.transpose())

    @cached_property
    def residual_df(self) -> Scalar | None:
        """n − EDF, or None where that is zero."""
        return None if self.system.saturated else self.data.n - self.edf

    @cached_property
    def gcv(self) -> Scalar | None:
        df = self.residual_df
        return None if df is None else self.data.n * self.rss / (df * df)

    @cached_property
    def ubre(self) -> Scalar:
        return (self.rss + 2 * self.edf) / self.data.n - 1

    def errors(
        self, estimates: list[Scalar | None], variances: list[Scalar]
    ) -> list[Scalar | None]:
        """√(scale·variance) for each estimate that is determined."""
        pairs = zip(estimates, variances, strict=True)
        return [None if e is None or self.scale is None else sqrt(self.scale * v) for e, v in pairs]

    @cached_property
    def _variances(self) -> list[Scalar]:
        return self.data.design.variances(self.system.solvable.expand(self.inverse))

    @property
    def standard_errors(self) -> list[Scalar | None] | None:
        if self.scale is None:
            return None
        return self.errors(self.predictor(self.data.design), self._variances)
