"""Estimators that come from a file or from other estimators, and not from a fit."""

import os
from collections.abc import Iterable
from typing import Any

from weald import _core, _targets
from weald._boosted_trees import BoostedTreesClassifier, BoostedTreesRegressor
from weald._decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
from weald._estimator import Estimator
from weald._extra_trees import ExtraTreesClassifier, ExtraTreesRegressor
from weald._one_fit import snapshot
from weald._random_forest import RandomForestClassifier, RandomForestRegressor

# By kind: the regressor and the classifier.
ESTIMATORS: dict[str, tuple[type[Estimator], type[Estimator]]] = {
    "random_forest": (RandomForestRegressor, RandomForestClassifier),
    "extra_trees": (ExtraTreesRegressor, ExtraTreesClassifier),
    "decision_tree": (DecisionTreeRegressor, DecisionTreeClassifier),
    "boosted_trees": (BoostedTreesRegressor, BoostedTreesClassifier),
}


def load(path: str | os.PathLike[str]) -> Any:
    """Reads a file that `save` wrote. Unlike unpickling, this runs no code from the file."""
    model = _core.load(path)
    if model.kind not in ESTIMATORS:
        raise ValueError(f"{path} holds a model of kind {model.kind!r}, which needs a newer weald")
    classes = list(map(_targets.restore_classes, model.classes, model.class_types))
    return ESTIMATORS[model.kind][bool(classes)]._from_model(model, classes)


def merge(models: Iterable[Estimator]) -> Any:
    """One forest of all these models' trees, with the first model's parameters.

    The models must have the same columns and classes. They may come from different rows.
    """
    parts = list(models)
    for part in parts:
        if not isinstance(part, Estimator):
            raise TypeError(f"merge takes weald estimators; got {type(part).__name__}")
    parts = list(map(snapshot, parts))
    model = _core.merge([part._fitted for part in parts])
    classes = parts[0]._classes
    return ESTIMATORS[model.kind][bool(classes)]._from_model(model, classes)
