"""Each loss against its definition, and a user's own."""

import numpy as np
import pytest
from scipy.special import expit

from boosting_problems import DEFINITIONS, LOSSES, STUMP, classifier, mixed, regressor, softplus

RIDGE, PER_WEIGHT, RATE = 2.0, 0.25, 0.3


def differences(loss, y, raw, step=1e-4):
    """Gradients and curvatures, as rows x scores."""
    moved = [(loss(y, raw + shift), loss(y, raw - shift)) for shift in step * np.eye(raw.shape[1])]
    gradients = [(up - down) / (2 * step) for up, down in moved]
    curvatures = [(up + down - 2 * loss(y, raw)) / step**2 for up, down in moved]
    return np.transpose(gradients), np.transpose(curvatures)


def fisher_information(name, raw):
    scale = softplus(raw[:, 1])
    factors = (1, 2) if name == "gaussian" else (1 / 3, (np.pi**2 + 3) / 9)
    return np.column_stack([1 / scale**2, (expit(raw[:, 1]) / scale) ** 2]) * factors


def best_split(x, gain):
    """The greatest gain, with its column and its left rows."""
    cuts = [(j, x[:, j] <= at) for j in range(x.shape[1]) for at in np.unique(x[:, j])[:-1]]
    return max(((gain(left), j, left) for j, left in cuts), key=lambda found: found[0])


def assert_stump(model, x, gain, leaf):
    best, column, left = best_split(x, gain)
    table = model.tree_table(0)
    assert table["feature"][0] == column
    np.testing.assert_array_equal(x[:, column] <= table["threshold"][0], left)
    assert table["gain"][0] == pytest.approx(best, rel=1e-5)
    np.testing.assert_allclose(
        table["value"][1:], np.reshape([leaf(left), leaf(~left)], (2, -1)), 1e-5
    )


@pytest.fixture(params=["none", "whole", "real"])
def weights(request, random):
    choices = {
        "none": np.ones(30),
        "whole": random.integers(1, 4, 30),
        "real": random.random(30) + 0.5,
    }
    return choices[request.param]


@pytest.mark.parametrize("name", DEFINITIONS)
def test_gains_and_leaves_follow_from_finite_differences(name, weights, random):
    x = random.normal(size=(30, 3))
    y = random.integers(3, size=30) if name == "softmax" else random.uniform(0.05, 0.95, 30)
    offset = random.normal(size=(30, {"softmax": 3, "gaussian": 2, "logistic": 2}.get(name, 1))) / 4
    model = classifier() if name == "softmax" else regressor(loss=name)
    model.set_params(
        **STUMP | {"learning_rate": RATE}, l2_regularization=RIDGE, weight_regularization=PER_WEIGHT
    )
    model.fit(x, y, weights, offset)
    raw = offset + model.base_score_
    g, h = differences(DEFINITIONS[name], y, raw)
    if offset.shape[1] == 2:
        h = fisher_information(name, raw)

    def sums(rows):
        return weights[rows] @ g[rows], weights[rows] @ (h[rows] + PER_WEIGHT) + RIDGE

    def worth(rows):
        return np.sum(sums(rows)[0] ** 2 / sums(rows)[1]) / 2

    assert_stump(
        model,
        x,
        lambda left: worth(left) + worth(~left) - worth(slice(None)),
        lambda rows: -RATE * np.divide(*sums(rows)),
    )
    if offset.shape[1] == 1:
        assert weights @ g[:, 0] == pytest.approx(0, abs=1e-6), (
            "the base score is the best constant"
        )


