"""The permutation test's p-values are uniform without a signal, and small with one."""

import numpy as np
import pytest

import weald

Regressor, Classifier = weald.RandomForestRegressor, weald.RandomForestClassifier


def grouped(random, sizes, slope=0):
    groups = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = random.normal(size=(len(sizes), 2))[groups] + random.normal(size=(len(groups), 2)) / 4
    y = random.normal(size=len(sizes))[groups] + random.normal(size=len(groups)) / 2
    return x, y + slope * x[:, 0], {"groups": groups}


def unequal_groups(random):
    return grouped(random, random.geometric(0.2, 14))


def classes_in_groups(random):
    x, y, data = unequal_groups(random)
    return x, y > np.median(y), data


def weights_from_x(random):
    x = random.normal(size=(60, 2))
    return x, random.normal(size=60), {"sample_weight": np.exp(1.5 * x[:, 0])}


def weights_from_y(random):
    y = random.normal(size=60)
    return random.normal(size=(60, 2)), y, {"sample_weight": np.exp(y)}


def masked_rows(random):
    kept = np.arange(60) % 6 > 0
    y = np.where(kept, random.normal(size=60), -999)
    return random.normal(size=(60, 2)), y, {"sample_weight": kept}


def balancing_sampler(random):
    y = random.permutation(60) < 15

    def sampler(*_):
        return np.r_[random.choice(np.flatnonzero(y), 10), random.choice(np.flatnonzero(~y), 10)]

    return random.normal(size=(60, 2)), y, {"sampler": sampler}


def p_values(x, y, data, permutations=9):
    model = (Classifier if y.dtype == bool else Regressor)(12, sampler=data.pop("sampler", None))
    found = weald.permutation_test(model.set_params(n_jobs=1), x, y, permutations, **data)
    return [found.p_value, *found.importance_p_values]


def assert_uniform(found):
    """On 0.1, 0.2, ... 1. The bounds are 3.5 standard errors of 120 tests."""
    np.testing.assert_allclose(np.mean(found, axis=0), 0.55, atol=0.092)
    np.testing.assert_allclose(np.mean(np.less(found, 0.15), axis=0), 0.1, atol=0.096)
    assert np.std(found, axis=0).max() < 0.33


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore:the p-values hold")
@pytest.mark.parametrize(
    "problem",
    [
        pytest.param(lambda random: grouped(random, [5] * 12), id="equal_groups"),
        unequal_groups,
        classes_in_groups,
        weights_from_x,
        weights_from_y,
        masked_rows,
        balancing_sampler,
    ],
)
def test_no_signal_gives_uniform_p_values(problem, random):
    assert_uniform([p_values(*problem(random)) for _ in range(120)])


@pytest.mark.heavy
def test_useless_predictors_stay_uniform_beside_a_strong_one(random):
    tables = random.normal(size=(120, 60, 4))
    assert_uniform([p_values(x[:, :3], 4 * x[:, 0] + x[:, 3], {})[2:] for x in tables])


def test_weaker_predictors_are_found_beside_a_dominant_one(random):
    x = random.uniform(-1, 1, (500, 5))
    y = 12 * x[:, 4] + 3 * x[:, 2] ** 2 + 1.5 * x[:, 0] + random.normal(size=500) / 2
    found = weald.permutation_test(Regressor(40), x, y, 19)
    assert found.importance_p_values[[0, 2, 4]].tolist() == [0.05] * 3


def test_a_signal_is_found_across_groups_and_within_them(random):
    assert p_values(*grouped(random, np.arange(1, 25), slope=3), 19)[:2] == [0.05] * 2
    groups, visit = np.divmod(np.arange(200), 8)
    y = visit + random.normal(size=25)[groups]
    assert p_values(visit[:, None], y, {"groups": groups}, 19) == [0.05] * 2


def test_a_balanced_forest_gets_p_values_though_its_score_would_be_biased(random):
    x = random.normal(size=(400, 3))
    y = x[:, 1] + random.normal(size=400) / 3 > 1.2
    with pytest.warns(UserWarning, match="p-values hold, but the score is NaN.*every bag"):
        found = weald.permutation_test(Classifier(40, class_weight="balanced"), x, y, 19)
    assert np.isnan(found.score)
    assert found.p_value == found.importance_p_values[1] == 0.05
