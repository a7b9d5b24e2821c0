"""Boosting in any unit of the weights and of y, and with steps that could overshoot."""

from functools import partial

import numpy as np
import pytest
from sklearn.metrics import log_loss

from boosting_problems import DEFINITIONS, LOSSES, classifier, mixed, regressor

# Large leaves, so that no two splits tie and rounding decides nothing.
shallow = partial(regressor, 8, max_depth=2)


@pytest.mark.parametrize("even", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_unit_of_real_weights_changes_nothing(loss, even, random):
    x, y = mixed(1100)
    weights = np.ones(1100) if even else random.uniform(0.2, 3, 1100)
    expected = shallow(loss=loss).fit(x, y, weights).predict(x)
    for unit in (1 / weights.sum(), 3e-250, 7e13, 1e300):
        model = shallow(loss=loss).fit(x, y, weights * unit)
        np.testing.assert_allclose(model.predict(x), expected, 1e-6)


@pytest.mark.parametrize("heavy", [3e8, 1e9 + 0.5])
def test_one_huge_weight_leaves_the_other_rows_their_fit(heavy, random):
    x = random.random((1000, 1))
    y, weights = np.sin(20 * x[:, 0]), np.ones(1000)
    weights[x.argmax()] = heavy
    assert regressor(60).fit(x, y, weights).score(x, y) > 0.98


@pytest.mark.parametrize("loss", [name for name in LOSSES if name != "log_loss"])
def test_the_unit_of_y_changes_nothing(loss):
    x, y = mixed()
    # Softplus is the exponential for small scales, and straight for large ones.
    bases = (1e-12, 1e12) if loss in ("gaussian", "logistic") else (1, 1)
    for base, units in zip(bases, ([1e-14, 1e-170, 1e-250], [1e14, 1e170, 1e250]), strict=True):
        expected = shallow(loss=loss).fit(x, y * base).predict(x) / base
        for unit in units:
            np.testing.assert_allclose(
                shallow(loss=loss).fit(x, y * unit).predict(x) / unit, expected, 1e-6
            )


def test_a_response_near_the_largest_double_is_fitted():
    predicted = regressor(100).fit(np.eye(3), [0.5, 0.5, 1.7e308]).predict(np.eye(3))
    np.testing.assert_allclose(predicted / 1.7e308, [0, 0, 1], atol=1e-3)


@pytest.mark.parametrize("loss", ["log_loss", lambda y, raw: np.exp(raw) - y * raw])
def test_small_rates_are_learned_by_other_losses_too(loss):
    x, y = mixed()
    raw = regressor(60, loss=loss).fit(x, y * 1e-7).predict_raw(x)
    assert np.std(np.exp(raw) * 1e7 - y) < 0.45 * y.std()


def test_a_users_loss_with_a_kink_is_differentiated_in_the_unit_of_y():
    x, y = mixed()
    model = regressor(60, loss=lambda y, raw: np.maximum(0.8 * (y - raw), 0.2 * (raw - y)))
    assert np.mean(y * 1e-7 <= model.fit(x, y * 1e-7).predict(x)) == pytest.approx(0.8, abs=0.07)
    assert model.score(x, y * 1e-7) > 0.5


@pytest.mark.parametrize("metric", ["squared_error", "rmse"])
def test_early_stopping_keeps_the_same_round_in_any_unit(metric):
    (x, y), (x_held, y_held) = mixed(), mixed(100, seed=1)
    model = regressor(200, metric=metric, max_depth=2, learning_rate=0.4, early_stopping_rounds=4)
    units = (1, 2.0**-700, 2.0**600)
    rounds = [model.fit(x, y * u, eval_set=(x_held, y_held * u)).n_rounds_ for u in units]
    assert 5 < rounds[0] == rounds[1] == rounds[2] < 200


@pytest.mark.parametrize("class_weight", ["balanced", {"low": 0.5, "top": 7}])
def test_the_metric_weighs_classes_as_the_fit_does(class_weight, random):
    x, y = mixed(600)
    labels = np.array(["low", "mid", "top"])[np.digitize(y, [0.5, 0.85])]
    weights = random.random(600)
    names, position = np.unique(labels, return_inverse=True)
    factors = np.array([0.5, 1, 7])
    if class_weight == "balanced":
        factors = 1 / np.bincount(position[:400], weights[:400])
    sets = [np.arange(400, 600), 400 + np.flatnonzero(labels[400:] != "low")]
    model = classifier(3, class_weight=class_weight)
    model.fit(
        x[:400],
        labels[:400],
        weights[:400],
        eval_set=[(x.iloc[rows], labels[rows], weights[rows]) for rows in sets],
    )
    chances, weights = model.predict_proba(x), weights * factors[position]
    expected = [
        log_loss(labels[rows], chances[rows], sample_weight=weights[rows], labels=names)
        for rows in sets
    ]
    np.testing.assert_allclose(model.history_[:, -1], expected)


def assert_falls(losses):
    assert np.diff(losses).max() <= 1e-9 * abs(losses[0])
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("ridge", [None, 0])
@pytest.mark.parametrize("name", ["log_loss", "softmax", "poisson", "gamma", "tweedie"])
def test_no_round_raises_a_built_in_loss(name, ridge, random):
    x = random.normal(size=(500, 3))
    y = np.exp(3 * x[:, 0] + 2 * random.normal(size=500))
    if name in ("log_loss", "softmax"):
        y = np.digitize(y, [300] if name == "log_loss" else [0.001, 0.1, 1, 10, 300, 3000])
    model = classifier(25) if name == "softmax" else regressor(25, loss=name)
    model.set_params(learning_rate=1, l2_regularization=ridge, max_depth=3).fit(x, y)
    stages = [model.predict_raw(x, n_rounds=n).reshape(500, -1) for n in range(26)]
    assert_falls([DEFINITIONS[name](y, raw).mean() for raw in stages])


@pytest.mark.parametrize("loss", ["gaussian", "logistic"])
def test_a_large_scale_never_steps_through_zero(loss, random):
    x = random.random((1000, 3))
    y = 1e9 * (x[:, 0] + np.exp(5 * x[:, 1]) * random.normal(size=1000))
    model = regressor(60, loss=loss, learning_rate=1, metric=loss).fit(x, y)
    assert_falls(model.history_[0])


def huber(error):
    return np.where(np.abs(error) < 1, error**2 / 2, np.abs(error) - 0.5)


# Each is a function of raw - y, with its first two derivatives.
ROBUST = {
    "pseudo-Huber": (
        lambda e: np.sqrt(1 + e**2) - 1,
        lambda e: (e / np.sqrt(1 + e**2), (1 + e**2) ** -1.5),
    ),
    "log-cosh": (
        lambda e: np.logaddexp(e, -e) - np.log(2),
        lambda e: (np.tanh(e), 1 - np.tanh(e) ** 2),
    ),
    "Huber": (huber, lambda e: (np.clip(e, -1, 1), 1.0 * (np.abs(e) < 1))),
}


@pytest.mark.parametrize("derivatives", [False, True])
@pytest.mark.parametrize(("unit", "rate"), [(20, 0.1), (500, 0.1), (20, 1)])
@pytest.mark.parametrize("name", ROBUST)
def test_no_round_raises_a_users_convex_loss(name, unit, rate, derivatives, random):
    x = random.random((400, 2))
    y = unit * (x[:, 0] + (x[:, 1] > 0.5)) + random.normal(size=400)
    function = ROBUST[name][derivatives]
    model = regressor(50, loss=lambda y, raw: function(raw - y), learning_rate=rate).fit(x, y)
    assert_falls([ROBUST[name][0](model.predict(x, n_rounds=n) - y).mean() for n in range(51)])
    assert model.score(x, y) > 0.97


def test_a_step_out_of_the_domain_is_shortened_and_constraints_still_hold(random):
    x = np.sort(random.random((300, 1)), axis=0)
    y = 1 + 30 * x[:, 0] ** 4 * random.exponential(size=300)

    def poisson_without_a_link(y, raw):
        mean = np.where(raw >= 0, raw + 1, np.nan)
        return 1 - y / mean, y / mean**2

    model = regressor(10, loss=poisson_without_a_link, learning_rate=1, monotonic_cst=[1])
    predicted = model.fit(x, y).predict(x)
    assert predicted.min() >= 0 <= np.diff(predicted).min()
    assert np.ptp(predicted) > 10
