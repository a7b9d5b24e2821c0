"""SHAP values, permutation importance, the error curve, permutation tests and exported trees."""

import numpy as np
import pandas as pd
import pytest

import weald
from problems import problem_with_every_option


@pytest.fixture
def data(random):
    x = random.normal(size=(500, 5))
    return x, 2 * x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=500) / 4


def for_shap_package(model):
    tables = [model.tree_table(i) for i in range(model.n_estimators)]
    trees = [
        {
            "children_left": table["left"],
            "children_right": table["right"],
            "children_default": table["missing"],
            "features": table["feature"],
            "thresholds": np.nan_to_num(table["threshold"], posinf=np.inf),
            "values": table["value"] / len(tables),
            "node_sample_weight": table["weight"],
        }
        for table in tables
    ]
    return {"trees": trees, "input_dtype": np.float64}


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.heavy
def test_shap_values_equal_the_shap_packages(data, random, classes):
    import shap

    x, y = data
    x[random.random(x.shape) < 0.05] = np.nan
    kind = weald.RandomForestClassifier if classes else weald.RandomForestRegressor
    model = kind(6, min_samples_leaf=2).fit(
        x, np.digitize(y, [0, 1, 2][: classes - 1]) if classes else y
    )
    explainer = shap.TreeExplainer(for_shap_package(model))
    expected = explainer.shap_values(x[:50])
    assert model.shap_values(x[:50]).shape == expected.shape
    np.testing.assert_allclose(model.shap_values(x[:50]), expected, atol=1e-10)
    np.testing.assert_allclose(
        model.expected_value_, np.squeeze(explainer.expected_value), atol=1e-10
    )


@pytest.mark.parametrize("seed", range(60))
def test_shap_values_add_up_to_the_prediction(seed):
    problem = problem_with_every_option(seed)
    model, x = problem.fit(), problem.x[:40]
    scale = max(abs(problem.y).max(), 1e-300)
    parts = (
        model.shap_values(x),
        model.expected_value_,
        getattr(model, "predict_proba", model.predict)(x),
    )
    for values, start, predicted in (
        zip(*parts, strict=True) if isinstance(parts[0], list) else [parts]
    ):
        np.testing.assert_allclose(
            (values / scale).sum(axis=1) + start / scale, predicted / scale, atol=1e-12
        )


@pytest.mark.parametrize("rows", [450, 1500])
def test_shap_values_stay_additive_in_very_deep_trees(random, rows):
    x, y = np.eye(rows, dtype=np.float32), random.integers(2, size=rows)
    model = weald.DecisionTreeClassifier().fit(x, y)
    assert model.get_depth() > 0.45 * rows
    scored = np.vstack([x[:30], np.ones((1, rows)), np.zeros((1, rows)), random.random((4, rows))])
    total = model.shap_values(scored).sum(axis=1) + model.expected_value_
    np.testing.assert_allclose(total, model.predict_proba(scored), atol=1e-11)


