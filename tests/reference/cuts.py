"""Every cut of one predictor in one node, in the order that breaks ties."""

import math
import struct

import numpy as np

from reference.cells import add, measure
from reference.chance import estimates_and_share


def numeric_cuts(x):
    """Cuts x rows, true where a row goes left. Missing rows go right, and then left."""
    missing = np.isnan(x)
    left = x <= np.unique(x[~missing])[:, None]
    return np.vstack([left, left[:-1] | missing]) if missing.any() else left[:-1]


def _means(x, cells, levels, root_x, root, smoothing):
    weights, sums = cells.by_level(x, levels)
    weights = weights[:, None]
    if not smoothing:
        return sums / weights
    root_weights, root_sums = root.by_level(root_x, levels)
    priors = (root_sums / root_weights[:, None])[:, list(map(root.channels.index, cells.channels))]
    if cells.one_channel and len(root.channels) > 2:
        priors /= priors.sum(axis=1, keepdims=True)
    origin = 0
    if hasattr(cells, "origins"):
        moved = cells.origins != root.origins
        origin = measure(cells.origins * moved, root.origins * moved, root.response_exponent)
    sums = sums * np.ldexp(1.0, root.response_exponent - cells.response_exponent)
    extra = np.ldexp(smoothing, cells.weight_exponent)
    return (weights * origin + sums + priors * extra) / (weights + extra)


def _along_principal_axis(points, weights):
    points = points - add(weights[:, None] * points) / add(weights)
    axis = points[np.argmax(weights * add((points * points).T))]
    for _ in range(5):
        length = math.sqrt(add(axis * axis))
        places = add((points * (axis / length)).T) if length else np.zeros(len(points))
        axis = add(weights[:, None] * (places[:, None] * points))
    return places


def _key(mean, level, level_bits):
    (bits,) = struct.unpack("q", struct.pack("d", mean + 0.0))
    return (bits ^ (2**63 - 1) if bits < 0 else bits) >> level_bits, level


def categorical_cuts(x, cells, root_x, root, smoothing, typical, top_level, classes):
    """`x` holds levels, with missing as the last. Also the share of its gain that a cut keeps."""
    levels = sorted(set(x))
    tries_all = not cells.one_channel and len(levels) <= 8
    if top_level >= 16:
        cells, root = cells.folded(classes), root.folded(classes)
    if top_level >= 16 and smoothing:
        means, share = estimates_and_share(x, cells, root_x, root, smoothing)
    else:
        means, share = _means(x, cells, levels, root_x, root, smoothing * typical), 1
    if tries_all:
        codes = [step ^ step >> 1 for step in range(1, 2 ** (len(levels) - 1))]
        subsets = [[level for i, level in enumerate(levels) if code >> i & 1] for code in codes]
    else:
        weights, _ = cells.by_level(x, levels)
        places = means[:, -1] if cells.one_channel else _along_principal_axis(means, weights)
        bits = top_level.bit_length()
        keys = sorted(_key(*pair, bits) for pair in zip(places, levels, strict=True))
        subsets = [[level for _, level in keys[:end]] for end in range(1, len(levels))]
    return np.array([np.isin(x, subset) for subset in subsets]), share
