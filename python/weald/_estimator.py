"""What every estimator shares: fitting through the core, and presenting the model that results."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, MultiOutputMixin
from sklearn.exceptions import NotFittedError
from tqdm.auto import tqdm

from weald import _core, _gpu, _settings, _targets
from weald._one_fit import one_fit
from weald._predictors import Predictors, check_index
from weald._types import Array, Data, Floats, Setting

# The core takes these in other ways than as settings, and no model holds them.
RUN_PARAMETERS = ("n_jobs", "verbose", "warm_start", "sampler")
FOR_EACH_ROW = ("oob_prediction_", "oob_decision_function_")
SET_BY_SOME_FITS = ("feature_names_in_", "oob_score_", *FOR_EACH_ROW)


class Estimator(MultiOutputMixin, BaseEstimator):  # type: ignore[misc]
    _kind: str  # the estimator's name in a model file
    _random_cuts = False

    def _store_parameters(self, arguments: dict[str, Any]) -> None:
        """Takes a constructor's `locals()`."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        """weald's own parameters, whatever a user's subclass adds or hides."""
        own = next(base for base in cls.__mro__ if base.__module__.startswith("weald."))
        return {name: one.default for name, one in inspect.signature(own).parameters.items()}

    def _encode_target(self, y: Data) -> tuple[_core.Table, list[Array]]:
        """y for the core, and each output's classes."""
        raise NotImplementedError

    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        """What a fit sets. `y` is the training target, unless the model was loaded."""
        attributes = {"_model": model, "n_features_in_": model.columns, "n_outputs_": model.outputs}
        if (names := model.names) and names != list(map(str, range(len(names)))):
            attributes["feature_names_in_"] = np.array(names, dtype=object)
        return attributes

    def _adopt(self, attributes: dict[str, Any]) -> None:
        """Swaps in a fit in one step, so that an interrupt cannot leave half of each."""
        kept = {name: value for name, value in vars(self).items() if name not in SET_BY_SOME_FITS}
        self.__dict__ = kept | attributes

    def _to_settings(
        self, names: list[str], categorical: list[int] | None, classes: list[Array]
    ) -> dict[str, Setting]:
        defaults = self._defaults()
        parameters = {name: getattr(self, name) for name in defaults}
        for name, absent in (
            ("monotonic_cst", 0),
            ("feature_weights", None),
            ("split_quantile", 0.5),
        ):
            parameters[name] = _settings.in_column_order(name, parameters[name], names, absent)
        parameters["categorical_features"] = categorical
        parameters["random_state"] = _settings.seed(self.random_state)
        if "class_weight" in parameters:
            parameters["class_weight"] = _settings.class_weights(self.class_weight, classes)
        if self._random_cuts:
            parameters["splitter"] = "random"
        if self.feature_probability is not None:
            default = defaults["max_features"]
            if type(self.max_features) is type(default) and self.max_features == default:
                parameters["max_features"] = None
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
    def _progress(
        self, fits: int = 1, done_trees: int = 0
    ) -> Iterator[Callable[[int], object] | None]:
        if not getattr(self, "verbose", False):
            yield None
            return
        trees = self.n_estimators if isinstance(self.n_estimators, int | np.integer) else 0
        with tqdm(total=fits * trees - done_trees, unit="tree") as bar:
            yield lambda done: bar.update(done - bar.n)

    def _request(
        self,
        x: Data,
        y: Data,
        sample_weight: Data = None,
        groups: Data = None,
        earlier: _core.Model | None = None,
        on_gpu: bool = False,
    ) -> tuple[_core.Request, list[Array]]:
        """A fit for the core to run, and each output's classes. With `on_gpu`, X stays there."""
        check_index(x, y=y, sample_weight=sample_weight, groups=groups)
        predictors = Predictors(x, on_gpu)
        target, classes = self._encode_target(y)
        categorical = predictors.declared(self.categorical_features)
        table = _core.Table(0, [])
        if predictors.presorted is None:
            table = (
                predictors.for_model(earlier) if earlier else predictors.for_training(categorical)
            )
        request = _core.Request(
            table,
            target,
            _targets.weight_table(sample_weight, predictors.rows),
            _targets.group_table(groups, predictors.rows),
            predictors.presorted,
            earlier,
            self._kind,
            list(map(_targets.class_type, classes)),
            self._to_settings(earlier.names if earlier else predictors.names, categorical, classes),
        )
        if (sampler := getattr(self, "sampler", None)) is not None:
            if not callable(sampler):
                raise ValueError(
                    f"sampler must be a function (tree_index, n_rows); got {sampler!r}"
                )
            request.draw_bags(lambda tree, rows: _targets.bag_table(sampler(tree, rows)))
        return request, classes

    def _fits_in_place(self, x: Data) -> bool:
        """Whether X can stay on the GPU. Labels, bins and out-of-bag scores need a host's copy."""
        return (
            _gpu.is_matrix(x)
            and self.device == "cuda"
            and self.max_bins is None
            and not getattr(self, "oob_score", False)
            and not Predictors(x, on_gpu=True).declared(self.categorical_features)
        )

    def _fit(self, x: Data, y: Data, sample_weight: Data, groups: Data) -> Self:
        warm = getattr(self, "warm_start", False)
        if warm not in (True, False):
            raise ValueError(f"warm_start must be True or False; got {warm!r}")
        earlier = vars(self).get("_model") if warm else None
        on_gpu = self._fits_in_place(x) and not (earlier and earlier.categorical_columns)
        request, classes = self._request(x, y, sample_weight, groups, earlier, on_gpu)
        with self._progress(done_trees=earlier.trees if earlier else 0) as on_progress:
            model = request.fit(self._threads, on_progress)
        if earlier and earlier.trees == model.trees:
            warnings.warn(
                "Warm-start fitting without increasing n_estimators does not fit new trees.",
                stacklevel=3,
            )
        self._adopt(self._fitted_attributes(model, classes, y))
        return self

    @property
    def _classes(self) -> list[Array]:
        """For each output; none for a regressor."""
        return []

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

    def _predict(self, x: Data) -> Any:
        """The result lies where X does."""
        model = self._fitted
        if _gpu.is_matrix(x) and not model.categorical_columns:
            return _gpu.predict(model, x)
        return _gpu.beside(x, model.predict(Predictors(x).for_model(model), self._threads))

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

    def forest_weights(self, X: Data) -> Any:
        """Sparse, rows x training rows: each one's share of the leaves reached. Rows sum to 1."""
        model, table = self._read(X)
        weights, columns, row_starts, width = model.forest_weights(table, self._threads)
        return scipy.sparse.csr_matrix((weights, columns, row_starts), (len(row_starts) - 1, width))

    def _by_output(self, values: Floats) -> Any:
        """Arranges values whose last axis is the columns of a prediction."""
        raise NotImplementedError

    @one_fit
    def shap_values(self, X: Data) -> Any:
        """Rows x features, x classes or outputs if there are several: TreeSHAP contributions.

        With `expected_value_` they add up to `predict`, or to `predict_proba`.
        """
        model, table = self._read(X)
        return self._by_output(model.shap_values(table, self._threads))

    @property
    @one_fit
    def expected_value_(self) -> Any:
        """The mean prediction over the training weight, from which SHAP values start."""
        return self._by_output(self._fitted.expected_values())

    def _member(self, i: int) -> int:
        trees = self._fitted.trees
        if not -trees <= i < trees:
            raise IndexError(f"there is no tree {i}; the model has {trees}")
        return i % trees

    @one_fit
    def tree_table(self, i: int = 0) -> dict[str, Any]:
        """Tree `i` as columns, with a row for each node. docs/explanation.md describes them."""
        table = self._fitted.tree_table(self._member(i))
        sets = table["left_levels"]
        return table | {"left_levels": [sets.get(node, []) for node in range(len(table["left"]))]}

    @one_fit
    def export_text(self, i: int = 0, max_depth: int | None = None) -> str:
        """Tree `i` as nested rules."""
        if max_depth is not None and max_depth < 0:
            raise ValueError(f"max_depth must not be negative; got {max_depth}")
        return self._fitted.export_text(self._member(i), 2**62 if max_depth is None else max_depth)

    @property
    def feature_importances_(self) -> Floats:
        """Each predictor's share of the fall in impurity, averaged over the trees."""
        return self._fitted.impurity_importance()

    @property
    def n_nodes_(self) -> int:
        """Nodes in the whole model."""
        return self._fitted.nodes

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