@pytest.mark.parametrize("power", [2, 1], ids=["credibility_variance", "credibility_std"])
def test_credibility_chooses_the_split_and_not_the_leaf(power, weights, random):
    x, y = random.normal(size=(30, 3)), random.normal(size=30)
    loss = "credibility_variance" if power == 2 else "credibility_std"
    model = regressor(**STUMP, loss=loss, l2_regularization=RIDGE).fit(x, y, weights)
    r = y - np.average(y, weights=weights)

    def worth(rows):
        w = weights[rows]
        mean = np.average(r[rows], weights=w)
        spread = np.sqrt(np.average((r[rows] - mean) ** 2, weights=w))
        credibility = abs(mean) ** power / (abs(mean) ** power + spread**power)
        return credibility * abs(w @ r[rows]) / (1 + RIDGE / w.sum())

    assert_stump(
        model,
        x,
        lambda left: worth(left) + worth(~left) - worth(slice(None)),
        lambda rows: weights[rows] @ r[rows] / (weights[rows].sum() + RIDGE),
    )


@pytest.mark.parametrize("levels", [None, [0.25], [0.2, 0.7]])
def test_quantile_leaves_are_shrunken_quantiles_of_the_residuals(levels, random):
    x, y = random.normal(size=(30, 3)), random.normal(size=30)
    model = regressor(**STUMP, loss="quantile" if levels else "absolute_error", quantiles=levels)
    model.set_params(l2_regularization=RIDGE, weight_regularization=PER_WEIGHT).fit(x, y)
    levels = np.array(levels or [0.5])
    r = y[:, None] - np.quantile(y, levels)
    u = levels - (r < 0)

    def shrink(rows):
        return 1 + PER_WEIGHT + RIDGE / rows.sum()

    def worth(rows):
        return np.abs(u[rows].mean(axis=0) - u.mean(axis=0)).sum() * rows.sum() / shrink(rows)

    assert_stump(
        model,
        x,
        lambda left: worth(left) + worth(~left),
        lambda rows: np.diag(np.quantile(r[rows], levels, axis=0)) / shrink(rows),
    )


def test_absolute_error_estimates_the_median_and_not_the_mean(random):
    x = random.integers(2, size=(2001, 1))
    y = (1 + 3 * x[:, 0]) * random.exponential(size=2001)
    predicted = regressor(100, loss="absolute_error").fit(x, y).predict([[0], [1]])
    np.testing.assert_allclose(predicted, [np.median(y[x[:, 0] == k]) for k in (0, 1)], 0.01)


def test_absolute_error_finds_a_step_when_most_rows_sit_on_the_median():
    x = np.arange(30.0)[:, None]
    y = (x[:, 0] > 9) * 1.0
    np.testing.assert_allclose(
        regressor(100, loss="absolute_error").fit(x, y).predict(x), y, atol=1e-3
    )


def test_quantiles_never_cross_and_cover_their_share(random):
    model = regressor(60, loss="quantile", quantiles=[0.4, 0.5, 0.6])
    model.fit(random.normal(size=(30, 2)), random.normal(size=30))
    new = random.normal(size=(500, 2))
    assert (np.diff(model.predict_raw(new)) < 0).any()
    assert (np.diff(model.predict(new)) >= 0).all()
    x = random.random((4000, 1))
    y = x[:, 0] * random.normal(size=4000)
    model.set_params(quantiles=[0.1, 0.9], max_depth=2).fit(x[:2000], y[:2000])
    np.testing.assert_allclose(
        (y[2000:, None] <= model.predict(x[2000:])).mean(axis=0), [0.1, 0.9], atol=0.03
    )


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("loss", ["gaussian", "logistic"])
def test_likelihoods_find_location_and_scale_in_any_unit(loss, unit, random):
    x = random.integers(2, size=(2000, 1))
    noise = (random.normal if loss == "gaussian" else random.logistic)(size=2000)
    y = unit * (3 * x[:, 0] + (1 + x[:, 0]) * noise)
    model = regressor(80, loss=loss).fit(x, y)
    np.testing.assert_allclose(model.predict([[0], [1]]) / unit, [[0, 1], [3, 2]], atol=0.2)
    assert model.score(x, y) > 0.1


@pytest.mark.parametrize(("base", "step"), [(0, 1e-10), (1e9, 1), (0, 1e100)])
@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "credibility_std"])
def test_a_step_is_found_at_any_scale(loss, base, step):
    x = np.arange(20.0)[:, None]
    high = x[:, 0] > 9
    predicted = regressor(100, loss=loss).fit(x, base + step * high).predict(x)
    np.testing.assert_allclose((predicted - base) / step, high, atol=1e-3)


