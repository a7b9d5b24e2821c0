"""Opens a model file as the estimator that it came from."""

import os

from weald import _core, _targets
from weald._estimator import Estimator
from weald._random_forest import RandomForestClassifier, RandomForestRegressor

# By kind: the regressor and the classifier.
ESTIMATORS: dict[str, tuple[type[Estimator], type[Estimator]]] = {
    "random_forest": (RandomForestRegressor, RandomForestClassifier),
}


def load(path: str | os.PathLike[str]) -> Estimator:
    """Reads a file that `save` wrote. Unlike unpickling, this runs no code from the file."""
    model = _core.load(path)
    if model.kind not in ESTIMATORS:
        raise ValueError(f"{path} holds a model of kind {model.kind!r}, which needs a newer weald")
    classes = list(map(_targets.restore_classes, model.classes, model.class_types))
    return ESTIMATORS[model.kind][bool(classes)]._from_model(model, classes)
