"""The upper tail of a weighted sum of χ² variables, in balls.

Let Q = Σ aᵢZᵢ² for independent standard normal Zᵢ, and let T be a number t, or t·χ²_d/d. With
M(s) = E exp(s(Q − T)), P(Q > T) is the integral of M(s)/(2πi·s) up any line to the right of 0 and
to the left of M's singularities, which are all real. The line is bent into two rays at ±60°, on
which the integrand decays. Arb integrates along a ray with a proven error, and the rest is bounded.
"""

from collections.abc import Sequence

from flint import acb, arb, ctx

from exactgam.reference.arithmetic.balls import Imprecise, wanted_bits


def mixture_tail(weights: Sequence[arb], t: arb, df: arb | None = None) -> arb:
    """P(Σ aᵢZᵢ² > t), or with `df` P(Σ aᵢZᵢ² > t·χ²_df/df). No weight, nor t, may be negative.

    >>> round(float(mixture_tail([arb(1), arb(1)], arb(2))), 9)
    0.367879441
    """
    bits = wanted_bits.get() + 24 + ctx.prec // 64
    with ctx.workprec(bits + 32 + len(weights) // 4):
        return _integrate(weights, t, df, arb(2) ** -bits)


def _integrate(weights: Sequence[arb], t: arb, df: arb | None, tolerance: arb) -> arb:
    greatest = max(weight.upper() for weight in weights)
    if not (max(weight.lower() for weight in weights) > greatest / 2 and t.is_finite()):
        raise Imprecise
    weights, t = [2 * weight / greatest for weight in weights], t / greatest

    def log_of_t(s: acb, analytic: bool = False) -> acb:
        """log E exp(−sT)."""
        return -s * t if df is None else -df / 2 * (1 + 2 * s * t / df).log(analytic=analytic)

    def transform(s: acb, analytic: bool = False) -> acb:
        logs = sum((1 - weight * s).log(analytic=analytic) for weight in weights)
        return (log_of_t(s, analytic) - logs / 2).exp() / s

    corner = _saddle(weights, t, df)
    unit, turn = corner.min(0.5 - corner).mid(), acb(1, arb(3).sqrt()) / 2
    allowed = (abs(transform(acb(corner))) * unit * tolerance).upper()

    def beyond(r: arb) -> arb:
        """The ray past r. There |1 − as| ≥ sin 60°·max(1 − a·corner, ar), and |s| ≥ r."""
        *rest, top = sorted(weights, key=arb.lower)
        bound = log_of_t(acb(corner + r / 2)).real.exp() * 2 * (top * r * turn.imag).rsqrt()
        for weight in rest:
            bound *= ((1 - weight * corner).max(weight * r) * turn.imag).rsqrt()
        return bound.abs_upper()

    length = arb(1)
    while not (rest := beyond(unit * length.expm1())) < allowed:
        if (length := (length * 1.25).mid()) > 4 * ctx.prec:
            raise Imprecise

    def integrand(u: acb, analytic: bool) -> acb:
        return transform(corner + turn * unit * u.expm1(), analytic) * turn * unit * u.exp()

    total = acb.integral(integrand, 0, length, rel_tol=tolerance, abs_tol=allowed)
    return (total.imag + arb(0, rest)) / arb.pi()


def _saddle(weights: Sequence[arb], t: arb, df: arb | None) -> arb:
    """About the s in (0, ½) at which M(s)/s is least. A path through it has no cancellation."""
    low, high = arb(0), 1 / max(weight.upper() for weight in weights)
    while high - low > low.min(0.5 - high) / 64 and low < (s := ((low + high) / 2).mid()) < high:
        slope = sum(weight / (1 - weight * s) for weight in weights) / 2 - 1 / s
        slope -= t if df is None else t / (1 + 2 * s * t / df)
        low, high = (s, high) if slope.mid() < 0 else (low, s)
    if not 0 < low < 0.5:
        raise Imprecise
    return low


def ratio_tail(statistic: arb, df: arb, residual_df: arb | None = None) -> arb:
    """P(χ²_df > statistic), or with `residual_df` P(df·F > statistic), for a statistic ≥ 0."""
    size = arb(statistic).nonnegative_part()
    if residual_df is None:
        return (size / 2).gamma_upper(arb(df) / 2, regularized=1)
    share = residual_df / (residual_df + size)
    return share.beta_lower(arb(residual_df) / 2, arb(df) / 2, regularized=1)
