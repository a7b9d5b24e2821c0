"""Gradient-boosted trees."""

from collections.abc import Iterator
from typing import Any, ClassVar, NoReturn

import numpy as np
from sklearn.utils.metaestimators import available_if

from weald import _core, _gpu, _scores
from weald._boosting import Boosted, LossFunction, squeezed
from weald._decision_tree import CATEGORY_SMOOTHING
from weald._one_fit import one_fit, snapshot
from weald._tasks import Classifier, Regressor, label_outputs
from weald._types import (
    Array,
    CategoricalFeatures,
    ClassWeight,
    Data,
    Floats,
    Levels,
    PerFeature,
    RandomState,
)


class BoostedTreesClassifier(Boosted, Classifier):
    """Gradient boosting for classes. docs/boosting.md lists the parameters.

    In the predictions, `offset` is added to the raw scores, and is needed if the fit had one.
    `n_rounds` uses only the first rounds.
    """

    __metadata_request__predict_proba: ClassVar = {"offset": True}
    __metadata_request__predict_log_proba: ClassVar = {"offset": True}
    __metadata_request__decision_function: ClassVar = {"offset": True}

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        loss: str | LossFunction = "log_loss",
        learning_rate: float = 0.1,
        max_depth: int | None = 5,
        max_bins: int = 255,
        subsample: float = 1.0,
        colsample: float = 1.0,
        l2_regularization: float | None = None,
        weight_regularization: float = 0.0,
        min_child_weight: float | None = None,
        min_gain: float = 0.0,
        bagging_size: int = 1,
        tree_type: str = "binary",
        monotonic_cst: PerFeature = None,
        class_weight: ClassWeight = None,
        metric: str | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_tolerance: float = 0.0,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
        n_jobs: int | None = None,
        device: str = "cpu",
        random_state: RandomState = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())

    def predict(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """The most probable class of each row, or the first in `classes_` of several such."""
        fit = snapshot(self)
        return _gpu.beside(
            X, label_outputs(fit._scores(X, offset, n_rounds).classes(), fit._classes)
        )

    def predict_proba(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """Rows x `classes_`. A list for several outputs."""
        fit = snapshot(self)
        return fit._by_output(_gpu.beside(X, fit._scores(X, offset, n_rounds).linked()))

    @one_fit
    def predict_log_proba(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms = np.log(self._scores(X, offset, n_rounds).linked())
        return self._by_output(_gpu.beside(X, logarithms))

    @available_if(lambda self: getattr(self, "n_outputs_", 1) == 1)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """`predict_raw`: the log-odds of the second of two classes, or else a score for each."""
        return self.predict_raw(X, offset, n_rounds)

    def staged_predict(self, X: Data, offset: Data = None) -> Iterator[Array]:
        """`predict` after each round."""
        fit = snapshot(self)
        for scores in fit._stages(X, offset):
            yield _gpu.beside(X, label_outputs(scores.classes(), fit._classes))

    def staged_predict_proba(self, X: Data, offset: Data = None) -> Iterator[Any]:
        """`predict_proba` after each round."""
        fit = snapshot(self)
        for scores in fit._stages(X, offset):
            yield fit._by_output(_gpu.beside(X, scores.linked()))

    def score(self, X: Data, y: Data, sample_weight: Data = None, offset: Data = None) -> float:
        """The share of rows whose class is predicted rightly."""
        return _scores.accuracy(X, y, self.predict(X, offset), sample_weight)


class BoostedTreesRegressor(Boosted, Regressor):
    """Gradient boosting for numbers. docs/boosting.md lists the parameters and the losses.

    In the predictions, `offset` is added to the raw scores, and is needed if the fit had one.
    `n_rounds` uses only the first rounds.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        loss: str | LossFunction = "squared_error",
        learning_rate: float = 0.1,
        max_depth: int | None = 5,
        max_bins: int = 255,
        subsample: float = 1.0,
        colsample: float = 1.0,
        l2_regularization: float | None = None,
        weight_regularization: float = 0.0,
        min_child_weight: float | None = None,
        min_gain: float = 0.0,
        bagging_size: int = 1,
        tree_type: str = "binary",
        monotonic_cst: PerFeature = None,
        quantiles: Levels | None = None,
        tweedie_power: float = 1.5,
        metric: str | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_tolerance: float = 0.0,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
        n_jobs: int | None = None,
        device: str = "cpu",
        random_state: RandomState = None,
        verbose: int = 0,
    ) -> None:
        self._store_parameters(locals())

    def _by_output(self, values: Floats) -> Any:
        if 1 < self.n_outputs_ < values.shape[1]:
            return values.reshape(len(values), self.n_outputs_, values.shape[1] // self.n_outputs_)
        return squeezed(values)

    def predict(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """Rows x outputs x quantiles or (location, scale), without the axes of length 1."""
        fit = snapshot(self)
        return _gpu.beside(X, fit._by_output(fit._scores(X, offset, n_rounds).linked()))

    def staged_predict(self, X: Data, offset: Data = None) -> Iterator[Any]:
        """`predict` after each round."""
        fit = snapshot(self)
        for scores in fit._stages(X, offset):
            yield _gpu.beside(X, fit._by_output(scores.linked()))

    def predict_quantiles(self, X: Data, quantiles: Levels) -> NoReturn:
        """Refused: a boosted model learns its quantiles when it is fitted."""
        raise ValueError(
            "predict_quantiles needs a forest, but this is a boosted model; fit it with "
            "loss='quantile' and quantiles, and call predict"
        )

    @one_fit
    def score(self, X: Data, y: Data, sample_weight: Data = None, offset: Data = None) -> float:
        """R^2: of the location under a likelihood, and of the most central of several quantiles."""
        predicted = _gpu.on_host(self.predict(X, offset))
        link = _core.boost.describe(self._fitted)[0]
        if link == "location_scale":
            predicted = predicted[..., 0]
        elif link == "sorted":
            predicted = predicted[
                ..., np.abs(np.asarray(self._fitted.settings["quantiles"]) - 0.5).argmin()
            ]
        return _scores.r_squared(X, y, predicted, sample_weight)
