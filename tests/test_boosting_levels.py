"""Boosting on columns of many levels: chance, signal, and levels that training saw once."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from boosting_problems import STUMP, classifier, regressor

ROWS = 1500
TASKS = {
    "uneven noise": (regressor, lambda signal, noise: signal + noise * np.exp(signal)),
    "rare class": (classifier, lambda signal, noise: signal + noise > 2.8),
    "classes": (classifier, lambda signal, noise: np.digitize(signal + noise, [-1, 0, 1, 3])),
}


@pytest.mark.parametrize("tree_type", ["binary", "oblivious"])
@pytest.mark.parametrize("task", TASKS)
def test_random_labels_change_no_prediction(task, tree_type, random):
    make, target = TASKS[task]
    x = pd.DataFrame(random.normal(size=(ROWS, 3)), columns=list("abc"))
    y = target(x.a.to_numpy(), random.normal(size=ROWS))
    expected = make(25, tree_type=tree_type).fit(x, y).predict_raw(x)
    for levels in (100, 400, ROWS):
        x[f"among {levels}"] = pd.Categorical(random.integers(levels, size=ROWS))
    x["each its own"] = pd.Categorical(np.arange(ROWS))
    np.testing.assert_array_equal(make(25, tree_type=tree_type).fit(x, y).predict_raw(x), expected)


def test_whole_weights_are_no_evidence(random):
    x = pd.DataFrame({"a": random.normal(size=ROWS)})
    y = x.a + random.normal(size=ROWS) > 2
    x["ticket"] = pd.Categorical(random.integers(600, size=ROWS))
    model = classifier(25, class_weight={False: 1, True: 12}).fit(x, y)
    assert model.feature_importances_.tolist() == [1, 0]
    model = classifier(25).fit(x, y, random.integers(5, 40, ROWS))
    assert model.feature_importances_.tolist() == [1, 0]


@pytest.mark.parametrize("kind", ["every level", "a few levels", "an interaction"])
def test_levels_that_carry_signal_are_learned(kind, random):
    effects = random.normal(size=200)
    if kind == "a few levels":
        effects = 5.0 * (np.arange(200) < 6)
    store, side = random.integers(200, size=6000), random.choice([-1, 1], 6000)
    truth = effects[store] * (side if kind == "an interaction" else 1) + 2 * side
    x = np.column_stack([store, side, random.integers(200, size=6000)])
    model = regressor(60, categorical_features=[0, 2]).fit(x, truth + random.normal(size=6000))
    own_mean_error = (6000 / (400 if kind == "an interaction" else 200)) ** -0.5
    assert np.std(model.predict(x) - truth) < 1.5 * own_mean_error
    assert model.feature_importances_[2] == 0


@pytest.mark.parametrize("tree_type", ["binary", "oblivious"])
def test_a_level_seen_once_is_an_unknown_level(tree_type, random):
    """The loss function sees where training sent each row."""
    codes = np.where(np.arange(600) % 3 > 0, random.integers(8, size=600), 100 + np.arange(600))
    x = pd.DataFrame({"owner": [f"owner {code}" for code in codes], "a": random.random(600)})
    y = codes % 8 + 3 * x.a + random.normal(size=600)
    seen = []

    def loss(y, raw):
        seen.append(raw)
        return raw - y, np.ones_like(y)

    model = regressor(20, loss=loss, tree_type=tree_type).fit(x, y)
    assert model.feature_importances_[0] > 0.5
    strangers = x.assign(owner=x.owner.where(codes < 8, "nobody"))
    np.testing.assert_array_equal(model.predict(strangers), seen[-1])
    for table in map(model.tree_table, range(20)):
        assert {name for names in table["left_levels"] for name in names} <= set(x.owner[codes < 8])
        leaves = table["left"] < 0
        assert table["weight"][leaves].sum() == 600
    reached = np.bincount(model.apply(strangers)[:, -1], minlength=len(leaves))
    np.testing.assert_array_equal(reached[leaves], table["weight"][leaves])


def test_having_an_address_at_all_is_learned():
    x = pd.DataFrame({"mail": [None] * 30 + [f"user{i}@example.org" for i in range(70)]})
    model = regressor(**STUMP, l2_regularization=0).fit(x, x.mail.notna() * 1.0)
    np.testing.assert_allclose(model.predict(x), x.mail.notna(), atol=1e-12)


def test_sparse_tables_count_levels_as_dense_ones_do(random):
    codes = random.integers(150, size=500) * (random.random(500) < 0.7)
    x = np.column_stack([codes, random.integers(9, size=500)]) * 1.0
    y, weights = codes % 5 + random.normal(size=500), random.integers(1, 3, 500)
    model = regressor(categorical_features=[0])
    expected = model.fit(x, y, weights).predict(x)
    assert model.feature_importances_[0] > 0.5
    sparse = scipy.sparse.csr_array(x)
    np.testing.assert_array_equal(model.fit(sparse, y, weights).predict(x), expected)


def test_whole_weights_are_copies_among_few_levels(random):
    codes = np.r_[random.integers(6, size=200), 6, 7]
    x, y = codes[:, None] * 1.0, codes % 5 + random.normal(size=202)
    copies = np.r_[random.integers(4, size=200), 1, 9]
    model = regressor(categorical_features=[0], min_child_weight=1)
    expected = model.fit(x.repeat(copies, axis=0), y.repeat(copies)).predict(x)
    np.testing.assert_array_equal(model.fit(x, y, copies).predict(x), expected)
