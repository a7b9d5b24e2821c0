"""Criteria, pruning, constraints and the Arborist's options, each with a checked effect."""

import numpy as np
import pytest
from scipy.stats import chisquare, kstest
from sklearn import tree
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor

import weald


@pytest.fixture
def data(random):
    x = random.normal(size=(900, 4)).astype(np.float32)
    return x, np.exp(np.sin(2 * x[:, 0]) + x[:, 1] / 2) * random.gamma(4, size=900)


def both(criterion, y, **parameters):
    classifies = criterion in ("gini", "entropy")
    name = "DecisionTreeClassifier" if classifies else "DecisionTreeRegressor"
    models = (
        getattr(library, name)(criterion=criterion, random_state=0, **parameters)
        for library in (weald, tree)
    )
    return *models, y > np.median(y) if classifies else y


CRITERIA = ["squared_error", "absolute_error", "poisson", "gini", "entropy"]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 4},
        {"max_leaf_nodes": 13},
        {"max_depth": 5, "ccp_alpha": 0.006},
        {"max_depth": 5, "min_impurity_decrease": 0.008},
    ],
    ids=str,
)
def test_trees_equal_scikit_learns(data, random, criterion, options):
    x, weights = data[0], random.random(900)
    ours, theirs, y = both(criterion, data[1], min_samples_leaf=10, **options)
    np.testing.assert_allclose(
        ours.fit(x, y, weights).predict(x), theirs.fit(x, y, weights).predict(x)
    )
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-6)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_several_outputs_equal_scikit_learns(data, criterion):
    x, y = data[0], np.column_stack([data[1], abs(data[0][:, 2])])
    ours, theirs, _ = both(criterion, y, max_depth=2)
    np.testing.assert_allclose(ours.fit(x, y).predict(x), theirs.fit(x, y).predict(x))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_pruning_path_equals_scikit_learns_and_each_alpha_prunes(data, random, criterion):
    x, weights = data[0], random.random(900)
    ours, theirs, y = both(criterion, data[1], max_depth=4, min_samples_leaf=10)
    path, expected = (model.cost_complexity_pruning_path(x, y, weights) for model in (ours, theirs))
    np.testing.assert_allclose(path.ccp_alphas, expected.ccp_alphas, atol=1e-9)
    np.testing.assert_allclose(path.impurities, expected.impurities)
    leaves = [
        ours.set_params(ccp_alpha=a).fit(x, y, weights).get_n_leaves() for a in path.ccp_alphas
    ]
    assert (np.diff(leaves) < 0).all()
    assert leaves[-1] == 1


def test_an_even_leaf_predicts_halfway_between_its_middle_responses():
    model = weald.DecisionTreeRegressor(criterion="absolute_error").fit([[0]] * 4, [1, 2, 4, 100])
    assert model.predict([[0]]).tolist() == [3]


def test_one_outlier_does_not_flatten_absolute_error():
    x, y = np.arange(4001)[:, None], np.r_[np.zeros(1500), np.full(2501, 1e-3)]
    y[3000] = 1e18
    model = weald.DecisionTreeRegressor(criterion="absolute_error", max_depth=1).fit(x, y)
    assert model.tree_table()["threshold"][0] == 1499.5


def test_one_outlier_does_not_flatten_poisson(random):
    x, y = np.arange(50_000)[:, None], random.poisson(0.5, 50_000).astype(float)
    y[0] = 1e12
    model = weald.DecisionTreeRegressor(criterion="poisson", max_depth=3).fit(x, y)
    assert model.tree_table()["threshold"][0] == 0.5
    assert model.predict(x).min() > 0


@pytest.mark.parametrize(("y", "message"), [([1, -2], "row 1 has -2"), ([0, 0], "all are zero")])
def test_poisson_refuses_responses_that_are_no_counts(y, message):
    with pytest.raises(ValueError, match=message):
        weald.DecisionTreeRegressor(criterion="poisson").fit([[0], [1]], y)