def test_one_huge_count_does_not_blow_up_a_poisson_fit():
    x, y = np.arange(400.0)[:, None], np.ones(400)
    y[-1] = 1e6
    np.testing.assert_allclose(
        regressor(150, loss="poisson", max_bins=400).fit(x, y).predict(x), y, 0.05
    )


def test_an_offset_of_log_exposure_gives_rates(random):
    x, exposure = random.integers(2, size=(500, 1)), random.uniform(100, 1000, 500)
    y = random.poisson(exposure * (0.01 + 0.04 * x[:, 0]))
    model = regressor(80, loss="poisson").fit(x, y, offset=np.log(exposure))
    rates = [y[x[:, 0] == k].sum() / exposure[x[:, 0] == k].sum() for k in (0, 1)]
    np.testing.assert_allclose(model.predict([[0], [1]], offset=0), rates, 1e-2)
    np.testing.assert_allclose(model.predict(x, np.log(exposure)), model.predict(x, 0) * exposure)


def test_the_links_match_numpy_over_their_range():
    x, y = np.zeros((1200, 1)), np.full(1200, 0.5)
    offset = np.linspace(-600, 600, 1200)
    for loss, link in {"poisson": np.exp, "log_loss": expit}.items():
        model = regressor(1, loss=loss).fit(x, y)
        np.testing.assert_allclose(
            model.predict(x, offset), link(model.predict_raw(x, offset)), 1e-15
        )
    both = np.column_stack([offset, offset])
    model = regressor(1, loss="gaussian").fit(x, offset / 400)
    np.testing.assert_allclose(
        model.predict(x, both)[:, 1], softplus(model.predict_raw(x, both)[:, 1]), 2e-15
    )


def test_tweedie_nears_its_neighbours_at_the_ends_of_its_power():
    x, y = mixed()
    for power, loss, ridge in ((1 + 1e-9, "poisson", 0.5), (2 - 1e-9, "gamma", 1)):
        near = (
            regressor(3, loss="tweedie", tweedie_power=power, l2_regularization=1)
            .fit(x, y)
            .predict(x)
        )
        np.testing.assert_allclose(
            near, regressor(3, loss=loss, l2_regularization=ridge).fit(x, y).predict(x), 1e-6
        )


@pytest.mark.parametrize("loss", LOSSES)
def test_equal_targets_share_the_trees_of_one(loss):
    x, y = mixed(60)
    model = regressor(
        3, loss=loss, max_depth=2, quantiles=[0.3, 0.6] if loss == "quantile" else None
    )
    one = model.fit(x, y).predict(x)
    np.testing.assert_allclose(
        model.fit(x, np.column_stack([y, y])).predict(x), np.stack([one, one], axis=1), 1e-8
    )


def test_several_class_outputs_each_get_their_own_probabilities():
    x, y = mixed()
    labels = np.column_stack([y > 0.5, (3 * y).astype(int)])
    model = classifier(30).fit(x, labels)
    first, second = model.predict_proba(x)
    assert (first.shape, second.shape) == ((400, 2), (400, 3))
    np.testing.assert_allclose([first.sum(axis=1), second.sum(axis=1)], 1)
    np.testing.assert_array_equal(
        model.predict(x), np.column_stack([first.argmax(1), second.argmax(1)])
    )
    assert (model.predict(x) == labels).mean() > 0.85


@pytest.mark.parametrize(
    ("loss", "bad", "words"),
    [
        ("log_loss", 1.5, "needs y from 0 to 1, but row 2 has 1.5"),
        ("poisson", -1, "not negative, but row 2 has -1"),
        ("tweedie", -1, "not negative, but row 2 has -1"),
        ("gamma", 0, "positive, but row 2 has 0"),
        ("squared_error", np.nan, "missing value .* row 2"),
    ],
)
def test_a_target_outside_the_domain_is_refused(loss, bad, words):
    with pytest.raises(ValueError, match=words):
        regressor(loss=loss).fit(np.eye(3), [0.5, 0.5, bad])


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("squared_error", lambda y, raw: (2 * (raw - y), np.full_like(y, 2))),
        ("squared_error", lambda y, raw: (y - raw) ** 2),
        ("poisson", lambda y, raw: [np.exp(raw) - y, np.exp(raw)]),
        ("poisson", lambda y, raw: np.exp(raw) - y * raw),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e5])
