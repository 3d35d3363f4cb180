"""The design matrix and the covariance, over the coefficients that `coef_` lists.

A fit keeps its raw coefficients. Both these and the declared ones are linear in the working
coordinates, which the model's layout can rebuild, so that is the way from one to the other.
"""

import numpy as np

from exactgam.engines.arithmetic import memory
from exactgam.engines.arithmetic.arrays import Floats
from exactgam.engines.arithmetic.blocked import roots
from exactgam.engines.arithmetic.double_double import to_double
from exactgam.engines.design.blocks import Block
from exactgam.engines.estimator.data.table import Table
from exactgam.engines.estimator.fitted import Fitted, padded
from exactgam.engines.estimator.inference import effects


def design_matrix(fitted: Fitted, table: Table) -> Floats:
    """A column of ones, and then each term's basis, centred as the term is."""
    fitted = fitted.densely("design_matrix")
    effects.check_entries(table.size, 1 + sum(term.size for term in fitted.model.terms))
    memory.require_dense(
        max((term.size for term in fitted.model.terms), default=0), "the design matrix"
    )
    parts = [np.ones((table.size, 1))]
    for j, block in enumerate(map(Block, fitted.predictor.layout.bases)):
        parts.append(effects.term_design(fitted, j, table) @ (block.to_raw @ block.from_declared))
    return padded(table.dropped, np.hstack(parts))


def covariance(fitted: Fitted, corrected: bool) -> Floats:
    """The covariance of the intercept and of each term's declared coefficients."""
    predictor = fitted.predictor
    memory.require_dense(predictor.layout.size, "the whole covariance")
    root = roots.dense(effects.covariance_root(fitted, corrected))
    parts = [to_double(root[0] + predictor.centres @ root)[None] * fitted.model.intercept]
    for basis, own in zip(predictor.layout.bases, predictor.layout.columns, strict=True):
        block = Block(basis)
        to_raw = block.to_raw @ np.eye(block.size)
        # A fit may also have moved a constant between the term and the intercept.
        spanning = np.column_stack([to_raw, block.raw_constant])
        lengths = np.linalg.norm(spanning, axis=0) + 1e-300
        inverse = np.linalg.pinv(spanning / lengths)[:-1] / lengths[:-1, None]
        working = inverse @ to_double(root[own])
        parts.append(block.declared(to_double(predictor.centres[own]) @ to_raw) @ working)
    if fitted.spline:
        from exactgam.engines.estimator.splines.dense import with_spline

        parts = with_spline(fitted, parts, corrected)
    whole = np.vstack(parts)
    return np.asarray(whole @ whole.T)
