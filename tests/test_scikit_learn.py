"""The estimators keep scikit-learn's conventions."""

import inspect
import io

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, tree
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import weald

NAMES = [
    family + task
    for family in ("RandomForest", "ExtraTrees", "DecisionTree")
    for task in ("Classifier", "Regressor")
]


def make(name):
    return getattr(weald, name)(**{} if "Decision" in name else {"n_estimators": 10})


def expected_failures(estimator):
    """scikit-learn's own random forests declare these: a bootstrap draws as many rows as there
    are, so weights match copies only in distribution."""
    checks = [f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")]
    return dict.fromkeys(checks, "bootstrap") if getattr(estimator, "bootstrap", False) else {}


@parametrize_with_checks(list(map(make, NAMES)), expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NAMES)
def test_every_parameter_of_the_namesake_has_its_default(name):
    ours = inspect.signature(getattr(weald, name)).parameters
    theirs = inspect.signature(getattr(tree if "Decision" in name else ensemble, name)).parameters
    assert {key: ours[key].default for key in theirs} == {
        key: theirs[key].default for key in theirs
    }


@pytest.mark.parametrize("name", NAMES)
def test_pipelines_grid_searches_clones_and_joblib(name):
    x, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), make(name).set_params(random_state=0))
    search = GridSearchCV(pipeline, {f"{name.lower()}__max_depth": [1, 5]}, n_jobs=2).fit(x, y)
    assert list(search.best_params_.values()) == [5]
    file = io.BytesIO()
    joblib.dump(search, file)
    file.seek(0)
    np.testing.assert_array_equal(joblib.load(file).predict(x), search.predict(x))
    np.testing.assert_array_equal(
        clone(search.best_estimator_).fit(x, y).predict(x), search.predict(x)
    )


@pytest.mark.parametrize("name", NAMES[:4])
def test_a_forest_is_the_mean_of_its_estimators(name, tmp_path):
    x, y = load_iris(return_X_y=True)
    x = pd.DataFrame(x, columns=list("abcd"))
    forest = make(name).set_params(max_depth=3).fit(x, y)
    call = "predict_proba" if is_classifier(forest) else "predict"
    each = [getattr(one, call)(x) for one in forest.estimators_]
    np.testing.assert_allclose(np.mean(each, axis=0), getattr(forest, call)(x))
    forest.estimators_[-1].save(tmp_path / "tree")
    last = weald.load(tmp_path / "tree")
    assert type(last).__name__.startswith("DecisionTree")
    assert (len(each), last.get_depth()) == (10, 3)
    np.testing.assert_array_equal(last.apply(x), forest.apply(x)[:, -1])


def test_a_subclass_may_hide_and_add_parameters():
    class Stumps(weald.RandomForestRegressor):
        def __init__(self, tag="mine"):
            super().__init__(3, max_depth=1)
            self.tag, self.notes_ = tag, []

    model = clone(Stumps()).fit(*load_iris(return_X_y=True))
    assert (model.n_nodes_, model.notes_) == (9, [])
    assert (model.estimator_.max_depth, model.estimators_[0].max_features_) == (1, 4)
