"""Boosted models with data in every form, on every device, in files, and explained."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald
from boosting_problems import STUMP, VARIANTS, classifier, mixed, regressor, wide_and_lopsided


@pytest.fixture(scope="module")
def large():
    """Enough rows for every step to be shared among threads."""
    return wide_and_lopsided(26_000)


@pytest.mark.parametrize("variant", VARIANTS)
def test_threads_and_instruction_sets_give_the_same_file(variant, large, saved, monkeypatch):
    make, target = VARIANTS[variant]
    x, y = large
    best = saved(make(n_jobs=1).fit(x, target(y)))
    assert saved(make(n_jobs=2).fit(x, target(y))) == best
    monkeypatch.setenv("WEALD_SIMD", "baseline")
    assert saved(make(n_jobs=5).fit(x, target(y))) == best


def test_threads_that_share_a_wide_table_by_columns_give_the_same_file(random, saved):
    x, y = random.normal(size=(300, 400)), random.normal(size=300)
    assert saved(regressor(2, n_jobs=1).fit(x, y)) == saved(regressor(2, n_jobs=4).fit(x, y))


def test_a_seed_means_the_same_on_every_platform(instruction_set):
    x = np.arange(600.0).reshape(200, 3) ** 2 % 101
    model = classifier(subsample=0.6, colsample=0.5, random_state=7).fit(x, x.sum(axis=1) % 3)
    stored = float.fromhex("0x1.245d5ab0da6bbp-4")
    assert model.predict_proba(x)[0, 0] == stored
    assert (
        model.set_params(random_state=8).fit(x, x.sum(axis=1) % 3).predict_proba(x)[0, 0] != stored
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_gpu_gives_the_same_file(gpu, variant, saved):
    make, target = VARIANTS[variant]
    x, y = wide_and_lopsided(1200)
    assert saved(make(device="cuda").fit(x, target(y))) == saved(make().fit(x, target(y)))


def test_the_gpu_serves_short_and_sparse_tables_and_a_users_loss(gpu, random, saved):
    x, y = random.normal(size=(90, 4)) * (random.random((90, 4)) < 0.4), random.normal(size=90)
    for table, loss in (
        (x, lambda y, raw: (y - raw) ** 2),
        (scipy.sparse.csr_array(x), "absolute_error"),
    ):
        assert saved(regressor(loss=loss, device="cuda").fit(table, y)) == saved(
            regressor(loss=loss).fit(table, y)
        )


def test_the_gpu_is_not_quietly_replaced_by_the_cpu(monkeypatch, tmp_path):
    monkeypatch.setenv("WEALD_CUDA_LIBRARY", str(tmp_path / "absent.so"))
    with pytest.raises(RuntimeError, match="needs weald's CUDA library"):
        regressor(device="cuda").fit(*mixed(20))


@pytest.mark.filterwarnings("ignore:column 'kind' has levels that the model does not know")
@pytest.mark.parametrize("variant", VARIANTS)
def test_files_pickles_batches_and_explanations_agree_with_the_trees(variant, tmp_path):
    make, target = VARIANTS[variant]
    x, y = wide_and_lopsided(1200)
    model = make().fit(x, target(y), eval_set=(x[:50], target(y)[:50]))
    x.loc[::7, "kind"] = "yew"
    x.loc[::5, "rare0"] = np.nan
    raw = model.predict_raw(x)
    total = model.base_score_ + np.zeros((1200, 1))
    for tree, nodes in enumerate(model.apply(x).T):
        total = total + model.tree_table(tree)["value"][nodes]
    np.testing.assert_array_equal(raw, total.squeeze())
    np.testing.assert_array_equal(model.predict_raw(x[:3]), raw[:3])
    np.testing.assert_allclose(
        model.shap_values(x[:20]).sum(axis=1) + model.expected_value_, raw[:20], atol=1e-12
    )
    assert "value: " in model.export_text(0)

    model.save(tmp_path / "model")
    for copy in (weald.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert (type(copy), copy.get_params(), copy.metric_) == (
            type(model),
            model.get_params(),
            model.metric_,
        )
        np.testing.assert_array_equal(copy.history_, model.history_)
        np.testing.assert_array_equal(copy.predict(x), model.predict(x))


def test_importance_is_the_share_of_all_the_gain():
    x, y = mixed()
    model = regressor(30).fit(x, y)
    gains = np.zeros(5)
    for table in map(model.tree_table, range(30)):
        np.add.at(gains, table["feature"], np.nan_to_num(table["gain"]))
    np.testing.assert_allclose(model.feature_importances_, gains[:4] / gains.sum())


def test_a_file_predicts_without_the_users_loss_and_a_damaged_one_is_refused(tmp_path):
    x, y = mixed(50)
    model = regressor(loss=lambda y, raw: (y - raw) ** 2).fit(x, y)
    model.save(path := tmp_path / "model")
    np.testing.assert_array_equal(weald.load(path).predict(x), model.predict(x))
    with pytest.raises(ValueError, match="which a model file does not keep"):
        weald.load(path).fit(x, y)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        weald.load(path)


def test_calls_that_need_a_forest_say_so():
    x, y = mixed(50)
    model = regressor().fit(x, y)
    for call in (
        lambda: model.predict_quantiles(x, 0.5),
        lambda: model.forest_weights(x),
        lambda: weald.merge([weald.RandomForestRegressor(1).fit(x, y), model]),
        lambda: weald.permutation_test(model, x, y),
    ):
        with pytest.raises(ValueError, match="is a boosted model"):
            call()


def test_every_form_of_the_same_data_gives_the_same_model(random):
    x = random.integers(-3, 9, size=(300, 12)) * (random.random((300, 12)) < 0.15) * 1.0
    x[random.random(x.shape) < 0.02] = np.nan
    y, weights, offset = random.normal(size=300), random.random(300), random.random(300)

    def strided(values):
        return np.repeat(values[::-1], 3, axis=0)[::-3]

    expected = regressor(subsample=0.7).fit(x, y, weights, offset).predict(x, offset)
    for form in (
        scipy.sparse.csr_array,
        scipy.sparse.csc_array,
        np.float32,
        np.asfortranarray,
        strided,
        pd.DataFrame,
        weald.Frame,
    ):
        model = regressor(subsample=0.7).fit(form(x), *map(strided, (y, weights, offset)))
        np.testing.assert_array_equal(model.predict(form(x), strided(offset)), expected)


def test_levels_and_columns_go_by_name():
    x = pd.DataFrame({"tree": np.repeat(["ash", "elm", "oak"], [10, 10, 30]), "size": 1.0})
    y = np.repeat([1.0, 5, 9], [10, 10, 30])
    model = regressor(100).fit(x, y)
    new = pd.DataFrame(
        {"size": 1.0, "tree": pd.Categorical(["oak", "yew", None, "ash"], ["yew", "oak", "ash"])}
    )
    np.testing.assert_allclose(model.predict(new), [9, 9, 9, 1], atol=0.01)
    renamed = regressor(100).fit(x.replace({"ash": "oak", "oak": "ash"}), y)
    assert renamed.predict(new)[1] == model.predict(new)[1]
    with pytest.raises(ValueError, match="no column named 'tree'"):
        model.predict(new[["size"]])
    with pytest.raises(ValueError, match="X has 1 features, but weald is expecting 2"):
        model.predict_raw(np.zeros((100, 1)))


@pytest.mark.parametrize("levels", [255, 256, 257, 70_000])
def test_a_column_may_have_any_number_of_levels(levels):
    codes = np.arange(2 * levels) % levels
    model = regressor(**STUMP, l2_regularization=0, categorical_features=[0])
    np.testing.assert_allclose(
        model.fit(codes[:, None], codes % 2).predict(codes[:, None]), codes % 2, atol=1e-8
    )


def test_classes_are_sorted_whatever_the_rows_and_probabilities_agree_with_labels():
    x, y = mixed()
    labels = np.array(["c", "a", "b"])[(3 * y).astype(int)]
    model = classifier().fit(x[["a", "b"]], labels)
    chances = model.predict_proba(x)
    backwards = classifier().fit(x[["a", "b"]][::-1], labels[::-1])
    np.testing.assert_array_equal(backwards.predict_proba(x), chances)
    np.testing.assert_array_equal(
        model.predict(x), np.array(["a", "b", "c"])[chances.argmax(axis=1)]
    )
    np.testing.assert_allclose(chances.sum(axis=1), 1, 1e-15)


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        (1e-9, 2e-9),
        (0.1, np.nextafter(0.1, 1)),
        (1e308, 1.7e308),
        (-np.inf, -1e308),
        (0.0, np.inf),
        (-5e-324, -0.0),
        (5, np.nan),
        (np.float32(0.1), np.nextafter(np.float32(0.1), 1)),
    ],
)
def test_any_two_values_are_told_apart_in_batches_and_alone(lower, upper):
    x, y = np.repeat([[lower], [upper]], 40, axis=0), np.repeat([0, 1], 40)
    model = classifier().fit(x, y)
    np.testing.assert_array_equal(model.predict(x), y)
    assert model.predict(x[39:41]).tolist() == [0, 1]
    with np.errstate(over="ignore"):
        narrow = x.astype(np.float32)
    np.testing.assert_array_equal(
        model.predict_raw(narrow), model.predict_raw(narrow.astype(float))
    )


def test_bins_span_a_sorted_column_and_enough_of_them_are_exact():
    x = np.arange(5000.0)[:, None]
    model = regressor(1, learning_rate=1, max_depth=None, l2_regularization=0, min_child_weight=1)
    assert np.abs(model.fit(x, x[:, 0]).predict(x) - x[:, 0]).max() <= 10
    y = np.where(x[:, 0] >= 4990, x[:, 0] % 2, 0)
    np.testing.assert_allclose(model.set_params(max_bins=5000).fit(x, y).predict(x), y, atol=1e-9)


@pytest.mark.parametrize(
    "loss", ["squared_error", "log_loss", "quantile", "gaussian", "credibility_std"]
)
def test_weights_act_as_copies_and_zero_as_absence(loss, random):
    x, y = random.normal(size=(200, 3)), random.random(200)
    copies = random.integers(4, size=200)
    model = regressor(loss=loss, max_bins=16)
    weighted = model.fit(x, y, copies).predict(x)
    np.testing.assert_array_equal(
        model.fit(x.repeat(copies, axis=0), y.repeat(copies)).predict(x), weighted
    )
    np.testing.assert_array_equal(
        model.fit(x, y, np.ones(200)).predict(x), model.fit(x, y).predict(x)
    )


def test_class_weights_are_row_weights():
    x, y = mixed()
    by_class = classifier(class_weight={False: 1, True: 2.5}).fit(x, y > 0.5)
    np.testing.assert_array_equal(
        by_class.predict_raw(x), classifier().fit(x, y > 0.5, 1 + 1.5 * (y > 0.5)).predict_raw(x)
    )


@pytest.mark.parametrize("loss", ["squared_error", "quantile", "gaussian", "credibility_variance"])
def test_tiny_constant_and_unsampled_data_give_a_constant(loss):
    for x, parameters in (
        (np.ones((1, 1)), {}),
        (np.full((99, 2), np.nan), {}),
        (np.eye(30), {"subsample": 1e-9}),
    ):
        model = regressor(loss=loss, **parameters).fit(x, np.full(len(x), 3.0))
        assert model.n_nodes_ == 10
        assert model.predict(x).ravel()[0] == 3
        assert not model.shap_values(x).any()
        assert model.predict(x[:0]).size == 0


def test_shap_values_stay_additive_in_very_deep_trees(random):
    x, y = np.eye(450, dtype=np.float32), random.integers(2, size=450)
    model = classifier(2, max_depth=None, min_child_weight=0, l2_regularization=0).fit(x, y)
    assert model.tree_table(0)["depth"].max() > 200
    scored = np.vstack([x[:30], np.ones((1, 450)), random.random((4, 450))])
    total = model.shap_values(scored).sum(axis=1) + model.expected_value_
    np.testing.assert_allclose(total, model.predict_raw(scored), atol=1e-11)
