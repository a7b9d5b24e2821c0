"""Which text is categories, which labels are one level, and levels that are ordered or unknown."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import weald
from learners import every_estimator


def frame(values):
    return pd.DataFrame({"kind": values})


def tree(x, **parameters):
    """It predicts each training row's position."""
    return weald.DecisionTreeRegressor(**parameters).fit(x, np.arange(len(x)))


class TestText:
    @pytest.mark.parametrize(
        "labels",
        [
            ["1.5", "2.5", "?"],
            ["3", "4", "5"],
            [3, 4, 5, "n/a", "-", ""],
            ["46.0", " 230.0", "1e3"],
            ["$0", "$5", "$99"],
            ["₹1,00,000", "₹5", "₹20"],
            ["1 200,50 zł", "7,25 zł", "8 zł"],
            ["R$ 5,00", "R$ 6,10", "R$ 1.200,00"],
            ["1'200", "(45)", "<5", "10+"],
            ["12 kg", "13 kg", "80 kg", "?"],
            ["100円", "250円", "980円"],
            ["02134", "10001", "94110"],
        ],
    )
    def test_numbers_are_refused_with_both_remedies(self, labels):
        x = frame(pd.Series(labels, dtype=object))
        for call in (tree, weald.Frame, lambda x: weald.BoostedTreesRegressor().fit(x, x.index)):
            with pytest.raises(ValueError, match=r"'kind' holds numbers.*to numbers.*categorical"):
                call(x)
        assert len(tree(x.astype("category")).category_codes_[0]) == len(labels)
        assert len(tree(x, categorical_features=["kind"]).category_codes_[0]) == len(labels)

    @pytest.mark.parametrize(
        "labels",
        [
            ["n17", "n18", "n19"],
            ["ward 1", "ward 2", "ward 3"],
            ["1st", "2nd", "3rd", "crew"],
            ["1 low", "2 fair", "3 high"],
            ["第1组", "第2组", "第3组"],
            ["10-14", "15-19", "20-24"],
            ["1.2.3", "1.2.4", "2.0.0"],
            ["10.0.0.1", "10.0.0.2", "10.0.0.3"],
            ["E11.9", "E11.8", "E10.9"],
            ["March", "April", "May"],
            ["0", "1", "?"],
            [*"123456789", *(f"PC {i}" for i in range(9))],
        ],
    )
    def test_names_are_categories(self, labels):
        assert list(tree(frame(labels)).category_codes_[0]) == labels

    @pytest.mark.parametrize(
        "x",
        [
            pa.table({"kind": pa.nulls(4, pa.string())}),
            pa.table({"kind": pa.nulls(4)}),
            pl.DataFrame({"kind": [None] * 4}, {"kind": pl.Categorical}),
            frame([None] * 4),
        ],
    )
    def test_a_column_with_no_values_takes_text_later(self, x):
        assert tree(x).predict(frame(["late"])) == tree(x).predict(frame([2.5])) == [1.5]

    def test_blank_text_in_a_numeric_column_is_missing(self):
        assert tree(frame([1, np.nan, 3])).predict(frame(["3", " ", "1"])).tolist() == [2, 1, 0]


class TestEqualLevels:
    @pytest.mark.parametrize(
        ("trained", "scored"),
        [
            (["North", "south", "EAST"], ["NORTH", "South\xa0", " east"]),
            (["Érable", "ŁÓDŹ", "Щи"], ["éRABLE", "łódź", "ЩИ"]),
            (np.float32([0.1, 1 / 3, 2.7]), [0.1, 1 / 3, 2.7]),
            ([0.1, 1 / 3, 2.7], np.float32([0.1, 1 / 3, 2.7])),
            ([Decimal("0.50"), Decimal("2.00"), Decimal("1E+2")], [0.5, 2, 100]),
            ([0.5, 2, 100], pd.Categorical([Decimal("0.50"), Decimal("2.0"), Decimal("1E+2")])),
            (["00501", "02134", "10001"], [501, 2134, 10001]),
            (pd.interval_range(0, 3), pd.Categorical(pd.interval_range(0.0, 3.0))),
            (
                ["(-Inf,0.5]", "(0.5,1e+03]", "(1e+03, Inf]"],
                pd.cut([0, 1, 1e4], [-np.inf, 0.5, 1e3, np.inf]),
            ),
            (["2020-01-01", "2020-01-02", "2020-01-03"], pd.date_range("2020", periods=3)),
        ],
    )
    def test_they_match(self, trained, scored):
        assert tree(frame(pd.Categorical(trained))).predict(frame(scored)).tolist() == [0, 1, 2]

    @pytest.mark.parametrize(
        ("trained", "other"),
        [
            (["mg", "Mg"], "MG"),
            (["mG", "Mg"], "mg"),
            (["07", "007"], "7"),
            (["0.1", "5"], "0.100000001"),
            (["9007199254740992", "5"], "9007199254740993"),
            (["(0, 1]", "(1, 2]"], "[0, 1)"),
        ],
    )
    def test_what_differs_stays_apart(self, trained, other):
        model = tree(frame(pd.Categorical(trained)))
        assert model.predict(frame([f"{label} " for label in trained])).tolist() == [0, 1]
        assert model.to_matrix(frame([other])).item() == -1

    def test_one_number_among_words_does_not_let_codes_in(self):
        model = tree(frame(["diesel", "petrol", "0"]))
        assert model.predict(frame([0])) == [2]
        with pytest.raises(ValueError, match=r"'kind' holds numbers.*'diesel'"):
            model.predict(frame([0, 1, 2]))


