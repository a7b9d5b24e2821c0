"""Accuracy and R^2, with y and the weights read as a fit reads them."""

import numpy as np
from sklearn.metrics import accuracy_score, r2_score

from weald._predictors import as_array, check_index
from weald._targets import check_discrete, encode_classes, numbers_of
from weald._types import Array, Data


def _as_numbers(values: Data, name: str) -> Array | None:
    if values is None:
        return None
    array = as_array(values)
    return numbers_of(array.ravel(), name).reshape(array.shape)


def _are_right(y: Data, predicted: Array) -> Array:
    """For each row, whether every output's class is the predicted one."""
    truth = as_array(y)
    if truth.ndim not in (1, 2) or len(truth) != len(predicted) or truth.size != predicted.size:
        raise ValueError(f"y has the shape {truth.shape}, but the predictions {predicted.shape}")
    right = np.ones(len(truth), bool)
    for labels, own in zip(
        *(one.reshape(len(one), -1).T for one in (truth, predicted)), strict=True
    ):
        positions, classes = encode_classes(labels)
        check_discrete(positions, classes)
        if (missing := (positions < 0) | (positions >= len(classes))).any():
            raise ValueError(f"y contains a missing value (NaN) in row {missing.argmax()}")
        if isinstance(classes[0], str) != isinstance(own[0], str):
            raise ValueError(
                f"y has labels such as {classes[0]!r}, but the model's are such as {own[0]!r}"
            )
        right &= classes[positions] == own
    return right


def accuracy(x: Data, y: Data, predicted: Data, sample_weight: Data) -> float:
    check_index(x, y=y, sample_weight=sample_weight)
    right = _are_right(y, as_array(predicted))
    weights = _as_numbers(sample_weight, "sample_weight")
    return float(accuracy_score(np.ones_like(right), right, sample_weight=weights))


def r_squared(x: Data, y: Data, predicted: Data, sample_weight: Data) -> float:
    check_index(x, y=y, sample_weight=sample_weight)
    weights = _as_numbers(sample_weight, "sample_weight")
    return float(r2_score(_as_numbers(y, "y"), as_array(predicted), sample_weight=weights))
