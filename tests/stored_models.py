"""The models in fixtures/v1, fixtures/v2, ...: one folder for each released format.

Run this file, once the format is final, to write the folder of the current version. It needs Java,
and R with weald in it. Never write a released version's folder again.
"""

import contextlib
import os
import pickle
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import weald

FIXTURES = Path(__file__).parent / "fixtures"
VERSIONS = sorted(path for path in FIXTURES.iterdir() if path.is_dir())
PREDICTORS = ["size", "kind", "grade", "day"]
GRADES = pd.CategoricalDtype(["low", "fair", "good", "top"], ordered=True)


def read_rows(folder):
    return pd.read_csv(folder / "rows.csv", dtype={"grade": GRADES}, parse_dates=["day"])


def results(model, rows):
    """All that the model can say of its training rows, by the name of the call."""
    offset = {"offset": rows.exposure} if getattr(model, "loss", None) == "poisson" else {}
    calls = {
        "predict": lambda: model.predict(rows, **offset).tolist(),
        "predict_proba": lambda: model.predict_proba(rows),
        "predict_quantiles": lambda: model.predict_quantiles(rows, [0.2, 0.9]),
        "predict_interval": lambda: model.predict_interval(rows, 0.8),
        "oob_quantiles": lambda: model.oob_quantiles(rows, 0.5),
        "forest_weights": lambda: model.forest_weights(rows[:3]).toarray(),
        "estimators_samples_": lambda: np.concatenate(model.estimators_samples_),
        "oob_score_": lambda: model.oob_score_,
        "oob_prediction_": lambda: model.oob_prediction_,
        "oob_decision_function_": lambda: model.oob_decision_function_,
        "feature_importances_": lambda: model.feature_importances_,
        "history_": lambda: model.history_,
    }
    found = {}
    for name, call in calls.items():
        with contextlib.suppress(AttributeError, ValueError):
            found[name] = np.array(call())
    return found


def make_rows():
    random = np.random.default_rng(0)
    size, grade = random.normal(size=60).round(2), random.integers(4, size=60)
    kind = random.choice(["ash", "oak", "érable"], 60)
    signal = size + grade + 2 * (kind == "oak") + random.normal(size=60)
    return pd.DataFrame(
        {
            "size": np.where(np.arange(60) % 9, size, np.nan),
            "kind": ["yew", *kind[1:]],
            "grade": GRADES.categories[grade],
            "day": pd.date_range("2024-02-01", periods=60),
            "y": np.abs(signal).round(2),
            "label": np.array(["few", "some", "many"])[np.digitize(signal, [1, 3])],
            "weight": random.integers(4, 8, size=60) / 4,
            "group": np.arange(60) // 2,
            "exposure": random.normal(size=60).round(1),
        }
    )


def fit_models(rows):
    x, y, label, weights = rows[PREDICTORS], rows.y, rows.label, rows.weight
    tree = {"max_depth": 3, "random_state": 0}
    bagged = {"n_estimators": 25, "oob_score": True, **tree}
    return {
        "default-regressor": weald.RandomForestRegressor(3, **tree).fit(x, y, weights),
        "weighted-regressor": weald.RandomForestRegressor(**bagged, max_samples=40).fit(
            x, y, weights
        ),
        "grouped-classifier": weald.RandomForestClassifier(**bagged).fit(
            x, label, groups=rows.group
        ),
        "balanced-classifier": weald.RandomForestClassifier(3, class_weight="balanced", **tree).fit(
            x, label
        ),
        "merged-regressor": weald.merge(
            weald.ExtraTreesRegressor(2, keep_leaves=True, **tree).fit(x[i::2], y[i::2])
            for i in range(2)
        ),
        "tree-classifier": weald.DecisionTreeClassifier(**tree).fit(x, label),
        "offset-boosted": weald.BoostedTreesRegressor(4, loss="poisson", **tree).fit(
            x, y, offset=rows.exposure, eval_set=(x, y, weights, rows.exposure)
        ),
    }


def write_python(folder, rows):
    models, expected = fit_models(rows), {}
    for name, model in models.items():
        model.save(folder / f"{name}.weald")
        found = results(weald.load(folder / f"{name}.weald"), rows)
        expected |= {f"{name}.{call}": values for call, values in found.items()}
    (folder / "estimators.pickle").write_bytes(pickle.dumps(models, protocol=5))
    np.savez_compressed(folder / "expected.npz", **expected)


def write_spark(folder, rows):
    from pyspark.sql import SparkSession

    from weald import spark

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.Builder().master("local[1]").config("spark.ui.enabled", "false")
    with builder.getOrCreate() as session:
        model = spark.RandomForestRegressor(
            featuresCols=["size", "kind"], labelCol="y", weightCol="weight", numTrees=3, maxDepth=3
        ).fit(session.createDataFrame(rows[["size", "kind", "y", "weight"]]))
        model.save(str(folder / "spark"))
    np.savetxt(folder / "spark.csv", model.to_local().predict(rows))
    for checksum in folder.rglob("*.crc"):
        checksum.unlink()


def current_version():
    with tempfile.NamedTemporaryFile() as file:
        weald.DecisionTreeRegressor().fit([[0]], [0]).save(file.name)
        return struct.unpack_from("<Q", Path(file.name).read_bytes(), 8)[0]


if __name__ == "__main__":
    target = FIXTURES / f"v{current_version()}"
    target.mkdir()
    make_rows().to_csv(target / "rows.csv", index=False)
    write_python(target, read_rows(target))
    subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), target], check=True)
    write_spark(target, read_rows(target))
