"""Grows a tree by trying every cut of every candidate."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from reference import randomness
from reference.cells import Cells, exponent_above
from reference.cuts import categorical_cuts, numeric_cuts


@dataclass
class Node:
    rows: np.ndarray
    weight: Fraction
    feature: int = -1
    threshold: float = math.nan
    left_levels: set = field(default_factory=set)
    missing_side: int = -1
    children: tuple = ()


def threshold_between(lower, upper):
    middle = lower / 2 + upper / 2
    if middle >= upper:
        return math.nextafter(upper, lower)
    return middle if middle >= lower else lower


def number_levels(column):
    """Levels by first appearance, then missing; and the highest."""
    labels = list(dict.fromkeys(column[~np.isnan(column)]))
    last, shift = max(len(labels), 1) - 1, 0
    while last >> shift > 254:
        shift += 1
    top = ((last >> shift) + 1) << shift if np.isnan(column).any() else last
    return np.array([top if np.isnan(x) else labels.index(x) for x in column]), top


class Learner:
    def __init__(self, x, y, classifies, parameters):
        self.x, self.y, self.classifies = x, y.reshape(len(y), -1), classifies
        self.parameters = parameters
        self.levels = {j: number_levels(x[:, j]) for j in parameters["categorical_features"]}
        outputs = range(self.y.shape[1] if classifies else 0)
        self.classes = [(o, label) for o in outputs for label in np.unique(self.y[:, o])]

    def grow(self, key, weights):
        """`weights` is each row's count in the bag, times its weight in the loss."""
        self.real = bool((weights % 1).any() or weights.sum() >= 2**31)
        self.weights = np.ldexp(weights, -exponent_above(weights.max())) if self.real else weights
        self.root_rows = np.flatnonzero(weights)
        self.root = self._cells(self.root_rows)
        positive = self.weights[self.root_rows]
        self.typical = float(sum(map(Fraction, positive)) / len(positive)) if self.real else 1.0
        return self._grow(self.root_rows, randomness.bits(key, randomness.ROOT), 0)

    def _cells(self, rows):
        return Cells(self.y[rows], self.weights[rows], self.real, self.classifies)

    def _cuts(self, rows, feature, cells):
        if feature not in self.levels:
            return numeric_cuts(self.x[rows, feature]), 1
        x, top = self.levels[feature]
        smoothing = self.parameters["category_smoothing"]
        return categorical_cuts(
            x[rows], cells, x[self.root_rows], self.root, smoothing, self.typical, top, self.classes
        )

    def _allowed(self, cuts, cells):
        rows, weights = cuts.sum(axis=1), cuts @ cells.weights
        least_weight = np.ldexp(
            self.parameters["min_weight_fraction_leaf"] * self.root.weight,
            cells.weight_exponent - self.root.weight_exponent,
        )
        return (np.minimum(rows, cuts.shape[1] - rows) >= self.parameters["min_samples_leaf"]) & (
            np.minimum(weights, cells.weight - weights) >= least_weight
        )

    def _best_cut(self, rows, key):
        cells = self._cells(rows)
        order = randomness.feature_order(key, self.x.shape[1])
        varying = [j for j in order if len(np.unique(self.x[rows, j])) > 1]
        best = -math.inf, None, None
        candidates = passed = 0
        for feature in varying:
            if passed and candidates >= self.parameters["max_features"]:
                break
            cuts, share = self._cuts(rows, feature, cells)
            candidates += share is not None
            if not share:
                continue
            passed += 1
            cuts = cuts[self._allowed(cuts, cells)]
            gains, kept = cells.gains(self.parameters["criterion"], cuts, share)
            if len(cuts) and kept.max() > best[0]:
                best = kept.max(), feature, cuts[gains.argmax()]
        return best[1:]

    def _grow(self, rows, key, depth):
        node = Node(rows, sum(map(Fraction, self.weights[rows])))
        if (
            len(rows) < self.parameters["min_samples_split"]
            or depth == self.parameters["max_depth"]
            or (self.y[rows] == self.y[rows[0]]).all()
        ):
            return node
        feature, left = self._best_cut(rows, key)
        if feature is not None:
            node.feature = feature
            node.children = (
                self._grow(rows[left], randomness.bits(key, randomness.LEFT), depth + 1),
                self._grow(rows[~left], randomness.bits(key, randomness.RIGHT), depth + 1),
            )
            self._describe(node)
        return node

    def _describe(self, node):
        heavier = int(float(node.children[1].weight) > float(node.children[0].weight))
        if node.feature in self.levels and heavier == 0:
            node.children, heavier = node.children[::-1], 1
        left, right = (self.x[child.rows, node.feature] for child in node.children)
        node.missing_side = 0 if np.isnan(left).any() else 1 if np.isnan(right).any() else heavier
        left, right = left[~np.isnan(left)].tolist(), right[~np.isnan(right)].tolist()
        if node.feature in self.levels:
            node.left_levels = {str(int(level)) for level in left}
        else:
            node.threshold = threshold_between(max(left), min(right)) if right else math.inf

    def value(self, node):
        y = self.y[node.rows]
        if self.classifies:
            outputs = range(y.shape[1])
            y = np.hstack([y[:, [o]] == np.unique(self.y[:, o]) for o in outputs]).astype(float)
        shares = [Fraction(weight) / node.weight for weight in self.weights[node.rows]]
        return [float(sum(map(Fraction.__mul__, shares, map(Fraction, one)))) for one in y.T]


def breadth_first(root):
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes
