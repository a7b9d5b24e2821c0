"""Held-out error at default settings on real tables, beside scikit-learn and ranger.

The error is 1 - AUC for two classes, the Brier score for more, and RMSE for numbers.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

from benchmarks.harness import new_parser
from benchmarks.learners import level_codes, run_in_r
from benchmarks.workloads import Data, labelled

SPLITS = 3
FAMILIES = ("RandomForest", "ExtraTrees", "DecisionTree", "BoostedTrees")
NOISE_LEVELS = (100, 1000, None)  # None gives each row a label of its own

# Takes the data, whether it is a regression, and a seed. Returns responses, or the probabilities of
# the classes in the training rows.
Learner = Callable[[Data, bool, int], Any]


def _estimator(module: str, family: str, data: Data, regression: bool, seed: int) -> Any:
    kind = getattr(import_module(module), family + ("Regressor" if regression else "Classifier"))
    model = kind(random_state=seed)
    x, x_test = data.x, data.x_test
    if module != "weald":
        x, x_test = level_codes(x), level_codes(x_test)
        model.set_params(n_jobs=-1)
    model.fit(x, data.y)
    return model.predict(x_test) if regression else model.predict_proba(x_test)


def _ranger(data: Data, regression: bool, _: int) -> Any:
    return run_in_r("ranger-defaults", data, regression).predictions


FORESTS: dict[str, Learner] = {
    "weald": partial(_estimator, "weald", "RandomForest"),
    "sklearn": partial(_estimator, "sklearn.ensemble", "RandomForest"),
    "ranger": _ranger,
}


def held_out_error(learner: Learner, x: Any, y: Any) -> float:
    """The mean over the splits, each of which holds out a quarter of the rows."""
    errors = []
    for seed in range(SPLITS):
        data = Data(*train_test_split(x, y, test_size=0.25, random_state=seed))
        regression = y.dtype.kind == "f"
        predicted = learner(data, regression, seed)
        if regression:
            errors.append(root_mean_squared_error(data.y_test, predicted))
            continue
        probabilities = np.zeros((len(predicted), y.max() + 1))
        probabilities[:, np.unique(data.y)] = predicted
        if y.max() == 1:
            errors.append(1 - roc_auc_score(data.y_test, probabilities[:, 1]))
        else:
            errors.append(np.square(probabilities - np.eye(y.max() + 1)[data.y_test]).sum(1).mean())
    return float(np.mean(errors))


def read_tables(folder: Path, names: list[str] | None) -> Iterator[tuple[str, Any, Any]]:
    """Each table's name, its predictors with text as categories, and floats or class numbers."""
    index = pd.read_csv(folder / "tables" / "index.csv", index_col="name")
    for name, facts in index.loc[names or index.index].iterrows():
        table = pd.read_parquet(folder / "tables" / f"{name}.parquet")
        target = table[facts.target]
        x, classes = labelled(table, facts.target)
        yield name, x, target.to_numpy(float) if facts.task == "regression" else classes


def summarize(title: str, ratios: dict[str, float]) -> None:
    worst = max(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    print(f"{title}: geometric mean {mean:.3f}, worst {ratios[worst]:.3f} ({worst})")


def forests(arguments: argparse.Namespace) -> None:
    print(f"{'':22}" + "".join(f"{learner:>12}" for learner in arguments.learner))
    errors = {}
    for name, x, y in read_tables(arguments.data, arguments.table):
        own = errors[name] = {one: held_out_error(FORESTS[one], x, y) for one in arguments.learner}
        print(f"{name:22}" + "".join(f"{error:12.5g}" for error in own.values()), flush=True)
    first, *peers = arguments.learner
    for peer in peers:
        summarize(f"{first} / {peer}", {name: e[first] / e[peer] for name, e in errors.items()})


def noise(arguments: argparse.Namespace) -> None:
    """The error with an added column of random labels, over the error without."""
    for family in arguments.family:
        print(f"\n{family:22}" + "".join(f"{levels or 'each row':>12}" for levels in NOISE_LEVELS))
        learner = partial(_estimator, "weald", family)
        ratios = {}
        for name, x, y in read_tables(arguments.data, arguments.table):
            clean = held_out_error(learner, x, y)
            print(f"{name:22}", end="")
            for levels in NOISE_LEVELS:
                random = np.random.default_rng(0)
                codes = random.integers(levels, size=len(y)) if levels else np.arange(len(y))
                error = held_out_error(learner, x.assign(noise=pd.Categorical(codes)), y)
                ratios[f"{name}, {levels or len(y)} levels"] = error / clean
                print(f"{error / clean:12.3f}", end="")
            print(flush=True)
        summarize(family, ratios)


PARTS = {"forests": forests, "noise": noise}


def main() -> None:
    parser = new_parser(__doc__, PARTS)
    parser.add_argument("--table", nargs="+", help="names from tables/index.csv")
    parser.add_argument("--learner", nargs="+", choices=FORESTS, default=list(FORESTS))
    parser.add_argument("--family", nargs="+", choices=FAMILIES, default=FAMILIES)
    arguments = parser.parse_args()
    for name in arguments.part:
        PARTS[name](arguments)


if __name__ == "__main__":
    main()
