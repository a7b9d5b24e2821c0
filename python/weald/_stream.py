"""Predictions from a forest that is never held."""

from typing import Any

import numpy as np

from weald import _core
from weald._estimator import Estimator
from weald._predictors import Predictors
from weald._tasks import label_outputs, one_or_all, split_outputs
from weald._types import Data, Levels


def stream_predict(
    model: Estimator,
    X: Data,
    y: Data,
    X_new: Data,
    quantiles: Levels | None = None,
    *,
    probabilities: bool = False,
    sample_weight: Data = None,
    groups: Data = None,
) -> Any:
    """What `model.fit(X, y).predict(X_new)` would give, to the bit. `model` itself is unchanged.

    Each tree is grown, used and dropped, and if `X_new` has few rows only the branches that they go
    down are grown. With `quantiles` it is `predict_quantiles`, and with `probabilities`,
    `predict_proba`. Quantiles may keep the leaves that `X_new` reaches, but never more than the
    fitted forest would hold.
    """
    if not isinstance(model, Estimator):
        raise TypeError(f"model must be a weald forest or tree; got {type(model).__name__}")
    rows = Predictors(X_new)
    request, classes = model._request(X, y, sample_weight, groups)
    if probabilities and not classes:
        raise ValueError("probabilities need a classifier, but this model predicts numbers")
    levels = np.asarray(0 if quantiles is None else quantiles, dtype=np.float64)
    with model._progress() as on_progress:
        predictions, positions, found = _core.stream_predict(
            request,
            rows.for_model,
            None if quantiles is None else levels.ravel().tolist(),
            model._threads,
            on_progress,
        )
    if probabilities:
        return one_or_all(split_outputs(predictions, classes))
    if classes:
        return label_outputs(positions, classes)
    if quantiles is not None:
        predictions = found.reshape(*predictions.shape, *levels.shape)
    return predictions[:, 0] if predictions.shape[1] == 1 else predictions
