"""Sparse matrices and presorted frames."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald


@pytest.fixture
def data(random):
    x = random.integers(1, 9, size=(80, 6)) * (random.random((80, 6)) < 0.4)
    return x.astype(float), x[:, 0] + random.normal(size=80)


def fit(x, y, **parameters):
    return weald.RandomForestRegressor(30, oob_score=True, random_state=0, **parameters).fit(x, y)


def shuffled_halves(x):
    """Each entry twice at half its value, out of order, and stored zeros as well."""
    rows, columns = x.shape
    indices = np.tile(np.arange(columns)[::-1], 2 * rows)
    values = np.hstack([x[:, ::-1] / 2] * 2).ravel()
    return scipy.sparse.csr_matrix((values, indices, np.arange(rows + 1) * 2 * columns), x.shape)


FORMS = {
    **{
        name: getattr(scipy.sparse, f"{name}_matrix")
        for name in ("csr", "csc", "coo", "lil", "dok")
    },
    "array of bytes": lambda x: scipy.sparse.csc_array(x.astype(np.uint8)),
    "repeats": shuffled_halves,
    "frame": weald.Frame,
    "sparse frame": lambda x: weald.Frame(scipy.sparse.csr_array(x)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("max_bins", [None, 3])
def test_every_form_gives_the_dense_model_and_results(data, saved, form, max_bins):
    x, y = data
    other, model = FORMS[form](x), fit(x, y, max_bins=max_bins)
    assert saved(fit(other, y, max_bins=max_bins)) == saved(model)
    for call in (
        model.predict,
        model.shap_values,
        model.predict_interval,
        lambda rows: model.oob_importance(rows, y),
        lambda rows: model.oob_quantiles(rows, [0.5]),
    ):
        np.testing.assert_array_equal(call(other), call(x))


def test_the_callers_matrix_is_not_changed(data):
    x = shuffled_halves(data[0])
    before = x.indices.copy()
    fit(x, data[1]).predict(x)
    np.testing.assert_array_equal(x.indices, before)


def test_an_absent_entry_is_zero_and_only_nan_is_missing():
    x = np.array([[0, 0, 7], [np.nan, 0, 7], [1, 0, 7], [-1, 0, 7]])
    model = weald.DecisionTreeRegressor().fit(scipy.sparse.csr_array(x), [1, 2, 3, 4])
    assert model.predict(x).tolist() == [1, 2, 3, 4]
    assert [model.predict(scipy.sparse.csr_array([row]))[0] for row in x] == [1, 2, 3, 4]


@pytest.mark.heavy
def test_a_matrix_far_too_large_to_be_dense_trains(random):
    rows, columns = 2000, 5_000_000
    x = scipy.sparse.csr_array(
        (np.ones(rows), np.arange(rows) % 4 * 1_000_000, np.arange(rows + 1)), (rows, columns)
    )
    model = weald.DecisionTreeClassifier().fit(x, np.arange(rows) % 4)
    assert model.score(x, np.arange(rows) % 4) == 1


def test_a_corrupt_matrix_is_refused(data):
    x = scipy.sparse.csr_array(data[0])
    x.indices[3] = 6
    with pytest.raises(ValueError, match="index out of range"):
        fit(x, data[1])


def test_the_bucketed_search_refuses_sparse_input(data):
    with pytest.raises(ValueError, match="cannot take sparse X"):
        fit(scipy.sparse.csr_array(data[0]), data[1], search="bucketed")


def test_a_frame_is_a_copy_that_keeps_names_and_categories(random, saved):
    x = pd.DataFrame({"size": random.normal(size=60), "kind": random.choice(["a", "b", None], 60)})
    y = random.normal(size=60)
    frame, model = weald.Frame(x), fit(x, y)
    predictions, swapped = model.predict(x), weald.Frame(x[["kind", "size"]])
    x.loc[:, "size"] = 0.0
    assert frame.shape == (60, 2)
    assert saved(fit(frame, y)) == saved(model)
    np.testing.assert_array_equal(model.predict(swapped), predictions)
    with pytest.raises(ValueError, match="categorical_features differs"):
        fit(frame, y, categorical_features=["size"])
