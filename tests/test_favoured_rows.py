"""Out-of-bag results when weights or a sampler keep some rows in nearly every bag."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, recall_score

import weald


def rare_class(random, rare, rows=1200):
    x = random.normal(size=(rows, 3))
    return x, np.where(np.argsort(np.argsort(x[:, 0])) < rare, "ill", "well")


def forest(trees=40, **parameters):
    return weald.RandomForestClassifier(trees, max_depth=3, random_state=0, **parameters)


@pytest.mark.parametrize("rare", [4, 50])
@pytest.mark.parametrize("way", ["class_weight", "sample_weight", "sampler"])
def test_a_class_in_every_bag_gives_nan_and_the_cause(random, rare, way):
    x, y = rare_class(random, rare)
    ill = np.flatnonzero(y == "ill")
    model = forest(
        oob_score=recall_score if way == "sampler" else True,
        class_weight="balanced" if way == "class_weight" else None,
        sampler=(lambda _, rows: [*ill, *random.integers(rows, size=99)])
        if way == "sampler"
        else None,
    )
    cause = f"is NaN: {rare} of the {rare} rows of class 'ill' were in every bag"
    with pytest.warns(UserWarning, match=cause) as caught:
        model.fit(x, y, np.where(y == "ill", 1e3, 1) if way == "sample_weight" else None)
    assert caught[0].filename == __file__
    assert np.isnan(model.oob_score_)
    with pytest.warns(UserWarning, match=cause):
        assert np.isnan(model.oob_curve(x, y)).all()
    with pytest.warns(UserWarning, match=cause):
        assert np.isnan(model.oob_importance(x, y)).all()


def test_balanced_bags_that_leave_every_row_out_sometimes_are_scored(random):
    x, y = rare_class(random, 50)
    for model in (
        forest(oob_score=True, class_weight="balanced_subsample"),
        forest(oob_score=True, class_weight="balanced", max_samples=100),
    ):
        predicted = model.fit(x, y).classes_[model.oob_decision_function_.argmax(axis=1)]
        assert model.oob_score_ == accuracy_score(y, predicted)
        assert model.oob_curve(x, y)[-1] == pytest.approx(1 - model.oob_score_)
    assert np.isnan(model.oob_curve(x, y)[0])


def test_importance_counts_favoured_rows_as_much_as_the_others(random):
    """Feature 1 matters only in the quarter of the rows that is seldom out of bag."""
    x = np.column_stack([np.arange(800) % 4 == 0, random.choice([-1, 1], 800)])
    y = x[:, 0] * x[:, 1]
    model = weald.RandomForestRegressor(300, random_state=0).fit(x, y, 1 + 9 * x[:, 0])
    # Half of the shuffles change its sign, which costs an error of 2 squared.
    assert model.oob_importance(x, y).mean[1] == pytest.approx(1 / 4 * 1 / 2 * 2**2, rel=0.1)


def test_a_few_heavy_outliers_give_no_score_and_no_intervals(random):
    x, y = random.normal(size=(1000, 2)), random.normal(size=1000)
    y[:4] = 30
    model = weald.RandomForestRegressor(40, max_depth=3, oob_score=True, random_state=0)
    with pytest.warns(UserWarning, match=r"hold 7\d% of the response's variance"):
        model.fit(x, y, np.where(y == 30, 50, 1))
    assert np.isnan(model.oob_score_)
    with pytest.raises(ValueError, match="in every bag"):
        pickle.loads(pickle.dumps(model)).predict_interval(x)
