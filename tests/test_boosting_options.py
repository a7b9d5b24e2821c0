"""What each option of boosting does: sampling, tree shapes, constraints, evaluation and rounds."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.utils.estimator_checks import parametrize_with_checks

import weald
from boosting_problems import DEFINITIONS, LOSSES, STUMP, classifier, mixed, regressor


@parametrize_with_checks([regressor(20, learning_rate=0.3), classifier(10)])
def test_estimator_checks(estimator, check):
    check(estimator)


def tables(model):
    return [model.tree_table(i) for i in range(model.n_rounds_ * model.bagging_size)]


def test_a_deep_tree_is_the_exact_one_when_bins_are_enough(random):
    """This covers the subtraction of siblings and both sides for missing values."""
    x, y = random.normal(size=(300, 4)), random.normal(size=300)
    x[random.random(x.shape) < 0.1] = np.nan
    model = regressor(
        1, learning_rate=1, max_depth=6, max_bins=300, l2_regularization=0, min_child_weight=4
    )
    exact = weald.DecisionTreeRegressor(max_depth=6, min_samples_leaf=4).fit(x, y)
    np.testing.assert_allclose(model.fit(x, y).predict(x), exact.predict(x), atol=1e-12)


@pytest.mark.parametrize("max_depth", [3, 9])
@pytest.mark.parametrize("tree_type", ["binary", "oblivious"])
def test_training_sees_the_scores_that_prediction_gives(tree_type, max_depth):
    """Rows that a tree did not sample go by their bins in training, and by value afterwards."""
    x, y = mixed(1500)
    seen = []

    def loss(y, raw):
        seen.append(raw)
        return raw - y, np.ones_like(y)

    model = regressor(6, loss=loss, subsample=0.3, max_bins=20, bagging_size=2, max_depth=max_depth)
    model.set_params(tree_type=tree_type, min_child_weight=1, l2_regularization=0).fit(x, y)
    np.testing.assert_array_equal(seen[-1], model.predict(x))


def test_bagged_trees_share_their_gradients_and_are_averaged():
    x, y = mixed()
    alike = regressor(3, bagging_size=4).fit(x, y)
    np.testing.assert_allclose(alike.predict(x), regressor(3).fit(x, y).predict(x))
    drawn = regressor(1, bagging_size=30, subsample=0.3, colsample=0.5).fit(x, y)
    sizes = [table["weight"][0] for table in tables(drawn)]
    used = [frozenset(table["feature"]) - {-1} for table in tables(drawn)]
    assert drawn.apply(x).shape == (400, 30)
    assert np.mean(sizes) == pytest.approx(120, abs=6)
    assert (len(set(sizes)) > 10, max(map(len, used)), len(set(used)) > 4) == (True, 2, True)


def test_constant_columns_are_never_drawn(random):
    x = np.zeros((50, 31))
    x[:, 17] = y = random.normal(size=50)
    assert {table["feature"][0] for table in tables(regressor(colsample=0.01).fit(x, y))} == {17}


def test_limits_on_depth_weight_gain_and_bins_hold():
    x, y = mixed()
    for table in tables(regressor(max_depth=4, min_child_weight=15, min_gain=0.05).fit(x, y)):
        assert table["depth"].max() <= 4
        assert table["weight"].min() >= 15
        assert np.nanmin(table["gain"]) > 0.05
    assert min(table["weight"].min() for table in tables(regressor().fit(x, y))) == 1
    assert min(table["weight"].min() for table in tables(regressor().fit(x, y, 100))) == 100
    assert (
        min(table["weight"].min() for table in tables(regressor(max_depth=8).fit(*mixed(3000))))
        == 6
    )
    coarse = tables(regressor(max_bins=4).fit(x[["a"]].fillna(0), y))
    assert len({at for table in coarse for at in table["threshold"] if at == at}) == 3


def test_smoothing_keeps_a_rare_level_from_the_end_of_the_order():
    x = np.repeat(["low", "rare", "high"], [100, 1, 100])[:, None]
    y = np.repeat([0.0, -20, 2], [100, 1, 100])
    fits = [regressor(**STUMP, category_smoothing=rows).fit(x, y) for rows in (0, 1000)]
    assert [model.tree_table(0)["weight"].min() for model in fits] == [1, 100]


def test_many_levels_are_halved_only_if_they_differ_by_more_than_chance(random):
    x, noise = np.arange(2000)[:, None] % 100, random.normal(size=2000)

    def levels_apart(y, **parameters):
        model = regressor(**STUMP, categorical_features=[0], **parameters).fit(x, y)
        return len(model.tree_table(0)["left_levels"][0])

    assert levels_apart(noise) == 0
    assert levels_apart(noise, category_smoothing=0) > 20
    assert levels_apart(noise + x[:, 0] % 2) > 40


def test_an_oblivious_tree_takes_each_levels_best_summed_gain(random):
    x, y = random.integers(6, size=(200, 4)), random.normal(size=200)
    table = regressor(1, max_depth=3, tree_type="oblivious").fit(x, y).tree_table(0)
    nodes = [np.full(200, True)]

    def worth(rows):
        return 2 * (y[rows] - y.mean()).sum() ** 2 / (2 * rows.sum() + 1) if rows.any() else -np.inf

    def gain(cut):
        left = x[:, cut[0]] <= cut[1]
        return sum(worth(rows & left) + worth(rows & ~left) - worth(rows) for rows in nodes)

    for depth in range(3):
        best = max(((column, at + 0.5) for column in range(4) for at in range(5)), key=gain)
        level = table["depth"] == depth
        assert (
            list(zip(table["feature"][level], table["threshold"][level], strict=True))
            == [best] * 2**depth
        )
        assert table["gain"][level].sum() == pytest.approx(gain(best), rel=1e-6)
        nodes = [
            rows & side
            for rows in nodes
            for side in (x[:, best[0]] <= best[1], x[:, best[0]] > best[1])
        ]


@pytest.mark.parametrize("tree_type", ["binary", "oblivious"])
@pytest.mark.parametrize("loss", [*LOSSES, "classes"])
def test_monotone_constraints_hold_for_the_whole_model(loss, tree_type, random):
    x, y = random.random((80, 3)), random.uniform(0.1, 0.9, 80)
    x[:8, 0] = np.nan
    model = classifier(20) if loss == "classes" else regressor(20, loss=loss)
    model.set_params(
        monotonic_cst=[1, -1, 0], tree_type=tree_type, subsample=0.8, learning_rate=0.3
    )
    if loss == "quantile":
        model.set_params(quantiles=[0.2, 0.5, 0.8])
    model.fit(x, y > 0.5 if loss == "classes" else y)
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 12)] * 3, indexing="ij"), axis=-1).reshape(
        -1, 3
    )
    values = model.decision_function(grid) if loss == "classes" else model.predict(grid)
    values = values.reshape(12, 12, 12, -1)[..., : 1 if loss in ("gaussian", "logistic") else None]
    assert np.diff(values, axis=0).min() >= 0 < np.diff(values, axis=0).max()
    assert np.diff(values, axis=1).max() <= 0 > np.diff(values, axis=1).min()
    assert np.diff(values, axis=2).min() < 0 < np.diff(values, axis=2).max()


def deviance(power):
    return lambda y, p, sample_weight: metrics.mean_tweedie_deviance(
        y, p, sample_weight=sample_weight, power=power
    )


def pinball(y, p, sample_weight):
    return np.mean(
        [
            metrics.mean_pinball_loss(y, p[:, i], sample_weight=sample_weight, alpha=at)
            for i, at in enumerate([0.2, 0.7])
        ]
    )


def likelihood(name):
    def mean(y, p, sample_weight):
        return np.average(
            DEFINITIONS[name](y, np.column_stack([p[:, 0], np.log(np.expm1(p[:, 1]))])),
            weights=sample_weight,
        )

    return mean


def cross_entropy(y, p, sample_weight):
    return -np.average(y * np.log(p) + (1 - y) * np.log(1 - p), weights=sample_weight)


@pytest.mark.parametrize(
    ("parameters", "name", "expected"),
    [
        ({}, "squared_error", metrics.mean_squared_error),
        ({"metric": "rmse"}, "rmse", metrics.root_mean_squared_error),
        ({"loss": "credibility_std"}, "absolute_error", metrics.mean_absolute_error),
        ({"loss": "log_loss"}, "log_loss", cross_entropy),
        ({"loss": "poisson"}, "poisson", deviance(1)),
        ({"loss": "gamma"}, "gamma", deviance(2)),
        ({"loss": "tweedie", "tweedie_power": 1.3}, "tweedie", deviance(1.3)),
        ({"loss": "quantile", "quantiles": [0.2, 0.7]}, "quantile", pinball),
        ({"loss": "gaussian"}, "gaussian", likelihood("gaussian")),
        ({"loss": "logistic"}, "logistic", likelihood("logistic")),
        (
            {"loss": "gaussian", "metric": "rmse"},
            "rmse",
            lambda y, p, **w: metrics.root_mean_squared_error(y, p[:, 0], **w),
        ),
    ],
)
def test_the_history_holds_each_rounds_metric_with_every_bagged_tree(
    parameters, name, expected, random
):
    (x, y), (x_held, y_held), weights = mixed(), mixed(100, seed=1), random.random(100)
    model = regressor(4, bagging_size=3, subsample=0.5, **parameters)
    model.fit(x, y, eval_set=(x_held[x_held.columns[::-1]], y_held, weights))
    stages = [expected(y_held, p, sample_weight=weights) for p in model.staged_predict(x_held)]
    assert model.metric_ == name
    np.testing.assert_allclose(model.history_, [stages], 1e-10)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        (None, metrics.log_loss),
        ("error", lambda y, p, **w: metrics.zero_one_loss(y, p > 0.5, **w)),
        ("auc", metrics.roc_auc_score),
        ("gini", lambda y, p, **w: 2 * metrics.roc_auc_score(y, p, **w) - 1),
    ],
)
def test_metrics_of_classes_and_the_direction_that_is_better(metric, expected, random):
    (x, y), (x_held, y_held), weights = mixed(), mixed(100, seed=1), random.integers(3, size=100)
    model = classifier(30, metric=metric, max_depth=2, early_stopping_rounds=30)
    model.fit(x, y > 0.5, eval_set=[(x_held, y_held > 0.5, weights)])
    best = (np.max if metric in ("auc", "gini") else np.min)(model.history_)
    assert best == pytest.approx(
        expected(y_held > 0.5, model.predict_proba(x_held)[:, 1], sample_weight=weights)
    )


def test_held_out_classes_are_matched_by_label_and_offsets_are_used(random):
    x, y = mixed()
    labels, offset = np.array(["a", "b", "c"])[(3 * y).astype(int)], random.normal(size=(400, 3))
    held = labels != "a"
    model = classifier(3).fit(x, labels, None, offset, (x[held], labels[held], None, offset[held]))
    expected = metrics.log_loss(
        labels[held], model.predict_proba(x[held], offset[held]), labels=model.classes_
    )
    assert model.history_[0, -1] == pytest.approx(expected)
    with pytest.raises(ValueError, match="class 'a', which the training rows lack"):
        model.fit(x[held], labels[held], eval_set=(x, labels))


def test_a_metric_alone_scores_the_training_rows():
    x, y = mixed()
    model = regressor(metric="absolute_error").fit(x, y)
    assert model.history_[0, -1] == pytest.approx(np.abs(y - model.predict(x)).mean())


def test_early_stopping_keeps_the_best_round_and_patience_never_hurts():
    (x, y), (x_held, y_held) = mixed(100), mixed(100, seed=1)
    errors = []
    for patience in (5, 200):
        model = regressor(
            150, early_stopping_rounds=patience, bagging_size=2, subsample=0.8, learning_rate=0.3
        )
        model.fit(x, y, eval_set=[(x, y), (x_held, y_held)])
        history = model.history_[1]
        assert model.n_rounds_ == history.argmin() + 1 == model.apply(x).shape[1] / 2
        assert len(history) == min(150, model.n_rounds_ + patience) > model.n_rounds_
        errors.append(metrics.mean_squared_error(y_held, model.predict(x_held)))
        assert errors[-1] == pytest.approx(history.min())
    assert errors[1] <= errors[0]
    model.set_params(early_stopping_rounds=2, early_stopping_tolerance=1).fit(x, y, eval_set=(x, y))
    assert model.history_.shape == (1, 3)


def test_stages_are_the_models_of_fewer_rounds():
    x, y = mixed()
    labels = (3 * y).astype(int)
    model = classifier(4, bagging_size=2, subsample=0.5).fit(x, labels)
    stages = list(model.staged_predict_proba(x))
    shorter = classifier(2, bagging_size=2, subsample=0.5).fit(x, labels)
    np.testing.assert_array_equal(stages[1], shorter.predict_proba(x))
    np.testing.assert_array_equal(stages[1], model.predict_proba(x, n_rounds=2))
    np.testing.assert_array_equal(list(model.staged_predict(x)), np.argmax(stages, axis=-1))
    np.testing.assert_allclose(model.predict_proba(x, n_rounds=0)[0], np.bincount(labels) / 400)
    with pytest.raises(ValueError, match="n_rounds must be from 0 to 4; got 5"):
        model.predict(x, n_rounds=5)


def test_verbose_counts_the_rounds(capsys):
    for loss in ("squared_error", lambda y, raw: (y - raw) ** 2):
        regressor(7, loss=loss, verbose=1).fit(*mixed(50))
        assert "7/7" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("parameters", "arguments", "words"),
    [
        ({"loss": "mse"}, {}, "loss must be one of 'squared_error'"),
        ({"learning_rate": 0}, {}, "learning_rate must be above 0"),
        ({"learning_rate": 1e300, "n_estimators": 3}, {}, "overflowed in round 2"),
        ({"subsample": 0}, {}, "subsample must be above 0"),
        ({"colsample": 1.5}, {}, "colsample must be a number from 0 to 1"),
        ({"max_depth": 0}, {}, "max_depth must be an integer from 1"),
        ({"n_estimators": 10**6, "bagging_size": 11}, {}, "the limit is 10000000"),
        ({"tree_type": "flat"}, {}, "tree_type must be one of"),
        ({"quantiles": 0.3}, {}, "unless loss is 'quantile'"),
        ({"loss": "quantile", "quantiles": [0.6, 0.4]}, {}, "increasing levels"),
        ({"tweedie_power": 1.2}, {}, "unless loss is 'tweedie'"),
        ({"metric": "auc"}, {}, "metric must be one of"),
        ({"monotonic_cst": {"kind": 1}}, {}, "categorical and so has no order"),
        ({"early_stopping_rounds": 3}, {}, "needs held-out rows in eval_set"),
        ({"early_stopping_tolerance": 0.1}, {}, "needs early_stopping_rounds"),
        ({}, {"offset": np.zeros(3)}, "offset has 3 rows, but X has 50"),
        ({"loss": "gaussian"}, {"offset": np.zeros(50)}, "each row has 2 raw score"),
        ({}, {"offset": np.full(50, np.nan)}, "offset must be finite; row 0"),
        ({}, {"offset": np.zeros(50), "eval_set": mixed(9)}, "eval_set needs one too"),
        ({}, {"eval_set": mixed(9)[0]}, r"eval_set must be \(X, y\)"),
        ({}, {"eval_set": (np.zeros((9, 2)), np.zeros(9))}, "evaluation rows, X has 2 features"),
        ({}, {"eval_set": (mixed(9)[0], np.zeros(8))}, "X has 9 rows, but y has 8"),
        ({"loss": "gamma"}, {"eval_set": (mixed(9)[0], np.zeros(9))}, "metric 'gamma' needs y"),
        ({"metric": "gini"}, {"eval_set": (mixed(9)[0], np.zeros(9))}, "more than one value"),
        ({}, {"sample_weight": [1] * 49 + [np.nan]}, "row 49 has a missing value"),
        ({}, {"sample_weight": np.zeros(50)}, "every row has weight zero"),
    ],
)
def test_settings_that_cannot_work_are_refused(parameters, arguments, words):
    with pytest.raises(ValueError, match=words):
        regressor().set_params(**parameters).fit(*mixed(50), **arguments)


def test_classes_refuse_other_losses_and_constraints_on_more_than_two():
    with pytest.raises(ValueError, match="'log_loss' or a function"):
        classifier(loss="poisson").fit(np.eye(3), [0, 1, 2])
    with pytest.raises(ValueError, match="monotonic_cst needs two classes"):
        classifier(monotonic_cst=[1, 0, 0]).fit(np.eye(3), [0, 1, 2])
