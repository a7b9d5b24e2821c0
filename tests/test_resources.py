"""Time and memory follow the data and the result, and running short ends no process."""

import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald
from test_process import run

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
# A sanitizer's own memory would swamp what these measure.
measures_memory = pytest.mark.heavy


@pytest.mark.parametrize("sparse", [False, True])
def test_absolute_error_does_not_peel_tied_rows_off_one_by_one(random, sparse):
    x = np.maximum(random.normal(size=(3000, 3)), -1.5) + 1.5
    y = random.poisson(0.3, 3000)
    tree = weald.DecisionTreeRegressor(criterion="absolute_error", random_state=0)
    assert tree.fit(scipy.sparse.csr_array(x) if sparse else x, y).get_depth() < 80


@pytest.mark.parametrize("layout", ["csr", "csc", "unsorted"])
def test_mostly_empty_columns_give_the_dense_trees(random, saved, layout):
    x = scipy.sparse.random_array((60, 70_000), density=1e-4, format="csr", rng=random)
    x = scipy.sparse.hstack([x, random.integers(3, size=(60, 2))], format="csr")
    y = random.normal(size=60)
    model = weald.RandomForestRegressor(2, max_features=30, categorical_features=[5, 70_001])
    expected = saved(model.set_params(random_state=0).fit(x.toarray(), y))
    if layout == "unsorted":
        x = scipy.sparse.csr_array((x.data[::-1], x.indices[::-1], x.nnz - x.indptr[::-1]))[::-1]
        assert not x.has_sorted_indices
    assert saved(model.fit(x.tocsc() if layout == "csc" else x, y)) == expected


@on_linux
@measures_memory
@pytest.mark.parametrize(
    ("prepare", "call"),
    [
        (
            "x = np.c_[random.random(12_000), random.integers(4000, size=12_000)]\n"
            "y = random.integers(3000, size=12_000)",
            f"DecisionTreeClassifier(max_depth=1, categorical_features=[1], {options}).fit(x, y)",
        )
        for options in ("", "category_smoothing=0", "search='restaged'")
    ]
    + [
        (
            "x = scipy.sparse.random_array((500, 2**24), density=1e-6, format='csr', rng=random)",
            "[kind(2, max_depth=4).fit(x, y[:500]).predict(x[:50])"
            " for kind in (RandomForestRegressor, BoostedTreesRegressor)]",
        ),
        (
            "x = scipy.sparse.eye_array(5000, format='csr')\n"
            "tree = DecisionTreeRegressor().fit(x, np.arange(5000) % 2)",
            "tree.shap_values(x[:1])",
        ),
        ("trees = ExtraTreesClassifier(1).fit(x, np.arange(5000))", "trees.predict(x)"),
    ],
    ids=[
        "levels x classes",
        "the same, plain",
        "the same, restaged",
        "columns",
        "deep SHAP",
        "labels",
    ],
)
def test_memory_follows_the_data(prepare, call):
    (kilobytes,) = run(f"import scipy.sparse\n{prepare}\nprint(peak_growth(lambda: {call}))")
    assert int(kilobytes) < 40_000


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, pd.DataFrame])
def test_labels_of_many_classes_are_right_in_every_block(random, form):
    x, y = random.integers(1, 10**6, size=(2500, 2)).astype(float), random.permutation(2500)
    trees = weald.ExtraTreesClassifier(1, random_state=0).fit(x, y)
    np.testing.assert_array_equal(trees.predict(form(x)), y)


def test_shap_values_of_a_very_deep_tree_add_up():
    x, y = scipy.sparse.eye_array(1500, format="csr"), np.arange(1500) % 2
    tree = weald.DecisionTreeRegressor(random_state=0).fit(x, y)
    assert tree.get_depth() > 700
    total = tree.shap_values(x[-4:]).sum(axis=1) + tree.expected_value_
    np.testing.assert_allclose(total, y[-4:], atol=1e-9)


@on_linux
def test_decision_paths_stay_in_bounds_while_another_thread_writes_x():
    script = """
        model, done = RandomForestRegressor(5).fit(x[:1000], y[:1000]), threading.Event()
        def overwrite():
            while not done.is_set():
                np.negative(x, out=x)
        threading.Thread(target=overwrite, daemon=True).start()
        print(all(model.decision_path(x)[0].indices.max() < model.n_nodes_ for _ in range(40)))
        done.set()
    """
    assert run(script) == ["True"]


@on_linux
@measures_memory
def test_new_threads_report_a_lack_of_memory():
    script = """
        big = random.normal(size=(40_000, 3))
        model = RandomForestRegressor(4, n_jobs=1).fit(big, big[:, 0]).set_params(n_jobs=12)
        for megabytes in range(10, 90, 8):
            if (child := os.fork()) == 0:
                limit = (status("VmSize") << 10) + (megabytes << 20)
                resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
                try:
                    model.forest_weights(big)
                    BoostedTreesRegressor(3, n_jobs=12).fit(big, big[:, 0])
                except MemoryError:
                    pass
                os._exit(0)
            print(os.waitpid(child, 0)[1])
    """
    assert run(script) == ["0"] * 10