def test_a_users_loss_gives_the_model_of_the_same_loss_built_in(name, function, unit):
    x, y = mixed()
    data = x, y * unit, np.arange(400) % 3, np.linspace(0, 0.3, 400)
    settings = {"max_depth": 2, "min_child_weight": 20, "l2_regularization": 1}
    expected = regressor(loss=name, **settings).fit(*data).predict_raw(x, 0)
    np.testing.assert_allclose(
        regressor(loss=function, **settings).fit(*data).predict(x, 0), expected, 1e-4
    )


def test_a_users_loss_serves_classes_and_several_targets():
    x, y = mixed()
    settings = {"max_depth": 2, "min_child_weight": 20}
    labels = np.array(["a", "b", "c"])[(3 * y).astype(int)]
    for target, function in (
        (labels, DEFINITIONS["softmax"]),
        (y > 0.5, lambda y, raw: softplus(raw) - y * raw),
    ):
        own = classifier(loss=function, **settings).fit(x, target).predict_proba(x)
        np.testing.assert_allclose(
            own, classifier(**settings).fit(x, target).predict_proba(x), 1e-4
        )
    both = np.column_stack([y, y**2])
    own = regressor(loss=lambda y, raw: (y - raw) ** 2, **settings).fit(x, both).predict(x)
    np.testing.assert_allclose(own, regressor(**settings).fit(x, both).predict(x), 1e-4)


@pytest.mark.parametrize(
    "function",
    [
        lambda y, raw: np.abs(y - raw),
        lambda y, raw: np.log1p((y - raw) ** 2),
        lambda y, raw: (np.sign(raw - y), 0 * y),
    ],
    ids=["straight", "concave", "no hessian"],
)
def test_a_users_loss_need_not_be_convex(function):
    x, y = mixed()
    assert regressor(60, loss=function).fit(x, 5 * y).score(x, 5 * y) > 0.75


def test_a_users_losses_are_the_metric():
    x, y = mixed()
    held = mixed(100, seed=1)
    model = regressor(
        200, loss=lambda y, raw: (y - raw) ** 4, l2_regularization=0.01, early_stopping_rounds=3
    )
    model.fit(x, y, eval_set=[(x, y), held])
    assert (model.metric_, len(model.history_), model.n_rounds_) == (
        "user",
        2,
        model.history_[1].argmin() + 1,
    )
    assert model.history_[1].min() == pytest.approx(
        np.mean((held[1] - model.predict(held[0])) ** 4)
    )


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (
            lambda y, raw: (y[1:], y[1:]),
            "gradients of shape 399 x 1, and the right shape is 400 x 1",
        ),
        (lambda y, raw: (y, np.ones((400, 2))), "hessians of shape 400 x 2"),
        (lambda y, raw: np.mean((y - raw) ** 2), r"its shape is \(\)"),
        (lambda y, raw: (np.where(y == y[7], np.nan, y), y), "NaN among the gradients, in row 7"),
        (lambda y, raw: np.full(400, np.inf), "infinity among the losses"),
        (lambda y, raw: None, "returned None"),
        (lambda y, raw: ["a"] * 400, "must hold numbers"),
        (lambda y, raw: (raw - y, y * 0 + 1) if raw[0] == 0 else y, "always return"),
        (lambda y, raw: int("mine"), "mine"),
    ],
)
def test_a_faulty_loss_function_is_named_and_the_earlier_fit_stays(function, words):
    x, y = mixed()
    model = regressor(2).fit(x, y)
    before = model.predict(x)
    with pytest.raises(ValueError, match=words):
        model.set_params(loss=function).fit(x, y)
    np.testing.assert_array_equal(model.predict(x), before)
