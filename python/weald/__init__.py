"""Fast, exact decision forests. One seed gives one forest everywhere."""

# ruff: noqa: F405
from importlib import import_module
from typing import TYPE_CHECKING

from weald import abc
from weald._core import instruction_set
from weald._predictors import Frame

__version__ = "0.3.0"
__all__ = [
    "BoostedTreesClassifier",
    "BoostedTreesRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "Frame",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "abc",
    "instruction_set",
    "load",
    "merge",
    "permutation_test",
    "plot",
    "stream_predict",
]

# scikit-learn takes seconds to import and ABC does without it, so what needs it loads on first use.
if TYPE_CHECKING:
    from weald._deferred import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'weald' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module("weald._deferred"), name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
