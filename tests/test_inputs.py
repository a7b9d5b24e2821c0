"""The same data in another form gives the same model; data that cannot be read says why."""

import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import weald
from learners import every_estimator, every_learner_but


def fit(x, y, weights=None, **parameters):
    return weald.RandomForestRegressor(4, random_state=0, **parameters).fit(x, y, weights)


def unaligned(x):
    record = np.zeros(x.shape, [("pad", "u1"), ("value", "f8")])
    record["value"] = x
    return record["value"]


ARRAY_FORMS = {
    **{name: lambda x, name=name: x.astype(name) for name in "bBhHiIlLefgO"},
    "big-endian": lambda x: x.astype(">f8"),
    "fortran": np.asfortranarray,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "every third": lambda x: np.repeat(x, 3, axis=0)[::3],
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "masked": np.ma.masked_array,
}


@pytest.mark.parametrize("form", ARRAY_FORMS)
def test_layout_and_dtype_change_nothing(random, saved, form):
    x, y, weights = (random.integers(1, 99, size).astype(float) for size in ((90, 4), 90, 90))
    convert = ARRAY_FORMS[form]
    plain, other = fit(x, y, weights), fit(convert(x), convert(y), convert(weights))
    assert saved(other) == saved(plain)
    np.testing.assert_array_equal(plain.predict(convert(x)), plain.predict(x))


def test_masked_values_are_missing(random, saved):
    x = np.ma.masked_greater(random.integers(9, size=(50, 2)), 6)
    y = random.normal(size=50)
    assert saved(fit(x, y)) == saved(fit(np.where(x.mask, np.nan, x.data), y))


@pytest.fixture
def records(random):
    def some(values):
        return [None if random.random() < 0.2 else value for value in values.tolist()]

    return {
        "height": some(random.integers(40, size=120) / 4),
        "rings": some(random.integers(30, size=120)),
        "alive": some(random.random(120) < 0.5),
        "species": some(random.choice(["ash", "elm", "oak", "", "érable", "NA", "a\0b"], 120)),
    }


def chunked_and_sliced(records):
    table = pa.table({name: values[:3] + values for name, values in records.items()}).slice(3)
    return pa.concat_tables([table.slice(0, 50), table.slice(50)])


def arrow_dictionary(records):
    species = [
        pa.array(part).dictionary_encode() for part in np.split(np.array(records["species"]), 2)
    ]
    return pa.table(records | {"species": pa.chunked_array(species)})


def decimals(records):
    return records | {"height": [h if h is None else decimal.Decimal(h) for h in records["height"]]}


FRAME_FORMS = {
    "pandas objects": lambda r: pd.DataFrame(r, dtype=object),
    "pandas nullable": lambda r: pd.DataFrame(r).convert_dtypes(),
    "pandas nullable objects": lambda r: pd.DataFrame(r).convert_dtypes().astype(object),
    "pandas arrow": lambda r: pa.table(r).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas arrow dictionary": lambda r: arrow_dictionary(r).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas category": lambda r: pd.DataFrame(r).astype({"species": "category"}),
    "pandas index": lambda r: pd.DataFrame(r, index=[5] * 120),
    "pandas decimals": lambda r: pd.DataFrame(decimals(r)),
    "polars": pl.DataFrame,
    "polars categorical": lambda r: pl.DataFrame(r, schema_overrides={"species": pl.Categorical}),
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow chunks": chunked_and_sliced,
    "arrow dictionary": arrow_dictionary,
    "arrow decimals": lambda r: pa.table(decimals(r)),
}


@pytest.mark.parametrize("learner", ["forest", "boosting"], indirect=True)
@pytest.mark.parametrize("form", FRAME_FORMS)
def test_every_kind_of_frame_gives_one_model(learner, records, random, saved, form):
    y = random.normal(size=120)
    plain, frame = learner.regressor().fit(pd.DataFrame(records), y), FRAME_FORMS[form](records)
    assert saved(learner.regressor().fit(frame, y)) == saved(plain)
    expected = plain.predict(pd.DataFrame(records))
    np.testing.assert_array_equal(plain.predict(frame), expected)
    with pytest.warns(UserWarning, match="no column names"):
        by_position = plain.predict(list(zip(*records.values(), strict=True)))
    np.testing.assert_array_equal(by_position, expected)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_row_of_nulls_needs_no_types(records, random, frame):
    model = fit(pd.DataFrame(records), random.normal(size=120))
    nulls = frame({name: [None] for name in records})
    assert model.predict(nulls) == model.predict(pd.DataFrame(np.nan, [0], list(records)))


