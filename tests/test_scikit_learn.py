"""The estimators keep scikit-learn's conventions."""

from sklearn.utils.estimator_checks import parametrize_with_checks

import weald

# scikit-learn's own forests declare these: a bootstrap draws as many rows as there are, so weights
# match copies only in distribution.
BOOTSTRAP_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": "bootstrap",
    "check_sample_weight_equivalence_on_sparse_data": "bootstrap",
}


@parametrize_with_checks(
    [weald.RandomForestClassifier(10), weald.RandomForestRegressor(10)],
    expected_failed_checks=lambda estimator: BOOTSTRAP_FAILURES,
)
def test_estimator_checks(estimator, check):
    check(estimator)
