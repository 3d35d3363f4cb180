"""The covariance of the coefficients, corrected for λ having been estimated.

Vc = V + J·Vρ·Jᵀ, where J = ∂θ/∂ρ for ρ = log λ, and Vρ is the inverse Hessian of REML or ML in ρ.
See Wood, Pya and Säfken (2016), "Smoothing parameter and model selection for general smooth
models". Their further term, in the derivatives of a Cholesky factor of V, changes with the basis
and the order of the coefficients, and is left out.
"""

from flint import arb, arb_mat, ctx

from exactgam.problem import Options
from exactgam.reference.arithmetic.balls import TIE_BITS, Imprecise
from exactgam.reference.arithmetic.jets import Jet
from exactgam.reference.arithmetic.linalg import hstack, take
from exactgam.reference.arithmetic.symmetric import positive_definite
from exactgam.reference.selection.criteria import LIKELIHOODS, Criteria
from exactgam.reference.selection.curvature import Curvature
from exactgam.reference.selection.landscape import ParameterAxis


def correction(criteria: Criteria, options: Options) -> arb_mat | None:
    """J·Vρ·Jᵀ on `system.solvable`, or None unless the criterion is proven to curve upwards.

    It is over the λ that were chosen and are neither 0 nor ∞. Without `select`, the problem's λ are
    taken to have been chosen by REML. An estimated family parameter moves with ρ to stay optimal.
    """
    fit, name, problem = criteria.fit, options.select or "reml", criteria.fit.data.problem
    if name not in LIKELIHOODS or criteria.scale(name) is None:
        return None
    targets = {target.term for target in options.target_edf or ()}
    held = {
        *(options.fixed or ()),
        *(p.lambda_index for p in problem.penalties if p.term in targets),
    }
    places = [
        k
        for k, penalty in enumerate(criteria.penalties)
        if k not in held and not all(entry == 0 for entry in penalty.entries())
    ]
    size, parameter = criteria.theta.nrows(), None
    if not places:
        return arb_mat(size, size)
    if isinstance(fit.family_parameter, arb) and (declared := problem.distribution.parameter):
        axis = ParameterAxis(declared)
        parameter = axis.value(Jet(axis.place(fit.family_parameter), arb(1)))
    hessian = Curvature(criteria, name).hessian(places, parameter)
    if not positive_definite(hessian):
        if ctx.prec < TIE_BITS:
            raise Imprecise
        return None
    moves = criteria.inverse * hstack([criteria.penalties[k] * criteria.theta for k in places])
    every = range(len(places))
    return moves * take(hessian.inv(), every, every) * moves.transpose()
