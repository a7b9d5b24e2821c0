"""A call reads one fit, even if another thread fits the estimator again meanwhile."""

import copy
import inspect
import sys

import numpy as np
import pytest

import weald

X = np.random.default_rng(0).normal(size=(40, 3))
TARGETS = {
    "Classifier": (X[:, 0] > 0, np.digitize(X[:, 1:], [-0.5, 0.5]) + 5),
    "Regressor": (X[:, 0], X[:, 1:]),
}
CALLS = {
    name: lambda model, name=name: getattr(model, name)(X)
    for name in [
        "predict",
        "predict_proba",
        "predict_log_proba",
        "predict_raw",
        "decision_function",
        "apply",
        "shap_values",
        "staged_predict",
        "staged_predict_proba",
    ]
} | {
    "expected_value_": lambda model: model.expected_value_,
    "max_features_": lambda model: model.max_features_,
    "estimators_": lambda model: model.estimators_[-1].predict(X),
    "tree_table": lambda model: model.tree_table(-1),
    "export_text": lambda model: model.export_text(-1),
    "stripped": lambda model: model.stripped().predict(X),
}


def answer(call, model):
    found = call(model)
    return repr(list(found) if inspect.isgenerator(found) else found)


def answer_with_a_refit(call, model, new_fit, moment):
    """Swaps in the new fit as the `moment`th of weald's functions returns, if there are so many."""
    returns = 0

    def watch(frame, event, _):
        nonlocal returns
        if event == "return" and frame.f_globals["__name__"].startswith("weald."):
            returns += 1
            if returns == moment:
                model.__dict__ = vars(new_fit).copy()

    sys.setprofile(watch)
    try:
        return answer(call, model), returns >= moment
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("family", ["RandomForest", "DecisionTree", "BoostedTrees"])
def test_every_call_answers_for_the_old_fit_or_the_new(family, task):
    kind = getattr(weald, family + task)
    sizes = [{}, {}] if family == "DecisionTree" else [{"n_estimators": 3}, {"n_estimators": 2}]
    old, new = (
        kind(max_depth=2, **size).fit(X, y) for size, y in zip(sizes, TARGETS[task], strict=True)
    )
    for name, call in CALLS.items():
        if not (hasattr(old, name) and hasattr(new, name)):
            continue
        expected = {answer(call, old), answer(call, new)}
        moment, reached = 0, True
        while reached:
            moment += 1
            found, reached = answer_with_a_refit(call, copy.copy(old), new, moment)
            assert found in expected, name
