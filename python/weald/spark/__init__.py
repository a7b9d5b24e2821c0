"""Exact trees and forests for `pyspark.ml`. docs/spark.md describes them."""

from weald._extras import require

require("pyspark", "spark")
require("pyarrow", "spark")
require("pandas", "spark")

from weald.spark._estimators import (  # noqa: E402
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from weald.spark._models import (  # noqa: E402
    DecisionTreeClassificationModel,
    DecisionTreeRegressionModel,
    RandomForestClassificationModel,
    RandomForestRegressionModel,
)
from weald.spark._report import FitReport  # noqa: E402

__all__ = [
    "DecisionTreeClassificationModel",
    "DecisionTreeClassifier",
    "DecisionTreeRegressionModel",
    "DecisionTreeRegressor",
    "FitReport",
    "RandomForestClassificationModel",
    "RandomForestClassifier",
    "RandomForestRegressionModel",
    "RandomForestRegressor",
]

# Saved pipelines name their stages' classes, so those names must be the public ones.
for _name in __all__:
    globals()[_name].__module__ = __name__
