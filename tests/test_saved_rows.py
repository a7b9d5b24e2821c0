"""A saved model holds nothing for each training row, unless the user asked."""

import copy
import io
import os
import pickle

import joblib
import numpy as np
import pytest

import weald

FOREST = {"n_estimators": 30, "max_depth": 2, "min_samples_leaf": 10, "random_state": 0}


def every_other_row(tree, rows):
    return np.arange(tree % 2, rows, 2)


def data(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    return x, x[:, 0] + x[:, 1] + random.normal(size=rows), 0.5 + random.random(rows)


def regressor(rows, seed=0, **parameters):
    x, y, weights = data(rows, seed)
    return weald.RandomForestRegressor(**FOREST | parameters).fit(x, y, weights)


def warm_started(rows):
    model = regressor(rows, keep_leaves=True, oob_score=True, warm_start=True)
    return model.set_params(n_estimators=31, keep_leaves=None, oob_score=False).fit(*data(rows, 1))


def fitted(model, rows, classes=False, **arguments):
    x, y, _ = data(rows)
    return model.fit(x, y > 1 if classes else y, **arguments)


UNASKED = {
    "weights": regressor,
    "extra trees": lambda rows: fitted(weald.ExtraTreesRegressor(**FOREST), rows),
    "one tree": lambda rows: fitted(weald.DecisionTreeRegressor(max_depth=2), rows),
    "class_weight": lambda rows: fitted(
        weald.RandomForestClassifier(class_weight={True: 3, False: 1}, **FOREST), rows, True
    ),
    "groups": lambda rows: fitted(
        weald.RandomForestRegressor(**FOREST), rows, groups=np.arange(rows) // 3
    ),
    "sampler": lambda rows: regressor(rows, sampler=every_other_row),
    "boosting": lambda rows: weald.BoostedTreesRegressor(5, max_depth=2).fit(*data(rows)),
    "an item of estimators_": lambda rows: regressor(rows, oob_score=True).estimators_[3],
    "merged": lambda rows: weald.merge([regressor(rows, keep_leaves=True), regressor(rows, 1)]),
    "merged out of bag": lambda rows: weald.merge([regressor(rows, oob_score=True)] * 2),
    "warm start": warm_started,
    "stripped": lambda rows: regressor(rows, oob_score=True, keep_leaves=True).stripped(),
}


def dumped(model):
    joblib.dump(model, file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("case", UNASKED)
def test_the_size_does_not_follow_the_rows(case, saved):
    few, many = UNASKED[case](300), UNASKED[case](3000)
    for write in (saved, pickle.dumps, dumped):
        assert len(write(many)) < len(write(few)) + 1000
    x = data(20, 2)[0]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(many)).predict(x), many.predict(x))


def test_leaves_serve_this_process_and_its_copies_and_a_loaded_model_says_what_it_lacks(tmp_path):
    x, y, _ = data(200)
    model = regressor(200)
    model.save(tmp_path / "model")
    for twin in (copy.copy(model), copy.deepcopy(model)):
        np.testing.assert_array_equal(twin.oob_quantiles(x, 0.3), model.oob_quantiles(x, 0.3))
    for loaded in (weald.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert loaded.keep_leaves is None
        with pytest.raises(ValueError, match="keep_leaves"):
            loaded.predict_quantiles(x, 0.3)
        with pytest.raises(ValueError, match="oob_score=True"):
            loaded.oob_importance(x, y)
        with pytest.raises(ValueError, match="oob_score=True"):
            _ = loaded.estimators_samples_


def test_bags_that_need_only_the_seed_survive():
    x, y, _ = data(200)
    model = weald.RandomForestRegressor(**FOREST).fit(x, y)
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(loaded.oob_curve(x, y), model.oob_curve(x, y))


@pytest.mark.parametrize("asked", ["keep_leaves", "oob_score"])
def test_what_was_asked_for_is_kept(asked, tmp_path):
    x, y, _ = data(200)
    model = regressor(200, **{asked: True})
    model.save(tmp_path / "model")
    for loaded in (weald.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(loaded.oob_quantiles(x, 0.3), model.oob_quantiles(x, 0.3))
        np.testing.assert_array_equal(loaded.oob_importance(x, y), model.oob_importance(x, y))
        if asked == "oob_score":
            np.testing.assert_array_equal(loaded.predict_interval(x), model.predict_interval(x))


def test_out_of_bag_results_without_leaves_hold_no_response(saved):
    content = saved(regressor(200, oob_score=True, keep_leaves=False))
    assert not any(response.tobytes() in content for response in data(200)[1])


def test_stripping_keeps_the_score_and_leaves_the_original_whole(saved, tmp_path):
    x, y, weights = data(200)
    model = regressor(200, oob_score=True)
    stripped = model.stripped()
    assert not any(value.tobytes() in saved(stripped) for value in (y.min(), y.max(), weights[0]))
    for other in (stripped, weald.load(tmp_path / "saved.weald")):
        assert other.oob_score_ == model.oob_score_
        assert not hasattr(other, "oob_prediction_")
        np.testing.assert_array_equal(other.predict(x), model.predict(x))
    assert len(model.oob_prediction_) == len(model.predict_interval(x)) == 200


def test_saving_through_a_link_creates_its_target(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "best").symlink_to("runs/last")
    (tmp_path / "runs/last").symlink_to("7.weald")
    regressor(20).save(tmp_path / "best")
    assert (tmp_path / "best").is_symlink()
    assert (tmp_path / "runs/last").is_symlink()
    assert len(weald.load(tmp_path / "runs/7.weald")) == 30
    (tmp_path / "loop").symlink_to("absent/../loop")
    with pytest.raises(ValueError, match="loop"):
        regressor(20).save(tmp_path / "loop")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_saving_keeps_the_owner(tmp_path):
    path = tmp_path / "model"
    path.touch(0o640)
    os.chown(path, 4321, 1234)
    regressor(20).save(path)
    assert (path.stat().st_uid, path.stat().st_gid, path.stat().st_mode & 0o777) == (
        4321,
        1234,
        0o640,
    )
