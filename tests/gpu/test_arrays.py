"""CuPy arrays in, and CuPy arrays out."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pretend_cupy
import weald
from problems import random_problem

BOOSTED_PREDICTIONS = [
    *("predict", "predict_raw", "predict_proba", "predict_log_proba", "decision_function"),
    *("staged_predict", "staged_predict_proba"),
]


def assert_same_model(first, second):
    assert pickle.dumps(first._model) == pickle.dumps(second._model)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i1", "i2", "i4", "i8", "u1", "u8", "?", "f2"])
@pytest.mark.parametrize("order", "CF")
def test_any_type_and_layout_fits_as_its_copy_on_the_host(cupy, random, dtype, order):
    x = np.asarray(
        random.integers(100, size=(300, 8)) * (random.random((300, 8)) < 0.7), dtype, order
    )
    y, weights = random.normal(size=150), random.random(150)
    view = np.s_[::-2, 1::3]
    model = weald.RandomForestRegressor(3, random_state=0, device="cuda")
    model.fit(cupy.asarray(x)[view], cupy.asarray(y), cupy.asarray(weights))
    expected = weald.RandomForestRegressor(3, random_state=0).fit(x[view], y, weights)
    assert_same_model(model, expected)
    predicted = model.predict(cupy.asarray(x)[view])
    assert isinstance(predicted, cupy.ndarray)
    np.testing.assert_array_equal(predicted.get(), expected.predict(x[view]))


@pytest.mark.parametrize("seed", range(60))
def test_predictions_equal_the_cpus(cupy, seed):
    problem = random_problem(seed)
    categorical = problem.parameters["categorical_features"] if seed % 4 == 0 else []
    model = problem.fit(categorical_features=categorical, n_estimators=5, max_depth=3)
    for call in ("predict", "predict_proba") if problem.classifies else ("predict",):
        found, expected = (getattr(model, call)(x) for x in (cupy.asarray(problem.x), problem.x))
        found = [one.get() for one in found] if isinstance(found, list) else found.get()
        np.testing.assert_equal(found, expected)


def test_x_makes_no_trip_through_the_host(host_back_end, cupy, random, monkeypatch):
    monkeypatch.delattr(pretend_cupy.ndarray, "get")
    x = cupy.asarray(random.normal(size=(50, 3)))
    model = weald.RandomForestRegressor(3, device="cuda").fit(x, random.normal(size=50))
    assert model.predict(x).shape == (50,)


@pytest.mark.parametrize("shape", [(3000, 4), (40, 70_000)])
def test_the_hosts_copy_of_a_large_x_passes_for_the_training_rows(cupy, random, shape):
    x, y = random.integers(3, size=shape, dtype=np.int8), random.normal(size=shape[0])
    model = weald.RandomForestRegressor(1, max_depth=1, max_features=1, device="cuda")
    model.fit(cupy.asarray(x)[::-1], y).oob_curve(x[::-1], y)
    with pytest.raises(ValueError, match="X differs"):
        model.oob_curve(x, y)


@pytest.mark.parametrize(
    "options",
    [{"device": "cpu"}, {"max_bins": 4}, {"oob_score": True}, {"categorical_features": [1]}],
)
def test_what_needs_the_host_gets_a_copy(cupy, random, options):
    x, y = random.integers(9, size=(80, 3)), random.choice(["no", "yes"], 80)
    options = {"n_estimators": 40, "random_state": 0, "device": "cuda"} | options
    model = weald.RandomForestClassifier(**options).fit(cupy.asarray(x), y)
    expected = weald.RandomForestClassifier(**options | {"device": "cpu"}).fit(x, y)
    assert_same_model(model, expected)
    np.testing.assert_array_equal(model.predict(cupy.asarray(x)), expected.predict(x))
    np.testing.assert_array_equal(model.shap_values(cupy.asarray(x)), expected.shap_values(x))
    assert model.score(cupy.asarray(x), y) == expected.score(x, y)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("kind", [weald.BoostedTreesRegressor, weald.BoostedTreesClassifier])
def test_a_boosted_model_answers_as_for_the_copy_on_the_host(cupy, random, kind, device):
    x = random.integers(9, size=(160, 3))
    data = [x, x.sum(axis=1) % 2, random.random(160) + 0.5, random.normal(size=160)]
    there, here = ([move(one)[::-2] for one in data] for move in (cupy.asarray, np.asarray))
    options = {"n_estimators": 3, "categorical_features": [1], "random_state": 0}
    model = kind(device=device, **options).fit(*there, eval_set=tuple(there))
    expected = kind(**options).fit(*here, eval_set=tuple(here))
    assert_same_model(model, expected)
    for call in filter(lambda name: hasattr(model, name), BOOSTED_PREDICTIONS):
        found, wanted = (getattr(model, call)(rows[0], rows[3]) for rows in (there, here))
        if "staged" not in call:
            found, wanted = [found], [wanted]
        for one, other in zip(found, wanted, strict=True):
            assert isinstance(one, cupy.ndarray), call
            np.testing.assert_array_equal(one.get(), other)
    np.testing.assert_array_equal(model.shap_values(there[0]), model.shap_values(here[0]))
    assert model.score(*there) == model.score(*here)


def test_concurrent_callers_score_rows_on_and_beside_thresholds_as_the_cpu_does(cupy, random):
    x = random.normal(size=(60, 2)).astype(np.float32)
    model = weald.DecisionTreeRegressor().fit(x, random.normal(size=60))
    on = model.tree_table()["threshold"]
    batches = random.choice(np.r_[on, np.nextafter(on, 9), np.nextafter(on, -9)], (32, 100, 2))
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda rows: model.predict(cupy.asarray(rows)).get(), batches))
    np.testing.assert_array_equal(found, list(map(model.predict, batches)))


def test_offsets_past_32_bits_are_read_in_place(host_back_end, cupy, far_apart):
    x, copy = pretend_cupy.ndarray(far_apart), far_apart.copy()
    model = weald.DecisionTreeRegressor(device="cuda").fit(x, copy[:, 1])
    np.testing.assert_array_equal(model.predict(x).get(), copy[:, 1])


@pytest.mark.parametrize("kind", [weald.DecisionTreeRegressor, weald.BoostedTreesRegressor])
def test_too_few_columns_are_refused(cupy, random, kind):
    x = random.normal(size=(20, 5))
    model = kind().fit(x, x[:, 4])
    with pytest.raises(ValueError, match="X has 2 features, but weald is expecting 5"):
        model.predict(cupy.asarray(x[:, :2]))


def test_an_array_on_another_gpu_is_refused(host_back_end, cupy):
    with pytest.raises(ValueError, match=r"X is on GPU 1.*CUDA_VISIBLE_DEVICES"):
        weald.DecisionTreeRegressor(device="cuda").fit(pretend_cupy.ndarray(np.eye(2), 1), [0, 1])


def test_an_array_that_another_stream_is_still_writing(real_cupy, random):
    x, y = random.normal(size=(2000, 5)), random.normal(size=2000)
    expected = weald.RandomForestRegressor(3, random_state=0).fit(x, y)
    source, busy = real_cupy.asarray(x), real_cupy.ones((4000, 4000))

    def written_late():
        late = real_cupy.zeros_like(source)
        real_cupy.cuda.Device().synchronize()
        with stream:
            for _ in range(10):
                busy @ busy
            late += source
        return late

    stream = real_cupy.cuda.Stream(non_blocking=True)
    model = weald.RandomForestRegressor(3, random_state=0, device="cuda").fit(written_late(), y)
    assert_same_model(model, expected)
    with stream:
        np.testing.assert_array_equal(model.predict(written_late()).get(), expected.predict(x))


def test_repeated_fits_leave_the_gpus_memory_flat(real_cupy, random):
    def free_after(fits):
        for _ in range(fits):
            x = random.normal(size=(25, 3))
            weald.RandomForestRegressor(2, device="cuda").fit(x, x[:, 0])
        return real_cupy.cuda.Device().mem_info[0]

    assert free_after(5) - free_after(300) < 2**23
