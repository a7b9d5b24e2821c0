"""What forests add to an estimator: their bags, their trees and out-of-bag results."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from weald import _core
from weald._decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
from weald._estimator import Estimator
from weald._one_fit import one_fit
from weald._predictors import as_array
from weald._tasks import label_outputs, one_or_all, split_outputs
from weald._types import Array, Data, Floats


def _decision_function(probabilities: Floats, classes: list[Array]) -> Any:
    """Rows x classes x outputs, as in scikit-learn; or a list, if the outputs differ in size."""
    by_output = split_outputs(probabilities, classes)
    if len(classes) > 1 and len({len(labels) for labels in classes}) == 1:
        return np.stack(by_output, axis=-1)
    return one_or_all(by_output)


def _warn_of_bias(bias: str, what: str, stacklevel: int = 3) -> None:
    if bias:
        warnings.warn(f"{what} is NaN: {bias}.", stacklevel=stacklevel)


class Importance(NamedTuple):
    """For each feature, the rise in out-of-bag error when it is shuffled, as a mean over trees."""

    mean: Floats
    standard_error: Floats


class Trees(Sequence[Any]):
    """A forest's trees, each made into an estimator when it is asked for."""

    def __init__(self, model: _core.Model, classes: list[Array]) -> None:
        self._model, self._classes = model, classes

    def __len__(self) -> int:
        return self._model.trees

    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        kind = DecisionTreeClassifier if self._classes else DecisionTreeRegressor
        return kind._from_model(self._model.single_tree(chosen), self._classes)


class Forest(Estimator):
    # Routed groups are for the splitter, unless set_fit_request asks for them here too.
    __metadata_request__fit: ClassVar = {"groups": False}

    def fit(self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None) -> Self:
        """Grows the forest. If this fails or is interrupted, any earlier fit stays as it was.

        `X` is a NumPy array, nested lists, a pandas, polars or Arrow table, a SciPy sparse matrix
        or a `weald.Frame`. It may hold text, categories and missing values. `y` has one column for
        each output. With `groups`, a label for each row, the bootstrap draws whole groups.
        """
        return self._fit(X, y, sample_weight, groups)

    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        attributes = super()._fitted_attributes(model, classes, y)
        predictions = model.oob_predictions()
        if predictions.size or model.settings.get("oob_score"):
            attributes["oob_score_"] = model.oob_score
        if not predictions.size:
            return attributes
        scored = ~np.isnan(predictions[:, 0])
        if classes:
            attributes["oob_decision_function_"] = _decision_function(predictions, classes)
            predicted = label_outputs(model.oob_classes(), classes)
        else:
            predicted = predictions[:, 0] if model.outputs == 1 else predictions
            attributes["oob_prediction_"] = predicted
        if y is None:
            return attributes
        if model.oob_bias:
            _warn_of_bias(model.oob_bias, "oob_score_", stacklevel=6)
            return attributes
        if callable(self.oob_score):
            truth = as_array(y).reshape(predicted.shape)
            attributes["oob_score_"] = self.oob_score(truth[scored], predicted[scored])
        if model.oob_unscored_rows:
            warnings.warn(
                f"Some inputs do not have OOB scores: {model.oob_unscored_rows} of {len(scored)} "
                "rows were in every bag. They get NaN and are left out of oob_score_. More trees "
                "make this rarer.",
                stacklevel=5,
            )
        return attributes

    @property
    def estimators_samples_(self) -> list[Array]:
        """For each tree, the training rows that it drew, ascending and with repeats."""
        return self._fitted.drawn_rows(self._threads)

    @property
    @one_fit
    def estimators_(self) -> Sequence[Any]:
        """The trees, as `DecisionTreeClassifier` or `DecisionTreeRegressor`."""
        return Trees(self._fitted, self._classes)

    @property
    def estimator_(self) -> Any:
        """An unfitted tree with the forest's parameters."""
        return clone(self.estimators_[0])

    def __len__(self) -> int:
        return self._fitted.trees

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int | slice) -> Any:
        return self.estimators_[index]

    def oob_curve(self, X: Data, y: Data) -> Floats:
        """For the training rows: the out-of-bag error of the first 1, 2, ... trees.

        The error is the mean squared error, or the share of wrong classes. It is NaN for as long
        as too many rows that weights or a sampler favour have been in every bag.
        """
        model, table = self._read(X)
        errors, bias = model.oob_curve(table, self._encode_target(y)[0], self._threads)
        _warn_of_bias(bias, "oob_curve")
        return errors

    def oob_importance(self, X: Data, y: Data) -> Importance:
        """For the training rows: permutation importance, in the units of `oob_curve`."""
        model, table = self._read(X)
        mean, error, bias = model.oob_importance(table, self._encode_target(y)[0], self._threads)
        _warn_of_bias(bias, "oob_importance")
        return Importance(mean, error)
