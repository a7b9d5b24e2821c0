"""The engine grows the reference learner's trees, node for node."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import weald
from problems import random_problem
from reference import randomness
from reference.learner import Learner, breadth_first


def assert_same_tree(model, index, learner, root):
    table, nodes = model.tree_table(index), breadth_first(root)
    assert table["feature"].tolist() == [node.feature for node in nodes]
    np.testing.assert_array_equal(table["threshold"], [node.threshold for node in nodes])
    assert list(map(set, table["left_levels"])) == [node.left_levels for node in nodes]
    reached = model.apply(learner.x)[:, index]
    for number, node in enumerate(nodes):
        if node.children:
            assert table["missing"][number] == table["left"][number] + node.missing_side
            continue
        assert (reached[node.rows] == number).all()
        rounding = 4e-16 * abs(learner.y[node.rows]).max() if learner.real else 0
        np.testing.assert_allclose(table["value"][number], learner.value(node), 4e-16, rounding)


def assert_matches_reference(problem):
    model = problem.fit()
    learner = Learner(problem.x, problem.y, problem.classifies, problem.parameters)
    rows = len(problem.x)
    for index in range(model.n_estimators):
        key = randomness.tree_key(model.random_state, index)
        weights = np.ones(rows) if problem.sample_weight is None else problem.sample_weight
        if model.bootstrap:
            bag = randomness.even_bag(key, rows)
            weights = np.array([float(bag[row]) for row in range(rows)])
        assert_same_tree(model, index, learner, learner.grow(key, weights))


@pytest.mark.parametrize("seed", range(600))
def test_small_problems(seed):
    assert_matches_reference(random_problem(seed))


@pytest.mark.parametrize("seed", range(1000, 1012))
def test_nodes_that_read_columns_and_open_buckets_twice(seed):
    problem = random_problem(seed, rows=9000)
    problem.parameters |= {"max_depth": 2, "max_features": 2, "bootstrap": False}
    assert_matches_reference(problem)


@pytest.mark.parametrize("criterion", ["squared_error", "gini", "entropy"])
@pytest.mark.parametrize("strength", [0, 1])
@pytest.mark.parametrize("outputs", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_large_trees_gain_what_scikit_learn_gains(random, criterion, strength, outputs, weighted):
    """Pure noise makes the bounds work hardest: every bucket nearly ties."""
    x = random.normal(size=(100_000, 3)).astype(np.float32)
    y = (strength * np.sin(3 * x[:, :outputs]) + random.normal(size=(len(x), outputs))).squeeze()
    kinds = weald.RandomForestRegressor, DecisionTreeRegressor
    if criterion != "squared_error":
        y = np.digitize(y, [-1, 0, 0.5] if strength else [0])
        kinds = weald.RandomForestClassifier, DecisionTreeClassifier
    weights = random.random(len(x)) if weighted else None
    shared = {"criterion": criterion, "max_depth": 3, "max_features": None}
    ours = kinds[0](1, bootstrap=False, **shared).fit(x, y, weights).tree_table(0)
    tree = kinds[1](**shared).fit(x, y, weights).tree_
    mass = tree.impurity * tree.weighted_n_node_samples / tree.weighted_n_node_samples[0]
    gains = (mass - mass[tree.children_left] - mass[tree.children_right])[tree.children_left > 0]
    np.testing.assert_allclose(np.sort(ours["gain"][ours["left"] > 0]), np.sort(gains), 1e-5)


def test_ranks_too_wide_to_sort_are_still_searched_exactly():
    x = np.arange(2**24 + 100, dtype=np.float64)[:, None]
    weights = np.zeros(len(x), np.uint8)
    weights[[3, 500, 2**23, 2**24 + 1, 2**24 + 50]] = 1
    model = weald.RandomForestClassifier(1, bootstrap=False).fit(x, x[:, 0] > 2**24 + 10, weights)
    assert model.tree_table(0)["threshold"][0] == 2**24 + 25.5
