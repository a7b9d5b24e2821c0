"""Each library's forest, set up alike: the same trees, candidates and threads, at full depth."""

import logging
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from benchmarks.harness import REPEAT_SECONDS, UnsupportedError, best
from benchmarks.workloads import Data, Workload

R_PEERS = ("ranger", "Rborist", "randomForest")
MOST_CELLS = {"randomForest": 400_000}  # it has one thread, and would take too long


@dataclass
class Run:
    """Seconds to fit and to predict, and the held-out predictions or class probabilities."""

    fit: float
    predict: float
    predictions: Any


def _is_labelled(column: Any) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def level_codes(x: Any) -> Any:
    """For libraries without categorical splits. The recoding is not timed."""
    if not isinstance(x, pd.DataFrame):
        return x
    coded = x.apply(lambda c: c.astype("category").cat.codes if _is_labelled(c) else c)
    return coded.to_numpy(np.float32)


def _estimator(module: str, workload: Workload, data: Data, threads: int) -> Run:
    x, x_test = data.x, data.x_test
    if module != "weald":
        x, x_test = level_codes(x), level_codes(x_test)
    if module in ("snapml", "sklearnex.ensemble") and (issparse(x) or np.isnan(x).any()):
        raise UnsupportedError("no sparse input or missing values")
    kind = workload.family + ("Regressor" if workload.regression else "Classifier")
    if not hasattr(import_module(module), kind):
        raise UnsupportedError(f"no {kind}")
    model = getattr(import_module(module), kind)(
        n_estimators=workload.trees,
        max_features=workload.candidates(x.shape[1]),
        n_jobs=threads,
        random_state=1,
        **workload.parameters,
    )
    fit, _ = best(lambda: model.fit(x, data.y, data.weights), REPEAT_SECONDS)
    predict = model.predict if workload.regression else model.predict_proba
    return Run(fit, *best(lambda: predict(x_test)))


def _refuse_parameters(workload: Workload) -> None:
    if workload.parameters or workload.family != "RandomForest":
        raise UnsupportedError("the workload has scikit-learn's parameters")


def _ydf(workload: Workload, data: Data, threads: int) -> Run:
    ydf = import_module("ydf")
    ydf.verbose(0)
    logging.disable(logging.WARNING)
    if issparse(data.x) or data.x.shape[1] > 10_000:
        raise UnsupportedError("sparse or too wide")
    _refuse_parameters(workload)

    def columns(x: Any) -> dict[str, Any]:
        if isinstance(x, pd.DataFrame):
            return {c: x[c].to_numpy(str if _is_labelled(x[c]) else None) for c in x}
        return {"x": x}

    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.REGRESSION if workload.regression else ydf.Task.CLASSIFICATION,
        num_trees=workload.trees,
        num_candidate_attributes=workload.candidates(data.x.shape[1]),
        max_depth=-1,
        min_examples=1,
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=threads,
    )
    train, test = columns(data.x) | {"y": data.y}, columns(data.x_test)
    fit, model = best(lambda: learner.train(train), REPEAT_SECONDS)
    predict, result = best(lambda: model.predict(test, num_threads=threads))
    if not workload.regression:
        result = np.column_stack([1 - result, result]) if result.ndim == 1 else result
        result = result[:, np.argsort([int(label) for label in model.label_classes()])]
    return Run(fit, predict, result)


def run_in_r(learner: str, data: Data, regression: bool, *settings: int) -> Run:
    """`learner` is one of learners.R. `settings` are its trees, candidates and threads."""
    x = pd.concat([pd.DataFrame(data.x), pd.DataFrame(data.x_test)])
    factors = [j + 1 for j, name in enumerate(x) if _is_labelled(x[name])]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        level_codes(x).T.astype(np.float64).tofile(folder / "x")
        data.y.astype(np.float64).tofile(folder / "y")
        arguments = [learner, name, *(settings or (0, 0, 0)), x.shape[1], int(regression), *factors]
        script = Path(__file__).with_name("learners.R")
        ended = subprocess.run(
            ["Rscript", script, *map(str, arguments)], capture_output=True, text=True
        )
        if ended.returncode:
            raise UnsupportedError(" ".join(ended.stderr.split())[:100])
        fit, predict = np.fromfile(folder / "seconds")
        result = np.fromfile(folder / "predictions").reshape(-1, len(data.y_test)).T
    return Run(fit, predict, result[:, 0] if regression else result)


def _in_r(package: str, workload: Workload, data: Data, threads: int) -> Run:
    if issparse(data.x) or np.prod(data.x.shape) > MOST_CELLS.get(package, 50_000_000):
        raise UnsupportedError("sparse or too large")
    _refuse_parameters(workload)
    candidates = workload.candidates(data.x.shape[1])
    return run_in_r(package, data, workload.regression, workload.trees, candidates, threads)


LEARNERS: dict[str, Callable[[Workload, Data, int], Run]] = {
    "weald": partial(_estimator, "weald"),
    "onedal": partial(_estimator, "sklearnex.ensemble"),
    "snapml": partial(_estimator, "snapml"),
    "sklearn": partial(_estimator, "sklearn.ensemble"),
    "ydf": _ydf,
    "weald-r": partial(_in_r, "weald"),
    **{package: partial(_in_r, package) for package in R_PEERS},
}
