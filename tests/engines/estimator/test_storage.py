import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import exactgam
from exactgam import GAM, InputError
from tests.engines.estimator.samples import frame

DATA = frame()
FIRST = Path(__file__).with_name("model-1.json")
SECOND = FIRST.with_name("model-2.json")


@pytest.mark.parametrize(
    "parameters",
    [
        {"n_splines": np.array([5, 6, 7]), "lam": [np.inf, None, 0.1], "certify": True},
        {"formula": "~ s(x, by=g) + g + te(x, z, k=3)"},
        {
            "formula": "~ s(x, bs='cc') + s(g, bs='re') + log(z) - 1",
            "family": "gamma",
            "link": "log",
        },
        {"formula": "~ s(x, z, k=7) + s(z, g, bs='fs', k=4)", "family": "tw", "shrink": True},
        {"formula": "~ ti(x, z, bs='ps', k=4) + x*ordered(g)", "knots": {"z": np.array([0, 1])}},
    ],
)
def test_a_saved_or_pickled_model_is_the_same_to_the_bit(parameters, tmp_path):
    X, new = DATA[["x", "z", "g"]], frame(seed=1)[["x", "z", "g"]].assign(x=lambda d: 2 * d.x)
    model = GAM(**parameters).fit(X, DATA.gamma, offset=DATA.u)
    for _ in range(2):
        model.save(tmp_path / "model.json")
    loaded = GAM.load(tmp_path / "model.json")
    for other in (loaded, pickle.loads(pickle.dumps(model))):
        assert_array_equal(other.predict(new, DATA.u), model.predict(new, DATA.u))
        assert_array_equal(other.band(new, 0), model.band(new, 0))
        assert_array_equal(other.coef_, model.coef_)
        assert_array_equal(other.lam_, model.lam_)
        assert other.summary() == model.summary() and other.certificate_ == model.certificate_
    assert loaded.fit(X, DATA.gamma, offset=DATA.u).edf_ == model.edf_


def test_a_file_of_the_first_format_still_reads():
    model = GAM.load(FIRST)
    new = {"x": [0.25, 1.5], "z": [0.5, 0.125], "u": [0.75, -1], "g": ["b", "c"], "h": ["p", "q"]}
    band = model.band(new)
    assert_allclose(band.estimate, [1.4513674505432266, -1.6913168020036773], 1e-13)
    assert_allclose(band.standard_error, [0.07078486729640779, 0.35171480627104035], 1e-12)
    assert_allclose(
        model.predict(DATA), exactgam.fit(DATA, model.formula).predict(DATA), atol=1e-11
    )


def test_the_first_format_keeps_its_uncentred_curves_and_its_numeric_levels(tmp_path):
    GAM.load(FIRST.with_name("model-1-levels.json")).save(tmp_path / "again.json")
    new = {"x": [0.25, 1.5], "g": ["b", "c"], "h": ["p", "q"], "dose": [0.1, 0.3], "u": [0, 1]}
    for path in (FIRST.with_name("model-1-levels.json"), tmp_path / "again.json"):
        band = (model := GAM.load(path)).band(new)
        assert_allclose(band.estimate, [2.5109904084544166, 0.021395335885697912], 1e-13)
        assert_allclose(band.standard_error, [0.17625514765169714, 1.0884414996973002], 1e-12)
        assert model.term_edf_["s(x, by=g)"] == 4.740752262806282
        assert model.term_tests()["g"].p_value == pytest.approx(0.002482948499492749, 1e-12)
        assert "dose[0.1 − 0] 0.174357 0.1837" in " ".join(model.summary().split())


def test_a_file_of_the_second_format_still_reads():
    model = GAM.load(SECOND)
    band = model.band(
        {"x": [0.25, 1.5], "z": [0.5, 0.125], "g": ["b", "c"], "k": [1, 9]}, corrected=True
    )
    assert_allclose(band.estimate, [25.24939137985656, 0.11654723735537588], 1e-12)
    assert_allclose(band.standard_error, [0.8613511912910706, 3.2574940812000786], 1e-11)
    assert "s(x, by=g)[b]" in model.summary() and "theta" in model.summary()


def test_other_files_are_neither_read_nor_replaced(tmp_path):
    path = tmp_path / "file"
    for content in (pickle.dumps([1]), b"[]", FIRST.read_bytes().replace(b"model/1", b"model/3")):
        path.write_bytes(content)
        with pytest.raises(InputError, match="cannot be read as a saved model"):
            GAM.load(path)
    path.write_text("my notes")
    with pytest.raises(InputError, match="did not write it"):
        GAM.load(FIRST).save(path)


@settings(max_examples=120)
@given(st.data())
def test_a_damaged_file_loads_or_gets_a_message(tmp_path_factory, data):
    content = node = json.loads(data.draw(st.sampled_from([FIRST, SECOND])).read_text())
    while True:
        key = data.draw(st.sampled_from(list(node if isinstance(node, dict) else range(len(node)))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, -1, 99, "", "AAAAAAAAAAA=", [], {}, [[1]], 0.5]))
    path = tmp_path_factory.mktemp("damaged") / "model.json"
    path.write_text(json.dumps(content))
    try:
        assert len(GAM.load(path).predict(DATA)) == len(DATA)
    except InputError as error:
        assert str(error)
