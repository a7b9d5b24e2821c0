"""Random forests, with scikit-learn's parameters."""

from weald._forest import Forest
from weald._tasks import Classifier, Regressor
from weald._types import CategoricalFeatures, ClassWeight, MaxFeatures, OobScore, RandomState

CATEGORY_SMOOTHING = 50.0


class RandomForestClassifier(Classifier, Forest):
    """A random forest of exact classification trees. docs/forests.md lists the parameters."""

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
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: OobScore = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        max_samples: int | float | None = None,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
    ) -> None:
        self._store_parameters(locals())


class RandomForestRegressor(Regressor, Forest):
    """A random forest of exact regression trees. docs/forests.md lists the parameters."""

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
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: OobScore = False,
        n_jobs: int | None = None,
        random_state: RandomState = None,
        verbose: int = 0,
        warm_start: bool = False,
        max_samples: int | float | None = None,
        categorical_features: CategoricalFeatures = "from_dtype",
        category_smoothing: float = CATEGORY_SMOOTHING,
    ) -> None:
        self._store_parameters(locals())
