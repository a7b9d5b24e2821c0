"""Doubts about which column or row is meant are pointed out, and `score` reads y as `fit` does."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import weald
from learners import every_estimator


@pytest.fixture
def x(random):
    return pd.DataFrame(random.integers(4, size=(40, 3)), range(100, 140), ["a", "b", "c"])


@every_estimator
def test_an_array_after_a_fit_on_a_frame_is_pointed_out(learner, x):
    model = learner.regressor().fit(x, x["a"])
    for unnamed in (x.to_numpy(), x.to_numpy().tolist(), pd.DataFrame(x.to_numpy())):
        with pytest.warns(UserWarning, match="no column names.*training order.*'a'"):
            np.testing.assert_array_equal(model.predict(unnamed), model.predict(x))


@every_estimator
@pytest.mark.parametrize("call", ["fit", "score"])
@pytest.mark.parametrize("name", ["y", "sample_weight"])
def test_an_index_in_another_order_is_pointed_out(learner, x, call, name):
    given = {"y": x["a"], "sample_weight": x["b"] + 1}
    for model in (learner.regressor(), learner.classifier()):
        method = getattr(model.fit(x, **given), call)
        method(x, **given | {name: given[name].reset_index(drop=True)})
        with pytest.warns(UserWarning, match=f"{name} has the index of X in another order"):
            method(x, **given | {name: given[name].sort_index(ascending=False)})


def test_a_position_that_is_another_columns_label_is_pointed_out(x):
    x.columns = [2, 1, 0]
    with pytest.warns(UserWarning, match="takes 2 as a position.*'2'"):
        weald.Frame(x, [2])
    for listed, position in (([1], 1), (["2"], 0)):
        model = weald.DecisionTreeRegressor(categorical_features=listed).fit(x, x[0])
        assert list(model.category_codes_) == [position]


def test_a_series_of_options_goes_by_label_if_it_has_the_columns_labels(x):
    x.columns = [2, 1, 0]
    model = weald.RandomForestRegressor(3, feature_weights=pd.Series([1, 0, 0])).fit(x, x[0])
    assert model.feature_importances_.tolist() == pytest.approx([0, 0, 1])


@every_estimator
@pytest.mark.parametrize(
    "classes",
    [
        [3, 7],
        [False, True],
        [b"a", b"b"],
        [Decimal(1), Decimal(2)],
        [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)],
    ],
)
def test_score_takes_the_labels_that_fit_took(learner, classes):
    x, y = np.arange(20.0)[:, None] // 10, np.repeat(np.array(classes, object), 10)
    model = learner.classifier().fit(x, y)
    assert model.score(x, np.roll(y, 2)) == 0.8
    assert model.score(x, pd.Series(np.roll(y, 2)), [0, 0, *[1] * 18]) == pytest.approx(16 / 18)


def test_score_takes_several_outputs_and_refuses_what_cannot_be_right(x):
    model = weald.DecisionTreeClassifier().fit(x, x[["a", "b"]])
    assert model.score(x, x[["a", "c"]]) == (x["b"] == x["c"]).mean()
    for y, message in [
        (x[["a", "b"]].astype(str), "labels such as"),
        (x[["a", "b"]].where(x["a"] > 0), "missing value"),
        (x["a"], "shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.score(x, y)


@every_estimator
def test_score_takes_the_responses_that_fit_took(learner, x):
    y = x["a"].astype(str)
    assert learner.regressor().fit(x, y).score(x, y) == pytest.approx(1)


def test_offsets_and_evaluation_sets_are_checked_too(x):
    x["c"] = x["c"].astype("category")
    model, backwards = weald.BoostedTreesRegressor(2), x["b"][::-1]
    for call, message in [
        (lambda: model.fit(x, x["a"], offset=backwards), "offset has the index"),
        (lambda: model.fit(x, x["a"], offset=x["b"]).predict(x, backwards), "offset has the index"),
        (lambda: model.fit(x, x["a"], eval_set=(x, backwards)), "y has the index"),
        (lambda: model.fit(x, x["a"], eval_set=(x.to_numpy(), x["a"])), "no column names"),
        (lambda: model.fit(x, x["a"], eval_set=(x.assign(c=9), x["a"])), "'c' has levels"),
    ]:
        with pytest.warns(UserWarning, match=message):
            call()
