"""Implementations that are wrong on purpose: each is a correct one with one realistic fault.

`WRONG` maps each to a check that is aimed at its fault, and to the diagnosis it should get, if any.
"""

import numpy as np

from tests.conformance.backfitter import Backfitter
from tests.conformance.dense import Dense
from tests.conformance.splines import Smooth

WRONG = {}


def caught_by(check, diagnosis=None):
    def register(cls):
        WRONG[cls] = check, diagnosis
        return cls

    return register


def single(values):
    return np.asarray(values, dtype=np.float32).astype(float)


@caught_by("basis.degree")
class OpenRightEnd(Dense):
    """Every span is open on the right, so the B-splines vanish at the last knot."""

    def bspline(self, term):
        smooth, high = super().bspline(term), term["knots"][-1] if "x" in term else None
        return Smooth(lambda x: smooth.rows(x) * (x != high)[:, None], smooth.root, smooth.null)


@caught_by("basis.span")
class NudgedLastKnot(Dense):
    """The last knot is moved out by a thousandth of the range."""

    def natural(self, term, cardinal=False):
        *knots, last = term["knots"]
        return super().natural({"knots": [*knots, last + (last - knots[0]) / 1000]}, cardinal)


@caught_by("basis.knots")
class MergedKnots(Dense):
    """A repeated inner knot is kept only once."""

    def bspline(self, term):
        knots, order = term["knots"], term["degree"] + 1
        if {"matrix", "root"} & set(term.get("penalty", {})):
            return super().bspline(term)
        inner = sorted(set(knots[order:-order]))
        return super().bspline(term | {"knots": knots[:order] + inner + knots[-order:]})


@caught_by("penalty.strength", "lambda_times_2")
class HalfDeviance(Dense):
    """Minimises half the deviance plus the whole penalty."""

    def lam(self, lam):
        return 2 * lam


@caught_by("penalty.strength", "lambda_times_n")
class MeanDeviance(Dense):
    """Minimises the mean deviance plus the penalty."""

    def lam(self, lam):
        return lam * self.n


@caught_by("solve.weights", "lambda_mean_weight")
class NormalisedWeights(Dense):
    """The weights are scaled to a mean of 1."""

    def lam(self, lam):
        return lam * self.w.sum() / self.n


@caught_by("penalty.strength", "third_0.333_natural")
class RoundedThird(Dense):
    """0.333 stands for 1/3 in the integral of a squared straight line."""

    def quadrature(self, degree):
        if degree != 3:
            return super().quadrature(degree)
        return np.array([-1, 1]) * np.sqrt(4 * 0.333 - 1), np.ones(2)


@caught_by("penalty.order")
class Simpson(Dense):
    """Simpson's rule, which is exact for a cubic's ∫f″² and little else."""

    def quadrature(self, degree):
        return np.array([-1 + 1e-12, 0, 1 - 1e-12]), np.array([1, 4, 1]) / 3


@caught_by("penalty.strength")
class OpenSeam(Dense):
    """A cyclic spline's penalty leaves out the last span."""

    def cyclic(self, term):
        smooth = super().cyclic(term)
        return Smooth(
            smooth.rows,
            smooth.root * np.r_[[1] * (len(smooth.root) - 4), [0] * 4][:, None],
            smooth.null,
        )


@caught_by("solve.large_lambda")
class PlainQR(Dense):
    """The penalty's null space is not split off, so rounding leaks λ into it."""

    def term(self, term, data):
        rows, penalties = super().term(term, data)
        leaks = [
            (d + (np.finfo(float).eps ** 2) * d.max() * (lam < np.inf), lam) for d, lam in penalties
        ]
        return rows, leaks


@caught_by("solve.large_lambda")
class CappedLambda(Dense):
    """λ is capped at 10⁷ to keep the solve well conditioned."""

    def lam(self, lam):
        return min(lam, 1e7)


@caught_by("solve.small_lambda")
class FlooredLambda(Dense):
    """λ is at least 10⁻⁸."""

    def lam(self, lam):
        return max(lam, 1e-8)


@caught_by("invariance.weight_units")
class Jitter(Dense):
    """10⁻¹⁰ is added to the diagonal of H."""

    def diagonal(self, shared=None):
        return super().diagonal(shared) + 1e-10


