"""Random forests, with scikit-learn's parameters."""

from weald._decision_tree import CATEGORY_SMOOTHING
from weald._forest import Forest
from weald._tasks import Classifier, ForestRegressor
from weald._types import (
    CategoricalFeatures,
    ClassWeight,
    MaxFeatures,
    OobScore,
    PerFeature,
    RandomState,
    Sampler,
)


class RandomForestClassifier(Classifier, Forest):
    """A random forest of classification trees. docs/parameters.md lists the parameters."""

    _kind = "random_forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: OobScore = False,
        max_samples: int | float | None = None,
        sampler: Sampler = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        ccp_alpha: float = 0.0,
        monotonic_cst: PerFeature = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
        feature_probability: float | None = None,
        feature_weights: PerFeature = None,
        min_gain_ratio: float = 0.0,
        split_quantile: float | PerFeature = 0.5,
        max_bins: int | None = None,
        keep_leaves: bool | None = False,
        search: str = "auto",
        device: str = "cpu",
    ) -> None:
        self._store_parameters(locals())


class RandomForestRegressor(ForestRegressor, Forest):
    """A random forest of regression trees. docs/parameters.md lists the parameters."""

    _kind = "random_forest"

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: OobScore = False,
        max_samples: int | float | None = None,
        sampler: Sampler = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        monotonic_cst: PerFeature = None,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
        feature_probability: float | None = None,
        feature_weights: PerFeature = None,
        min_gain_ratio: float = 0.0,
        split_quantile: float | PerFeature = 0.5,
        max_bins: int | None = None,
        keep_leaves: bool | None = None,
        search: str = "auto",
        device: str = "cpu",
    ) -> None:
        self._store_parameters(locals())