@pytest.mark.parametrize("series", [pd.Series, pl.Series, pa.array])
def test_targets_and_weights_may_be_series(random, saved, series):
    x, y, weights = random.normal(size=(30, 2)), random.normal(size=30), random.random(30)
    assert saved(fit(x, series(y), series(weights))) == saved(fit(x, y, weights))


class TestNames:
    @pytest.fixture
    def data(self, random):
        x = pd.DataFrame({"age": random.random(60), "income": random.random(60)})
        return x, fit(x, x["age"])

    def test_columns_match_by_name_and_others_are_passed_over(self, data):
        x, model = data
        expected = model.predict(x)
        np.testing.assert_array_equal(model.predict(x[["income", "age"]]), expected)
        dated = x.assign(seen=pd.Timestamp("2020-01-01"))[["seen", "income", "age"]]
        np.testing.assert_array_equal(model.predict(pl.from_pandas(dated)), expected)
        assert model.feature_names_in_.tolist() == ["age", "income"]

    def test_an_absent_column_is_named(self, data):
        x, model = data
        with pytest.raises(ValueError, match="no column named 'income'"):
            model.predict(x.rename(columns={"income": "Income"}))

    @every_estimator
    def test_a_repeated_name_is_named(self, learner, data):
        x = data[0]
        model = learner.regressor().fit(x, x["age"])
        for call in (model.predict, lambda twice: model.fit(twice, x["age"])):
            with pytest.raises(ValueError, match="age"):
                call(x[["age", "income", "age"]])

    @pytest.mark.parametrize("numbers", [[10, 20], [0, 1], [1, 0]])
    def test_numbered_columns_match_by_number(self, data, numbers):
        x = data[0].set_axis(numbers, axis=1)
        model = fit(x, x[numbers[0]])
        np.testing.assert_array_equal(model.predict(x[numbers[::-1]]), model.predict(x))

    def test_columns_that_are_only_counted_match_named_ones_in_order(self, data):
        x, model = data
        counted = pd.DataFrame(x.to_numpy())
        with pytest.warns(UserWarning, match="no column names"):
            np.testing.assert_array_equal(model.predict(counted), model.predict(x))
        np.testing.assert_array_equal(fit(counted, x["age"]).predict(x), model.predict(x))

    @pytest.mark.parametrize("container", [dict, pd.Series])
    def test_options_for_each_feature_match_by_name(self, data, container):
        x = data[0]
        model = fit(x, x["age"], feature_weights=container({"income": 1, "age": 0}))
        assert model.feature_importances_.tolist() == pytest.approx([0, 1])
        with pytest.raises(ValueError, match="monotonic_cst names 'aeg'"):
            fit(x, x["age"], monotonic_cst=container({"aeg": 1}))

    def test_a_refit_on_an_array_forgets_the_names(self, data):
        x, model = data
        assert not hasattr(model.fit(x.to_numpy(), x["age"]), "feature_names_in_")


# Each call that takes X, and what else it needs.
CALLS = {
    **dict.fromkeys(["predict", "predict_proba", "predict_log_proba", "predict_raw"], ()),
    **dict.fromkeys(["staged_predict", "staged_predict_proba", "decision_function"], ()),
    **dict.fromkeys(["apply", "decision_path", "shap_values", "to_matrix"], ()),
    **dict.fromkeys(["forest_weights", "predict_interval"], ()),
    **dict.fromkeys(["predict_quantiles", "oob_quantiles"], (0.5,)),
    **dict.fromkeys(["score", "oob_curve", "oob_importance"], (np.arange(20) % 2,)),
}


