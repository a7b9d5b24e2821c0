"""Streamed predictions, with whole trees or only some branches, equal the stored forest's."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import weald
from problems import problem_with_every_option, random_problem
from weald import stream_predict

LEVELS = [0, 0.1, 0.5, 0.9, 1]
same = np.testing.assert_array_equal


def check(model, x, y, x_new, **data):
    model.fit(x, y, **data)
    same(stream_predict(model, x, y, x_new, **data), model.predict(x_new), strict=True)
    if hasattr(model, "classes_"):
        streamed = stream_predict(model, x, y, x_new, probabilities=True, **data)
        np.testing.assert_equal(streamed, model.predict_proba(x_new))
    elif model.monotonic_cst is None:
        streamed = stream_predict(model, x, y, x_new, LEVELS, **data)
        same(streamed, model.predict_quantiles(x_new, LEVELS), strict=True)


@pytest.mark.parametrize("seed", range(60))
def test_every_option_gives_the_stored_forests_answer(seed, random):
    problem = (problem_with_every_option if seed % 2 else random_problem)(seed, rows=400)
    model = problem.fit(search="restaged" if seed % 3 == 0 else "auto", n_jobs=1 + seed % 4)
    x_new = random.permuted(problem.x, axis=0)
    x_new[random.random(x_new.shape) < 0.1] = np.nan
    for rows in (10, 100):
        check(model, problem.x, problem.y, x_new[:rows], sample_weight=problem.sample_weight)


@pytest.mark.filterwarnings("ignore:column .kind. has levels that the model does not know")
@pytest.mark.parametrize("weight", [1, 0.1])
def test_unseen_values_follow_the_heavier_child_even_in_a_near_tie(weight, random):
    x = pd.DataFrame({f"b{i}": np.arange(512) >> i & 1 for i in range(9)})
    x["kind"] = np.array(["ash", "elm", "oak", "yew"])[x.pop("b0") + 2 * x.pop("b1")]
    y, weights = random.normal(size=512), np.resize([weight, 3 * weight, 7 * weight], 512)
    x_new = x[:8].astype({"b2": float, "b5": float}).assign(b2=np.nan, b5=np.nan, kind="fir")
    model = weald.RandomForestRegressor(60, bootstrap=False, max_features=2, random_state=0)
    for given in (np.full(512, weight), weights):
        check(model, x, y, x_new[x_new.columns[::-1]], sample_weight=given)


@pytest.mark.parametrize("rows", [3, 700])
def test_sparse_rows_frames_groups_and_single_trees(rows, random):
    x = scipy.sparse.random_array((700, 20), density=0.2, format="csr", rng=random)
    y = x @ random.normal(size=20)
    forest = weald.ExtraTreesRegressor(4, bootstrap=True, random_state=1)
    check(forest, x, y, x[:rows], groups=np.arange(700) // 7)
    check(forest, weald.Frame(x.toarray()), y, x[:rows].toarray().astype(np.float32))
    check(weald.DecisionTreeClassifier(random_state=1), x.toarray(), y > 0, x[:rows])


@pytest.mark.parametrize("rows", [1, 4, 60, 2000])
def test_quantiles_are_the_same_from_lists_of_neighbours_and_from_kept_leaves(rows, random):
    """The first two counts of rows take lists. Half the rows are duplicates, in large leaves."""
    x = random.normal(size=(2000, 3))
    x[::2] = x[::2] > 0
    y = x[:, :2] + random.normal(size=(2000, 2))
    check(weald.RandomForestRegressor(20, random_state=2), x, y, x[:rows])


def test_responses_near_the_largest_double_do_not_overflow(random):
    x, y = random.normal(size=(100, 2)), random.uniform(1e308, 1.7e308, 100)
    check(weald.RandomForestRegressor(5, random_state=0), x, y, x[:2])


def test_the_model_is_left_unfitted_and_bad_requests_are_refused(random):
    x, y = random.normal(size=(50, 3)), random.normal(size=50)
    model = weald.RandomForestRegressor(3)
    assert stream_predict(model, x, y, x[:2], 0.5).shape == (2,)
    assert stream_predict(model, x, y, x[:0], LEVELS).shape == (0, 5)
    assert not hasattr(model, "n_features_in_")
    with pytest.raises(ValueError, match=r"2 features.*3"):
        stream_predict(model, x, y, x[:, :2])
    with pytest.raises(ValueError, match="from 0 to 1"):
        stream_predict(model, x, y, x, [5])
    with pytest.raises(ValueError, match="need a classifier"):
        stream_predict(model, x, y, x, probabilities=True)
    with pytest.raises(ValueError, match="numeric response"):
        stream_predict(weald.RandomForestClassifier(3), x, y > 0, x, [0.5])
    with pytest.raises(ValueError, match="monotonic_cst"):
        stream_predict(model.set_params(monotonic_cst=[1, 0, 0]), x, y, x, [0.5])
    with pytest.raises(TypeError, match="weald forest"):
        stream_predict("forest", x, y, x)


def test_a_failing_tree_ends_the_window_with_its_error(random):
    x, y = random.normal(size=(50, 3)), random.normal(size=50)
    model = weald.RandomForestRegressor(200, n_jobs=4, sampler=lambda tree, _: [int(tree != 9)])
    with pytest.raises(ValueError, match="only rows of weight zero"):
        stream_predict(model, x, y, x, sample_weight=np.arange(50))
