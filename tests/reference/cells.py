"""One node's rows in fixed point, and the gain of any cuts of them."""

import copy
import math

import numpy as np


def exponent_above(x):
    return 1025 if math.isinf(x) else max(math.frexp(x)[1], -1022)


def measure(x, origin, exponent):
    half = int(exponent / 2)
    return np.ldexp(np.ldexp(x, half) - np.ldexp(origin, half), exponent - half)


def add(terms):
    """One after another, which neither `sum` nor `np.sum` promises."""
    return np.cumsum(terms, axis=0)[-1]


def logarithm(x):
    fraction, exponent = np.frexp(np.maximum(x, 1))
    low = fraction < math.sqrt(0.5)
    m = np.where(low, 2 * fraction, fraction)
    z = (m - 1) / (m + 1)
    z2 = z * z
    z4 = z2 * z2
    z8 = z4 * z4
    first = (2 / 3 + z2 * (2 / 5)) + z4 * (2 / 7 + z2 * (2 / 9))
    second = (2 / 11 + z2 * (2 / 13)) + z4 * (2 / 15 + z2 * (2 / 17))
    series = first + z8 * (second + z8 * (2 / 19))
    return (exponent - low) * math.log(2) + ((z + z) + z * z2 * series)


class Cells:
    """`weights` for each row, and `sums` for each row and channel. All are whole numbers."""

    def __init__(self, y, weights, real_weights, classifies):
        self.outputs, self.classifies = y.shape[1], classifies
        self.weight_exponent = self.response_exponent = 0
        if real_weights:
            bits = max(20, 46 - len(weights).bit_length())
            self.weight_exponent = bits - exponent_above(weights.max())
            weights = np.maximum(1, np.round(np.ldexp(weights, self.weight_exponent)))
        self.weights = weights
        self.weight = weights.sum()
        if classifies:
            self.channels = [(o, c) for o in range(self.outputs) for c in np.unique(y[:, o])]
            self.sums = np.column_stack([(y[:, o] == c) * weights for o, c in self.channels])
        else:
            self._round_responses(y, real_weights)

    @property
    def one_channel(self):
        return self.outputs == 1 and len(self.channels) <= 2

    @property
    def first(self):
        """The first channel that says anything new."""
        return len(self.channels) - 1 if self.one_channel else 0

    @property
    def totals(self):
        return self.sums.sum(axis=0)

    def by_level(self, x, levels):
        member = x == np.array(levels)[:, None]
        return member @ self.weights, member @ self.sums

    def folded(self, classes):
        """With `classes`, those of all training rows, folded onto 32 if there are more."""
        if len(classes) <= 32:
            return self
        columns = np.array([classes.index(channel) % 32 for channel in self.channels])
        folded = copy.copy(self)
        folded.channels = sorted(set(columns))
        folded.sums = self.sums @ (columns[:, None] == folded.channels)
        return folded

    def _round_responses(self, y, real_weights):
        self.channels = list(range(self.outputs))
        self.origins = y.min(axis=0)
        span = max(float(high) - float(low) for high, low in zip(y.max(0), y.min(0), strict=True))
        self.response_exponent = 51 - exponent_above(self.weight) - exponent_above(span)
        top = np.ldexp(span, self.response_exponent) + 1
        self.top = min(top, 2.0 ** (52 - exponent_above(self.weight)))
        varies = y.max(axis=0) > self.origins
        above = measure(y * varies, self.origins * varies, self.response_exponent)
        weights = self.weights[:, None]
        self.sums = np.round(weights * above) if real_weights else weights * np.round(above)

    def gains(self, criterion, left, share=1):
        """`left` is cuts x rows, and true where a row goes left. Also `share` of each gain."""
        gains = self._gains(criterion, left)
        if share == 1 or len(self.weights) == 2:
            return gains, gains
        none = self._gains(criterion, left[:1] & False) if criterion == "entropy" else 0
        return gains, none + (gains - none) * share

    def _gains(self, criterion, left):
        left_weight, left_sums = left @ self.weights, left @ self.sums
        right_weight, right_sums = self.weight - left_weight, self.sums.sum(axis=0) - left_sums
        if criterion == "entropy":
            scale = self.outputs * self.weight * exponent_above(self.weight)
            unit = 2.0 ** min(34, 51 - exponent_above(scale))

            def f(x):
                return np.round(x * logarithm(x) * unit)

            classes = (f(left_sums) + f(right_sums)).sum(axis=1)
            return classes - self.outputs * (f(left_weight) + f(right_weight))
        d = left_sums * right_weight[:, None] - right_sums * left_weight[:, None]
        channels = d.T[-1:] if self.one_channel else d.T
        return sum(channel * channel for channel in channels) / (left_weight * right_weight)
