from fractions import Fraction

import mpmath as mp
import pytest

from exactgam.problem import Options, Problem
from exactgam.reference import evaluate, solve
from exactgam.reference.arithmetic.balls import certified
from exactgam.reference.model.normal_equations import System
from exactgam.reference.readings import Readings
from exactgam.reference.solver import fitter
from exactgam.result import ON_REQUEST
from tests.reference import naive_likelihoods as naive
from tests.reference.naive_families import assert_encloses
from tests.reference.selection.test_options import curves


def report(problem, *keys, **more):
    return solve(problem, Options(report=keys, **more))


def _tail(k, nu, t, df):
    """P(χ²_(k−1) + aZ² + bZ′² > t): the last two are χ²₂·(a·cos² + b·sin² of a uniform angle)."""
    a, b = ((1 + nu + sign * mp.sqrt(1 - nu**2)) / 2 for sign in (1, -1))
    m = mp.mpf(k - 1) / 2

    def given(angle):
        shift = 1 - 1 / (a * mp.cos(angle) ** 2 + b * mp.sin(angle) ** 2)
        if df is None:
            return (
                mp.exp(-t / 2) * (t / 2) ** m / mp.gamma(m + 1) * mp.hyp1f1(1, m + 1, t / 2 * shift)
            )
        q = t / (t + df)
        ways = mp.gamma(df / 2 + m) / mp.gamma(df / 2) / mp.gamma(m + 1)
        return (1 - q) ** (df / 2) * q**m * ways * mp.hyp2f1(1, df / 2 + m, m + 1, q * shift)

    plain = 0
    if m and df is None:
        plain = mp.gammainc(m, t / 2, regularized=True)
    elif m:
        plain = mp.betainc(df / 2, m, 0, df / (df + t), regularized=True)
    return plain + mp.quad(given, mp.linspace(0, mp.pi / 2, 4), method="gauss-legendre") * 2 / mp.pi


@pytest.mark.parametrize("pair", [("gaussian", "identity"), ("poisson", "log")])
@mp.workdps(naive.DIGITS)
def test_the_test_of_a_smooth_is_that_of_the_paper(pair):
    fit = naive.fitted(*pair)
    keys = ("term_statistics", "term_test_df", "term_p_values")
    result = report(Problem.parse(naive.problem(*pair)), *keys)
    for j, block in enumerate(naive.BLOCKS.values()):
        own = slice(block.start, block.stop)
        rank = naive.trace(2 * fit.influence - fit.influence**2, block)
        rows = mp.cholesky(fit.gram[own, own]).T
        values, vectors = mp.eigsy(rows * fit.inverse[own, own] * rows.T * fit.scale)
        scores = vectors.T * rows * fit.theta[own, 0]
        z = [score / mp.sqrt(value) for score, value in zip(scores, values, strict=True)][::-1]
        k, nu = int(rank), mp.frac(rank)
        statistic = sum(v**2 for v in z[:k]) + nu * z[k] ** 2
        cross = mp.sqrt(2 * nu * (1 - nu)) * z[k - 1] * z[k]
        df = None if fit.known else mp.nint(naive.ROWS - fit.edf)
        with mp.workdps(40):
            p_value = (
                _tail(k, nu, statistic + cross, df) + _tail(k, nu, statistic - cross, df)
            ) / 2
        found = [getattr(result, key)[j] for key in keys]
        assert_encloses(found, [statistic, rank, p_value], noise=1e-33)