class TestMonotoneConstraints:
    @pytest.mark.parametrize("criterion", CRITERIA)
    @pytest.mark.parametrize("family", ["RandomForest", "ExtraTrees"])
    @pytest.mark.parametrize("options", [{}, {"ccp_alpha": 0.003}, {"max_leaf_nodes": 20}], ids=str)
    def test_they_hold_for_the_whole_model(self, data, random, criterion, family, options):
        x, (_, _, y) = data[0].copy(), both(criterion, data[1])
        x[random.random(x.shape) < 0.1] = np.nan
        kind = getattr(weald, family + ("Classifier" if y.dtype == bool else "Regressor"))
        model = kind(3, criterion=criterion, monotonic_cst=[1, 0, -1, 0], **options).fit(x, y)
        for feature, direction in ((0, 1), (2, -1)):
            grid = np.repeat(x[:60], 100, axis=0)
            grid[:, feature] = np.tile(np.linspace(-3, 3, 100), 60)
            values = model.predict_proba(grid)[:, 1] if y.dtype == bool else model.predict(grid)
            assert (direction * np.diff(values.reshape(60, 100))).min() >= 0
            assert feature == 2 or np.diff(values.reshape(60, 100)).max() > 0

    @pytest.mark.parametrize("criterion", ["squared_error", "poisson"])
    def test_trees_equal_scikit_learns(self, data, criterion):
        ours, theirs, y = both(
            criterion, data[1], max_depth=4, min_samples_leaf=10, monotonic_cst=[1, 1, -1, 0]
        )
        x = data[0]
        np.testing.assert_allclose(ours.fit(x, y).predict(x), theirs.fit(x, y).predict(x))

    def test_what_has_no_order_is_refused(self):
        x = [[0, "a"], [1, "b"]]
        with pytest.raises(ValueError, match="column 1, which is categorical"):
            weald.DecisionTreeRegressor(monotonic_cst=[0, 1]).fit(x, [1, 2])
        with pytest.raises(ValueError, match="multiple outputs"):
            weald.DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(x, np.eye(2))
        with pytest.raises(ValueError, match="monotone"):
            weald.DecisionTreeRegressor(monotonic_cst=[1, 0]).fit(x, [1, 2]).predict_quantiles(
                x, 0.5
            )


def stumps(columns, trees=6000, **parameters):
    x = np.tile([[0.0], [1.0]], columns)
    model = weald.RandomForestRegressor(trees, bootstrap=False, random_state=0, **parameters)
    return model.fit(x, [0, 1])


@pytest.mark.parametrize("padding", [0, 100])
def test_feature_weights_are_relative_chances(padding):
    weights = np.array([1, 2, 5, *[0] * padding])
    shares = stumps(len(weights), max_features=1, feature_weights=weights).feature_importances_
    assert chisquare(shares[:3] * 6000, weights[:3] / 8 * 6000).pvalue > 1e-3


@pytest.mark.parametrize(("weights", "chance_of_none"), [(None, 0.7**3), ([0, 1, 2], 0.7 * 0.4)])
def test_feature_probability_is_each_predictors_own_chance(weights, chance_of_none):
    model = stumps(3, feature_probability=0.3, feature_weights=weights)
    assert 1 - (model.n_nodes_ - 6000) / 2 / 6000 == pytest.approx(chance_of_none, abs=0.02)


def test_two_ways_to_choose_candidates_are_refused_together():
    with pytest.raises(ValueError, match="max_features and feature_probability"):
        stumps(3, feature_probability=0.3, max_features=1)


def test_min_gain_ratio_keeps_only_splits_that_gain_enough(data):
    table = weald.DecisionTreeRegressor(min_gain_ratio=0.2).fit(*data).tree_table()
    splits = table["left"] > 0
    ratios = [
        table["gain"][table[side][splits]] / table["gain"][splits] for side in ("left", "right")
    ]
    assert 0.2 < np.nanmin(ratios) < 0.3


