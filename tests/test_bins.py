"""Bins beside values that hold most of the weight."""

import numpy as np
import pytest

import weald


def edges(x, weights=None, bins=40):
    """A full tree on a rising response cuts between every two bins."""
    tree = weald.DecisionTreeRegressor(max_bins=bins).fit(x[:, None], x, weights)
    thresholds = tree.tree_table(0)["threshold"]
    return np.sort(thresholds[~np.isnan(thresholds)])


@pytest.mark.parametrize("common", [[0], [-0.5, 0.5], [0.9]])
def test_common_values_get_their_own_bins_and_the_rest_share_alike(common, random):
    rest = random.uniform(-1, 1, 1000)
    found = edges(np.concatenate([rest, np.repeat(common, 9000)]))
    counts = np.bincount(np.searchsorted(found, rest), minlength=len(found) + 1)
    assert not counts[np.searchsorted(found, common)].any()
    assert counts.max() <= 1.5 * 1000 / (40 - 2 * len(common))


def test_one_huge_weight_is_one_more_common_value():
    x, weights = np.arange(1000.0), np.ones(1000)
    weights[700] = 1e8
    found = edges(x, weights)
    assert {699.5, 700.5} <= set(found)
    assert np.diff(found, prepend=0, append=1000).max() <= 40
