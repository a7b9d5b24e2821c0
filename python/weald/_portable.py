"""The ways in which a fitted model leaves the process: files, and other libraries' formats."""

import os
from typing import Any, Self

from weald import _targets
from weald._estimator import FOR_EACH_ROW, Estimator
from weald._export import ensemble, onnx, treelite
from weald._one_fit import one_fit, snapshot
from weald._types import Data, Floats


class Portable(Estimator):
    @one_fit
    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `weald.load`. If this fails, any earlier file stays as it was.

        Like a pickle, it holds nothing for each training row unless the model was fitted with
        `keep_leaves=True` or `oob_score=True`.
        """
        if _targets.OTHER_OBJECTS in self._fitted.class_types:
            raise ValueError(
                "a model file holds class labels that are numbers, text or dates; use pickle for "
                "labels of other types"
            )
        self._fitted.save(path)

    def stripped(self) -> Self:
        """A copy that predicts the same, and holds nothing for each training row."""
        copy = snapshot(self)
        kept = {name: value for name, value in vars(copy).items() if name not in FOR_EACH_ROW}
        copy.__dict__ = kept | {"_model": copy._fitted.stripped()}
        return copy

    def to_treelite(self) -> Any:
        """A `treelite.Model` that predicts the same from `to_matrix(X)`."""
        return treelite.convert(ensemble.Ensemble(self._fitted))

    @one_fit
    def to_onnx(self) -> Any:
        """An `onnx.ModelProto` that predicts the same from `to_matrix(X)`, its input "X"."""
        return onnx.convert(ensemble.Ensemble(self._fitted), self._classes)

    def to_matrix(self, X: Data) -> Floats:
        """X as an exported model reads it: doubles, with `category_codes_` for the levels."""
        return ensemble.to_matrix(*self._read(X))

    @property
    def category_codes_(self) -> dict[int, dict[str, float]]:
        """For each categorical column, the number that stands for each label in an export."""
        return ensemble.category_codes(self._fitted)
