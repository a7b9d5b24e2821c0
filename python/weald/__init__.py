"""Fast, exact decision forests. One seed gives one forest everywhere."""

from weald import abc, plot
from weald._boosted_trees import BoostedTreesClassifier, BoostedTreesRegressor
from weald._core import instruction_set
from weald._decision_tree import DecisionTreeClassifier, DecisionTreeRegressor
from weald._extra_trees import ExtraTreesClassifier, ExtraTreesRegressor
from weald._models import load, merge
from weald._permutation_test import permutation_test
from weald._predictors import Frame
from weald._random_forest import RandomForestClassifier, RandomForestRegressor
from weald._stream import stream_predict

__version__ = "0.2.0"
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
