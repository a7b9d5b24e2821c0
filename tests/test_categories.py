"""Categories are matched by label, and have no limit."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import weald
from learners import every_estimator, every_learner_but


def tree(**parameters):
    return weald.RandomForestRegressor(1, bootstrap=False, random_state=0, **parameters)


def frame(levels):
    return pd.DataFrame({"kind": levels})


@every_estimator
def test_a_level_scores_alike_alone_in_a_batch_and_recoded(learner):
    model = learner.classifier().fit(frame(["ash", "elm", "oak"] * 4), [1, 5, 9] * 4)
    assert model.predict(frame(["oak"])).tolist() == [9]
    recoded = pd.Categorical(["oak", "ash"], categories=["oak", "yew", "elm", "ash"])
    assert model.predict(frame(recoded)).tolist() == [9, 1]


@every_estimator
@pytest.mark.parametrize(("light", "heavy"), ["pq", "qp"])
@pytest.mark.parametrize("heavy_value", [-10, 10])
def test_unseen_and_missing_levels_follow_the_heavier_child(learner, light, heavy, heavy_value):
    model = learner.regressor().fit(frame([light] * 2 + [heavy] * 3), [0] * 2 + [heavy_value] * 3)
    with pytest.warns(UserWarning, match="does not know"):
        np.testing.assert_allclose(model.predict(frame(["r", None] * 10)), heavy_value, 1e-12)


@every_learner_but("ABC", "extra trees")
def test_a_known_level_that_never_reached_a_node_follows_its_heavier_child(learner):
    x = pd.DataFrame({"side": [0, 0, 0, 0, 1, 1, 1], "kind": list("aabcabb")})
    model = learner.regressor().fit(x, [0, 0, 0, 0, 100, 110, 110])
    assert model.predict(pd.DataFrame({"side": [1], "kind": ["c"]})) == pytest.approx([110])


def test_renaming_levels_changes_no_prediction(random):
    codes, y = random.integers(30, size=(300, 1)), random.integers(4, size=300)
    names = random.permutation([f"level {i}" for i in range(30)])
    forest = weald.RandomForestClassifier(10, random_state=0, categorical_features=[0])
    expected = forest.fit(codes, y).predict_proba(codes)
    np.testing.assert_array_equal(forest.fit(names[codes], y).predict_proba(names[codes]), expected)


@pytest.mark.parametrize("levels", [70, 255, 256, 257, 70_000])
@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.heavy
def test_any_number_of_levels_is_learned(random, instruction_set, levels, classes):
    codes = random.permutation(np.arange(2 * levels) % levels)
    y = random.integers(classes, size=levels)[codes]
    y[codes == 3] = classes
    x = frame(pd.Categorical(np.where(codes == 5, np.nan, codes)))
    model = weald.RandomForestClassifier(2, bootstrap=False).fit(x, y)
    np.testing.assert_array_equal(model.predict(x), y)


@pytest.mark.parametrize("listed", [["kind"], [1], [False, True], np.array([1])])
def test_numeric_columns_can_be_declared_categorical(listed):
    x = pd.DataFrame({"flat": 0.0, "kind": [1, 2, 3] * 3})
    model = tree(categorical_features=listed, max_depth=1).fit(x, [0, 9, 0] * 3)
    for scored in (x, x.astype(float), x.astype({"kind": str}), pl.from_pandas(x)):
        assert model.predict(scored).tolist() == [0, 9, 0] * 3


def test_large_identifiers_stay_distinct():
    x = np.array([[2**62], [2**62 + 1]])
    assert tree(categorical_features=[0]).fit(x, [1, 2]).predict(x).tolist() == [1, 2]


def test_an_object_column_of_numbers_is_numeric():
    model = tree().fit(frame(pd.Series([1, 2.5, None, 4], dtype=object)), [0, 0, 0, 1])
    assert model.tree_table(0)["threshold"][0] == 3.25


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        (["knid"], "'knid'"),
        ([4], "column 4, but X has 1"),
        ([-1], "column -1"),
        ([True, False], "mask of 2"),
        ("kind", "categorical_features must be"),
        ([0.5], "categorical_features must be"),
        (None, "'kind' is numeric.*'ash'"),
    ],
)
def test_a_bad_declaration_names_the_cause(listed, message):
    with pytest.raises(ValueError, match=message):
        tree(categorical_features=listed).fit(frame(["ash", "elm"]), [1, 2])


@pytest.mark.heavy
def test_default_smoothing_resists_a_predictor_with_many_levels(random):
    x = frame(pd.Categorical(random.integers(500, size=6000))).assign(size=random.normal(size=6000))
    y = np.sin(3 * x["size"]) + random.normal(size=500)[x["kind"].cat.codes] / 2
    y += random.normal(size=6000) / 2
    forest = weald.RandomForestRegressor(50, oob_score=True, random_state=0)
    smoothed = forest.fit(x, y).oob_score_
    assert smoothed > forest.set_params(category_smoothing=0).fit(x, y).oob_score_ + 0.02


@pytest.mark.parametrize(
    "levels",
    [[False, True], [1e-7, 1.5000001], pd.to_datetime(["2020", "2021"])],
    ids=["bool", "float", "date"],
)
def test_levels_of_any_type_match_between_pandas_and_arrow(levels):
    x = frame(pd.Categorical(levels))
    assert tree().fit(x, [1, 2]).predict(pa.Table.from_pandas(x)).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("trained", "scored"),
    [
        (["1.0", "1e+05"], [1, 100_000]),
        (["FALSE", "TRUE"], [False, True]),
        ([1, 2], ["1.0", "2.0"]),
        (["ash", "elm"], [" ash", "elm\r"]),
        ([" ash", " elm"], ["ash", "elm"]),
    ],
)
def test_other_spellings_of_a_label_find_its_level(trained, scored):
    assert tree().fit(frame(pd.Categorical(trained)), [1, 2]).predict(frame(scored)).tolist() == [
        1,
        2,
    ]


def test_codes_in_place_of_labels_are_refused():
    with pytest.raises(ValueError, match=r"'kind' holds numbers.*'ash'"):
        tree().fit(frame(["ash", "elm"]), [1, 2]).predict(frame([0, 1]))
