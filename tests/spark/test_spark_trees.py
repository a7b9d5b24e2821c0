"""Every partitioning gives the local estimator's trees."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from pyspark.ml.linalg import Vectors
from simulation import (
    PARTITIONINGS,
    assert_same_trees,
    classes_of,
    local_twin,
    mixed_table,
    model_bytes,
    simulate,
    vectors,
)

from weald import spark

X, SIGNAL = mixed_table(1100)
TASKS = {
    "two classes": ("Classifier", classes_of(SIGNAL, 2)),
    "five classes": ("Classifier", classes_of(SIGNAL, 5)),
    "regression": ("Regressor", SIGNAL),
}

pytestmark = pytest.mark.parametrize("partitioning", PARTITIONINGS)


def make(name, partitioning, **params):
    """Exact, unless the partitioning needs bins."""
    bins = {"maxBins": 32} if partitioning == "row" else {}
    if name.startswith("RandomForest"):
        params = {"numTrees": 4, "featureSubsetStrategy": "3"} | params
    return getattr(spark, name)(partitioning=partitioning, seed=5, **bins | params)


def sparse_vectors(matrix):
    """As `vectors`, without a dense copy."""
    kind, rows = vectors([], True).type, matrix.shape[0]
    lists = (pa.ListArray.from_arrays(matrix.indptr, one) for one in (matrix.indices, matrix.data))
    columns = [np.zeros(rows), np.full(rows, matrix.shape[1]), *lists]
    return pa.StructArray.from_arrays(columns, kind.names).cast(kind)


def twin(estimator, **parameters):
    if estimator.hasParam("numTrees"):
        parameters = {"max_features": 3} | parameters
    return local_twin(estimator, **parameters)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("family", ["DecisionTree", "RandomForest"])
def test_workers_and_slabs_never_change_the_model(partitioning, family, task):
    suffix, y = TASKS[task]
    estimator = make(family + suffix, partitioning)
    layouts = [(1, 1, 1), (2, 2, 1), (2, 5, 3), (3, 1, 1), (5, 17, 1), (12, 8, 1)]
    models = [
        simulate(estimator, X, y, workers=workers, slabs=slabs, threads=threads)
        for workers, slabs, threads in layouts
    ]
    assert_same_trees(models[0], twin(estimator).fit(X, y))
    assert len(set(map(model_bytes, models))) == 1


def test_a_model_file_is_the_local_one_byte_for_byte(partitioning, saved):
    estimator = make("RandomForestClassifier", partitioning)
    y = classes_of(SIGNAL)
    assert saved(simulate(estimator, X, y).to_local()) == saved(twin(estimator).fit(X, y))


OPTIONS = [
    ({"maxDepth": 1}, {"max_depth": 1}),
    ({"maxDepth": 4}, {"max_depth": 4}),
    ({"maxBins": 2}, {}),
    ({"maxBins": 300}, {}),
    ({"minInstancesPerNode": 9}, {"min_samples_leaf": 9}),
    ({"minWeightFractionPerNode": 0.02}, {"min_weight_fraction_leaf": 0.02}),
    ({"categorySmoothing": 0.0}, {"category_smoothing": 0.0}),
    ({"subsamplingRate": 0.3}, {"max_samples": 330}),
    ({"bootstrap": False}, {"bootstrap": False}),
    ({"featureSubsetStrategy": "1"}, {"max_features": 1}),
    ({"featureSubsetStrategy": "1.0"}, {"max_features": 9}),
    ({"featureSubsetStrategy": "log2"}, {"max_features": 4}),
    ({"featureSubsetStrategy": "0.8"}, {"max_features": 8}),
    ({"maxMemoryInMB": 0}, {}),
    ({"numTrees": 7, "maxMemoryInMB": 4}, {}),
    ({"numTrees": 1, "featureSubsetStrategy": "auto"}, {"max_features": None}),
]


@pytest.mark.parametrize(("params", "parameters"), OPTIONS, ids=str)
@pytest.mark.parametrize("task", ["five classes", "regression"])
@pytest.mark.heavy
def test_each_parameter_means_its_local_one(partitioning, task, params, parameters):
    suffix, y = TASKS[task]
    estimator = make("RandomForest" + suffix, partitioning, **params)
    assert_same_trees(simulate(estimator, X, y, workers=3), twin(estimator, **parameters).fit(X, y))


def test_entropy_on_each_instruction_set(partitioning, instruction_set):
    estimator = make("RandomForestClassifier", partitioning, impurity="Entropy")
    y = classes_of(SIGNAL, 4)
    assert_same_trees(simulate(estimator, X, y), twin(estimator, criterion="entropy").fit(X, y))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("family", ["DecisionTree", "RandomForest"])
@pytest.mark.heavy
def test_weights_act_as_they_do_locally(partitioning, family, task, whole, random):
    suffix, y = TASKS[task]
    weights = random.integers(4, size=len(y)) * (1 if whole else random.random(len(y)))
    estimator = make(family + suffix, partitioning, categorySmoothing=10.0)
    local = twin(estimator, category_smoothing=10.0).fit(X, y, weights)
    assert_same_trees(simulate(estimator, X, y, weights, workers=3), local)


@pytest.mark.parametrize("density", [0.01, 0.4])
@pytest.mark.parametrize("sparse", ["none", "some", "all"])
@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "RandomForestRegressor"])
@pytest.mark.heavy
def test_absent_entries_of_a_vector_are_zeros(partitioning, name, sparse, density, random):
    x = scipy.sparse.random_array((400, 150), density=density, rng=random).toarray() * 6
    x[:, :4] = random.integers(-1, 3, size=(400, 4)) * (random.random((400, 4)) < 0.5)
    x[random.random(x.shape) < 0.002] = np.nan
    y = classes_of(np.nansum(x[:, ::2], axis=1) + random.normal(size=400))
    forms = {"none": False, "some": random.random(400) < 0.5, "all": True}[sparse]
    estimator = make(name, partitioning)
    model = simulate(estimator, vectors(x, forms), y, workers=3, categorical=[0, 2])
    assert_same_trees(model, twin(estimator, categorical_features=[0, 2]).fit(x, y))


@pytest.mark.parametrize("bins", [4, 64])
@pytest.mark.heavy
def test_bins_from_a_sample_of_a_long_table_are_the_local_ones(partitioning, bins, random):
    rows = 260_000
    x = random.normal(size=(rows, 3))
    x[:, 1] = np.sort(x[:, 1].round(2))
    x[:, 2] = np.where(random.random(rows) < 3e-4, x[:, 2], 0)
    y = x[:, 0] + x[:, 1] + 300 * x[:, 2]
    estimator = make("DecisionTreeRegressor", partitioning, maxBins=bins, maxDepth=7)
    assert_same_trees(simulate(estimator, x, y, workers=3), twin(estimator, max_depth=7).fit(x, y))


def test_rows_sorted_by_class(partitioning):
    order = np.argsort(SIGNAL)[::-1]
    x, y = X.iloc[order], classes_of(SIGNAL)[order]
    estimator = make("RandomForestClassifier", partitioning)
    assert_same_trees(simulate(estimator, x, y, workers=3, slabs=3), twin(estimator).fit(x, y))


def test_extreme_values_and_labels_keep_their_precision(partitioning, random):
    steps = random.integers(4, size=(300, 3))
    x = np.column_stack(
        [
            1 + steps[:, 0] * 2.0**-52,
            np.array([-np.inf, -1.7e308, 1.7e308, np.inf])[steps[:, 1]],
            steps[:, 2] * 1e-300,
        ]
    )
    for y in (1e9 + steps.sum(axis=1), 1e-10 * steps.sum(axis=1)):
        estimator = make("DecisionTreeRegressor", partitioning)
        model = simulate(estimator, x, y, workers=3)
        assert_same_trees(model, twin(estimator).fit(x, y))
        np.testing.assert_array_equal(model.to_local().predict(x), y)


@pytest.mark.parametrize("levels", [255, 257, 70_000])
@pytest.mark.heavy
def test_a_column_may_have_any_number_of_levels(partitioning, levels, random):
    codes = random.permutation(np.arange(max(levels, 2000)) % levels)
    x = pd.DataFrame({"key": np.char.add("k", codes.astype(str)), "noise": codes % 7})
    x.loc[::50, "key"] = None
    y = codes % 5 + random.normal(size=len(x))
    estimator = make("RandomForestRegressor", partitioning, numTrees=1, maxDepth=5)
    assert_same_trees(simulate(estimator, x, y), twin(estimator, max_depth=5).fit(x, y))


def test_one_useful_column_among_constant_ones_is_found(partitioning):
    x = np.ones((200, 300))
    x[:, 211] = np.arange(200) % 20
    estimator = make("RandomForestRegressor", partitioning, featureSubsetStrategy="1")
    model = simulate(estimator, x, x[:, 211], workers=4)
    np.testing.assert_array_equal(model.to_local().predict(x), x[:, 211])


def test_leaves_that_vote_alike_keep_their_probabilities(partitioning):
    x, y = np.repeat([[0.0], [1]], 100, axis=0), np.arange(200) % 100 < np.repeat([2, 40], 100)
    model = simulate(make("DecisionTreeClassifier", partitioning), x, y * 1.0)
    assert [model.predictProbability([side])[1] for side in (0, 1)] == [0.02, 0.4]


@pytest.mark.heavy
def test_rows_times_columns_may_pass_32_bits(partitioning):
    if partitioning == "row":
        pytest.skip("it makes sparse rows dense")
    rows = 47_000
    y, starts = np.arange(rows) % 2, np.arange(rows + 1, dtype=np.int32)
    x = sparse_vectors(scipy.sparse.csr_array((np.ones(rows), y * (rows - 1), starts)))
    model = simulate(make("DecisionTreeClassifier", partitioning), x, y)
    assert [model.predict(Vectors.sparse(rows, {at: 1})) for at in (0, rows - 1)] == [0, 1]


@pytest.mark.heavy
def test_ties_take_no_quadratic_path(partitioning, random):
    x = random.integers(3, size=(180_000, 2)) * 1.0
    assert simulate(make("DecisionTreeRegressor", partitioning), x, x @ [3, 1]).numNodes == 17


def test_a_tree_may_be_deeper_than_mllib_allows(partitioning):
    x, y = np.arange(120.0)[:, None], np.arange(120.0) % 2
    model = simulate(make("DecisionTreeClassifier", partitioning, maxBins=200), x, y)
    assert model.depth == 119


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.ones((1, 1)), [2.0]),
        (np.zeros((9, 2)), np.arange(9.0) % 2),
        (np.full((9, 2), np.nan), np.arange(9.0) % 2),
        (X[:50], np.ones(50)),
        (pd.DataFrame({"a": pd.Series([None] * 8 + ["x"], dtype="str")}), np.arange(9.0) // 8),
        (pd.DataFrame({"a": pd.Series([None] * 4, dtype="str"), "b": range(4)}), [0.0, 0, 1, 1]),
    ],
)
def test_degenerate_tables(partitioning, x, y):
    estimator = make("RandomForestClassifier", partitioning)
    assert_same_trees(simulate(estimator, x, y, workers=3), twin(estimator).fit(x, y))


def test_depth_zero_is_one_leaf(partitioning):
    model = simulate(make("DecisionTreeRegressor", partitioning, maxDepth=0), X, SIGNAL)
    assert model.numNodes == 1
    assert model.predict(X.iloc[0].to_dict()) == pytest.approx(SIGNAL.mean())


def test_min_info_gain_is_the_fall_in_the_nodes_own_impurity(partitioning):
    x = np.repeat([0.0, 1, 2], [96, 2, 2])[:, None]
    y = np.repeat([0.0, 100, 102], [96, 2, 2])  # the second split removes a variance of 1
    nodes = [
        simulate(make("DecisionTreeRegressor", partitioning, minInfoGain=gain), x, y).numNodes
        for gain in (1.0, 1.01, 500.0)
    ]
    assert nodes == [5, 3, 1]


def test_subsampling_without_bootstrap_draws_no_row_twice(partitioning):
    estimator = make("RandomForestRegressor", partitioning, bootstrap=False, subsamplingRate=0.2)
    local = simulate(estimator, X, SIGNAL).to_local()
    assert [len(set(rows)) for rows in local.estimators_samples_] == [220] * 4
    assert [tree.get_n_leaves() for tree in local.estimators_] == [220] * 4


@pytest.mark.parametrize("task", ["five classes", "regression"])
def test_out_of_bag_error_is_the_local_one(partitioning, task):
    suffix, y = TASKS[task]
    estimator = make("RandomForest" + suffix, partitioning, computeOobError=True)
    (error,) = {simulate(estimator, X, y, workers=count).oobError for count in (1, 3, 6)}
    assert error == pytest.approx(twin(estimator).fit(X, y).oob_curve(X, y)[-1], rel=1e-12)


@pytest.mark.parametrize("classes", [2, 40])
@pytest.mark.parametrize("candidates", [1, 2])
@pytest.mark.heavy
def test_many_levels_are_declined_as_they_are_locally(partitioning, classes, candidates, random):
    shop = random.integers(30, size=len(X))
    x = X[["real", "town"]].assign(
        shop=[f"shop {i}" for i in shop], name=[f"name {i}" for i in range(len(X))]
    )
    y = classes_of(SIGNAL + shop % 7, classes)
    estimator = make("RandomForestClassifier", partitioning, featureSubsetStrategy=str(candidates))
    local = twin(estimator, max_features=candidates).fit(x, y)
    assert local.feature_importances_[2] > local.feature_importances_[3] == 0
    assert_same_trees(simulate(estimator, x, y, workers=3), local)
