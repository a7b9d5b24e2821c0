"""A saved model leaves out the labels that training saw once and no split needs."""

import pickle

import numpy as np
import pandas as pd
import pytest

import weald

KINDS = [
    weald.RandomForestRegressor,
    weald.ExtraTreesClassifier,
    weald.DecisionTreeRegressor,
    weald.BoostedTreesRegressor,
]


@pytest.fixture
def table(random):
    x = pd.DataFrame({"dose": random.normal(size=400), "ward": random.choice(list("abc"), 400)})
    y = (x.dose + (x.ward == "b") + random.normal(size=400) / 4 > 0.3).astype(int)
    return x.assign(email=[f"patient{i}@example.org" for i in range(400)]), y


@pytest.mark.parametrize("kind", KINDS)
def test_no_address_is_in_a_file_or_a_pickle(table, saved, kind):
    x, y = table
    model = kind(random_state=0).fit(x, y)
    assert b"@example.org" not in saved(model) + pickle.dumps(model)
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(loaded.predict(x), model.predict(x))
    assert saved(loaded) == saved(model)
    assert model.stripped().category_codes_ == {1: model.category_codes_[1], 2: {}}


def test_a_loaded_forest_still_knows_its_training_rows(table):
    x, y = table
    model = weald.RandomForestRegressor(20, oob_score=True, random_state=0).fit(x, y)
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(loaded.oob_curve(x, y), model.oob_curve(x, y))
    grown = loaded.set_params(warm_start=True, n_estimators=30).fit(x, y)
    whole = model.set_params(n_estimators=30).fit(x, y)
    np.testing.assert_array_equal(grown.predict(x), whole.predict(x))


def test_the_labels_that_stay_keep_their_codes(saved):
    x = pd.DataFrame({"side": [9, 0, 9, 9, 0, 0, 0, 0]})
    x["kind"] = ["lone 1", "ash", "lone 2", "Elm", "elm", "elm", "ash", "yew"]
    # With one candidate, some seed splits on `side` first, and then never on the labels beyond it.
    trees = (weald.DecisionTreeRegressor(max_features=1, random_state=seed) for seed in range(20))
    fits = (tree.fit(x, [100, 1, 100, 100, 2, 2, 1, 5]) for tree in trees)
    model = next(tree for tree in fits if tree.tree_table(0)["feature"][0] == 0)
    assert b"lone" not in saved(model)
    loaded = pickle.loads(pickle.dumps(model))
    # "Elm" stays too, or it would be read as "elm".
    assert loaded.category_codes_ == {1: {"ash": 1, "Elm": 3, "elm": 4, "yew": 5}}
    assert loaded.category_codes_[1].items() <= model.category_codes_[1].items()
    assert loaded.to_matrix(x)[:, 1].tolist() == [-1, 1, -1, 3, 4, 4, 1, 5]
    rows = x.assign(side=0)
    for other in (loaded, weald.merge([loaded, model]), weald.merge([model, loaded])):
        np.testing.assert_array_equal(other.predict(rows), model.predict(rows))
