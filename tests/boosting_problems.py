"""Data, and each loss by its definition, for the tests of boosting."""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

import weald

# One round of one split, which takes the whole step.
STUMP = {"n_estimators": 1, "learning_rate": 1, "max_depth": 1, "min_child_weight": 0}


def softplus(raw):
    return np.logaddexp(0, raw)


def gaussian(y, raw):
    scale = softplus(raw[:, 1])
    return np.log(scale) + ((y - raw[:, 0]) / scale) ** 2 / 2 + np.log(2 * np.pi) / 2


def logistic(y, raw):
    scale = softplus(raw[:, 1])
    z = (y - raw[:, 0]) / scale
    return np.log(scale) + z + 2 * softplus(-z)


def softmax(y, raw):
    return logsumexp(raw, axis=1) - raw[np.arange(len(y)), y.astype(int)]


# Each row's loss, from rows x raw scores.
DEFINITIONS = {
    "squared_error": lambda y, raw: (y - raw[:, 0]) ** 2,
    "log_loss": lambda y, raw: softplus(raw[:, 0]) - y * raw[:, 0],
    "poisson": lambda y, raw: np.exp(raw[:, 0]) - y * raw[:, 0],
    "gamma": lambda y, raw: 2 * (raw[:, 0] + y * np.exp(-raw[:, 0])),
    "tweedie": lambda y, raw: 4 * (np.exp(raw[:, 0] / 2) + y * np.exp(-raw[:, 0] / 2)),
    "gaussian": gaussian,
    "logistic": logistic,
    "softmax": softmax,
}
LOSSES = [
    *(name for name in DEFINITIONS if name != "softmax"),
    "absolute_error",
    "quantile",
    "credibility_variance",
    "credibility_std",
]


def regressor(n_estimators=10, **parameters):
    return weald.BoostedTreesRegressor(n_estimators, **{"random_state": 0} | parameters)


def classifier(n_estimators=10, **parameters):
    return weald.BoostedTreesClassifier(n_estimators, **{"random_state": 0} | parameters)


def mixed(rows=400, seed=0):
    """Numbers, missing values and categories, and a response between 0 and 1."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 3))
    kind = random.integers(5, size=rows)
    signal = numbers[:, 0] - numbers[:, 1] ** 2 / 2 + kind % 2 + random.normal(size=rows) / 2
    numbers[random.random(numbers.shape) < 0.05] = np.nan
    x = pd.DataFrame(numbers, columns=["a", "b", "c"])
    x["kind"] = np.array(["ash", "elm", "fir", "oak", None], object)[kind]
    return x, 1 / (1 + np.exp(-signal))


def wide_and_lopsided(rows):
    """Columns of every storage: bytes, more than 256 levels, and many that are mostly zero."""
    x, y = mixed(rows)
    random = np.random.default_rng(1)
    x["site"] = pd.Categorical(random.integers(300, size=rows))
    for i in range(9):
        x[f"rare{i}"] = random.integers(1, 4, rows) * (random.random(rows) < 0.1)
    return x, np.clip(y + (x["site"].cat.codes % 3) / 10 - x["rare0"] / 10, 0.01, 0.99).to_numpy()


# Between them, every layout of a cell and every way to grow.
VARIANTS = {
    "plain": (lambda **more: regressor(4, **more), lambda y: y),
    "deep": (lambda **more: regressor(2, max_depth=None, min_child_weight=3, **more), lambda y: y),
    "two classes": (
        lambda **more: classifier(4, subsample=0.7, colsample=0.6, bagging_size=2, **more),
        lambda y: y > 0.5,
    ),
    "real weights": (
        lambda **more: classifier(3, class_weight="balanced", **more),
        lambda y: y > 0.7,
    ),
    "5 classes": (lambda **more: classifier(2, **more), lambda y: (5 * y).astype(int)),
    "9 classes": (lambda **more: classifier(1, **more), lambda y: (9 * y).astype(int)),
    "oblivious": (
        lambda **more: regressor(4, loss="gaussian", tree_type="oblivious", **more),
        lambda y: y,
    ),
    "quantiles": (
        lambda **more: regressor(3, loss="quantile", quantiles=[0.2, 0.7], **more),
        lambda y: y,
    ),
    "credibility": (
        lambda **more: regressor(3, loss="credibility_std", max_bins=600, **more),
        lambda y: y,
    ),
}
