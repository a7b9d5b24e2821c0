"""What every estimator shares: fitting through the core, and presenting the model that results."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, MultiOutputMixin
from sklearn.exceptions import NotFittedError
from tqdm.auto import tqdm

from weald import _core, _settings, _targets
from weald._predictors import Predictors
from weald._types import Array, Data, Floats, Setting

# These decide how a fit is run, and never what it gives, so no model holds them.
RUN_PARAMETERS = ("n_jobs", "verbose", "warm_start")


class Estimator(MultiOutputMixin, BaseEstimator):  # type: ignore[misc]
    _kind: str  # the estimator's name in a model file

    def _store_parameters(self, arguments: dict[str, Any]) -> None:
        """Takes a constructor's `locals()`."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _encode_target(self, y: Data) -> tuple[_core.Table, list[Array]]:
        """y for the core, and each output's classes."""
        raise NotImplementedError

    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        """What a fit sets. `y` is the training target, unless the model was loaded."""
        attributes = {"_model": model, "n_features_in_": model.columns, "n_outputs_": model.outputs}
        if names := model.names:
            attributes["feature_names_in_"] = np.array(names, dtype=object)
        return attributes

    def _adopt(self, attributes: dict[str, Any]) -> None:
        """Swaps in a fit in one step, so that an interrupt cannot leave half of each."""
        kept = {name: value for name, value in vars(self).items() if not name.endswith("_")}
        self.__dict__ = kept | attributes

    def _to_settings(
        self, categorical: list[int] | None, classes: list[Array]
    ) -> dict[str, Setting]:
        parameters = self.get_params(deep=False)
        parameters["categorical_features"] = categorical
        parameters["random_state"] = _settings.seed(self.random_state)
        if "class_weight" in parameters:
            parameters["class_weight"] = _settings.class_weights(self.class_weight, classes)
        if callable(parameters.get("oob_score")):
            parameters["oob_score"] = True
        return {
            name: _settings.plain(name, value)
            for name, value in parameters.items()
            if name not in RUN_PARAMETERS
        }

    @classmethod
    def _from_model(cls, model: _core.Model, classes: list[Array]) -> Self:
        settings: dict[str, Any] = model.settings
        listed = settings.get("categorical_features")
        settings["categorical_features"] = (
            "from_dtype" if listed is None else model.categorical_columns
        )
        settings["class_weight"] = _settings.restore_class_weights(
            settings.get("class_weight"), classes
        )
        estimator = cls(
            **{name: settings[name] for name in cls._get_param_names() if name in settings}
        )
        estimator._adopt(estimator._fitted_attributes(model, classes))
        return estimator

    @contextmanager
    def _progress(self, earlier: _core.Model | None) -> Iterator[Callable[[int], object] | None]:
        if not getattr(self, "verbose", False):
            yield None
            return
        trees = self.n_estimators if isinstance(self.n_estimators, int | np.integer) else 0
        with tqdm(total=trees - (earlier.trees if earlier else 0), unit="tree") as bar:
            yield lambda done: bar.update(done - bar.n)

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Grows the model. If this fails or is interrupted, any earlier fit stays as it was.

        `X` is a NumPy array, nested lists, or a pandas, polars or Arrow table. It may hold text,
        categories and missing values. `y` has one column for each output.
        """
        warm = getattr(self, "warm_start", False)
        if warm not in (True, False):
            raise ValueError(f"warm_start must be True or False; got {warm!r}")
        earlier = vars(self).get("_model") if warm else None
        predictors = Predictors(X)
        target, classes = self._encode_target(y)
        categorical = predictors.declared(self.categorical_features)
        table = predictors.for_model(earlier) if earlier else predictors.for_training(categorical)
        with self._progress(earlier) as on_progress:
            model = _core.train_forest(
                self._kind,
                table,
                target,
                _targets.weight_table(sample_weight, predictors.rows),
                list(map(_targets.class_type, classes)),
                self._to_settings(categorical, classes),
                earlier,
                self._threads,
                on_progress,
            )
        if earlier and earlier.trees == model.trees:
            warnings.warn(
                "Warm-start fitting without increasing n_estimators does not fit new trees.",
                stacklevel=2,
            )
        self._adopt(self._fitted_attributes(model, classes, y))
        return self

    @property
    def _threads(self) -> int | None:
        return _settings.threads(getattr(self, "n_jobs", None))

    @property
    def _fitted(self) -> _core.Model:
        model: _core.Model | None = vars(self).get("_model")
        if model is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return model

    def _read(self, x: Data) -> tuple[_core.Model, _core.Table]:
        model = self._fitted
        return model, Predictors(x).for_model(model)

    def _predict(self, x: Data) -> Floats:
        model, table = self._read(x)
        return model.predict(table, self._threads)

    def apply(self, X: Data) -> Array:
        """Rows x trees: the number of the leaf that each row reaches, as in `tree_table`."""
        model, table = self._read(X)
        return model.apply(table, self._threads)

    def decision_path(self, X: Data) -> Any:
        """A sparse rows x nodes matrix of the nodes passed, and each tree's first column in it."""
        model, table = self._read(X)
        nodes, row_starts, tree_starts = model.decision_paths(table, self._threads)
        shape = len(row_starts) - 1, tree_starts[-1]
        return scipy.sparse.csr_matrix((np.ones_like(nodes), nodes, row_starts), shape), tree_starts

    def tree_table(self, i: int = 0) -> dict[str, Any]:
        """Tree `i` as columns, with a row for each node. docs/forests.md describes them."""
        return self._fitted.tree_table(range(self._fitted.trees)[i])

    @property
    def feature_importances_(self) -> Floats:
        """Each predictor's share of the fall in impurity, averaged over the trees."""
        return self._fitted.impurity_importance()

    @property
    def n_nodes_(self) -> int:
        """Nodes in the whole model."""
        return self._fitted.nodes

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `weald.load`. If this fails, any earlier file stays as it was."""
        if _targets.OTHER_OBJECTS in self._fitted.class_types:
            raise ValueError(
                "a model file holds class labels that are numbers, text or dates; use pickle for "
                "labels of other types"
            )
        self._fitted.save(path)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
