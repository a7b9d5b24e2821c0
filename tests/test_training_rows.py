"""Out-of-bag calls know the training rows from any others."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold

import weald

CALLS = {
    "importance": lambda model, x, y: model.oob_importance(x, y),
    "curve": lambda model, x, y: model.oob_curve(x, y),
    "quantiles": lambda model, x, y: model.oob_quantiles(x, 0.5),
    "warm start": lambda model, x, y: model.set_params(
        warm_start=True, oob_score=True, n_estimators=41
    ).fit(x, y),
}


def forest(**parameters):
    return weald.RandomForestRegressor(40, max_depth=2, random_state=0, **parameters)


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("shape", [(90, 3), (9000, 5), (60, 2000)])
def test_other_rows_are_refused(call, shape, random):
    x, y = random.normal(size=shape), random.normal(size=shape[0])
    model = forest(max_features=1).fit(x, y)
    for other in (x[np.argsort(x[:, 0])], random.normal(size=shape), x[:, ::-1], 2 * x):
        with pytest.raises(ValueError, match="X differs"):
            CALLS[call](model, other, y)
    CALLS[call](model, x.astype(np.float32), y)


def test_other_labels_and_other_sparse_rows_are_refused_by_a_loaded_model(random):
    y = random.normal(size=300)
    labels = pd.DataFrame({"town": random.choice(["Ayr", "Ely", "Rye"], 300)})
    sparse = scipy.sparse.random(300, 100_000, 3e-5, format="csr", rng=random)
    for x in (labels, sparse):
        model = pickle.loads(pickle.dumps(forest().fit(x, y)))
        model.oob_curve(x, y)
        with pytest.raises(ValueError, match="X differs"):
            model.oob_curve(x[::-1], y)


@pytest.mark.parametrize("categorical", [[], [0, 2]])
@pytest.mark.parametrize("shape", [(5000, 4), (50, 1500)])
def test_the_format_makes_no_difference(categorical, shape, random, saved):
    x = random.integers(-1, 3, shape).astype(float)
    x[::7, :3] = np.nan
    x[0, 3] = -0.0
    y = random.normal(size=shape[0])
    model = forest(categorical_features=categorical, max_features=1)
    expected = saved(model.fit(x, y))
    sparse = scipy.sparse.csc_matrix(x)
    presorted = [weald.Frame(one, categorical_features=categorical) for one in (x, sparse)]
    for other in (np.asfortranarray(x, np.float32), sparse, *presorted):
        model.oob_curve(other, y)
        assert saved(model.fit(other, y)) == expected


def test_tables_of_any_library_are_the_same_rows(random):
    columns = {"kind": random.choice(["ash", "elm"], 80), "size": random.integers(9, size=80)}
    table, y = pd.DataFrame(columns), random.normal(size=80)
    model = forest().fit(table, y)
    coded = table.astype({"kind": pd.CategoricalDtype(["oak", "elm", "ash"])})
    for other in (pl.DataFrame(columns), coded[["size", "kind"]], weald.Frame(table)):
        np.testing.assert_array_equal(model.oob_curve(other, y), model.oob_curve(table, y))


def test_merge_tells_apart_rows_with_one_target(random):
    first, second = random.normal(size=(2, 70, 3))
    y = np.arange(70.0) % 2
    parts = [forest().fit(x, y) for x in (first, second, first)]
    merged = weald.merge(parts)
    assert merged.forest_weights(first).shape == (70, 140)
    with pytest.raises(ValueError, match="fitted on several"):
        merged.oob_curve(first, y)
    assert weald.merge(parts[::2]).oob_curve(first, y)[-1] == pytest.approx(
        parts[0].oob_curve(first, y)[-1]
    )


@pytest.mark.parametrize("kind", [weald.RandomForestClassifier, weald.ExtraTreesRegressor])
def test_routed_groups_reach_the_forest_only_on_request(kind, random):
    x, y, groups = random.normal(size=(48, 2)), np.arange(48) % 2, np.arange(48) // 4
    model = kind(3, bootstrap=True, random_state=0)

    def first_bag(model):
        search = GridSearchCV(model, {"max_depth": [1]}, cv=GroupKFold(2))
        return search.fit(x, y, groups=groups).best_estimator_.estimators_samples_[0]

    with config_context(enable_metadata_routing=True):
        np.testing.assert_array_equal(first_bag(model), model.fit(x, y).estimators_samples_[0])
        np.testing.assert_array_equal(
            first_bag(model.set_fit_request(groups=True)),
            model.fit(x, y, groups=groups).estimators_samples_[0],
        )
