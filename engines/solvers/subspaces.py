"""Systems that follow from a factorised one by a change of its whitened coordinates.

With H⁻¹ = KKᵀ, the coordinates z in θ = Kz make H the identity. However ill-conditioned H is,
doubles then suffice to restrict it to a subspace, or to take a part of it away.
"""

import numpy as np
from scipy.linalg import lapack

from exactgam.engines.arithmetic.arrays import Numbers
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.solvers.elimination import Eliminated, Restriction
from exactgam.engines.solvers.factorisations import System


class Derived(System):
    """The system whose root is K·`change`, and whose log determinant is greater by `added`."""

    def __init__(self, base: System, change: Numbers, added: float) -> None:
        self.penalty, self.null, self.doubtful = base.penalty, base.null, base.doubtful
        self.root, self.shrinkage = base.root @ change, base.shrinkage @ to_double(change)
        self.log_determinant, self.rank = base.log_determinant + added, change.shape[1]
        self.data_rank = self.rank
        self.slack = float((self.shrinkage**2).sum())


def less(base: System, excess: Numbers) -> System | None:
    """H − `excess`, or None if that is not positive definite."""
    if isinstance(base, Eliminated):
        return base.less(excess)
    if not base.rank:  # LAPACK refuses an empty matrix, and says so on the terminal.
        return base
    whitened = np.eye(base.rank) - to_double(base.root.T @ (excess @ base.root))
    factor, failed = lapack.dpotrf(whitened)
    if failed or not factor.diagonal().min(initial=1.0) > 1e-7:
        return None
    return Derived(base, lapack.dtrtri(factor)[0], 2 * float(np.log(factor.diagonal()).sum()))


def restricted(base: System, normals: Numbers | Restriction) -> System:
    """H on the θ with Cᵀθ = 0, for independent columns C. Its log det gains log det CᵀH⁻¹C."""
    if isinstance(normals, Restriction):
        assert isinstance(base, Eliminated)
        return normals(base)
    q, r = np.linalg.qr(to_double(base.root.T @ normals), mode="complete")
    return Derived(base, q[:, r.shape[1] :], 2 * float(np.log(abs(r.diagonal())).sum()))
