"""Options at and past their limits, and warm starts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import weald


@pytest.fixture
def data(random):
    return random.normal(size=(40, 3)), np.arange(40) % 3


@pytest.mark.parametrize(
    ("name", "values"),
    {
        "n_estimators": [0, -1, 2.5, "10", None, True, 10**12, 10**30],
        "criterion": ["squared_error", 3, None],
        "max_depth": [0, 1.5],
        "min_samples_split": [1, 0.0, 1.5],
        "min_samples_leaf": [0, 1.0, np.nan, None],
        "min_weight_fraction_leaf": [-0.1, 0.6, np.nan],
        "max_features": [0, 0.0, 1.5, "auto", [1]],
        "min_impurity_decrease": [-1, np.inf],
        "bootstrap": ["no", 2, None],
        "oob_score": ["yes"],
        "n_jobs": [0, 1.5, "all"],
        "random_state": [-1, 0.5, "seed", 2**70],
        "warm_start": ["no"],
        "class_weight": ["even", {0: -1}, {0: np.nan}, {7: 1}, {0: "x"}, [{0: 1}, {0: 1}], 3],
        "max_samples": [0, 0.0, -1.0, 1e30, "half"],
        "category_smoothing": [-1, np.nan, {}],
        "max_leaf_nodes": [1, 2.5],
        "ccp_alpha": [-1, None],
        "monotonic_cst": [[1], [0, 2, 0], 1, [1, 0, 0]],
        "feature_probability": [0, 1.5],
        "feature_weights": [[1, 1], [0, 0, 0], [1, -1, 1], [1, np.nan, 1]],
        "min_gain_ratio": [-1],
        "split_quantile": [-0.1, 2, [0.5]],
        "max_bins": [1, 0.5],
        "keep_leaves": ["yes"],
        "search": ["fast"],
        "device": ["tpu"],
        "sampler": [3, lambda tree, rows: [], lambda tree, rows: [rows], lambda tree, rows: "all"],
    }.items(),
)
def test_an_option_out_of_range_is_named(data, name, values):
    for value in values:
        with pytest.raises(ValueError, match=name):
            weald.RandomForestClassifier(**{name: value}).fit(*data)


@pytest.mark.parametrize("name", ["oob_score", "max_samples"])
def test_options_that_need_a_bootstrap_are_refused_without_one(data, name):
    with pytest.raises(ValueError, match=f"{name}.*bootstrap"):
        weald.RandomForestClassifier(bootstrap=False, **{name: 1}).fit(*data)


@pytest.mark.parametrize(
    "options",
    [
        {"max_features": 0.2},
        {"max_features": 1000},
        {"max_features": "log2"},
        {"max_depth": 10**15},
        {"min_samples_leaf": 10**18},
        {"min_samples_split": 1.0},
        {"min_weight_fraction_leaf": 0.5},
        {"max_samples": 1},
        {"max_samples": 100_000},
        {"n_jobs": 64},
        {"n_jobs": -64},
        {"n_estimators": np.int8(7), "random_state": np.random.default_rng(0)},
    ],
    ids=lambda options: next(iter(options)),
)
def test_boundary_settings_give_a_valid_model(data, options):
    model = weald.RandomForestClassifier(**{"n_estimators": 7} | options).fit(*data)
    np.testing.assert_allclose(model.predict_proba(data[0]).sum(axis=1), 1)


def test_an_unknown_instruction_set_is_refused(data, monkeypatch):
    monkeypatch.setenv("WEALD_SIMD", "mmx")
    with pytest.raises(ValueError, match=r"WEALD_SIMD.*'mmx'"):
        weald.RandomForestClassifier().fit(*data)


def test_an_unfitted_model_says_so(data):
    with pytest.raises(NotFittedError):
        weald.RandomForestClassifier().predict(data[0])


def test_a_failed_fit_keeps_the_earlier_model(data, saved):
    model = weald.RandomForestClassifier(5).fit(*data)
    before = saved(model)
    with pytest.raises(ValueError, match="sample_weight"):
        model.fit(pd.DataFrame({"other": [1, 2]}), ["a", "b"], [1, -1])
    assert saved(model) == before
    assert model.classes_.tolist() == [0, 1, 2]
    assert not hasattr(model, "feature_names_in_")


def test_verbose_shows_a_progress_bar_and_nothing_else_prints(data, capfd):
    weald.RandomForestClassifier(9).fit(*data)
    assert capfd.readouterr() == ("", "")
    weald.RandomForestClassifier(9, verbose=1).fit(*data)
    assert "9/9" in capfd.readouterr().err


class TestWarmStart:
    def test_100_trees_and_100_more_equal_200(self, data, saved):
        model = weald.RandomForestClassifier(100, oob_score=True, random_state=3, warm_start=True)
        model.fit(*data).set_params(n_estimators=200).fit(*data)
        whole = weald.RandomForestClassifier(200, oob_score=True, random_state=3).fit(*data)
        assert saved(model) == saved(whole)

    def test_new_data_may_bring_new_levels(self):
        model = weald.RandomForestRegressor(1, bootstrap=False, warm_start=True)
        model.fit(pd.DataFrame({"flat": 0, "kind": ["a", "b", "b"]}), [0, 10, 10])
        later = pd.DataFrame({"kind": ["c", "b", "a"], "flat": 0})
        model.set_params(n_estimators=2).fit(later, [50, 10, 0])
        assert model.predict(later).tolist() == [30, 10, 0]

    def test_what_cannot_be_added_is_refused(self, data):
        x, y = data
        model = weald.RandomForestClassifier(5, warm_start=True).fit(x, y)
        with pytest.warns(UserWarning, match="does not fit new trees"):
            model.fit(x, y)
        with pytest.raises(ValueError, match="at least the 5 trees"):
            model.set_params(n_estimators=4).fit(x, y)
        model.set_params(n_estimators=9)
        with pytest.raises(ValueError, match="same outputs and classes"):
            model.fit(x, y + 1)
        with pytest.raises(ValueError, match="X has 2 features"):
            model.fit(x[:, :2], y)
        with pytest.raises(ValueError, match="need the training rows"):
            model.set_params(oob_score=True).fit(x[:30], y[:30])

    def test_a_new_constraint_is_refused(self, data):
        model = weald.RandomForestRegressor(5, warm_start=True).fit(*data)
        with pytest.raises(ValueError, match="monotonic_cst must stay"):
            model.set_params(n_estimators=6, monotonic_cst=[1, 0, 0]).fit(*data)
