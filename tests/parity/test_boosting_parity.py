"""R and Python boost the same trees, to the bit, and each reads the other's file."""

import numpy as np
import pytest
from test_parity import ROWS, fetch, predictors, same, send

import weald

# The target, boostArb's arguments, and the parameters that mean the same in Python.
CASES = {
    "defaults": ("y", "", {}),
    "limits": (
        "y",
        "learningRate = 0.3, maxDepth = 0, maxBins = 20, l2Regularization = 3, minGain = 0.01, "
        "weightRegularization = 0.2, minChildWeight = 4, categorySmoothing = 5",
        {
            "learning_rate": 0.3,
            "max_depth": None,
            "max_bins": 20,
            "l2_regularization": 3,
            "min_gain": 0.01,
            "weight_regularization": 0.2,
            "min_child_weight": 4,
            "category_smoothing": 5,
        },
    ),
    "bagged": (
        "classes",
        "subsample = 0.6, colsample = 0.5, baggingSize = 2, "
        "classWeight = 'balance', metric = 'error'",
        {
            "subsample": 0.6,
            "colsample": 0.5,
            "bagging_size": 2,
            "class_weight": "balanced",
            "metric": "error",
        },
    ),
    "oblivious": (
        "pair",
        "treeType = 'oblivious', regMono = c(1, 0, 0, 0, 0)",
        {"tree_type": "oblivious", "monotonic_cst": [1, 0, 0, 0, 0]},
    ),
    "stopped": (
        "y",
        "earlyStoppingRounds = 2, earlyStoppingTolerance = 0.01",
        {"early_stopping_rounds": 2, "early_stopping_tolerance": 0.01},
    ),
    "targets": ("targets", "loss = 'gaussian'", {"loss": "gaussian"}),
    "quantiles": (
        "y",
        "loss = 'quantile', quantVec = c(0.2, 0.8)",
        {"loss": "quantile", "quantiles": [0.2, 0.8]},
    ),
    "tweedie": (
        "y",
        "loss = 'tweedie', tweediePower = 1.2",
        {"loss": "tweedie", "tweedie_power": 1.2},
    ),
    "own gradients": (
        "y",
        "loss = function(y, raw) list((raw - y) * y, y)",
        {"loss": lambda y, raw: ((raw - y) * y, y)},
    ),
    "own losses": (
        "targets",
        "loss = function(y, raw) sqrt(1 + (y - raw)^2)",
        {"loss": lambda y, raw: np.sqrt(1 + (y - raw) ** 2)},
    ),
} | {
    loss: ("y", f"loss = '{loss}'", {"loss": loss})
    for loss in (
        "log_loss",
        "poisson",
        "gamma",
        "absolute_error",
        "logistic",
        "credibility_variance",
        "credibility_std",
    )
}


def fit_both(r, form, case, device="cpu"):
    """The same fit is `model` in R, with its data as `x` and `offset`."""
    random = np.random.default_rng(0)
    x, numbers = predictors(r, random, form)
    name, arguments, parameters = CASES[case]
    y = 1 / (1 + np.exp(random.normal(size=ROWS) - np.nansum(numbers[:, :2], axis=1)))
    labels = np.array(["high", "low", "mid"], object)
    y = {
        "y": y,
        "targets": np.column_stack([y, y**2]),
        "classes": labels[(3 * y).astype(int)],
        "pair": labels[(2 * y).astype(int)],
    }[name]
    scores = 3 if name == "classes" else y.ndim
    scores *= 2 if parameters.get("loss") in ("gaussian", "logistic", "quantile") else 1
    weights, offset = random.random(ROWS) + 0.5, random.normal(size=(ROWS, scores)) / 9
    for title, values in {"y": y, "weights": weights, "offset": offset}.items():
        send(r, title, values)
    r(f"offset <- matrix(offset, {ROWS})" + (f"; y <- matrix(y, {ROWS})" if y.ndim == 2 else ""))
    common = f"x, y, nTree = 8, seed = 7, weights = weights, offset = offset, device = '{device}', "
    common += "evalSet = list(x = x, y = y, offset = offset)"
    r(f"model <- boostArb({', '.join(filter(None, [common, arguments]))})")
    kind = weald.BoostedTreesClassifier if y.dtype == object else weald.BoostedTreesRegressor
    model = kind(8, random_state=7, **parameters).fit(x, y, weights, offset, (x, y, None, offset))
    return model, x, offset


def assert_same_results(r, model, x, offset):
    r("scored <- predict(model, x, offset, indexing = TRUE)")
    same(r, "scored$indices", model.apply(x))
    same(r, "scored$raw", model.predict_raw(x, offset))
    same(r, "predict(model, x, 0, 1:2)[[2]]$raw", model.predict_raw(x, 0, 2))
    same(r, "t(model$history)", model.history_)
    same(r, "importance(model)", model.feature_importances_)
    same(r, "shapValues(model, x[1:5, ])", model.shap_values(x[:5]))
    if hasattr(model, "classes_"):
        same(r, "scored$prob", model.predict_proba(x, offset))
        assert list(r("as.character(scored$yPred)")) == model.predict(x, offset).tolist()
    else:
        np.testing.assert_array_equal(
            fetch(r, "scored$yPred").ravel(), model.predict(x, offset).ravel()
        )


@pytest.mark.parametrize(
    ("form", "case"),
    [*(("frame", case) for case in CASES), ("matrix", "bagged"), ("sparse", "bagged")],
)
def test_one_seed_gives_one_boosted_model_and_files_cross_over(r, tmp_path, form, case):
    model, x, offset = fit_both(r, form, case)
    assert_same_results(r, model, x, offset)
    r["saveForest"](r["model"], str(tmp_path / "from-r"))
    model.save(tmp_path / "from-python")
    r(f"model <- loadForest('{tmp_path / 'from-python'}')")
    assert_same_results(r, weald.load(tmp_path / "from-r"), x, offset)


@pytest.mark.parametrize("case", ["defaults", "bagged", "oblivious", "quantiles"])
def test_r_on_the_gpu_gives_pythons_trees_on_the_cpu(r, gpu, case):
    assert_same_results(r, *fit_both(r, "frame", case, "cuda"))
