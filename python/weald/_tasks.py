"""What differs between classifiers and regressors."""

import itertools
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from weald import _core, _gpu, _scores, _targets
from weald._one_fit import one_fit, snapshot
from weald._portable import Portable
from weald._types import Array, Data, Floats, Levels


def one_or_all(by_output: list[Any]) -> Any:
    return by_output[0] if len(by_output) == 1 else by_output


def split_outputs(probabilities: Floats, classes: list[Array]) -> list[Floats]:
    if len(classes) == 1:
        return [probabilities]
    edges = itertools.accumulate(map(len, classes), initial=0)
    return [probabilities[..., first:end] for first, end in itertools.pairwise(edges)]


def label_outputs(positions: Array, classes: list[Array]) -> Array:
    labels = [own[positions[:, output]] for output, own in enumerate(classes)]
    return labels[0] if len(labels) == 1 else np.column_stack(labels)


class Classifier(ClassifierMixin, Portable):  # type: ignore[misc]
    def _encode_target(self, y: Data) -> tuple[_core.Table, list[Array]]:
        return _targets.class_table(y)

    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        return super()._fitted_attributes(model, classes, y) | {
            "classes_": one_or_all(classes),
            "n_classes_": one_or_all([len(labels) for labels in classes]),
        }

    @property
    def _classes(self) -> list[Array]:
        return [self.classes_] if self.n_outputs_ == 1 else list(self.classes_)

    def _by_output(self, values: Floats) -> Any:
        return one_or_all(split_outputs(values, self._classes))

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> Any:
        """The share of rows whose class is predicted rightly."""
        return _scores.accuracy(X, y, self.predict(_gpu.on_host(X)), sample_weight)

    def predict(self, X: Data) -> Any:
        """The most probable class of each row, or the first in `classes_` of several such."""
        fit = snapshot(self)
        if _gpu.holds(X):
            by_output = split_outputs(fit._predict(X), fit._classes)
            positions = np.column_stack([_gpu.on_host(own.argmax(1)) for own in by_output])
            return _gpu.beside(X, label_outputs(positions, fit._classes))
        model, table = fit._read(X)
        return label_outputs(model.classify(table, fit._threads), fit._classes)

    def predict_proba(self, X: Data) -> Any:
        """Rows x `classes_`: the leaves' class shares, averaged. A list for several outputs."""
        fit = snapshot(self)
        return fit._by_output(fit._predict(X))

    @one_fit
    def predict_log_proba(self, X: Data) -> Any:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return self._by_output(np.log(self._predict(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class Regressor(RegressorMixin, Portable):  # type: ignore[misc]
    def _encode_target(self, y: Data) -> tuple[_core.Table, list[Array]]:
        return _targets.response_table(y), []

    def _by_output(self, values: Floats) -> Any:
        return values[..., 0][()] if self.n_outputs_ == 1 else values

    def predict(self, X: Data) -> Any:
        """The mean over trees of each row's leaf value; a matrix for several outputs."""
        values = self._predict(X)
        return values[:, 0] if values.shape[1] == 1 else values

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> Any:
        """R^2, averaged over the outputs."""
        return _scores.r_squared(X, y, self.predict(_gpu.on_host(X)), sample_weight)

    def _quantiles(self, x: Data, quantiles: Levels, out_of_bag: bool) -> Floats:
        model, table = self._read(x)
        levels = np.asarray(quantiles, dtype=np.float64)
        found = model.quantiles(table, levels.ravel().tolist(), out_of_bag, self._threads)
        outputs = () if model.outputs == 1 else (model.outputs,)
        return found.reshape(len(found), *outputs, *levels.shape)

    def predict_quantiles(self, X: Data, quantiles: Levels) -> Floats:
        """Rows x levels, from the forest weights; rows x outputs x levels for several outputs."""
        return self._quantiles(X, quantiles, out_of_bag=False)


class ForestRegressor(Regressor):
    def oob_quantiles(self, X: Data, quantiles: Levels) -> Floats:
        """As `predict_quantiles`, for the training rows, each by the trees that left it out."""
        return self._quantiles(X, quantiles, out_of_bag=True)

    def predict_interval(self, X: Data, coverage: float = 0.9) -> Floats:
        """Rows x 2: intervals that hold that share of new responses. Needs `oob_score=True`."""
        model, table = self._read(X)
        return model.intervals(table, float(coverage), self._threads)
