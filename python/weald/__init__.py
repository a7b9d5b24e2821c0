"""Fast, exact decision forests. One seed gives one forest everywhere."""

from weald._core import instruction_set
from weald._load import load
from weald._random_forest import RandomForestClassifier, RandomForestRegressor

__version__ = "0.1.0"
__all__ = ["RandomForestClassifier", "RandomForestRegressor", "instruction_set", "load"]
