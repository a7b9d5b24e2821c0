import numpy as np
import pytest
import scipy.sparse
from sklearn.metrics import accuracy_score, mean_absolute_error, r2_score

import weald


def by_hand(model, x):
    leaves = model.apply(x)
    values = np.stack([model.tree_table(i)["value"][leaves[:, i]] for i in range(leaves.shape[1])])
    left_out = np.array([~np.isin(np.arange(len(x)), bag) for bag in model.estimators_samples_])
    with np.errstate(invalid="ignore"):
        return (values * left_out[:, :, None]).sum(axis=0) / left_out.sum(axis=0)[:, None]


@pytest.mark.parametrize("outputs", [1, 2])
def test_regression_uses_only_the_trees_that_left_a_row_out(random, outputs):
    x = random.normal(size=(700, 3))
    y = (x[:, :outputs] + random.normal(size=(700, outputs))).squeeze()
    model = weald.RandomForestRegressor(40, oob_score=True, random_state=0).fit(x, y)
    np.testing.assert_allclose(model.oob_prediction_, by_hand(model, x).squeeze(), atol=1e-12)
    assert model.oob_score_ == pytest.approx(r2_score(y, model.oob_prediction_))


@pytest.mark.parametrize("outputs", [1, 2])
def test_classification_uses_only_the_trees_that_left_a_row_out(random, outputs):
    x = random.normal(size=(700, 3))
    y = (x[:, :outputs] + random.normal(size=(700, outputs)) > 0).squeeze()
    model = weald.RandomForestClassifier(40, oob_score=True, max_depth=4, random_state=0).fit(x, y)
    expected = by_hand(model, x).reshape(700, outputs, 2).transpose(0, 2, 1).squeeze()
    np.testing.assert_allclose(model.oob_decision_function_, expected, atol=1e-12)
    assert model.oob_score_ == pytest.approx(accuracy_score(y, expected.argmax(axis=1)))


@pytest.mark.parametrize("metric", [r2_score, mean_absolute_error])
def test_rows_that_were_in_every_bag_get_nan_and_are_not_scored(random, metric):
    x, y = random.normal(size=(20, 2)), 1000 + random.normal(size=20)
    model = weald.RandomForestRegressor(2, oob_score=metric is r2_score or metric, random_state=0)
    with pytest.warns(UserWarning, match=r"\d+ of 20 rows were in every bag"):
        model.fit(x, y)
    expected = by_hand(model, x)[:, 0]
    np.testing.assert_allclose(model.oob_prediction_, expected)
    scored = ~np.isnan(expected)
    assert model.oob_score_ == pytest.approx(metric(y[scored], expected[scored]))


def test_results_exist_only_when_asked_for(random):
    x, y = random.normal(size=(20, 2)), random.normal(size=20)
    model = weald.RandomForestRegressor(oob_score=True).fit(x, y)
    assert not hasattr(model.set_params(oob_score=False).fit(x, y), "oob_score_")


def test_the_curve_adds_up_more_blocks_of_rows_than_there_are_tasks(random):
    x, y = scipy.sparse.random(40_000, 2, 0.5, rng=random), random.normal(size=40_000)
    model = weald.RandomForestRegressor(30, max_depth=1, oob_score=True, max_samples=99).fit(x, y)
    curve = model.set_params(n_jobs=1).oob_curve(x, y)
    assert curve[-1] == pytest.approx(np.mean((model.oob_prediction_ - y) ** 2), rel=1e-12)
    np.testing.assert_array_equal(model.set_params(n_jobs=3).oob_curve(x, y), curve)
