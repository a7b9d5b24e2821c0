"""A model as the exports see it: trees over one matrix of numbers."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from weald import _core
from weald._types import Floats


def _codes(labels: list[str | None], is_ordered: bool) -> dict[str, float]:
    """A level that is a number stands for itself, unless its column is ordered or has text."""
    places = {label: float(i) for i, label in enumerate(labels) if label is not None}
    own = {
        label: number
        for label, number in zip(places, map(_core.parse_number, places), strict=True)
        if number is not None and math.isfinite(number) and _core.number_text(number) == label
    }
    return own if len(own) == len(places) and not is_ordered else places


def category_codes(model: _core.Model) -> dict[int, dict[str, float]]:
    """For each categorical column, the number that stands for each of its labels."""
    scales = model.scales
    return {column: _codes(labels, column in scales) for column, labels in model.categories.items()}


def to_matrix(model: _core.Model, table: _core.Table) -> Floats:
    """A level that the model does not know gets a number that stands for none."""
    matrix, categories = model.encode(table), model.categories
    for column, codes in category_codes(model).items():
        unknown = (
            -1.0 if -1 not in codes.values() else math.nextafter(min(codes.values()), -math.inf)
        )
        present = ~np.isnan(matrix[:, column])
        levels = matrix[present, column].astype(np.intp)
        by_level = [unknown if label is None else codes[label] for label in categories[column]]
        matrix[present, column] = np.array([*by_level, unknown])[levels]
    return matrix


class Ensemble:
    def __init__(self, model: _core.Model) -> None:
        self.model = model
        self.codes = category_codes(model)
        self.class_counts = [len(labels) for labels in model.classes]
        self.is_boosted = model.kind == "boosted_trees"
        self.link, self.base_scores = "identity", np.zeros(model.width)
        if self.is_boosted:
            self.link, scores, *_ = _core.boost.describe(model)
            self.base_scores = np.array(scores)

    def trees(self) -> Iterator[dict[str, Any]]:
        """Each tree's table, with `sets`: the codes that each categorical split sends left."""
        for member in range(self.model.trees):
            table = self.model.tree_table(member)
            categorical = np.flatnonzero((table["left"] >= 0) & np.isnan(table["threshold"]))
            table["sets"] = {
                node: [
                    self.codes[table["feature"][node]][one]
                    for one in table["left_levels"].get(node, ())
                ]
                for node in categorical.tolist()
            }
            yield table
