"""R and Python grow the same forest, to the bit, and each reads the other's file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald

ROWS, TREES = 300, 60
LEVELS = [0.1, 0.5, 0.9]
# rfArb's arguments, and the parameters that mean the same in Python.
OPTIONS = {
    "plain": ("", {}),
    "weights": ("samplingWeight = weights", {}),
    "groups": ("groups = groups, samplingWeight = weights", {}),
    "limits": (
        "nLevel = 5, minLeaf = 3, nSamp = 100, maxLeaf = 9, maxBins = 20",
        {
            "max_depth": 4,
            "min_samples_leaf": 3,
            "max_samples": 100,
            "max_leaf_nodes": 9,
            "max_bins": 20,
        },
    ),
    "draws": (
        "predWeight = 1:5, splitQuant = 1:5 / 8",
        {"feature_weights": [1, 2, 3, 4, 5], "split_quantile": np.arange(1, 6) / 8},
    ),
    "sampler": (
        "sampler = function(tree, nRow) (tree * 7 + (1:200)^2) %% nRow + 1",
        {"sampler": lambda tree, rows: ((tree + 1) * 7 + np.arange(1, 201) ** 2) % rows},
    ),
}


def send(r, name, values):
    """Text goes as UTF-8, and numbers as raw doubles, so that nothing is rounded."""
    from rpy2 import rinterface, robjects

    if values.dtype.kind == "O":
        text = [robjects.NA_Character if pd.isna(value) else value for value in values]
        r.assign(name, rinterface.StrSexpVector(text))
    else:
        r.assign(name, rinterface.FloatSexpVector(values.astype(float).ravel(order="F").tolist()))


def fetch(r, code):
    shape = [
        int(size)
        for size in r(f"value <- {code}; if (is.null(dim(value))) length(value) else dim(value)")
    ]
    return np.array(list(r("replace(as.double(value), is.na(value), NaN)"))).reshape(
        shape, order="F"
    )


def same(r, code, expected):
    np.testing.assert_array_equal(fetch(r, code), expected, err_msg=code)


def predictors(r, random, form):
    numbers = random.normal(size=(ROWS, 5)) * (random.random((ROWS, 5)) < 0.5)
    numbers[random.random(numbers.shape) < 0.05] = np.nan
    send(r, "x", numbers)
    r("x <- matrix(x, ncol = 5)")
    if form == "sparse":
        r("x <- Matrix::Matrix(x, sparse = TRUE)")
        return scipy.sparse.csr_array(numbers), numbers
    if form == "matrix":
        return numbers, numbers
    frame = pd.DataFrame(numbers[:, :3], columns=["a", "b", "größe"])
    frame["kind"] = random.choice(np.array(["érable", "ash", "NA", None]), ROWS)
    frame["site"] = np.char.add("site ", random.integers(40, size=ROWS).astype(str))
    for name in ("kind", "site"):
        send(r, name, frame[name].to_numpy(object))
    r("x <- data.frame(x[, 1:3], kind, factor(site))")
    send(r, "titles", frame.columns.to_numpy(object))
    r("names(x) <- titles")
    return frame, numbers


@dataclass
class Case:
    """The same fit is `forest` in R, with its data as `x` and `y`."""

    model: object
    x: object
    y: np.ndarray


def fit_both(r, form, options, classifies):
    random = np.random.default_rng(0)
    x, numbers = predictors(r, random, form)
    y = np.nansum(numbers[:, :2], axis=1) + random.normal(size=ROWS) / 2
    if classifies:
        y = np.array(["high", "low", "mid"], object)[np.digitize(y, [-0.3, 0.5])]
    weights, groups = random.random(ROWS) + 0.5, random.integers(50, size=ROWS)
    for name, values in {"y": y, "weights": weights, "groups": groups}.items():
        send(r, name, values)
    arguments, parameters = OPTIONS[options]
    common = f"x, y, nTree = {TREES}, predFixed = 2, minNode = 2, minInfo = 0, seed = 7, "
    common += "thinLeaves = FALSE, ctgCensus = 'prob'"
    r(f"forest <- rfArb({', '.join(filter(None, [common, arguments]))})")
    kind = weald.RandomForestClassifier if classifies else weald.RandomForestRegressor
    model = kind(
        TREES, max_features=2, random_state=7, oob_score=True, keep_leaves=True, **parameters
    )
    model.fit(
        x, y, weights if "weights" in arguments else None, groups if "groups" in arguments else None
    )
    return Case(model, x, y)


def assert_same_results(r, case):
    model, x = case.model, case.x
    r("scored <- predict(forest, x, indexing = TRUE, ctgCensus = 'prob')")
    same(r, "scored$indices", model.apply(x))
    same(r, "importance(forest)", model.feature_importances_)
    same(r, "shapValues(forest, x)", model.shap_values(x))
    same(r, "as.matrix(importance(forest, x, y))", np.transpose(model.oob_importance(x, case.y)))
    np.testing.assert_allclose(
        fetch(r, "forestWeight(forest, scored)"), model.forest_weights(x).toarray(), 1e-13
    )
    if hasattr(model, "classes_"):
        same(r, "scored$prob", model.predict_proba(x))
        assert list(r("as.character(scored$yPred)")) == model.predict(x).tolist()
    else:
        same(r, "scored$yPred", model.predict(x))
        same(
            r,
            "predict(forest, x, quantVec = c(0.1, 0.5, 0.9))$qPred",
            model.predict_quantiles(x, LEVELS),
        )
        same(
            r,
            "predict(forest, x, quantVec = c(0.1, 0.5, 0.9), bagging = TRUE)$qPred",
            model.oob_quantiles(x, LEVELS),
        )
        same(r, "predictInterval(forest, x)", model.predict_interval(x))


@pytest.mark.parametrize("classifies", [False, True], ids=["regression", "classification"])
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("form", ["matrix", "frame", "sparse"])
def test_one_seed_gives_one_forest_and_files_cross_over(r, tmp_path, form, options, classifies):
    case = fit_both(r, form, options, classifies)
    model = case.model
    assert_same_results(r, case)
    if classifies:
        same(r, "forest$prediction$prob", model.oob_decision_function_)
        assert 1 - fetch(r, "forest$validation$oobError") == pytest.approx(model.oob_score_)
    else:
        same(r, "forest$prediction$yPred", model.oob_prediction_)
        assert fetch(r, "forest$validation$rsq") == pytest.approx(model.oob_score_)

    r["saveForest"](r["forest"], str(tmp_path / "from-r"))
    loaded = weald.load(tmp_path / "from-r")
    for tree in range(TREES):
        np.testing.assert_equal(loaded.tree_table(tree), model.tree_table(tree))
    assert_same_results(r, Case(loaded, case.x, case.y))
    model.save(tmp_path / "from-python")
    r(f"forest <- loadForest('{tmp_path / 'from-python'}')")
    assert_same_results(r, case)


def test_permutation_tests_agree(r):
    case = fit_both(r, "frame", "plain", classifies=False)
    expected = weald.permutation_test(case.model, case.x, case.y, 5)
    same(r, "permutationTest(forest, x, nPermutations = 5)$nullScores", expected.null_scores)
    same(
        r,
        "permutationTest(forest, x, nPermutations = 5)$importancePValue",
        expected.importance_p_values,
    )


def test_rborists_defaults_have_python_equivalents(r):
    case = fit_both(r, "frame", "plain", classifies=False)
    r(
        "forest <- rfArb(x, y, nTree = 9, predProb = 0.4, regMono = c(1, 0, 0, 0, 0), "
        "criterion = 'absolute_error', seed = 2^40, noValidate = TRUE)"
    )
    model = weald.RandomForestRegressor(
        9,
        feature_probability=0.4,
        min_samples_split=3,
        monotonic_cst=[1, 0, 0, 0, 0],
        criterion="absolute_error",
        random_state=2**40,
    )
    same(r, "predict(forest, x)$yPred", model.fit(case.x, case.y).predict(case.x))


def test_r_reads_what_only_python_can_fit(r, tmp_path):
    case = fit_both(r, "frame", "plain", classifies=False)
    x, y = case.x, np.column_stack([case.y, -case.y])

    def in_r(model):
        model.save(tmp_path / "model")
        r(f"scored <- predict(loadForest('{tmp_path / 'model'}'), x)$yPred")
        return model.predict(x)

    same(r, "scored", in_r(weald.ExtraTreesRegressor(5).fit(x, y)))
    same(
        r,
        "sapply(scored, as.logical)",
        in_r(weald.DecisionTreeClassifier(max_depth=3).fit(x, y > 0)),
    )


def test_blanks_around_a_level_are_passed_over_in_both_languages(r):
    kinds, new = ["ash", "elm", "oak"], [" ash", "elm ", "oak"]
    model = weald.DecisionTreeRegressor().fit(pd.DataFrame({"kind": kinds}), [1, 5, 9])
    assert model.predict(pd.DataFrame({"kind": new})).tolist() == [1, 5, 9]
    r("""
    x <- data.frame(kind = c("ash", "elm", "oak"))
    forest <- rfArb(x, c(1, 5, 9), nTree = 1, nSamp = 3, withRepl = FALSE, minNode = 2,
                    minInfo = 0, noValidate = TRUE)
    """)
    same(r, 'predict(forest, data.frame(kind = c(" ash", "elm ", "oak")))$yPred', [1, 5, 9])
