"""Default knots on many rows are where R puts them."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from exactgam import GAM
from exactgam.engines.estimator.data.survey import LeastHashes

_random = np.random.default_rng(0)
DATA = pd.DataFrame(_random.lognormal(size=(40_000, 7)), columns=list("abcdefy"))
DATA["b"], DATA["f"] = DATA.b.round(2), DATA.f.round(5)
FORMULA = 'y ~ te(a, b, k=4) + s(c, bs="cr", k=7) + s(d, bs="cc", k=6) + s(e, bs="cr") + ns(f, 5)'


@pytest.mark.parametrize("partitions", [0, 3])
def test_knots_are_exact_quantiles_however_many_values_there_are(partitions):
    data = dd.from_pandas(DATA, npartitions=partitions) if partitions else DATA
    *smooths, natural = GAM(formula=FORMULA, lam=1).fit(data).model_.terms
    for margin in (margin for term in smooths for margin in term.marginals):
        places = np.linspace(0, 1, len(margin.knots))
        right = np.quantile(np.unique(DATA[margin.x]), places)
        assert list(map(float, margin.knots)) == pytest.approx(right, rel=1e-12)
    right = np.quantile(DATA.f, np.linspace(0, 1, 6))
    assert list(map(float, natural.knots)) == pytest.approx(right, rel=1e-12)


def test_the_least_hashes_do_not_depend_on_what_was_learnt_before():
    hashes = np.random.default_rng(1).integers(0, 3000, 5000).astype(np.uint64)
    least, right = LeastHashes(100), np.unique(hashes)[:100]
    for seen in (hashes[:50], hashes[:1000], hashes):
        least.of(seen.copy())
        assert np.array_equal(least.of(hashes.copy()), right)
        assert np.array_equal(hashes[least.places(hashes)], right)
