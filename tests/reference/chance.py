"""The test of a predictor with many levels against chance."""

import math
from dataclasses import dataclass

import numpy as np

from reference.cells import add, exponent_above


def noise(cells):
    """A row's typical weight, the variance of a sum over its weight, and the free channels."""
    per_weight = 2.0 ** (62 - 2 * exponent_above(cells.weight))
    squared = sum(map(int, cells.weights * cells.weights * per_weight))
    row_weight = squared / per_weight / cells.weight
    if cells.classifies:
        squares = add(
            cells.totals[cells.first :] * (1 - cells.totals[cells.first :] / cells.weight)
        )
    else:
        bits = 62 - exponent_above(cells.weight * cells.outputs) - 2 * exponent_above(cells.top)
        weights = cells.weights[:, None]
        errors = cells.sums - weights * (cells.totals / cells.weight)
        squares = sum(map(int, (errors * errors * 2.0**bits / weights).ravel())) / 2.0**bits
    with np.errstate(all="ignore"):
        impurity = squares / cells.outputs if cells.classifies else 0
        channels = max(impurity / (cells.weight - impurity), 1)
        return row_weight, row_weight * squares / (cells.weight - row_weight), channels


def _deviations(x, cells, levels):
    weights, sums = cells.by_level(x, levels)
    return weights, sums - weights[:, None] * (cells.totals * (1 / cells.weight))


@dataclass
class Test:
    """Each level's estimates, and their signal and degrees of freedom."""

    estimates: np.ndarray
    signal: float
    freedom: float
    channels: float

    def bar(self, errors):
        error = math.sqrt(2 * self.freedom / self.channels)
        return self.freedom + errors * error + 2 / self.channels


def _test(x, cells, priors=0.0, shrinkages=0.0, root_smoothing=0.0, root=None):
    weights, deviations = _deviations(x, cells, sorted(set(x)))
    root = root or cells
    unit = 2.0**16
    most = 4 * len(x) * unit
    with np.errstate(all="ignore"):
        to_root = np.ldexp(1.0, root.response_exponent - cells.response_exponent)
        smoothing = np.ldexp(root_smoothing, cells.weight_exponent - root.weight_exponent)
        damping = 1 / (weights + smoothing)
        estimates = (deviations * to_root + priors * smoothing) * damping[:, None]
        products = add((deviations * estimates).T[cells.first :])
        terms = np.fmax(products * (unit / (noise(cells)[1] * to_root)) + most, 0)
        own = np.fmin(weights * damping * (1 + shrinkages * root_smoothing), 1)
    signal = (np.round(np.minimum(terms, 2 * most)) - most).sum()
    freedom = np.round(own * ((cells.weight - weights) * (unit / cells.weight))).sum()
    return Test(estimates, signal / unit, freedom / unit, noise(cells)[2])


def _share(test, bar):
    return 1 - bar / test.signal if test.signal * (1 - 2**-10) > bar else 0


def estimates_and_share(x, cells, root_x, root, smoothing):
    """For each level of the node, in order; and the share of its gain that a split keeps.

    That is 0 if the node declines the predictor, and None if the root did not trust it either.
    """
    in_root = _test(root_x, root)
    if not in_root.signal > in_root.bar(2):
        test = _test(x, cells)
        return test.estimates, (len(x) >= 64 and _share(test, test.bar(3))) or None
    row_weight = noise(root)[0]
    pooling = max(root.weight - in_root.signal * row_weight, 0) / (in_root.signal - in_root.freedom)
    weights, deviations = _deviations(root_x, root, sorted(set(x)))
    shrinkages = 1 / (weights + pooling)
    priors = (shrinkages[:, None] * deviations)[:, list(map(root.channels.index, cells.channels))]
    if cells.one_channel and len(root.channels) > 2:
        priors = (priors - priors[:, :1]) * 0.5
    rows = min((row_weight + pooling) / 25, row_weight / 4)
    test = _test(x, cells, priors, shrinkages, rows * smoothing, root)
    return test.estimates, 1 if test.signal <= 0 else math.sqrt(_share(test, test.freedom))
