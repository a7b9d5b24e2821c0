"""Histograms too large to keep for every node."""

import sys

import numpy as np
import pytest

from boosting_problems import STUMP, classifier, regressor
from test_process import run


@pytest.mark.parametrize(("tree_type", "copies"), [("oblivious", 40), ("binary", 100)])
def test_nodes_that_cannot_keep_histograms_split_as_those_that_can(tree_type, copies, random):
    """Repeated columns lose every tie, and only swell a histogram: to 50 MB, or to 125 MB."""
    x = random.random((600, 4))
    x[:, 3] = random.integers(12, size=600)
    y = random.normal(size=(600, 200)) + (x[:, :3].sum(axis=1) + x[:, 3] % 2)[:, None]
    x[random.random(x.shape) < 0.05] = np.nan
    model = regressor(1, max_depth=4, tree_type=tree_type, categorical_features=[3], n_jobs=3)
    expected = model.fit(x, y).predict(x)
    assert model.n_nodes_ == 31
    wide = np.hstack([x, np.tile(x[:, :3], copies)])
    np.testing.assert_array_equal(model.fit(wide, y).predict(wide), expected)


@pytest.mark.parametrize("categorical", [[], [0]])
def test_a_cut_is_found_late_in_a_long_column_of_many_classes(categorical):
    x = np.arange(9000.0)[:, None] // 3
    y = np.where(x[:, 0] < 2800, 0, 1)
    y[-30:] = 2 + np.arange(30)
    model = classifier(**STUMP, max_bins=3000, categorical_features=categorical)
    leaves = model.fit(x, y).apply(x)[:, 0]
    assert len(set(leaves[:8400])) == len(set(leaves[8400:8970])) == 1
    assert leaves[0] != leaves[8400]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_wide_level_of_an_oblivious_tree_takes_bounded_memory():
    """Its 64 histograms, of 2,000 levels and 1,000 outputs, would take a gigabyte."""
    script = """
        x = np.column_stack([random.integers(2, size=(4000, 7)), np.arange(4000) // 2])
        y = x[:, :7] @ random.normal(size=(7, 1000))
        model = BoostedTreesRegressor(
            1, max_depth=7, tree_type="oblivious", categorical_features=[7], n_jobs=2
        )
        print(peak_growth(lambda: model.fit(x, y)) < 600_000, model.n_nodes_)
    """
    assert run(script) == ["True", "255"]
