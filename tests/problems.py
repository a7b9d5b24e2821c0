"""Seeded, awkward learning problems: ties, missing values, weights, categories, extreme scales."""

from dataclasses import dataclass

import numpy as np

import weald


@dataclass
class Problem:
    x: np.ndarray
    y: np.ndarray
    sample_weight: np.ndarray | None
    classifies: bool
    parameters: dict
    family: str = "RandomForest"

    def fit(self, **overrides):
        kind = getattr(weald, self.family + ("Classifier" if self.classifies else "Regressor"))
        return kind(**self.parameters | overrides).fit(self.x, self.y, self.sample_weight)


def pick(random, *options):
    return options[random.integers(len(options))]


def _column(random, rows):
    """Values, and whether they are categorical."""
    normal = random.normal(size=rows)
    categorical = random.random() < 0.25
    if categorical:
        values = random.integers(pick(random, 2, 3, 7, 14, 20, 40, 400), size=rows).astype(float)
    else:
        values = pick(
            random,
            normal,
            normal.astype(np.float32).astype(float),
            np.round(normal * pick(random, 1, 10, 100)),
            (normal > 1.5).astype(float),
            np.where(normal > 0.5, normal, 0),
            np.sort(normal),
            np.zeros(rows),
            normal * pick(random, 1e-300, 1e300),
            1e9 + normal * 1e-6,
            np.where(abs(normal) > 2, normal * np.inf, normal),
        )
    return np.where(
        random.random(rows) < pick(random, 0, 0, 0, 0.02, 0.4), np.nan, values
    ), categorical


def _signal(random, x):
    ranks = np.argsort(np.argsort(x, axis=0, kind="stable"), axis=0) / len(x)
    signal = np.sin(ranks * 5) @ random.normal(size=x.shape[1])
    return signal * pick(random, 0, 1, 5) + random.normal(size=len(x))


def _responses(random, x, outputs):
    y = np.column_stack([_signal(random, x) for _ in range(outputs)])
    spike = np.where(np.arange(len(x)) == 0, 1e12, 1)[:, None]
    huge = y / abs(y).max() * 1.7e308
    return pick(random, y, y, np.round(y), y * 1e-10, y * 1e-300, 1e9 + (y > 0), y * spike, huge)


def _classes(random, x, outputs):
    signals = [_signal(random, x) for _ in range(outputs)]
    count = pick(random, 2, 2, 3, 5, 30, 90)
    edges = [np.quantile(one, np.sort(random.random(count - 1))) for one in signals]
    return np.column_stack(list(map(np.digitize, signals, edges)))


def _weights(random, rows):
    weights = pick(
        random,
        random.integers(4, size=rows).astype(float),
        random.integers(1, 500, size=rows).astype(float),
        random.random(rows),
        np.exp(random.normal(size=rows) * 15) * 1e-100,
    )
    weights[0] += weights.max() == 0
    return weights


def random_problem(seed, rows=None):
    random = np.random.default_rng(seed)
    rows = rows or pick(random, 2, 5, 20, 60, 150, 400, 1200)
    columns = [_column(random, rows) for _ in range(pick(random, 1, 2, 4, 7, 11, 36))]
    x = np.column_stack([values for values, _ in columns])
    classifies = random.random() < 0.55
    y = (_classes if classifies else _responses)(random, x, pick(random, 1, 1, 1, 2, 3))
    bootstrap = random.random() < 0.4
    parameters = {
        "n_estimators": 2 if rows < 100 else 1,
        "criterion": pick(random, "gini", "entropy") if classifies else "squared_error",
        "max_features": pick(random, 1, 3, x.shape[1]),
        "max_depth": pick(random, None, None, 3) if rows <= 400 else pick(random, 2, 5),
        "min_samples_split": pick(random, 2, 2, 9),
        "min_samples_leaf": pick(random, 1, 1, 1, 2, max(1, rows // 7)),
        "min_weight_fraction_leaf": pick(random, 0, 0, 0, 0.01, 0.2),
        "bootstrap": bootstrap,
        "categorical_features": [j for j, (_, categorical) in enumerate(columns) if categorical],
        "category_smoothing": pick(random, 0, 5.0),
        "random_state": seed,
    }
    weights = _weights(random, rows) if not bootstrap and random.random() < 0.6 else None
    return Problem(x, y[:, 0] if y.shape[1] == 1 else y, weights, classifies, parameters)


def _growth_options(random, problem):
    columns = problem.x.shape[1]
    options = {
        "max_leaf_nodes": pick(random, None, None, None, 2, 9, 60),
        "ccp_alpha": pick(random, 0, 0, 0, 0.002),
        "min_gain_ratio": pick(random, 0, 0, 0, 0.05),
        "max_bins": pick(random, None, None, None, 2, 20),
        "feature_weights": pick(random, None, None, None, random.random(columns)),
    }
    if random.random() < 0.15:
        options |= {"feature_probability": 0.5, "max_features": None}
    is_ordered = problem.y.ndim == 1 and (not problem.classifies or len(set(problem.y)) == 2)
    if is_ordered and random.random() < 0.4:
        options["monotonic_cst"] = random.integers(-1, 2, columns)
        options["monotonic_cst"][problem.parameters["categorical_features"]] = 0
    return options


def problem_with_every_option(seed, rows=None):
    """These options are beyond the reference learner, so the searches check each other."""
    random = np.random.default_rng([seed, 1])
    problem = random_problem(seed, rows)
    problem.x[random.random(problem.x.shape) < pick(random, 0, 0.7, 0.97)] = 0
    problem.family = pick(random, "RandomForest", "RandomForest", "ExtraTrees")
    problem.parameters |= _growth_options(random, problem) | {"keep_leaves": True}
    problem.parameters["max_depth"] = pick(random, None, None, 6)
    if not problem.classifies:
        criterion = pick(random, "squared_error", "absolute_error", "poisson")
        if criterion == "poisson":
            problem.y = np.maximum(problem.y, 0)
            problem.y[0] += problem.y.max() == 0
        problem.parameters["criterion"] = criterion
    return problem
