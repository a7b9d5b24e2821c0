"""Groups, samplers and merged forests."""

import threading

import numpy as np
import pandas as pd
import pytest

import weald


@pytest.fixture
def data(random):
    return random.normal(size=(120, 3)), random.normal(size=120)


def test_whole_groups_are_drawn(data):
    groups = np.array([f"site {i % 20}" for i in range(120)])
    model = weald.RandomForestRegressor(9, max_samples=0.5).fit(*data, groups=groups)
    for bag in model.estimators_samples_:
        counts = np.bincount(bag, minlength=120).reshape(6, 20)
        assert (counts == counts[0]).all()
        assert counts[0].sum() == 10


def test_groups_keep_copies_from_flattering_the_out_of_bag_score(data):
    x, y = (np.repeat(one, 5, axis=0) for one in data)
    model = weald.RandomForestRegressor(oob_score=True, random_state=0)
    assert model.fit(x, y).oob_score_ > 0.9
    assert model.fit(x, y, groups=np.arange(600) // 5).oob_score_ < 0.1


def test_with_groups_weights_enter_the_loss():
    model = weald.RandomForestRegressor(20).fit([[0]] * 3, [0, 8, 99], [3, 1, 0], groups=[1, 1, 2])
    assert model.predict([[0]]).tolist() == [2]


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({}, [1, None, 2], "missing value in row 1"),
        ({}, [1, 2], "groups has 2 values"),
        ({"bootstrap": False}, [1, 1, 2], "cannot apply"),
        ({"sampler": lambda tree, rows: [0]}, [1, 1, 2], "cannot apply"),
        ({"sampler": lambda tree, rows: [0], "max_samples": 2}, None, "max_samples"),
    ],
)
def test_what_cannot_apply_is_refused(options, groups, message):
    with pytest.raises(ValueError, match=message):
        weald.RandomForestRegressor(**options).fit(np.eye(3), [1, 2, 3], groups=groups)


def test_a_sampler_chooses_each_bag_on_the_calling_thread(data, tmp_path):
    calls = []

    def blocks(tree, rows):
        calls.append((tree, rows, threading.current_thread()))
        return np.r_[40 * tree + np.arange(40)[::-1], 40 * tree]

    model = weald.RandomForestRegressor(2, sampler=blocks, oob_score=True, warm_start=True)
    model.fit(*data).set_params(n_estimators=3).fit(*data).save(tmp_path / "model")
    assert calls == [(tree, 120, threading.current_thread()) for tree in range(3)]
    assert weald.load(tmp_path / "model").estimators_samples_[2].tolist() == [80, *range(80, 120)]
    others = [tree.predict(data[0][:40]) for tree in model.estimators_[1:]]
    np.testing.assert_allclose(model.oob_prediction_[:40], np.mean(others, axis=0))


def test_a_sampler_that_repeats_the_bootstrap_repeats_the_forest(data):
    model = weald.RandomForestRegressor(5, random_state=0).fit(*data)
    expected, bags = model.apply(data[0]), model.estimators_samples_
    model.set_params(sampler=lambda tree, rows: bags[tree]).fit(*data)
    np.testing.assert_array_equal(model.apply(data[0]), expected)


def test_a_samplers_exception_reaches_the_caller(data):
    with pytest.raises(ZeroDivisionError):
        weald.RandomForestRegressor(sampler=lambda tree, rows: [1 / tree]).fit(*data)


class TestMerge:
    def test_parts_that_met_other_levels_predict_as_before(self, random, tmp_path):
        x = pd.DataFrame(
            {"kind": [f"n{i}" for i in random.integers(600, size=900)], "size": random.random(900)}
        )
        y = random.normal(size=900)
        make = weald.RandomForestRegressor
        parts = [make(4, keep_leaves=True).fit(x[i::3], y[i::3]) for i in range(3)]
        weald.merge(parts).save(tmp_path / "model")
        merged = weald.load(tmp_path / "model")
        assert merged.n_estimators == 12
        np.testing.assert_allclose(
            merged.predict(x), np.mean([part.predict(x) for part in parts], 0), atol=1e-12
        )
        in_turn = np.concatenate([y[i::3] for i in range(3)])
        np.testing.assert_allclose(
            merged.forest_weights(x) @ in_turn, merged.predict(x), atol=1e-12
        )
        with pytest.raises(ValueError, match="one set of training rows"):
            merged.oob_curve(x[::3], y[::3])

    def test_parts_from_the_same_rows_keep_their_bags(self, data):
        parts = [weald.RandomForestRegressor(9, random_state=seed).fit(*data) for seed in (1, 2)]
        merged = weald.merge(parts)
        np.testing.assert_allclose(merged.oob_curve(*data)[:9], parts[0].oob_curve(*data))
        np.testing.assert_array_equal(merged.estimators_samples_[9:], parts[1].estimators_samples_)

    def test_single_trees_make_a_forest(self, data):
        forest = weald.RandomForestRegressor(4).fit(*data)
        np.testing.assert_array_equal(
            weald.merge(forest.estimators_).predict(data[0]), forest.predict(data[0])
        )

    def test_models_that_differ_are_refused(self, data):
        x, y = data
        model = weald.RandomForestClassifier(2).fit(x, y > 0)
        with pytest.raises(ValueError, match=r"model 1 differs.*columns"):
            weald.merge([model, weald.RandomForestClassifier(2).fit(x[:, :2], y > 0)])
        with pytest.raises(ValueError, match="classes"):
            weald.merge([model, weald.RandomForestRegressor(2).fit(x, y)])
        with pytest.raises(ValueError, match="no models"):
            weald.merge([])