@mp.workdps(60)
def test_one_way_anova_is_the_test_of_a_factor_and_of_a_balanced_random_effect():
    data = {"g": list("aaabbbccc"), "y": [1, 2, 4, 3, 6, 5, 9, 7, 8]}
    means = [mp.mpf(sum(data["y"][k : k + 3])) / 3 for k in (0, 3, 6)]
    within = sum((y - means[i // 3]) ** 2 for i, y in enumerate(data["y"]))
    between = 3 * sum((mean - 5) ** 2 for mean in means)

    def p_value(term):
        problem = Problem.parse({"data": data, "response": "y", "terms": [term | {"x": "g"}]})
        return report(problem, "term_p_values").term_p_values[0]

    assert_encloses(p_value({"basis": "factor"}), (within / (within + between)) ** 3, noise=1e-50)
    # At λ = 1 the effects shrink by 3/4, so n − EDF = 6.5, which rounds to 7.
    scale = (within + between / 16) / 6.5
    assert_encloses(
        p_value({"basis": "random", "lambda": 1}), (1 + between / scale / 7) ** -3.5, noise=1e-50
    )


@pytest.mark.parametrize(
    ("pair", "select"),
    [
        (("gaussian", "identity"), "ml"),
        (("gamma", "log"), "reml"),
        (("negative_binomial", "log"), "reml"),
    ],
)
@mp.workdps(naive.DIGITS)
def test_the_corrected_covariance_is_that_of_differences(pair, select):
    base, h = ("1/2", "1/3"), Fraction(1, 10**10)
    given = naive.problem(*pair, lambdas=base, family_parameter=None)
    problem = Problem.parse(given)
    estimate = evaluate(problem, keys=["family_parameter"], digits=40).family_parameter
    step, size = mp.log(1 + naive.real(h)), 2 + bool(estimate)

    def at(*moves):
        powers = [sum(sign for axis, sign in moves if axis == k) for k in range(3)]
        lambdas = [
            Fraction(lam) * (1 + h) ** power for lam, power in zip(base, powers, strict=False)
        ]
        moved = naive.problem(*pair, lambdas=lambdas)
        return naive.Fit(moved, estimate and mp.mpf(str(estimate.mid)) * mp.exp(step * powers[2]))

    def bend(*axes):
        ends = (getattr(at(*((k, s) for k in axes)), select)() for s in (1, -1))
        return (sum(ends) - 2 * level) / step**2

    fit = at()
    level, hessian, moves = getattr(fit, select)(), mp.zeros(size), mp.zeros(6, 2)
    for i in range(size):
        hessian[i, i] = bend(i)
        for j in range(i):
            hessian[i, j] = hessian[j, i] = (bend(i, j) - hessian[i, i] - hessian[j, j]) / 2
    for k in range(2):
        moves[:, k] = (at((k, 1)).theta - at((k, -1)).theta) / (2 * step)
    covariance = fit.inverse * fit.scale + moves * (hessian**-1)[:2, :2] * moves.T
    edf = min(
        naive.trace(covariance * fit.gram) / fit.scale,
        naive.trace(2 * fit.influence - fit.influence**2),
    )

    def read(key):
        own = fitter(System(problem), "balls")()
        return Readings(own, Options(select=select)).read(key)

    errors, found, aic = certified(
        lambda: list(map(read, ["corrected_errors", "corrected_edf", "corrected_aic"]))
    )
    assert_encloses([*errors, found], [*fit.errors(fit.X, covariance), edf], noise=1e-15)
    assert float(aic) == pytest.approx(float(evaluate(problem).aic) + 2 * float(edf - fit.edf))


def test_a_slope_is_the_limit_of_differences_and_a_lines_error_is_its_coefficients():
    h = Fraction(1, 10**30)
    predict = {"x": [5 - h, 5, 5 + h, 40], "z": [1, 2, 3, 4]}
    problem = curves([2, "inf"], predict=predict)
    result = report(problem, *ON_REQUEST)
    low, _, high, _ = result.predicted_components[0]
    assert abs((high - low) / (2 * h) - result.derivatives[0][1]) < 1e-55
    centred = [abs(z - Fraction(23, 2)) for z in predict["z"]]
    for error, slope, distance in zip(
        result.predicted_component_errors[1], result.derivative_errors[1], centred, strict=True
    ):
        assert abs(error.low - slope.low * distance) < 1e-28
    assert result.variance_components == [result.scale / 2, 0]


def test_errors_at_the_training_rows_do_not_depend_on_how_they_are_asked_for():
    problem = curves([2, 3], family="poisson")
    problem = problem.replace(predict={name: problem.data[name] for name in "xz"})
    result = report(problem, "predicted_errors", "component_errors", "predicted_component_errors")
    assert result.predicted_errors == result.standard_errors
    assert result.predicted_component_errors == result.component_errors
    assert result.term_p_values is None
