"""Treelite and ONNX Runtime predict what weald does."""

import json
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import treelite

import weald
from problems import random_problem

# The runtimes must agree on unknown levels too.
pytestmark = pytest.mark.filterwarnings("ignore:column .* has levels that the model does not know")


def by_treelite(model, matrix):
    found = treelite.gtil.predict(model.to_treelite(), matrix, nthread=1)
    counts = [len(labels) for labels in model._classes]
    if not counts:
        return found[:, :, 0]
    if found.shape[2] == 1 and counts[0] == 2:
        found = np.concatenate([1 - found, found], axis=2)
    return np.hstack([found[:, output, :count] for output, count in enumerate(counts)])


def run_onnx(model, matrix):
    exported = model.to_onnx()
    onnx.checker.check_model(exported, full_check=True)
    return onnxruntime.InferenceSession(exported.SerializeToString()).run(None, {"X": matrix})


def by_onnx(model, matrix):
    return run_onnx(model, matrix)[0]


def assert_same(runtime, model, x):
    expected = model._predict(x)
    found = runtime(model, model.to_matrix(x))
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9 * np.abs(expected).max())


def around_thresholds(model, x, random):
    """Rows of x with one value on a threshold, or a step to either side, and one missing."""
    table = model.tree_table(0)
    numeric = np.flatnonzero(abs(table["threshold"]) < 1e308)[:50]
    rows = x[random.integers(len(x), size=(3, len(numeric)))]
    for i, towards in enumerate((-np.inf, table["threshold"][numeric], np.inf)):
        moved = np.nextafter(table["threshold"][numeric], towards)
        rows[i, np.arange(len(numeric)), table["feature"][numeric]] = moved
    holed = np.where(random.random(x.shape) < 0.3, np.nan, x)
    return np.vstack([x, *rows, holed, x + 1000])


RUNTIMES = pytest.mark.parametrize("runtime", [by_treelite, by_onnx])


@RUNTIMES
@pytest.mark.parametrize("seed", range(60))
def test_forests_on_awkward_data_and_on_their_thresholds(runtime, seed, random):
    problem = random_problem(seed, rows=80)
    if not problem.classifies:
        problem.y = np.clip(problem.y, -1e300, 1e300)  # the runtimes' sums would overflow
    model = problem.fit(n_estimators=3)
    rows = around_thresholds(model, problem.x, random)
    assert_same(runtime, model, rows)
    np.testing.assert_array_equal(runtime(model, rows), runtime(model, model.to_matrix(rows)))


@RUNTIMES
@pytest.mark.parametrize("seed", range(10))
def test_trees_of_categories_alone(runtime, seed):
    random = np.random.default_rng(seed)
    x = np.where(random.random((60, 2)) < 0.15, np.nan, random.integers(4 * seed + 3, size=(60, 2)))
    model = weald.RandomForestClassifier(20, categorical_features=[0, 1], random_state=seed)
    assert_same(runtime, model.fit(x, random.integers(5, size=60)), np.vstack([x, x[:, ::-1]]))


@pytest.fixture
def towns(random):
    x = pd.DataFrame({"town": random.choice(["ash", "1", "é<", None], 200), "age": range(200)})
    return x, np.where(x.town == "ash", "yes", random.choice(["no", "perhaps"], 200))


@RUNTIMES
def test_text_levels_go_by_their_codes(runtime, towns):
    x, y = towns
    model = weald.RandomForestClassifier(5).fit(x, y)
    assert sorted(model.category_codes_[0].values()) == [0, 1, 2]
    assert_same(runtime, model, pd.concat([x, x.assign(town="unknown")]))


def test_onnx_gives_labels_and_describes_its_input(towns):
    x, y = towns
    for labels in (y, y == "yes", np.unique(y, return_inverse=True)[1] * 10):
        model = weald.DecisionTreeClassifier(max_depth=2).fit(x, labels)
        np.testing.assert_array_equal(run_onnx(model, model.to_matrix(x))[1], model.predict(x))
    facts = {one.key: json.loads(one.value) for one in model.to_onnx().metadata_props}
    assert facts["feature_names"] == ["town", "age"]
    assert facts["categories"] == {"0": model.category_codes_[0]}


def test_levels_that_treelite_lacks_are_refused_and_onnx_takes_them():
    x, y = np.array([[-1.0], [0.5], [2], [np.nan]]), [1, 2, 4, 8]
    model = weald.DecisionTreeRegressor(categorical_features=[0]).fit(x, y)
    with pytest.raises(ValueError, match="column 0 has the level -1"):
        model.to_treelite()
    np.testing.assert_array_equal(by_onnx(model, x)[:, 0], y)
    assert_same(by_onnx, model, np.array([[7.0], [-1]]))


def boosted(loss, random):
    x = np.column_stack([random.normal(size=(200, 2)), random.integers(6, size=200)])
    x[random.random(x.shape) < 0.1] = np.nan
    y = np.exp(np.nan_to_num(x[:, 0]) + (x[:, 2] == 3))
    options = {"n_estimators": 6, "categorical_features": [2], "bagging_size": 2, "subsample": 0.7}
    if isinstance(loss, int):
        return weald.BoostedTreesClassifier(**options).fit(
            x, np.minimum(y, loss - 1).astype(int)
        ), x
    if loss == "quantile":
        options["quantiles"] = [0.45, 0.5, 0.55]
    y = {"log_loss": y / y.max(), "squared_error": np.column_stack([y, -y])}.get(loss, y)
    return weald.BoostedTreesRegressor(loss=loss, **options).fit(x, y), x


@RUNTIMES
@pytest.mark.parametrize(
    "loss", ["squared_error", "poisson", "log_loss", "gaussian", "quantile", 2, 4]
)
def test_boosted_models(runtime, loss, random):
    model, x = boosted(loss, random)
    if runtime is by_treelite and loss in ("gaussian", "quantile"):
        with pytest.raises(ValueError, match="Treelite cannot express"):
            model.to_treelite()
    elif runtime is by_treelite and loss == 4:  # its softmax is in single precision
        rows = around_thresholds(model, x, random)
        scores = treelite.gtil.predict(model.to_treelite(), rows, pred_margin=True)
        np.testing.assert_allclose(scores[:, 0], model.predict_raw(rows), rtol=1e-9)
        np.testing.assert_allclose(by_treelite(model, rows), model.predict_proba(rows), rtol=1e-6)
    else:
        assert_same(runtime, model, around_thresholds(model, x, random))


@pytest.mark.parametrize(
    ("module", "extra", "call"),
    [
        ("treelite", "export", lambda model: model.to_treelite()),
        ("onnx", "export", lambda model: model.to_onnx()),
        ("matplotlib.pyplot", "plot", lambda model: weald.plot.tree(model)),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, module, extra, call):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"weald's '{extra}' extra"):
        call(weald.DecisionTreeRegressor().fit([[0], [1]], [0, 1]))


def test_importing_weald_loads_no_extra():
    script = "import sys; from weald import *; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "weald" in loaded
    assert not {"matplotlib", "onnx", "treelite", "pyspark", "cupy"} & set(loaded)
