import threading

import numpy as np
import pytest

from exactgam.engines.arithmetic.threads import merged
from exactgam.engines.data.inputs import encode
from exactgam.engines.data.rows import TableRows
from exactgam.engines.fitting import fit
from exactgam.problem import Model, Options
from tests.engines.awkward import natural, pspline


@pytest.mark.parametrize("count", [1, 2, 3, 8, 11, 100])
def test_every_piece_is_merged_once_in_a_fixed_tree(count):
    trees = {merged(str, lambda a, b: f"({a} {b})", count, threads) for threads in (1, 2, 7)}
    (tree,) = trees
    assert tree.replace("(", "").replace(")", "").split() == list(map(str, range(count)))


def test_the_earliest_error_is_raised_even_if_a_later_one_comes_first():
    later = threading.Event()

    def work(index):
        if index == 0:
            assert later.wait(60)
        later.set()
        raise ValueError(index)

    with pytest.raises(ValueError, match="0"):
        merged(work, max, 9, threads=2)


def test_work_may_itself_use_the_threads():
    assert merged(
        lambda i: merged(lambda j: [4 * i + j], list.__add__, 4, 2), list.__add__, 4, 2
    ) == list(range(16))


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_fit_is_the_same_bit_for_bit_on_any_number_of_threads(family):
    random = np.random.default_rng(0)
    x, z = random.uniform(0, 8, (2, 70_000))
    table = {"x": x, "z": z, "y": random.poisson(np.exp(np.sin(x) + z / 8))}
    model = Model.parse({"response": "y", "family": family, "terms": [pspline(), natural("z")]})
    fits = [
        fit(model, TableRows(encode(model, table, model.inputs), threads=t), Options(select="reml"))
        for t in (1, 5)
    ]
    assert np.array_equal(*(own.predictor.coefficients for own in fits))
    assert fits[0].edf == fits[1].edf
