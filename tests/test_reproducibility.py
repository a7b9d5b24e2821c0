"""One seed gives one forest."""

import hashlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import chisquare

import weald
from learners import every_learner
from problems import problem_with_every_option, random_problem
from reference import randomness


def outputs(model, x):
    predict = getattr(model, "predict_proba", model.predict)
    result = predict(x)
    return np.hstack(result) if isinstance(result, list) else result


def large_problem(seed):
    make = problem_with_every_option if seed >= 20 else random_problem
    problem = make(seed, rows=[300, 3000, 12_000][seed % 3])
    problem.parameters |= {"n_estimators": 3, "max_depth": None, "min_samples_leaf": 1 + seed % 2}
    return problem


@pytest.mark.parametrize("seed", range(45))
def test_threads_and_instruction_sets_change_no_byte(seed, instruction_set, saved, monkeypatch):
    problem = large_problem(seed)
    models = [problem.fit(n_jobs=threads) for threads in (1, 2, 7)]
    results = {(saved(model), outputs(model, problem.x).tobytes()) for model in models}
    monkeypatch.delenv("WEALD_SIMD")
    model = problem.fit()
    assert results == {(saved(model), outputs(model, problem.x).tobytes())}


def test_threads_that_share_large_leaves_change_no_quantile_or_interval(random):
    x, y = random.normal(size=(2000, 3)), random.normal(size=2000)

    def results(threads):
        model = weald.RandomForestRegressor(40, max_depth=3, oob_score=True, random_state=0)
        model.set_params(n_jobs=threads).fit(x, y)
        return model.predict_interval(x).tolist(), model.predict_quantiles(x[:300], 0.3).tolist()

    assert results(1) == results(4)


def test_forests_match_stored_hashes(instruction_set):
    """The data is integer arithmetic, so these hold on every platform. A change breaks seeds."""
    words = np.array([randomness.mix(i) % 1000 for i in range(2000 * 6)]).reshape(-1, 6)
    x = np.where(words % 37 == 0, np.nan, words // [1, 1, 7, 100, 30, 250])
    y = words[:, 0] // 3 + words[:, 3] // 100 * 37 % 200 + words[:, 5]
    shared = {"n_estimators": 5, "random_state": 7, "categorical_features": [3, 4]}
    models = [
        weald.RandomForestRegressor(**shared).fit(x, y / 7, words[:, 1] / 3),
        weald.RandomForestClassifier(**shared).fit(x, y % 2),
        weald.RandomForestClassifier(criterion="entropy", **shared).fit(x, y // 300),
        weald.RandomForestRegressor(**shared).fit(x, y + words[:, 4] // 30 % 5 * 40),
    ]
    hashes = [hashlib.sha256(outputs(model, x).tobytes()).hexdigest()[:16] for model in models]
    assert hashes == [
        "cce27cf436472a80",
        "6925b29e5846c72a",
        "3613ab6f92796dc9",
        "15d30a6564317485",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_a_row_scores_alike_alone_and_in_a_batch(seed):
    problem = large_problem(seed)
    model = problem.fit()
    alone = np.concatenate([outputs(model, problem.x[i : i + 1]) for i in range(40)])
    np.testing.assert_array_equal(alone, outputs(model, problem.x)[:40])


def test_neighbouring_seeds_share_no_tree(random):
    x, y = random.normal(size=(50, 3)), random.normal(size=50)
    models = [weald.RandomForestRegressor(20, random_state=seed).fit(x, y) for seed in (7, 8)]
    assert len({bag.tobytes() for model in models for bag in model.estimators_samples_}) == 40


def test_an_unset_seed_comes_from_numpy_and_is_saved(random, tmp_path):
    x, y = random.normal(size=(50, 3)), random.normal(size=50)
    predictions = []
    for seed in (1, 1, 2):
        np.random.seed(seed)  # noqa: NPY002
        model = weald.RandomForestRegressor(5).fit(x, y)
        predictions.append(model.predict(x).tolist())
    assert predictions[0] == predictions[1] != predictions[2]
    model.save(tmp_path / "model")
    assert weald.load(tmp_path / "model").fit(x, y).predict(x).tolist() == predictions[2]


@pytest.mark.parametrize("columns", [2, 3, 5, 16, 17, 40])
def test_every_predictor_is_drawn_equally_often(columns):
    x = np.tile([[0.0], [1.0]], columns)
    model = weald.RandomForestRegressor(20_000, bootstrap=False, random_state=0).fit(x, [0, 1])
    assert chisquare(model.feature_importances_ * 20_000).pvalue > 1e-3


@pytest.mark.parametrize("columns", [3, 6, 20])
@pytest.mark.heavy
def test_every_pair_of_predictors_is_drawn_equally_often(columns):
    pairs = np.zeros((columns, columns))
    for tree in range(12_000):
        first, second, *_ = randomness.feature_order(randomness.tree_key(0, tree), columns)
        pairs[first, second] += 1
    assert chisquare(pairs[~np.eye(columns, dtype=bool)]).pvalue > 1e-3


@pytest.mark.parametrize(
    "model",
    [weald.RandomForestRegressor(30, oob_score=True), weald.BoostedTreesRegressor(10)],
    ids=["forest", "boosting"],
)
def test_concurrent_callers_get_the_serial_answers(model, random):
    """The shared copy is fresh, so that anything lazy in it is first asked for by all at once."""
    x = random.normal(size=(200, 3))
    shared = pickle.loads(pickle.dumps(model.fit(x, x.sum(axis=1))))
    calls = [
        call for call in ("predict_interval", "shap_values", "predict") if hasattr(model, call)
    ]

    def one_by_one(call):
        return np.concatenate([getattr(shared, call)(row[None]) for row in x[:16]])

    with ThreadPoolExecutor(8) as pool:
        for call in calls:
            for answers in pool.map(one_by_one, [call] * 8):
                np.testing.assert_array_equal(answers, getattr(model, call)(x[:16]))


@every_learner
def test_concurrent_callers_may_each_fit(learner, random):
    x = random.normal(size=(8, 20, 3))

    def predictions(own):
        return learner.regressor().fit(own, own[:, 0]).predict(own + 0.1)

    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_array_equal(list(pool.map(predictions, x)), list(map(predictions, x)))


@pytest.mark.parametrize("seed", range(80))
def test_a_batch_that_repays_packed_trees_reaches_the_same_leaves(seed, random):
    """Values on a threshold or a step from it differ only past a float's precision."""
    problem = random_problem(seed, rows=150)
    model = problem.fit(n_estimators=4)
    rows = problem.x[random.integers(150, size=4000)]
    if seed % 2:
        rows[random.random(rows.shape) < 0.05] = np.nan
    table = model.tree_table(0)
    for i, node in enumerate(np.flatnonzero(abs(table["threshold"]) < 1e308)):
        threshold = table["threshold"][node]
        near = np.nextafter(threshold, [-np.inf, threshold, np.inf])
        rows[i * 24 : i * 24 + 24, table["feature"][node]] = np.tile(near, 8)
    with np.errstate(over="ignore"):
        rows = rows.astype(np.float32) if seed % 3 == 0 else rows
    few_at_a_time = np.vstack([model.apply(part) for part in np.split(rows, 500)])
    np.testing.assert_array_equal(model.apply(rows), few_at_a_time)
