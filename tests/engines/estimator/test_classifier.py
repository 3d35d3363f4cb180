import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import exactgam
from exactgam import GAM, GAMClassifier, InputError
from tests.engines.estimator.samples import frame

DATA = frame(200).assign(word=lambda d: np.where(d.binomial, "sick", "healthy"))
X = DATA[["x", "z", "g"]]


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    reason = "knots and centring count each row once, whatever its weight"
    failing = {"check_sample_weight_equivalence_on_dense_data": reason}
    check_estimator(GAMClassifier(n_splines=4, lam=1), expected_failed_checks=failing)


@pytest.mark.parametrize("classes", [("healthy", "sick"), (-1, 1), (1, 2), (False, True)])
def test_it_is_the_binomial_gam_whatever_the_classes_are_called(classes, tmp_path):
    y = np.array(classes)[DATA.binomial * 1]
    model = GAMClassifier(8).fit(X, y)
    wanted = GAM(8, family="binomial").fit(X, DATA.binomial).predict(X)
    model.save(tmp_path / "model.json")
    for own in (model, GAMClassifier.load(tmp_path / "model.json")):
        assert_allclose(own.predict_proba(X), np.column_stack([1 - wanted, wanted]))
        assert_array_equal(own.predict(X), np.array(classes)[(wanted > 0.5) * 1])
    assert_array_equal(model.residuals(X, y), model.residuals())
    with pytest.raises(InputError, match="load it with GAMClassifier"):
        GAM.load(tmp_path / "model.json")


def test_a_formula_may_name_the_classes():
    model = GAMClassifier(formula="word ~ s(x) + g", link="cloglog").fit(DATA)
    wanted = exactgam.fit(DATA, model.formula, family="binomial", link="cloglog").predict(X)
    assert_allclose(model.predict_proba(X)[:, 1], wanted)
    assert_array_equal(model.predict(X) == "sick", wanted > 0.5)
    assert cross_val_score(model, DATA, DATA.word, cv=3, scoring="roc_auc").mean() > 0.6
    with pytest.raises(InputError, match="differs from the formula's response"):
        model.fit(DATA, DATA.h)


def test_separable_classes_get_a_finite_fit_and_a_warning():
    with pytest.warns(ConvergenceWarning, match=r"separated by .*shrunk"):
        model = GAMClassifier().fit(DATA[["x"]], DATA.x > 0.5)
    assert not model.converged_ and model.score(DATA[["x"]], DATA.x > 0.5) > 0.97
    with pytest.raises(InputError, match="OneVsRestClassifier"):
        model.fit(DATA[["x"]], DATA.g)
