"""LDA and PLS axes are cross-fitted, and so flatter no error, posterior or interval."""

import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from sklearn.cross_decomposition import PLSRegression

from reference.randomness import GAMMA, mix
from weald import abc

same, close = np.testing.assert_array_equal, np.testing.assert_allclose


def folds_of(stats):
    def fold(row):
        state = 0
        for value in row:
            state = mix(state + GAMMA) ^ value
        return mix(state) % 5

    return np.array(list(map(fold, (stats + 0.0).view(np.uint64).tolist())))


@pytest.fixture(params=[(600, 170), (700, 40)], ids=["sums redone", "sums kept"])
def table(request, random):
    """Models, a parameter and statistics; and those again with the sum of three and a constant, all
    on very different scales. 170 take several panels of the factorisation."""
    rows, width = request.param
    models, theta = random.choice(3, rows, p=[0.5, 0.3, 0.2]), random.uniform(1, 3, rows)
    signals = np.column_stack([theta, models == 1, models == 2, random.normal(size=(rows, 3))])
    stats = signals @ random.normal(size=(6, width)) + random.normal(size=(rows, width))
    awkward = np.column_stack([stats, stats[:, :3].sum(axis=1), np.full(rows, 0.1)])
    return models, theta, stats, awkward * 10.0 ** random.integers(-100, 100, width + 2)


def test_each_folds_lda_axes_are_those_of_the_other_folds(table):
    models, _, stats, awkward = table
    found, folds = abc.model_choice(awkward, models, awkward[:9], 1), folds_of(awkward)
    same(found.observed_axes, found.axes[:9])
    centred = stats - np.mean([stats[models == k].mean(axis=0) for k in range(3)], axis=0)
    expected, mixtures = np.empty_like(found.axes), None
    for fold in range(5):
        x, y = stats[folds != fold], models[folds != fold]
        means = np.array([x[y == k].mean(axis=0) for k in range(3)])
        within = (x - means[y]).T @ (x - means[y]) / (len(x) - 3)
        offsets = means - means.mean(axis=0)
        directions = np.linalg.solve(within, offsets.T)
        if mixtures is None:
            mixtures = scipy.linalg.eigh(offsets @ directions)[1][:, :0:-1]
        weights = directions @ mixtures
        weights /= np.sqrt(np.diag(weights.T @ within @ weights))
        expected[folds == fold] = centred[folds == fold] @ weights
    close(found.axes * np.sign(found.axes[0] * expected[0]), expected, atol=1e-7)
    backwards = abc.model_choice(awkward[::-1], models[::-1], awkward[0], 1)
    close(abs(backwards.axes[::-1]), abs(found.axes), atol=1e-7)


def test_each_folds_pls_axes_are_scikit_learns_on_the_other_folds(table):
    _, theta, stats, awkward = table
    stats, folds = np.column_stack([stats, stats[:, :3].sum(axis=1)]), folds_of(awkward)
    found = abc.estimate(awkward, theta, awkward[:9], n_estimators=1, pls_share=0.99)
    count = found.axes.shape[1]
    same(found.observed_axes, found.axes[:9])
    for fold in range(5):
        x, y = stats[folds != fold], theta[folds != fold]
        reference = PLSRegression(count).fit(x, y)
        weights = reference.x_rotations_ * np.sign(reference.y_loadings_)
        scaled = (stats[folds == fold] - stats.mean(axis=0)) / x.std(axis=0, ddof=1)
        close(found.axes[folds == fold], scaled @ weights, atol=1e-7)


def test_the_number_of_pls_axes_comes_from_all_simulations(table):
    _, theta, stats, awkward = table
    found, elbow, every, least = (
        abc.estimate(awkward, theta, awkward[0], n_estimators=1, pls_share=share)
        for share in (0.99, 0, 1, 1e-9)
    )
    summed = np.column_stack([stats, stats[:, :3].sum(axis=1)])
    reference = PLSRegression(found.axes.shape[1] + 1).fit(summed, theta)
    explained = np.cumsum(np.corrcoef(theta, reference.x_scores_.T)[0, 1:] ** 2)
    close(found.pls_explained, explained[:-1])
    residuals = np.linalg.lstsq(np.column_stack([stats, np.ones(len(stats))]), theta)[1]
    assert explained[-2] <= 0.99 * (1 - residuals[0] / len(stats) / theta.var()) < explained[-1]
    first = abs(reference.x_weights_[:, 0])
    weights = [abs(found.pls_weights[f"S{i + 1}"]) for i in range(awkward.shape[1])]
    close(weights, [*first / first.sum(), 0])
    assert len(first) // 10 <= elbow.axes.shape[1] < every.axes.shape[1]
    assert least.axes.shape == (len(stats), 1)


@pytest.mark.parametrize("width", [250, 900])
def test_noise_gives_the_errors_of_guessing(width, random):
    """The bounds are about three standard errors of 800 simulations."""
    stats, observed = random.normal(size=(800, width)), random.normal(size=(60, width))
    choice = abc.model_choice(stats, np.arange(800) % 2, observed, 40, max_features=60)
    assert choice.prior_error == pytest.approx(0.5, abs=0.06)
    assert choice.posterior_probability.mean() == pytest.approx(0.5, abs=0.06)
    found = abc.estimate(stats, random.random(800), observed, n_estimators=60, max_features=60)
    assert 1 < found.errors.prior["mean_mse"] / found.values.var() < 1.15
    assert np.mean(found.quantiles[:, 2] - found.quantiles[:, 0]) == pytest.approx(0.9, abs=0.05)


def test_equal_statistics_get_equal_scores_whatever_their_labels(random):
    """Leave-one-out scores would give each label away here, and the error would be 0."""
    patterns = random.integers(64, size=2000)
    stats = patterns[:, None] >> np.arange(6) & 1
    found = abc.model_choice(stats, random.integers(2, size=2000), stats[0], 30)
    assert len(np.unique(found.axes)) == 64
    assert found.prior_error == pytest.approx(0.5, abs=0.04)


def test_axes_still_find_a_signal_that_no_one_statistic_shows(random):
    models, shared = random.integers(3, size=1500), 10 * random.normal(size=(1500, 1))
    stats = shared + random.normal(size=(1500, 30)) + models[:, None] * np.resize([0.5, -0.5], 30)
    with_axes, without = (
        abc.model_choice(stats, models, stats[0], 60, lda, max_features=15) for lda in (True, False)
    )
    least = 4 / 3 * scipy.stats.norm.cdf(-(30**0.5) / 4)  # Bayes's error
    assert with_axes.prior_error == pytest.approx(least, abs=0.03)
    assert without.prior_error > 2 * least


def test_a_model_of_one_simulation_leaves_the_others_their_axis(random):
    models = np.r_[np.arange(400) % 2, 2]
    stats = random.normal(size=(401, 4)) + 3 * models[:, None] * [1, 0, 0, 0]
    axes = abc.model_choice(stats, models, stats[0], 1).axes
    assert np.isfinite(axes).all()
    assert max(abs(np.corrcoef(axis, models)[0, 1]) for axis in axes.T) > 0.6
