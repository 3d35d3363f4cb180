"""The estimators are scikit-learn's in whatever order the two are imported, and fit without it."""

import subprocess
import sys

import pytest

START = """
import pickle, sys
import numpy as np
from exactgam import GAM, SmoothingSpline
x = np.linspace(0, 1, 40)[:, None]
model = pickle.loads(pickle.dumps(GAM(8, gamma=1.5).fit(x, np.sin(3 * x[:, 0]))))
model.predict(x), model.summary(), SmoothingSpline
assert not {"sklearn", "pandas", "scipy.stats"} & set(sys.modules)
"""

END = """
from sklearn.base import BaseEstimator, clone, is_regressor
assert isinstance(model, BaseEstimator) and issubclass(SmoothingSpline, BaseEstimator)
assert is_regressor(model) and clone(model).gamma == 1.5 and not hasattr(clone(model), "coef_")
assert "sample_weight" in model.set_fit_request.__doc__
"""

FIRST_USES = [
    "",
    "assert repr(model) == 'GAM(gamma=1.5, n_splines=8)'",
    "assert model.set_params(degree=2).get_params()['degree'] == 2",
    "class Own(GAM):\n def get_params(self, deep=True): return super().get_params() | {'own': 1}\n"
    "assert Own().get_params()['own'] == 1 and Own().get_params()['gamma'] == 1",
]


@pytest.mark.parametrize("use", FIRST_USES, ids=["import", "repr", "parameters", "subclass"])
def test_a_model_fitted_without_scikit_learn_is_one_of_its_estimators(use):
    done = subprocess.run([sys.executable, "-c", START + use + END], capture_output=True, text=True)
    assert not done.returncode, done.stderr
