"""Whether a forest has found any signal."""

import operator
from typing import NamedTuple

from weald._estimator import Estimator
from weald._types import Data, Floats
from weald._warnings import warn


class PermutationTest(NamedTuple):
    """A p-value is the share of all fits, the real one included, that did at least as well."""

    score: float  # out of bag: accuracy or R^2
    p_value: float
    null_scores: Floats
    importances: Floats  # as feature_importances_
    importance_p_values: Floats  # of oob_importance over its standard error


def permutation_test(
    model: Estimator,
    X: Data,
    y: Data,
    n_permutations: int = 99,
    *,
    sample_weight: Data = None,
    groups: Data = None,
) -> PermutationTest:
    """Fits `model`'s settings on `y` and on shuffles of it. `model` itself is unchanged.

    `sample_weight` and `groups` are as in `fit`. With groups, whole groups trade their responses.
    """
    if callable(getattr(model, "oob_score", None)):
        raise ValueError(
            "a permutation test scores by accuracy or R^2, so oob_score cannot be a function"
        )
    request, _ = model._request(X, y, sample_weight, groups)
    permutations = operator.index(n_permutations)
    with model._progress(fits=permutations + 1) as on_progress:
        found = request.permutation_test(permutations, model._threads, on_progress)
    if bias := found[-1]:
        warn(f"the p-values hold, but the score is NaN: {bias}.")
    return PermutationTest(*found[:-1])