@caught_by("solve.wide")
class TruncatedSVD(Dense):
    """Keeps only as many directions as there are rows."""

    def independent(self, d):
        kept = super().independent(d)
        return np.sort(kept[np.argsort(d[kept], kind="stable")[: len(self.y)]])


@caught_by("concurvity.near")
class LooseRank(Dense):
    """Takes columns that agree to 10⁻⁷ for equal."""

    rank_tolerance = 1e-7


@caught_by("invariance.y_shift")
class SingleResponse(Dense):
    """y is stored in float32."""

    def response(self):
        return single(super().response())


@caught_by("invariance.x_shift")
class SingleCovariates(Dense):
    """x is stored in float32."""

    def design(self, table):
        return super().design(
            {k: c if isinstance(c[0], str) else single(c) for k, c in table.items()}
        )


@caught_by("solve.weights", "weights_squared")
class WeightsNotRooted(Dense):
    """Rows are multiplied by the weights, not by their roots."""

    def weights(self):
        return super().weights() ** 2


@caught_by("solve.weights")
class ZeroWeightIsDefault(Dense):
    """A weight of zero is taken for none given."""

    def weights(self):
        return np.array([weight or 1.0 for weight in super().weights()])


@caught_by("solve.many_rows")
class LostLastBlock(Dense):
    """Long data are read in blocks of 256 rows, and the last, partial block is forgotten."""

    def weights(self):
        rows = len(self.y)
        return super().weights() * (np.arange(rows) < (rows // 256 * 256 or rows))


@caught_by("solve.many_rows")
class BinnedCovariates(Dense):
    """Past 1,000 distinct values, x is rounded to 1,000 equally spaced ones."""

    def design(self, table):
        def binned(column):
            if len(set(column)) <= 1000:
                return column
            low, step = min(column), np.ptp(column) / 999
            return low + step * np.round((np.array(column) - low) / step)

        return super().design({name: binned(column) for name, column in table.items()})


@caught_by("solve.ties")
class DroppedTies(Dense):
    """Only the first of rows with equal covariates counts."""

    def weights(self):
        columns = (c for name, c in self.data.items() if name not in ("y", "w", "o"))
        rows = list(zip(*columns, strict=True))
        return super().weights() * [rows.index(row) == i for i, row in enumerate(rows)]


@caught_by("solve.components", "weighted_centring")
class WeightedCentring(Dense):
    """Terms are centred by their weighted mean."""

    def centre(self, values):
        return np.average(values, weights=self.w)


@caught_by("solve.objective")
class CancellingDeviance(Dense):
    """The deviance is yᵀWy − 2yᵀWf + fᵀWf."""

    def rss(self):
        if self.family != "gaussian":
            return super().rss()
        f = self.eta(self.data)
        return self.w @ self.y**2 - 2 * self.w @ (self.y * f) + self.w @ f**2


@caught_by("prediction.inside", "recentred_prediction")
class RecentredPrediction(Dense):
    """Terms are centred on the rows that are being predicted."""

    def predicted(self, table):
        eta = self.eta(table)
        for block, term in zip(self.blocks, self.problem["terms"], strict=True):
            if self.intercept and term["basis"] not in ("matrix", "random") and "by" not in term:
                eta -= (self.design(table).mean(axis=0) - self.X.mean(axis=0))[block] @ self.theta[
                    block
                ]
        return self.mean(eta)


@caught_by("prediction.inside")
class ForgottenOffset(Dense):
    """Predictions leave out the offset."""

    def predicted(self, table):
        return self.mean(self.eta(table) - self.offset(table))


@caught_by("prediction.outside", "extrapolate_constant")
class FlatExtrapolation(Dense):
    """x is clipped to the domain."""

    def beyond(self, spline, x, inside):
        return spline(inside)


@caught_by("prediction.outside")
class OneSidedWrap(Dense):
    """C's remainder, which is negative below the period."""

    def wrap(self, x, period):
        return np.abs(np.fmod(x, period))


@caught_by("prediction.outside")
class OverflowingLogistic(Dense):
    """The inverse logit is eᵗ/(1 + eᵗ)."""

    def predicted(self, table):
        odds = np.exp(self.eta(table))
        return odds / (1 + odds) if self.problem["link"] == "logit" else super().predicted(table)


@caught_by("edf.total", "edf_upper")
class UpperEdf(Dense):
    """The EDF is tr(2S − S²)."""

    def reply(self):
        reply = super().reply()
        return reply | (
            {"edf": 2 * reply["edf"] - reply["variance_trace"]} if "edf" in reply else {}
        )


@caught_by("covariance.scale", "count_zero_weights")
class CountsEveryRow(Dense):
    """Rows of zero weight count in n."""

    def count(self):
        return len(self.w)


@caught_by("covariance.standard_errors", "frequentist_covariance")
class Sandwich(Dense):
    """Standard errors come from H⁻¹GH⁻¹."""

    def standard_errors(self):
        smoother = self.spread @ self.whitened().T
        return np.sqrt(self.scale() * np.sum(smoother**2, axis=1))


@caught_by("criteria.gcv", "gcv_unweighted")
class UnweightedGcv(Dense):
    """GCV takes the residuals without their weights."""

    def gcv(self):
        if self.family != "gaussian":
            return super().gcv()
        return self.n * np.sum((self.z - self.X @ self.theta) ** 2) / (self.n - self.edf()) ** 2


@caught_by("criteria.likelihood")
class LikelihoodWithoutWeights(Dense):
    """The log-likelihood leaves out ½Σ log w."""

    def log_likelihood(self):
        return super().log_likelihood() - np.log(self.w[self.w > 0]).sum() / 2


@caught_by("selection.units")
class FixedGrid(Dense):
    """λ is sought in [10⁻⁸, 10⁸], whatever the units of x."""

    def candidates(self):
        return np.arange(-8, 8, 0.25)


@caught_by("selection.optimum")
class CoarseGrid(Dense):
    """λ is the best power of ten."""

    def refine(self, score, best):
        return round(best)


@caught_by("families.binomial")
class EarlyStop(Dense):
    """IRLS stops once a step is below 1%."""

    irls_tolerance = 1e-2


@caught_by("families.gamma")
class CanonicalWeights(Dense):
    """The working weights are the canonical link's under every link."""

    def fisher(self, eta):
        weights, slope = super().fisher(eta)
        return (self.w * self.mean(eta) ** 2 if self.family == "gamma" else weights), slope


@caught_by("convergence.no_minimiser")
class SilentSeparation(Dense):
    """IRLS gives up after 25 steps without a word."""

    irls_steps = 25

    def irls(self, d):
        return super().irls(d) or True


@caught_by("convergence.status")
class AlwaysOk(Backfitter):
    """An exhausted budget is reported as success."""

    def status(self, converged):
        return "ok"


@caught_by("convergence.status")
class StopsOnSmallChange(Backfitter):
    """Stops when the objective changes little, not when the residual is small."""

    def converged(self, theta, before, tolerance):
        return self.objective(before) - self.objective(theta) <= tolerance


@caught_by("convergence.iterates")
class IgnoresOrder(Backfitter):
    """Visits the terms as they are listed."""

    def order(self):
        return range(len(self.blocks))


@caught_by("convergence.iterates")
class IgnoresStart(Backfitter):
    """Always starts from zero."""

    def start(self):
        return 0 * self.b


@caught_by("convergence.iterates")
class Jacobi(Backfitter):
    """Updates every term from the residuals as they were before the sweep."""

    def sweep(self, theta):
        theta += np.concatenate([self.step(theta, block) for block in self.blocks])


@caught_by("certificates.sound")
class GammaFromDiagonal(Backfitter):
    """Takes the least diagonal entry of H for its least eigenvalue."""

    def gamma(self):
        return self.H.diagonal().min()


@caught_by("certificates.sound")
class CertificateWithoutRounding(Backfitter):
    """Bounds the error by the residual as computed, as if the rest were exact."""

    def certificate(self, theta):
        return {"fitted_error": np.linalg.norm(self.B, 2) * self.residual(theta) / self.gamma()}


@caught_by("certificates.useful")
class TrivialCertificate(Backfitter):
    """Bounds the error by the size of the data."""

    def certificate(self, theta):
        return {"fitted_error": 100 * np.linalg.norm(self.y) + np.linalg.norm(self.B @ theta)}


@caught_by("uniqueness.verdict")
class UniqueByRankOfDesign(Backfitter):
    """Looks at ker B alone, and forgets that the penalty may decide."""

    def unique(self):
        return bool(np.linalg.matrix_rank(self.B, 1e-9) == len(self.spectrum))