@pytest.mark.parametrize("classifies", [False, True])
def test_permutation_importance_agrees_with_shuffling_by_hand(data, random, classifies):
    x, y = data[0], data[1] > 0 if classifies else data[1]
    kind = weald.RandomForestClassifier if classifies else weald.RandomForestRegressor
    model = kind(150, random_state=0).fit(x, y)
    rises = np.zeros((150, 5))
    for i, (tree, bag) in enumerate(zip(model.estimators_, model.estimators_samples_, strict=True)):
        rows, truth = np.delete(x, bag, axis=0), np.delete(y, bag).astype(float)
        for feature in range(5):
            shuffled = rows.copy()
            random.shuffle(shuffled[:, feature])
            rises[i, feature] = np.mean(
                (tree.predict(shuffled) - truth) ** 2 - (tree.predict(rows) - truth) ** 2
            )
    mean, standard_error = model.oob_importance(x, y)
    assert (abs(mean - rises.mean(axis=0)) < 5 * standard_error).all()
    np.testing.assert_allclose(standard_error, rises.std(axis=0) / np.sqrt(150), rtol=0.35)
    assert mean.argmax() == 0


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")
@pytest.mark.parametrize("trees", [1, 4, 30])
def test_the_curve_is_the_out_of_bag_error_of_the_first_trees(data, trees):
    x, y = data
    curve = weald.RandomForestRegressor(30, random_state=0).fit(x, y).oob_curve(x, y)
    first = weald.RandomForestRegressor(trees, oob_score=True, random_state=0).fit(x, y)
    assert curve[trees - 1] == pytest.approx(np.nanmean((first.oob_prediction_ - y) ** 2))
    curve = weald.RandomForestClassifier(30, random_state=0).fit(x, y > 0).oob_curve(x, y > 0)
    first = weald.RandomForestClassifier(trees, oob_score=True, random_state=0).fit(x, y > 0)
    assert curve[trees - 1] == pytest.approx(1 - first.oob_score_)


@pytest.mark.parametrize("call", ["oob_curve", "oob_importance"])
def test_rows_other_than_the_training_rows_are_refused(data, call):
    x, y = data
    with pytest.raises(ValueError, match="training rows, in the same order"):
        getattr(weald.RandomForestRegressor(3).fit(x, y), call)(x[::-1], y[::-1])


class TestPermutationTest:
    def test_it_finds_signal_and_the_predictor_that_carries_it(self, data):
        model = weald.RandomForestRegressor(30, oob_score=True, random_state=0)
        result = weald.permutation_test(model, *data, 19)
        assert not hasattr(model, "n_features_in_")
        assert (result.p_value, result.importance_p_values[0]) == (1 / 20, 1 / 20)
        assert result.importance_p_values[3:].min() > 0.05  # uniform, for useless predictors
        assert len(set(result.null_scores)) == 19
        assert result.score == model.fit(*data).oob_score_
        np.testing.assert_array_equal(result.importances, model.feature_importances_)

    @pytest.mark.heavy
    def test_noise_gives_evenly_spread_p_values(self, random):
        model = weald.RandomForestClassifier(20, max_bins=16, random_state=0)
        x = weald.Frame(random.normal(size=(80, 3)))
        p_values = [
            weald.permutation_test(model, x, random.choice(["a", "b"], 80), 19).p_value
            for _ in range(40)
        ]
        assert 0.4 < np.mean(p_values) < 0.7

    def test_what_cannot_be_tested_is_refused(self, data):
        with pytest.raises(ValueError, match="bootstrap"):
            weald.permutation_test(weald.DecisionTreeRegressor(), *data)
        with pytest.raises(ValueError, match="n_permutations"):
            weald.permutation_test(weald.RandomForestRegressor(), *data, 0)


def test_rules_name_columns_levels_and_classes():
    x = pd.DataFrame(
        {
            "height": [0.1, 0.1, 0.1, 0.2, 0.2, 0.2, 0.2],
            "kind": ['a"\n', "b", "b", "b", "b", 'a"\n', 'a"\n'],
        }
    )
    model = weald.DecisionTreeClassifier().fit(x, ["low", "mid", "mid", "top", "top", "top", "top"])
    assert model.export_text().splitlines() == [
        "|--- height <= 0.15000000000000002",
        r'|   |--- kind in {"a\"\n"}',
        '|   |   |--- class: "low" at 1 (weight 1)',
        r'|   |--- kind not in {"a\"\n"} or missing',
        '|   |   |--- class: "mid" at 1 (weight 2)',
        "|--- height > 0.15000000000000002 or missing",
        '|   |--- class: "top" at 1 (weight 4)',
    ]
    assert (
        model.export_text(max_depth=0)
        == '|--- class: "top" at 0.571429 (weight 7, splits further)\n'
    )
    with pytest.raises(IndexError, match="no tree 1"):
        model.export_text(1)
