"""A model that was fitted with an offset never goes without one."""

import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import weald
from boosting_problems import classifier, regressor


@pytest.fixture
def claims(random):
    x, years = random.random((300, 2)), random.uniform(5, 60, 300)
    return x, random.poisson(years * (1 + 3 * x[:, 1])), np.log(years)


@pytest.mark.parametrize("classifies", [False, True])
def test_every_call_that_needs_it_asks_for_it_after_saving_too(classifies, claims, tmp_path):
    x, y, offset = claims
    y = y > 60 if classifies else y
    model = (classifier() if classifies else regressor(loss="poisson")).fit(x, y, offset=offset)
    model.save(tmp_path / "model")
    names = ["predict", "predict_raw", "staged_predict"]
    if classifies:
        names += ["predict_proba", "predict_log_proba", "decision_function", "staged_predict_proba"]
    predicted = model.predict(x, offset)
    expected = np.mean(predicted == y) if classifies else r2_score(y, predicted)
    for copy in (model, weald.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        for name in names:
            with pytest.raises(ValueError, match="fitted with an offset"):
                list(getattr(copy, name)(x))
        with pytest.raises(ValueError, match="fitted with an offset"):
            copy.score(x, y)
        assert copy.score(x, y, offset=offset) == expected
    np.testing.assert_allclose(model.predict_raw(x, 0) + offset, model.predict_raw(x, offset))
    assert model.fit(x, y).predict(x).shape == (300,)


@pytest.mark.parametrize("export", ["to_treelite", "to_onnx"])
def test_an_export_drops_it_only_when_told_to(export, claims):
    x, y, offset = claims
    call = getattr(regressor(loss="poisson").fit(x, y, offset=offset), export)
    for given in (None, offset):
        with pytest.raises(ValueError, match="pass offset=0"):
            call(given)
    assert call(offset=0) is not None


def test_routing_carries_it_through_searches_and_pipelines(claims):
    x, y, offset = claims
    model = regressor(30, loss="poisson", max_depth=2)
    expected = [
        model.fit(x[fit], y[fit], offset=offset[fit]).score(x[held], y[held], offset=offset[held])
        for fit, held in KFold(3).split(x)
    ]
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), model)
        for estimator in (model, pipeline):
            scores = cross_val_score(estimator, x, y, cv=3, params={"offset": offset})
            np.testing.assert_allclose(scores, expected)
        search = GridSearchCV(model, {"n_estimators": [1, 30]}, cv=3).fit(x, y, offset=offset)
        assert search.best_score_ == pytest.approx(np.mean(expected))
        np.testing.assert_allclose(
            pipeline.fit(x, y, offset=offset).predict(x, offset=offset),
            search.best_estimator_.predict(x, offset),
        )


def test_without_routing_there_is_no_score(claims):
    x, y, offset = claims
    with pytest.raises(ValueError, match="fitted with an offset"):
        cross_val_score(regressor(), x, y, params={"offset": offset}, error_score="raise")
