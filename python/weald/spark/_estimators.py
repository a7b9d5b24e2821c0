"""The four estimators: they check their parameters, and turn them into a task for the workers."""

import math
import warnings
from typing import Any, ClassVar, Self

from pyspark.ml.classification import ProbabilisticClassifier
from pyspark.ml.regression import Regressor
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame
from pyspark.sql.utils import is_remote

from weald._settings import SEED_LIMIT
from weald.spark import _inputs, _job, _models
from weald.spark._batches import Features
from weald.spark._cluster import Resources, find_resources
from weald.spark._mesh import WorkerLostError
from weald.spark._params import ClassifierParams, ForestParams, RegressionTreeParams, TreeParams
from weald.spark._worker import Fit, Task, count_candidates

MOST_INT = 2**31 - 1
# The least and the most.
RANGES = {
    "maxDepth": (0, MOST_INT),
    "maxBins": (2, MOST_INT),
    "minInstancesPerNode": (1, MOST_INT),
    "minWeightFractionPerNode": (0, 0.5),
    "minInfoGain": (0, math.inf),
    "categorySmoothing": (0, 10**12),
    "numTrees": (1, 10_000_000),
    "subsamplingRate": (0, 1),
    "numWorkers": (1, 65_535),
    "workerMemoryInMB": (1, MOST_INT),
    "maxMemoryInMB": (0, MOST_INT),
}
WITHOUT_EFFECT = ("cacheNodeIds", "checkpointInterval", "pruneTree")


class TreeEstimator(TreeParams, DefaultParamsReadable[Any], DefaultParamsWritable):
    _model_type: ClassVar[type[_models.TreeModel]]

    def __init__(self, **params: Any) -> None:
        """Takes any of the parameters that `explainParams` lists."""
        super().__init__()
        self.setParams(**{name: value for name, value in params.items() if value is not None})

    def setParams(self, **params: Any) -> Self:
        for name in params:
            if not self.hasParam(name):
                raise TypeError(f"{type(self).__name__} has no parameter {name!r}")
        return self._set(**params)

    @property
    def _criteria(self) -> dict[str, str]:
        """The local estimator's name for each impurity."""
        if isinstance(self, ClassifierParams):
            return {"gini": "gini", "entropy": "entropy"}
        return {"variance": "squared_error"}

    def _check_params(self) -> None:
        value = self._value
        for name, (least, most) in RANGES.items():
            if not least <= value(name, least) <= most:
                raise ValueError(f"{name} must be from {least} to {most}; got {value(name)}")
        if value("subsamplingRate") == 0:
            raise ValueError("subsamplingRate must be above 0")
        choices = {"impurity": [*self._criteria], "partitioning": ["auto", "column", "row", "tree"]}
        for name, words in choices.items():
            if value(name) not in words:
                raise ValueError(f"{name} must be one of {', '.join(words)}; got {value(name)!r}")
        if value("partitioning") == "row" and value("maxBins") is None:
            raise ValueError("partitioning='row' adds up histograms, so it needs maxBins")
        if value("computeOobError") and not value("bootstrap") and value("subsamplingRate") == 1:
            raise ValueError(
                "computeOobError needs bootstrap or a subsamplingRate below 1, or no row is out of "
                "bag"
            )
        count_candidates(self._feature_subset(), 1)
        for name in filter(self.hasParam, WITHOUT_EFFECT):
            if value(name) != self._defaultParamMap[self.getParam(name)]:
                warnings.warn(f"{name} has no effect in weald", stacklevel=4)

    def _feature_subset(self) -> str:
        strategy: str = self._value("featureSubsetStrategy", "auto")
        if strategy != "auto":
            return strategy
        if self._value("numTrees", 1) == 1:
            return "all"
        return "sqrt" if isinstance(self, ClassifierParams) else "onethird"

    def _task(self, features: Features, resources: Resources) -> Task:
        value = self._value
        parameters = {
            "criterion": self._criteria[value("impurity")],
            "max_depth": value("maxDepth"),
            "max_bins": value("maxBins"),
            "min_samples_leaf": value("minInstancesPerNode"),
            "min_weight_fraction_leaf": value("minWeightFractionPerNode"),
            "category_smoothing": value("categorySmoothing"),
            "random_state": value("seed", 0) % SEED_LIMIT,
        }
        if value("maxDepth") == 0:  # which the local estimators have no word for
            parameters |= {"max_depth": 1, "min_samples_split": MOST_INT}
        if is_forest := isinstance(self, ForestParams):
            parameters |= {"n_estimators": value("numTrees"), "bootstrap": value("bootstrap")}
        return Task(
            kind="random_forest" if is_forest else "decision_tree",
            classifies=isinstance(self, ClassifierParams),
            features=features,
            weighted=bool(value("weightCol")),
            parameters=parameters,
            feature_subset=self._feature_subset(),
            subsampling_rate=value("subsamplingRate", 1.0),
            min_info_gain=value("minInfoGain"),
            out_of_bag=value("computeOobError", False),
            partitioning=value("partitioning"),
            round_memory=value("maxMemoryInMB") * 2**20,
            worker_memory=value("workerMemoryInMB", 0) * 2**20 or resources.memory,
            threads=resources.threads,
        )

    def _run(self, rows: DataFrame, features: Features) -> Fit:
        resources = find_resources(rows.sparkSession.sparkContext, self._value("numWorkers"))
        try:
            return _job.run(rows, self._task(features, resources), resources)
        except ValueError as error:
            raise ValueError(str(error).replace("sample_weight", "weightCol")) from None

    def _fit(self, dataset: DataFrame) -> Any:
        self._check_params()
        if is_remote():
            raise ValueError("a fit needs a classic Spark session, and not Spark Connect")
        if dataset.isStreaming:
            raise ValueError("a streaming DataFrame can be transformed, but not fitted")
        columns, features = self._features(dataset)
        if self.getLabelCol() in features.names:
            raise ValueError(f"featuresCols names the label, {self.getLabelCol()!r}")
        columns.append(_inputs.number_column(dataset, self.getLabelCol(), "labelCol"))
        if weights := self._value("weightCol"):
            columns.append(_inputs.number_column(dataset, weights, "weightCol"))
        rows = dataset.select(*(column.alias(f"c{i}") for i, column in enumerate(columns)))
        try:
            fit = self._run(rows, features)
        except WorkerLostError as error:
            # Spark itself never retries a barrier stage whose results go to the driver.
            warnings.warn(f"starting the fit again, once: {error}", stacklevel=3)
            fit = self._run(rows, features)
        model = self._model_type(fit, _inputs.declared_classes(dataset, self.getLabelCol()))
        model._resetUid(self.uid)
        return self._copyValues(model)


class DecisionTreeClassifier(TreeEstimator, ClassifierParams, ProbabilisticClassifier):
    """One classification tree, exact and of any depth."""

    _model_type = _models.DecisionTreeClassificationModel


class DecisionTreeRegressor(TreeEstimator, RegressionTreeParams, Regressor[Any]):
    """One regression tree, exact and of any depth."""

    _model_type = _models.DecisionTreeRegressionModel


class RandomForestClassifier(
    TreeEstimator, ForestParams, ClassifierParams, ProbabilisticClassifier
):
    """A random forest of exact classification trees."""

    _model_type = _models.RandomForestClassificationModel


class RandomForestRegressor(TreeEstimator, ForestParams, Regressor[Any]):
    """A random forest of exact regression trees."""

    _model_type = _models.RandomForestRegressionModel
