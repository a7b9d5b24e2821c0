"""What boosted estimators share: their fit, their raw scores and their rounds."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NoReturn, Self

import numpy as np

from weald import _core, _gpu, _settings, _targets
from weald._estimator import RUN_PARAMETERS
from weald._one_fit import one_fit
from weald._portable import Portable
from weald._predictors import Predictors, check_index, warn_of
from weald._types import Array, Data, Floats, Setting

LossFunction = Callable[[Floats, Floats], Any]


def squeezed(values: Floats) -> Any:
    """Drops a last axis of length 1."""
    return values[..., 0][()] if values.shape[-1] == 1 else values


def _offset_table(offset: Data) -> _core.Table:
    return _targets.matrix_table(
        [offset] if offset is not None and np.isscalar(offset) else offset, "offset"
    )


def _on_tables(loss: LossFunction) -> Callable[[Floats, Floats], tuple[_core.Table, _core.Table]]:
    def evaluate(y: Floats, raw: Floats) -> tuple[_core.Table, _core.Table]:
        answer = loss(squeezed(y), squeezed(raw))
        name = "what the loss function returned"
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2 and np.ndim(answer[0]) > 0
        first, second = answer if is_pair else (answer, None)
        if first is None or (is_pair and second is None):
            raise ValueError(
                "the loss function returned None; it must return (gradient, hessian), or each "
                "row's loss"
            )
        return _targets.matrix_table(first, name), _targets.matrix_table(second, name)

    return evaluate


def _evaluation_sets(eval_set: Any) -> list[tuple[Data, Data, Data, Data]]:
    """Each as (X, y, sample_weight, offset)."""
    if eval_set is None:
        return []
    is_many = isinstance(eval_set, tuple | list) and all(
        isinstance(entry, tuple if isinstance(eval_set, tuple) else tuple | list)
        for entry in eval_set
    )
    sets = eval_set if is_many else [eval_set]
    if not all(isinstance(entry, tuple | list) and 2 <= len(entry) <= 4 for entry in sets):
        raise ValueError(
            "eval_set must be (X, y), (X, y, sample_weight) or (X, y, sample_weight, offset), or "
            "a list of those"
        )
    return [(*entry, None, None)[:4] for entry in sets]


class Boosted(Portable):
    _kind = "boosted_trees"
    # An offset is part of the data, so routing passes it on without being asked.
    __metadata_request__fit: ClassVar = {"offset": True}
    __metadata_request__predict: ClassVar = {"offset": True}
    __metadata_request__score: ClassVar = {"offset": True}

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        offset: Data = None,
        eval_set: Any = None,
    ) -> Self:
        """Boosts the trees. If this fails or is interrupted, any earlier fit stays as it was.

        `X` and `y` are as for a forest. `offset` is added to the raw scores, and has their shape;
        the model then needs one for every prediction.
        `eval_set` is `(X, y)`, `(X, y, sample_weight)` or `(X, y, sample_weight, offset)`, or a
        list of those, of which the last decides early stopping.
        """
        X = _gpu.on_host(X)
        training, classes = super()._request(X, y, sample_weight)
        check_index(X, offset=offset)
        request = _core.boost.Request(training, _offset_table(offset))
        held_tables = []
        for x_held, y_held, weights, offsets in _evaluation_sets(eval_set):
            check_index(x_held, y=y_held, sample_weight=weights, offset=offsets)
            held = Predictors(x_held)
            positions = request.locate(held.names, held.columns) if held.names else None
            listed = Predictors(X).declared(self.categorical_features) or []
            held_tables.append(held._table(positions, listed))
            request.evaluate_on(
                held_tables[-1],
                self._encode_target(y_held)[0],
                _targets.weight_table(weights, held.rows),
                _offset_table(offsets),
            )
        loss = _on_tables(self.loss) if callable(self.loss) else None
        with self._progress() as on_progress:
            model = request.fit(loss, self._threads, on_progress)
        for table in held_tables:
            warn_of(model, table)
        self._adopt(self._fitted_attributes(model, classes, y))
        return self

    def _request(self, *arguments: Any, **named: Any) -> NoReturn:
        raise ValueError("this call needs a forest, but this is a boosted model")

    def _to_settings(
        self, names: list[str], categorical: list[int] | None, classes: list[Array]
    ) -> dict[str, Setting]:
        given = {
            name: getattr(self, name) for name in self._defaults() if name not in RUN_PARAMETERS
        }
        given |= {
            "loss": None if callable(self.loss) else self.loss,
            "monotonic_cst": _settings.in_column_order(
                "monotonic_cst", self.monotonic_cst, names, 0
            ),
            "categorical_features": categorical,
            "random_state": _settings.seed(self.random_state),
        }
        if classes:
            given["class_weight"] = _settings.class_weights(self.class_weight, classes)
        return {name: _settings.plain(name, value) for name, value in given.items()}

    def _fitted_attributes(
        self, model: _core.Model, classes: list[Array], y: Data = None
    ) -> dict[str, Any]:
        _, base_scores, trees_per_round, metric, history = _core.boost.describe(model)
        return super()._fitted_attributes(model, classes, y) | {
            "base_score_": squeezed(np.array(base_scores)),
            "n_rounds_": model.trees // trees_per_round,
            "metric_": metric,
            "history_": np.array(history) if history else np.empty((0, 0)),
        }

    def _start(self, x: Data, offset: Data) -> _core.boost.Scores:
        if offset is not None:
            check_index(x, offset=offset)
        model, table = self._read(x)
        return _core.boost.Scores(model, table, _offset_table(offset))

    def _scores(self, x: Data, offset: Data, n_rounds: int | None) -> _core.boost.Scores:
        scores = self._start(x, offset)
        rounds = self.n_rounds_ if n_rounds is None else operator.index(n_rounds)
        if not 0 <= rounds <= self.n_rounds_:
            raise ValueError(f"n_rounds must be from 0 to {self.n_rounds_}; got {rounds}")
        scores.advance(rounds, self._threads)
        return scores

    def _stages(self, x: Data, offset: Data) -> Iterator[_core.boost.Scores]:
        scores = self._start(x, offset)
        for rounds in range(1, self.n_rounds_ + 1):
            scores.advance(rounds, self._threads)
            yield scores

    @one_fit
    def predict_raw(self, X: Data, offset: Data = None, n_rounds: int | None = None) -> Any:
        """The scores before the link: a vector, or a matrix if a row has several."""
        return _gpu.beside(X, squeezed(self._scores(X, offset, n_rounds).raw()))

    def shap_values(self, X: Data) -> Any:
        """Rows x features, x raw scores if there are several: TreeSHAP contributions.

        With `expected_value_` they add up to `predict_raw`, less any offset.
        """
        model, table = self._read(X)
        return squeezed(model.shap_values(table, self._threads))

    @property
    def expected_value_(self) -> Any:
        """The mean raw score over the trees' training weight, from which SHAP values start."""
        return squeezed(self._fitted.expected_values())

    def _check_export(self, offset: float | None) -> None:
        if (offset is None and "offset" in self._fitted.settings) or np.any(offset):
            raise ValueError(
                "an export has no input for an offset; pass offset=0 to export the model without it"
            )

    @one_fit
    def to_treelite(self, offset: float | None = None) -> Any:
        """A `treelite.Model` that predicts the same from `to_matrix(X)`.

        After a fit with an offset, `offset=0` must say that the export goes without.
        """
        self._check_export(offset)
        return super().to_treelite()

    @one_fit
    def to_onnx(self, offset: float | None = None) -> Any:
        """An `onnx.ModelProto` that predicts the same from `to_matrix(X)`, its input "X".

        After a fit with an offset, `offset=0` must say that the export goes without.
        """
        self._check_export(offset)
        return super().to_onnx()
