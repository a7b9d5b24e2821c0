"""A predictor with many levels is used as far as it carries signal, and no further."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald

FAMILIES = ["RandomForest", "ExtraTrees", "DecisionTree"]
ROWS = 3000


def make(family, task, **parameters):
    trees = {} if family == "DecisionTree" else {"n_estimators": 30}
    return getattr(weald, family + task)(**{"random_state": 0} | trees | parameters)


def held_out_error(model, x, y):
    """The mean squared error of the responses, or of the class probabilities."""
    model.fit(x[::2], y[::2])
    if hasattr(model, "classes_"):
        return np.mean((model.predict_proba(x[1::2]) - (y[1::2, None] == model.classes_)) ** 2)
    return np.mean((model.predict(x[1::2]) - y[1::2]) ** 2)


@pytest.fixture
def table(random):
    """Two predictors, so that a classifier draws a single candidate."""
    x = pd.DataFrame(random.normal(size=(ROWS, 2)), columns=["dose", "age"])
    return x, (np.sin(2 * x.dose) + x.age / 2 + random.normal(size=ROWS) / 4).to_numpy()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("levels", [100, 700, 10**9])
@pytest.mark.heavy
def test_random_labels_do_no_harm(table, random, family, classes, levels):
    x, y = table
    if classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, classes) / classes))
    labelled = x.assign(ticket=pd.Categorical(random.integers(levels, size=ROWS)))
    task = "Classifier" if classes else "Regressor"
    # One tree's error varies too much with its ties to compare two single fits.
    seeds = range(8 if family == "DecisionTree" else 2)
    with_labels, without = (
        sum(held_out_error(make(family, task, random_state=seed), one, y) for seed in seeds)
        for one in (labelled, x)
    )
    assert with_labels < 1.04 * without


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("criterion", ["squared_error", "absolute_error", "poisson"])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_label_for_each_row_is_never_split_on(table, random, family, criterion, weighted):
    x, y = table
    x = x[:300].assign(email=[f"person{i}@example.org" for i in range(300)])
    weights = random.integers(1, 40, 300) if weighted else None
    model = make(family, "Regressor", criterion=criterion).fit(x, np.exp(y[:300]), weights)
    assert model.feature_importances_[2] == 0
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_without_smoothing_a_tree_is_plain_cart(table):
    x, y = table
    x = x.assign(ticket=pd.Categorical(np.arange(ROWS) % 500))
    tree = weald.DecisionTreeRegressor(max_depth=1, category_smoothing=0).fit(x[["ticket"]], y)
    order = np.argsort(y.reshape(-1, 500).mean(axis=0))
    left = np.cumsum(y.reshape(-1, 500).sum(axis=0)[order] - 6 * y.mean())[:-1]
    rows = 6 * np.arange(1, 500)
    assert tree.tree_table(0)["gain"][0] == pytest.approx(max(left**2 / rows / (ROWS - rows)), 1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_levels_with_signal_beat_their_codes(table, random, family):
    x, y = table
    shop = random.integers(150, size=ROWS)
    y = y + random.normal(size=150)[shop]
    model = make(family, "Regressor")
    as_codes = held_out_error(model, x.assign(shop=shop), y)
    assert held_out_error(model, x.assign(shop=pd.Categorical(shop)), y) < 0.6 * as_codes


def test_levels_that_matter_only_beside_a_number_are_found(table, random):
    x, _ = table
    shop = random.integers(30, size=ROWS)
    y = ((x.dose > 0) == (shop % 2 == 0)).to_numpy()
    model = make("RandomForest", "Classifier", max_features=None)
    assert held_out_error(model, x.assign(shop=pd.Categorical(shop)), y) < 0.1


def test_levels_that_shift_a_few_of_many_classes_are_found(table, random):
    x, y = table
    shop = random.integers(40, size=ROWS)
    classes = np.argsort(np.argsort(y + shop % 4 / 3)) * 30 // ROWS
    model = make("RandomForest", "Classifier", min_samples_leaf=10)
    without = held_out_error(model, x, classes)
    assert held_out_error(model, x.assign(shop=pd.Categorical(shop)), classes) < without


def test_the_out_of_bag_score_is_not_flattered(table, random):
    x, y = table
    shop = random.integers(400, size=ROWS)
    x = x.assign(shop=pd.Categorical(shop), ticket=pd.Categorical(random.integers(300, size=ROWS)))
    y = y + random.normal(size=400)[shop] / 2
    model = make("RandomForest", "Regressor", n_estimators=100, oob_score=True).fit(x[::2], y[::2])
    assert model.oob_score_ == pytest.approx(model.score(x[1::2], y[1::2]), abs=0.03)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("smoothing", [0, 50])
def test_folded_classes_are_all_learned_by_every_search(random, saved, criterion, smoothing):
    codes = random.integers(300, size=(2500, 1))
    y = random.integers(100, size=300)[codes[:, 0]]
    x = np.column_stack([codes, random.normal(size=2500)])
    tree = weald.DecisionTreeClassifier(
        criterion=criterion, categorical_features=[0], category_smoothing=smoothing, random_state=0
    )
    expected = saved(tree.fit(x, y))
    assert tree.score(np.column_stack([codes, random.normal(size=2500)]), y) > 0.95
    assert saved(tree.fit(scipy.sparse.csr_array(x), y)) == expected


@pytest.mark.parametrize("task", ["Regressor", "Classifier"])
@pytest.mark.parametrize("max_features", [1, 3])
def test_every_search_declines_the_same_predictors(table, random, saved, gpu, task, max_features):
    """Full depth brings ties between the levels and the numbers."""
    x, y = (part[:900] for part in table)
    shop = random.integers(40, size=900)
    x = x.assign(shop=shop, size=shop % 3, ticket=random.integers(200, size=900))
    y = y + shop % 7 / 3
    options = {"categorical_features": [2, 3, 4], "max_features": max_features, "n_estimators": 6}
    files = {
        saved(make("RandomForest", task, **options, **way).fit(x, np.round(y / 2)))
        for way in ({"search": "bucketed"}, {"search": "restaged"}, {"device": "cuda"})
    }
    assert len(files) == 1