@pytest.mark.parametrize(
    "model",
    [
        weald.RandomForestClassifier(30, keep_leaves=True),
        weald.RandomForestRegressor(30, oob_score=True),
        weald.DecisionTreeRegressor(),
        weald.BoostedTreesClassifier(2),
        weald.BoostedTreesRegressor(2),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.parametrize("width", [0, 2, 6])
def test_every_call_refuses_a_wrong_width_with_both_widths(random, model, width):
    model.fit(random.normal(size=(20, 5)), np.arange(20) % 2)
    for call in filter(lambda call: hasattr(model, call), CALLS):
        with pytest.raises(
            ValueError, match=f"X has {width} features.* 5 features|a boosted model"
        ):
            list(getattr(model, call)(np.zeros((20, width)), *CALLS[call]))


def test_no_rows_give_no_predictions():
    assert fit(np.eye(3), [1, 2, 3]).predict(np.zeros((0, 3))).shape == (0,)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.zeros((0, 2)), "empty"),
        (np.zeros((3, 0)), "empty"),
        (pd.DataFrame(), "empty"),
        (np.zeros((4, 2)), "X has 4 rows, but y has 3"),
        (np.zeros(3), "Reshape"),
        (np.zeros((3, 2, 2)), r"\(3, 2, 2\)"),
        (np.zeros((3, 2), complex), "Complex"),
        (pl.DataFrame({"parts": [[1], [2], [3]]}), "'parts' has dtype"),
        (pl.LazyFrame({"a": [1, 2, 3]}), "collect"),
        (pd.DataFrame({"size": [1.5, "?", 2]}), r"'size' holds numbers such as '1.5' and text.*\?"),
        (pl.DataFrame({"size": ["1.5", "2", "3"]}), "'size' holds numbers such as '1.5' as text"),
        (pd.DataFrame({"fare": ["7,25", "8", "1.071,5"]}), "such as '7,25' as text"),
        (pd.DataFrame({"fare": ["$7.25", "$8", "$1,071.50"]}), r"such as '\$7.25' as text"),
        (pd.DataFrame({"rate": ["7.5%", "8 %", "9,5 €"]}), "such as '7.5%' as text"),
    ],
)
def test_unreadable_predictors_name_the_cause(x, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fit(x, [1, 2, 3])


@pytest.mark.parametrize("labels", [["1.2.3", "1.2.4"], ["1,2,3", "2,3"], ["$", "%"]])
def test_labels_that_only_resemble_numbers_are_categories(labels):
    assert sorted(fit(pd.DataFrame({"kind": labels}), [1, 2]).category_codes_[0]) == sorted(labels)


def test_numbers_saved_as_text_score_as_numbers(random):
    x = pd.DataFrame({"size": random.normal(size=30)})
    model = fit(x, x["size"])
    np.testing.assert_array_equal(model.predict(x.map(repr)), model.predict(x))
    with pytest.raises(ValueError, match=r"'size' is numeric.*'1,5'"):
        model.predict(pd.DataFrame({"size": ["1,5"]}))


def test_a_table_past_the_row_limit_is_refused_at_once():
    rows = 2**31 + 5
    with pytest.raises(ValueError, match="the limit is"):
        fit(np.broadcast_to(np.float32(1), (rows, 3)), np.broadcast_to(1.0, rows))


@every_learner_but("ABC", "extra trees")
def test_offsets_past_32_bits_are_read_correctly(learner, far_apart):
    x, copy = far_apart, far_apart.copy()
    model, expected = (learner.regressor().fit(one, one[:, 1]) for one in (x, copy))
    np.testing.assert_array_equal(model.predict(x), expected.predict(copy))


@pytest.mark.parametrize("rows", [60, 12_000])
def test_a_frame_of_interleaved_types_gives_the_model_of_its_matrix(random, rows):
    x = random.integers(50, size=(rows, 15))
    frame = pd.DataFrame(x).astype(dict(enumerate(["float32", "int64", "uint8"] * 5)))
    y = x @ random.normal(size=15)
    model = weald.DecisionTreeRegressor(max_depth=8, random_state=0)
    expected = model.fit(x, y).predict(x)
    np.testing.assert_array_equal(model.fit(frame, y).predict(frame), expected)
    np.testing.assert_array_equal(model.predict(frame.iloc[:, ::-1]), expected)