class TestUnknownLevels:
    @every_estimator
    def test_many_are_pointed_out_at_the_callers_line(self, learner, tmp_path):
        x = frame(pd.Categorical([4, 6, 8] * 20))
        learner.regressor().fit(x, x.index % 3).save(tmp_path / "model")
        for scored in (frame([0, 1, 2]), frame(["4"] * 3000 + ["six"] * 1000)):
            with pytest.warns(UserWarning, match="'kind' has levels that the model does") as caught:
                weald.load(tmp_path / "model").predict(scored)
            assert caught[0].filename == __file__

    def test_as_many_as_training_made_likely_pass(self, random):
        names = frame([f"n{i}" for i in random.zipf(1.3, 6000)])
        tree(names[:500], max_depth=2).predict(names[500:])
        tree(names[:50].drop_duplicates()).predict(frame([f"m{i}" for i in range(5000)]))
        tree(frame(["ash", "elm"] * 200), max_depth=2).predict(frame(["ash", None] * 99 + ["yew"]))


SIZES = ["XS", "S", "M", "L", "XL"]
CODES = np.array([4, 0, 1, -1, 3, 3, 0, 1, 4, 1] * 3)  # no row is an M


def ordered(codes):
    return frame(pd.Categorical.from_codes(codes, SIZES, ordered=True))


class TestOrdered:
    @every_estimator
    def test_they_split_as_their_codes_do(self, learner, random):
        y, every = random.normal(size=30), np.arange(5)
        by_code = learner.regressor().fit(frame(np.where(CODES < 0, np.nan, CODES)), y)
        model = learner.regressor().fit(ordered(CODES), y)
        for scored in (ordered(every), frame(SIZES), frame(pd.Categorical(SIZES))):
            np.testing.assert_array_equal(model.predict(scored), by_code.predict(frame(every)))

    def test_every_library_declares_the_order(self, saved):
        x = ordered(CODES)
        arrow = pa.table(x)
        enum = pl.from_pandas(x.astype(str)).cast(pl.Enum(SIZES))
        for form in (arrow, enum, arrow.to_pandas(types_mapper=pd.ArrowDtype), weald.Frame(x)):
            assert saved(tree(form, random_state=0)) == saved(tree(x, random_state=0))

    @pytest.mark.parametrize("kind", [weald.RandomForestRegressor, weald.BoostedTreesRegressor])
    def test_they_take_monotone_constraints(self, kind, random):
        codes = random.integers(5, size=300)
        model = kind(20, monotonic_cst={"kind": 1}, random_state=0)
        got = model.fit(ordered(codes), np.array([0, 3, 1, 4, 6])[codes]).predict(frame(SIZES))
        assert (np.diff(got) >= 0).all()
        assert got[4] > got[0] + 3

    def test_a_model_shows_them_by_label(self):
        model = weald.DecisionTreeRegressor().fit(ordered([0, 1, 2, 4]), [0, 0, 7, 7])
        assert 'kind <= "S"' in model.export_text()
        assert model.tree_table(0)["left_levels"][0] == ["XS", "S"]
        assert model.category_codes_ == {0: dict(zip(SIZES, range(5), strict=True))}
        np.testing.assert_array_equal(model.to_matrix(frame(["L", "XXL"])), [[3], [np.nan]])

    def test_levels_that_are_numbers_are_exported_as_places(self):
        treelite = pytest.importorskip("treelite")
        x = frame(pd.Categorical([80, 20, 5], [80, 20, 5], ordered=True))
        model = tree(x)
        got = treelite.gtil.predict(model.to_treelite(), model.to_matrix(frame([5, 80, 20])))
        assert got.ravel().tolist() == [2, 0, 1]

    def test_listing_one_as_categorical_drops_its_order(self):
        model = tree(ordered(CODES), categorical_features=["kind"])
        assert np.isnan(model.tree_table(0)["threshold"][0])

    def test_other_orders_are_not_merged_and_new_levels_not_trained_on(self):
        forest = weald.RandomForestRegressor(2, warm_start=True).fit(ordered(CODES), CODES)
        other = frame(pd.Categorical(SIZES, SIZES[::-1], ordered=True))
        with pytest.raises(ValueError, match="cannot merge"):
            weald.merge([forest, weald.RandomForestRegressor(2).fit(other, range(5))])
        with pytest.raises(ValueError, match=r"'kind' has the level 'XXL'"):
            forest.set_params(n_estimators=3).fit(frame([*SIZES * 20, "XXL"]), range(101))
