"""What forests add to an estimator: their bags, and out-of-bag results."""

import warnings
from typing import Any

import numpy as np

from weald import _core
from weald._estimator import Estimator
from weald._predictors import as_array
from weald._tasks import label_outputs, one_or_all, split_outputs
from weald._types import Array, Data, Floats


def _decision_function(probabilities: Floats, classes: list[Array]) -> Any:
    """Rows x classes x outputs, as in scikit-learn; or a list, if the outputs differ in size."""
    by_output = split_outputs(probabilities, classes)
    if len(classes) > 1 and len({len(labels) for labels in classes}) == 1:
        return np.stack(by_output, axis=-1)
    return one_or_all(by_output)


class Forest(Estimator):
    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        attributes = super()._fitted_attributes(model, classes, y)
        predictions = model.oob_predictions()
        if not predictions.size:
            return attributes
        scored = ~np.isnan(predictions[:, 0])
        if classes:
            attributes["oob_decision_function_"] = _decision_function(predictions, classes)
            predicted = label_outputs(model.oob_classes(), classes)
        else:
            predicted = predictions[:, 0] if model.outputs == 1 else predictions
            attributes["oob_prediction_"] = predicted
        attributes["oob_score_"] = model.oob_score
        if y is not None and callable(self.oob_score):
            truth = as_array(y).reshape(predicted.shape)
            attributes["oob_score_"] = self.oob_score(truth[scored], predicted[scored])
        if y is not None and model.oob_unscored_rows:
            warnings.warn(
                f"Some inputs do not have OOB scores: {model.oob_unscored_rows} of {len(scored)} "
                "rows were in every bag. They get NaN and are left out of oob_score_. More trees "
                "make this rarer.",
                stacklevel=4,
            )
        return attributes

    @property
    def estimators_samples_(self) -> list[Array]:
        """For each tree, the training rows that it drew, ascending and with repeats."""
        return self._fitted.drawn_rows(self._threads)