@pytest.mark.parametrize(
    ("quantile", "threshold"), [(0, 2), (0.25, 4), ([0.75], 8), (1, np.nextafter(10, 0))]
)
def test_split_quantile_places_the_threshold(quantile, threshold):
    model = weald.DecisionTreeRegressor(split_quantile=quantile).fit([[2], [10]], [0, 1])
    assert model.tree_table()["threshold"][0] == threshold


class TestBins:
    def test_enough_bins_are_exact(self, random):
        x, y = random.integers(16, size=(200, 3)), random.normal(size=200)
        exact, binned = (
            weald.DecisionTreeRegressor(max_bins=bins, random_state=0).fit(x, y)
            for bins in (None, 16)
        )
        np.testing.assert_equal(binned.tree_table(), exact.tree_table())

    @pytest.mark.parametrize("rows", [1000, 500_000])
    def test_bins_share_a_sorted_column_evenly(self, rows):
        x = np.arange(rows)[:, None]
        sizes = np.unique(
            weald.DecisionTreeRegressor(max_bins=10).fit(x, x[:, 0]).apply(x), return_counts=True
        )[1]
        np.testing.assert_allclose(sizes, [rows / 10] * 10, rtol=0.03)

    def test_a_common_value_costs_one_bin(self):
        x = np.r_[np.zeros(9000), np.arange(1, 1001)][:, None]
        assert weald.DecisionTreeRegressor(max_bins=10).fit(x, x[:, 0]).get_n_leaves() == 10

    @pytest.mark.parametrize("max_bins", [12, 700])
    def test_rows_of_no_weight_move_no_threshold(self, data, random, max_bins):
        (x, y), copies = data, random.integers(3, size=900)
        model = weald.DecisionTreeRegressor(max_bins=max_bins, random_state=0)
        weighted = model.fit(x, y, copies).tree_table()["threshold"]
        np.testing.assert_equal(
            model.fit(x.repeat(copies, 0), y.repeat(copies)).tree_table()["threshold"], weighted
        )


class TestExtraTrees:
    def test_thresholds_are_even_between_the_values(self):
        model = weald.ExtraTreesRegressor(2000, max_depth=1, random_state=0).fit(
            [[1], [2], [11]], [1, 2, 3]
        )
        thresholds = [model.tree_table(i)["threshold"][0] for i in range(2000)]
        assert kstest(thresholds, "uniform", (1, 10)).pvalue > 1e-3

    @pytest.mark.parametrize("max_bins", [None, 7])
    def test_training_rows_reach_the_leaves_that_they_grew(self, data, random, max_bins):
        x, y = data[0].astype(float), data[1]
        x[random.random(x.shape) < 0.1] = np.nan
        x[:5, 1], x[:, 3] = np.inf, random.integers(30, size=900)
        model = weald.ExtraTreesRegressor(5, max_bins=max_bins, categorical_features=[3]).fit(x, y)
        for i, leaves in enumerate(model.apply(x).T):
            np.testing.assert_array_equal(
                model.tree_table(i)["weight"][leaves], np.bincount(leaves)[leaves]
            )

    def test_they_learn_as_well_as_scikit_learns(self):
        x, y = make_friedman1(3000, noise=1, random_state=0)
        ours, theirs = (
            kind(50, random_state=0).fit(x[:2000], y[:2000]).score(x[2000:], y[2000:])
            for kind in (weald.ExtraTreesRegressor, ExtraTreesRegressor)
        )
        assert ours == pytest.approx(theirs, abs=0.01)

    def test_split_quantile_is_refused(self, data):
        with pytest.raises(ValueError, match="split_quantile cannot apply"):
            weald.DecisionTreeRegressor(splitter="random", split_quantile=0.3).fit(*data)
