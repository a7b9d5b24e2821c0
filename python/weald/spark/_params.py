"""The parameters that estimators and their models share, with `pyspark.ml`'s names."""

from collections.abc import Callable
from typing import Any, Self

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import (
    HasFeaturesCol,
    HasLabelCol,
    HasPredictionCol,
    HasProbabilityCol,
    HasRawPredictionCol,
    HasSeed,
    HasThresholds,
    HasVarianceCol,
    HasWeightCol,
)
from pyspark.sql import Column, DataFrame

from weald._decision_tree import CATEGORY_SMOOTHING
from weald.spark import _inputs
from weald.spark._batches import Features


def _param(name: str, doc: str, convert: Callable[[Any], Any]) -> Param[Any]:
    return Param(Params._dummy(), name, doc, convert)


def _or_none(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if value is None else convert(value)


def _lower(value: Any) -> str:
    return TypeConverters.toString(value).lower()


def _add_accessors(owner: type, param: Param[Any]) -> None:
    def getter(self: Params) -> Any:
        return self.getOrDefault(param.name)

    def setter(self: Params, value: Any) -> Params:
        return self._set(**{param.name: value})

    for verb, accessor in (("get", getter), ("set", setter)):
        accessor.__name__ = verb + param.name[0].upper() + param.name[1:]
        accessor.__doc__ = param.doc
        if not hasattr(owner, accessor.__name__):
            setattr(owner, accessor.__name__, accessor)


class TreeParams(HasLabelCol, HasFeaturesCol, HasPredictionCol, HasSeed, HasWeightCol):
    """Each subclass gets `getName` and `setName` for each of its parameters."""

    featuresCols = _param(
        "featuresCols",
        "Plain columns to use in place of featuresCol. Strings are categorical; null is missing.",
        _or_none(TypeConverters.toListString),
    )
    leafCol = _param(
        "leafCol", "Column for each tree's leaf, numbered from the left.", TypeConverters.toString
    )
    impurity = _param("impurity", "gini or entropy; or, for a regressor, variance.", _lower)
    maxDepth = _param(
        "maxDepth",
        "Most splits above a leaf, or None for no limit.",
        _or_none(TypeConverters.toInt),
    )
    maxBins = _param(
        "maxBins",
        "Most bins for a numeric feature, or None for exact splits.",
        _or_none(TypeConverters.toInt),
    )
    minInstancesPerNode = _param(
        "minInstancesPerNode", "Fewest distinct rows in a leaf.", TypeConverters.toInt
    )
    minWeightFractionPerNode = _param(
        "minWeightFractionPerNode", "Least share of the weight in a leaf.", TypeConverters.toFloat
    )
    minInfoGain = _param(
        "minInfoGain", "Least fall in a node's impurity for a split.", TypeConverters.toFloat
    )
    categorySmoothing = _param(
        "categorySmoothing",
        "Prior weight, in rows, that shrinks a level's mean toward the root's; 0 is plain CART.",
        TypeConverters.toFloat,
    )
    partitioning = _param("partitioning", "auto, column, row or tree.", _lower)
    numWorkers = _param(
        "numWorkers",
        "Tasks that grow the trees, or None for one in each task slot.",
        _or_none(TypeConverters.toInt),
    )
    workerMemoryInMB = _param(
        "workerMemoryInMB",
        "What partitioning='auto' may plan for on each worker, or None to go by Spark's settings.",
        _or_none(TypeConverters.toInt),
    )
    maxMemoryInMB = _param(
        "maxMemoryInMB",
        "Memory on each worker for the trees that share a round of messages.",
        TypeConverters.toInt,
    )
    cacheNodeIds = _param("cacheNodeIds", "Has no effect.", TypeConverters.toBoolean)
    checkpointInterval = _param("checkpointInterval", "Has no effect.", TypeConverters.toInt)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in dir(cls):
            if isinstance(param := getattr(cls, name, None), Param):
                _add_accessors(cls, param)

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(
            featuresCols=None,
            leafCol="",
            impurity="variance",
            maxDepth=None,
            maxBins=None,
            minInstancesPerNode=1,
            minWeightFractionPerNode=0.0,
            minInfoGain=0.0,
            categorySmoothing=CATEGORY_SMOOTHING,
            seed=0,
            partitioning="auto",
            numWorkers=None,
            workerMemoryInMB=None,
            maxMemoryInMB=256,
            cacheNodeIds=False,
            checkpointInterval=10,
        )

    def _set(self, **values: Any) -> Self:
        """A list given as featuresCol can only mean featuresCols."""
        if isinstance(values.get("featuresCol"), list | tuple):
            values["featuresCols"] = values.pop("featuresCol")
        return super()._set(**values)

    def _value(self, name: str, absent: Any = None) -> Any:
        """Also for a parameter that this class lacks, or that has no default."""
        value = self.getOrDefault(name) if self.hasParam(name) and self.isDefined(name) else None
        return absent if value is None else value

    def _features(self, dataset: DataFrame) -> tuple[list[Column], Features]:
        if names := self._value("featuresCols"):
            return _inputs.plain_features(dataset, names)
        return _inputs.vector_features(dataset, self.getFeaturesCol())


class ForestParams(TreeParams):
    numTrees = _param("numTrees", "Number of trees.", TypeConverters.toInt)
    featureSubsetStrategy = _param(
        "featureSubsetStrategy",
        "Candidates in each node: auto, all, onethird, sqrt, log2, a number or a fraction.",
        _lower,
    )
    subsamplingRate = _param(
        "subsamplingRate", "Rows drawn for each tree, as a share of all.", TypeConverters.toFloat
    )
    bootstrap = _param(
        "bootstrap", "Whether rows are drawn with replacement.", TypeConverters.toBoolean
    )
    computeOobError = _param(
        "computeOobError", "Whether the fit also finds oobError.", TypeConverters.toBoolean
    )

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(
            numTrees=20,
            featureSubsetStrategy="auto",
            subsamplingRate=1.0,
            bootstrap=True,
            computeOobError=False,
        )


class ClassifierParams(HasProbabilityCol, HasThresholds, HasRawPredictionCol, TreeParams):
    pruneTree = _param(
        "pruneTree", "Has no effect: leaves are never merged.", TypeConverters.toBoolean
    )

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(impurity="gini", pruneTree=False)


class RegressionTreeParams(TreeParams, HasVarianceCol):
    pass
