"""Single trees, with scikit-learn's parameters. One tree uses all the threads."""

from typing import Any, ClassVar, Self

from sklearn.utils import Bunch
from sklearn.utils.metadata_routing import UNUSED

from weald import _core
from weald._estimator import Estimator
from weald._one_fit import one_fit
from weald._tasks import Classifier, Regressor
from weald._types import (
    Array,
    CategoricalFeatures,
    ClassWeight,
    Data,
    MaxFeatures,
    PerFeature,
    RandomState,
)

CATEGORY_SMOOTHING = 50.0


class DecisionTree(Estimator):
    _kind = "decision_tree"
    __metadata_request__fit: ClassVar = {"check_input": UNUSED}

    def fit(self, X: Data, y: Data, sample_weight: Data = None, check_input: bool = True) -> Self:
        """As for forests. Input is checked whatever `check_input` says."""
        return self._fit(X, y, sample_weight, groups=None)

    def apply(self, X: Data) -> Array:
        """The number of the leaf that each row reaches, as in `tree_table`."""
        return super().apply(X)[:, 0]

    def decision_path(self, X: Data) -> Any:
        """A sparse rows x nodes matrix of the nodes passed."""
        return super().decision_path(X)[0]

    @property
    @one_fit
    def max_features_(self) -> int:
        """The number of candidates in each node."""
        return _core.count_candidates(self._fitted.settings["max_features"], self.n_features_in_)

    def get_depth(self) -> int:
        """The most splits between the root and a leaf."""
        return self._fitted.depth

    def get_n_leaves(self) -> int:
        return (self.n_nodes_ + 1) // 2

    def cost_complexity_pruning_path(self, X: Data, y: Data, sample_weight: Data = None) -> Any:
        """The `ccp_alphas` at which the pruned tree changes, and its leaves' `impurities` then."""
        request, _ = self._request(X, y, sample_weight)
        alphas, impurities = request.pruning_path(self._threads)
        return Bunch(ccp_alphas=alphas, impurities=impurities)


class DecisionTreeClassifier(Classifier, DecisionTree):
    """One exact classification tree. docs/parameters.md lists the parameters."""

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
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


class DecisionTreeRegressor(Regressor, DecisionTree):
    """One exact regression tree. docs/parameters.md lists the parameters."""

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: int | float = 2,
        min_samples_leaf: int | float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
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
