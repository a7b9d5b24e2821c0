"""ABC model choice and estimation, against stored forests, closed forms and other libraries."""

import hashlib
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
import scipy.stats

import weald
from reference import randomness
from weald import abc

same, close = np.testing.assert_array_equal, np.testing.assert_allclose
RANDOM = np.random.default_rng(1)
MODELS = RANDOM.choice(["ash", "elm", "oak"], 600, p=[0.5, 0.3, 0.2])
PARAMETERS = pd.DataFrame(RANDOM.uniform(1, 3, (600, 2)), columns=["a", "b"])
SIGNALS = np.column_stack([PARAMETERS, MODELS == "elm", MODELS == "oak"])
STATS = pd.DataFrame(
    SIGNALS @ RANDOM.normal(size=(4, 6)) + 0.5 * RANDOM.normal(size=(600, 6)),
    columns=list("uvwxyz"),
)
OBSERVED = STATS[:4] + 0.1
WIDE = np.zeros((2, 20_001))


def choose(stats=STATS, models=MODELS, observed=OBSERVED, **options):
    return abc.model_choice(
        stats, models, observed, **{"n_estimators": 30, "random_state": 3} | options
    )


def estimate(stats=STATS, parameter=PARAMETERS.a, observed=OBSERVED, **options):
    return abc.estimate(
        stats, parameter, observed, **{"n_estimators": 30, "random_state": 3} | options
    )


def with_axes(result, stats=STATS, observed=OBSERVED):
    return np.hstack([stats, result.axes]), np.hstack([observed, result.observed_axes])


def regressor(max_features, seed=3, trees=30):
    return weald.RandomForestRegressor(
        trees, max_features=max_features, min_samples_split=6, random_state=seed
    )


def test_model_choice_equals_two_stored_forests():
    found = choose(noise_columns=0, all_posteriors=True)
    x, x_new = with_axes(found)
    forest = weald.RandomForestClassifier(30, oob_score=True, random_state=3).fit(x, MODELS)
    same(found.votes / 30, forest.predict_proba(x_new))
    same(found.selected, forest.predict(x_new))
    close(found.oob_curve, forest.oob_curve(x, MODELS), 1e-12)
    assert found.prior_error == pytest.approx(1 - forest.oob_score_)
    chosen = forest.classes_[forest.oob_decision_function_.argmax(axis=1)]
    same(found.confusion, pd.crosstab(MODELS, chosen))
    second_seed = randomness.bits(randomness.tree_key(3, 2**64 - 3), 1) * (2**63 - 1) >> 64
    mistakes = regressor(3, seed=second_seed).fit(x, chosen != MODELS)
    same(found.posterior_probability, 1 - mistakes.predict(x_new))
    same(
        found.model_probabilities[range(4), found.votes.argmax(axis=1)], found.posterior_probability
    )
    close(found.model_probabilities.sum(axis=1), 1, atol=0.3)
    gini = 1 - np.sum((found.confusion.sum(axis=1) / 600) ** 2)
    assert sum(found.importance.values()) == pytest.approx(600 * gini, 0.01)
    shares = np.array([found.importance[name] for name in [*STATS, "LDA1", "LDA2"]])
    close(shares / shares.sum(), forest.feature_importances_, atol=1e-3)


@pytest.mark.parametrize("errors", [True, False])
@pytest.mark.parametrize(("rows", "columns"), [(600, 6), (200, 300), (1200, 260), (66_000, 256)])
def test_an_estimate_equals_the_stored_forests(rows, columns, errors, random):
    """Wide tables are presorted without their values, and long ones into 3-byte ranks."""
    stats = random.random((columns, rows), np.float32).T
    theta, observed = stats[:, 0] + random.normal(size=rows) / 5, random.random((3, columns))
    trees, levels = (20, [0, 0.3, 1]) if rows < 2000 else (1, [0.3])
    options = {"pls": rows < 2000, "noise_columns": 0, "errors": errors, "max_features": 3}
    found = estimate(stats, theta, observed, quantiles=levels, n_estimators=trees, **options)
    x, x_new = with_axes(found, stats, observed) if options["pls"] else (stats, observed)
    forest = regressor(3, trees=trees).fit(x, theta)
    same(found.mean, forest.predict(x_new))
    same(found.quantiles, forest.predict_quantiles(x_new, levels))
    same(found.median, forest.predict_quantiles(x_new, 0.5))
    weights = forest.forest_weights(x_new).toarray()
    same(found.weights.toarray(), weights)
    if errors:
        close(found.oob_curve, forest.oob_curve(x, theta), 1e-10)
    else:
        close(found.variance, (weights * (theta - found.mean[:, None]) ** 2).sum(axis=1))
        assert found.errors is found.importance is found.oob_curve is None


def test_errors_follow_their_definitions():
    found = estimate(noise_columns=0, oob_rows=600)
    (x, _), theta, weights = with_axes(found), PARAMETERS.a.to_numpy(), found.weights.toarray()
    forest = regressor(x.shape[1] // 3).set_params(oob_score=True).fit(x, theta)
    same(found.oob_means, forest.oob_prediction_)
    lower, median, upper = forest.oob_quantiles(x, [0.05, 0.5, 0.95]).T
    terms = {}
    for name, error in (("mean", theta - found.oob_means), ("median", theta - median)):
        terms[f"{name}_nmae"] = abs(error / theta)
        terms |= {f"{name}_mse": error**2, f"{name}_nmse": error**2 / theta}
    expected = {name: each.mean() for name, each in terms.items()}
    expected["coverage"] = np.mean((lower <= theta) & (theta <= upper))
    for name, widths in (("width", upper - lower), ("relative_width", (upper - lower) / theta)):
        expected |= {f"mean_{name}": widths.mean(), f"median_{name}": np.median(widths)}
    assert found.errors.prior == pytest.approx(expected)
    for name, each in terms.items():
        close(found.errors.posterior[name], weights @ each)
    close(found.variance, weights @ terms["mean_mse"])
    assert np.isnan(estimate(oob_rows=0).errors.prior["coverage"])


@pytest.mark.parametrize("ties", [False, True])
def test_duplicated_statistics_give_the_stored_forests_out_of_bag_quantiles(ties, random):
    """Some rows' lists of neighbours get too long, at once or after a few trees, and some never."""
    x = np.minimum(random.geometric(0.6, (14_000, 1)), 6) + 0.0
    x[:1500] = random.normal(size=(1500, 1))
    theta = x[:, 0] + (random.poisson(3, 14_000) if ties else random.normal(size=14_000))
    options = {"pls": False, "noise_columns": 0, "oob_rows": 14_000, "n_estimators": 8}
    errors = estimate(x, theta, x[0], **options).errors.prior
    forest = regressor(1, trees=8).fit(x, theta)
    lower, median, upper = forest.oob_quantiles(x, [0.05, 0.5, 0.95]).T
    close(errors["median_mse"], np.nanmean((theta - median) ** 2), 1e-12)
    close(errors["mean_width"], np.nanmean(upper - lower), 1e-12)


@pytest.mark.heavy
def test_a_conjugate_normal_model_gives_the_closed_form(random):
    """The prior is N(0, 1), and the first statistic is the mean of four draws from N(theta, 1)."""
    theta = random.normal(size=9000)
    draws = random.normal(theta[:, None], size=(9000, 4))
    stats = np.column_stack([draws.mean(axis=1), draws.std(axis=1), draws[:, 0]])
    found = estimate(stats[1000:], theta[1000:], stats[:1000], n_estimators=150, oob_rows=2000)
    exact = scipy.stats.norm(0.8 * stats[:1000, :1], 0.2**0.5)
    assert np.abs(found.mean - exact.mean()[:, 0]).mean() < 0.2**0.5 / 5
    misses = found.quantiles - exact.ppf([0.05, 0.5, 0.95])
    assert np.abs(misses).mean() < 0.2**0.5 * 0.3
    close(misses.mean(axis=0), 0, atol=0.05)
    assert 0.2 < found.variance.mean() < 0.25  # it includes the forest's own error
    lower, _, upper = found.quantiles.T
    covered = (lower <= theta[:1000]) & (theta[:1000] <= upper)
    assert covered.mean() == pytest.approx(0.9, abs=0.05)
    assert found.errors.prior["coverage"] == pytest.approx(0.9, abs=0.03)


@pytest.mark.heavy
def test_the_posterior_probability_follows_bayes_rule(random):
    models = random.integers(2, size=6200)
    stats = random.normal(2 * models - 1)[:, None]
    found = choose(stats[200:], models[200:], stats[:200], n_estimators=100)
    exact = 1 / (1 + np.exp(-2 * stats[:200, 0] * (2 * found.selected - 1)))
    assert np.abs(found.posterior_probability - exact).mean() < 0.07
    assert found.prior_error == pytest.approx(scipy.stats.norm.cdf(-1), abs=0.025)
    assert all(name.startswith("NOISE") for name in list(found.importance)[2:])


def test_posterior_covariance_gives_the_closed_form(random):
    """Given a + b with little noise, two standard normals have variance 0.5 and covariance -0.5."""
    parameters = random.normal(size=(3000, 2))
    stats = random.normal(parameters.sum(axis=1), 0.1)[:, None]
    found = estimate(stats[500:], parameters[500:], stats[:500], covariance=True, n_estimators=60)
    assert list(found) == ["P1", "P2"]
    close(found.covariance.mean(axis=0), [[0.5, -0.5], [-0.5, 0.5]], 0.3)
    same(found.covariance[:, 1, 1], found["P2"].variance)


def test_several_parameters_and_expressions_get_what_each_gets_alone():
    a, b = PARAMETERS.a, PARAMETERS.b
    alone = {"b": b, "a/b": a / b, "a + b": a + b, "a*b": a * b, "b-a": b - a}
    found = estimate(parameter=PARAMETERS, expressions=list(alone))
    for name, values in alone.items():
        expected = estimate(parameter=values.rename(name))
        assert pickle.dumps(found[name].weights) == pickle.dumps(expected.weights)
        assert repr(found[name]) == repr(expected)
    same(estimate(parameter={"a-b": b, "c": a}, expressions="a-b/c").values, b / a)


def test_groups_merge_models_and_drop_the_rest():
    kept, labels = MODELS != "oak", np.where(MODELS == "ash", "ash", "elm+oak")
    for found, expected in [
        (choose(groups=[["ash"], ["elm", "oak"]]), choose(models=labels)),
        (choose(groups={"ash": "ash", "elm": ["elm"]}), choose(STATS[kept], MODELS[kept])),
    ]:
        assert repr(found) == repr(expected)
        same(found.axes, expected.axes)


def test_threads_and_instruction_sets_change_no_bit(instruction_set, monkeypatch, random):
    stats = STATS.to_numpy() @ random.normal(size=(6, 170)) + random.normal(size=(600, 170))

    def results(threads):
        shared = {"stats": stats, "observed": stats[:3], "n_estimators": 6, "n_jobs": threads}
        return pickle.dumps([choose(**shared), estimate(**shared)])

    found = {results(1), results(5)}
    monkeypatch.delenv("WEALD_SIMD")
    assert found == {results(2)}


def test_the_same_data_in_another_form_gives_the_same_result():
    import polars as pl  # its allocator crashes under ThreadSanitizer, which runs other tests here

    whole, observed = (STATS * 100).round(), OBSERVED * 100
    expected = estimate(whole, observed=observed).weights.toarray()
    strided = np.repeat(whole.to_numpy(np.float32), 2, axis=0)[::2]
    for stats, rows in [
        (whole.astype(int), observed[observed.columns[::-1]].assign(site="north")),
        (pl.DataFrame(whole.to_dict("list")), observed.to_dict("list")),
        (strided, observed),
        (whole, pd.DataFrame(observed.to_numpy())),
        (whole.to_numpy().tolist(), observed.to_numpy().tolist()),
    ]:
        same(estimate(stats, PARAMETERS.a.tolist(), rows).weights.toarray(), expected)
    for row in (observed.iloc[2][::-1], observed.iloc[2].to_dict(), observed.to_numpy()[2]):
        same(estimate(whole, observed=row).weights.toarray(), expected[2:3])


def test_strided_sliced_and_far_apart_inputs_are_read_as_their_copies(far_apart):
    def strided(values):
        return np.repeat(np.asarray(values)[::-1], 3)[::-3]

    table = pa.Table.from_pandas(pd.concat([STATS[:3], STATS]), preserve_index=False)
    chunks = pa.concat_tables([table.slice(3, 50), table.slice(53)])
    assert repr(estimate(chunks, strided(PARAMETERS.a))) == repr(
        estimate(STATS, PARAMETERS.a.values)
    )
    assert repr(choose(chunks, strided(MODELS))) == repr(choose())
    same(*(estimate(x, x[:, 1], x).mean for x in (far_apart, far_apart.copy())))


def test_a_seed_means_the_same_on_every_platform():
    stats = np.arange(600.0).reshape(200, 3) ** 2 % 101
    found = estimate(stats, stats.sum(axis=1) % 17, stats[:9] + 1)
    chosen = choose(stats, stats.sum(axis=1) % 3, stats[:9] + 1)
    results = np.hstack([found.mean, found.variance, chosen.posterior_probability])
    assert hashlib.sha256(results.tobytes()).hexdigest()[:16] == "af5931e5ec1cdbd6"


def test_results_survive_a_pickle():
    for result in (choose(), estimate(), estimate(parameter=PARAMETERS, covariance=True)):
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_sides_that_choose_alike_keep_their_probabilities():
    x, models = np.repeat([[0], [1]], 500, axis=0), np.arange(1000) % 100 < np.repeat([2, 40], 500)
    close(choose(x, models, [[0], [1]], noise_columns=0).posterior_probability, [0.98, 0.6], 0.03)


def test_a_signal_in_the_ten_largest_values_is_found():
    x = np.r_[np.arange(5000.0), np.repeat(np.arange(5000, 5010), 20)][:, None]
    theta = np.where(x[:, 0] < 5000, 0, x[:, 0] % 2 + 1)
    same(estimate(x, theta, x[5000::20], n_estimators=4, noise_columns=0).mean, theta[5000::20])


@pytest.mark.heavy
def test_simulations_times_observations_may_pass_32_bits():
    x = np.arange(47_000.0)[:, None]
    found = estimate(x, x[:, 0], x, n_estimators=1, pls=False, noise_columns=0, errors=False)
    close([found.mean, found.weights @ x[:, 0]], [x[:, 0]] * 2, atol=30)
    assert np.diff(found.quantiles).min() >= 0


@pytest.mark.parametrize("analyse", [choose, estimate])
@pytest.mark.parametrize(
    "option",
    [{"max_features": 0.01}, {"max_features": 1000}, {"max_samples": 1}, {"min_node_size": 10**9}],
    ids=str,
)
def test_boundary_settings_give_an_answer(analyse, option):
    assert np.isfinite(analyse(n_estimators=7, **option).oob_curve).all()


@pytest.mark.parametrize("analyse", [choose, estimate])
@pytest.mark.parametrize(
    "option",
    [
        {"random_state": 4},
        {"noise_columns": 1},
        {"min_node_size": 40},
        {"max_features": 1},
        {"max_samples": 100},
    ],
)
def test_each_setting_has_an_effect(analyse, option):
    assert analyse(**option).oob_curve[-1] != analyse().oob_curve[-1]


def test_rows_never_out_of_bag_are_left_out():
    found = estimate(parameter=PARAMETERS.a + 1000, n_estimators=2)
    assert 0 < np.isnan(found.oob_means).mean() < 0.5
    assert found.errors.prior["mean_mse"] < 1
    assert choose(n_estimators=2).confusion.sum() == np.isfinite(found.oob_means).sum()
    assert np.isfinite(choose(n_estimators=2).posterior_probability).all()


def test_the_least_inputs_give_an_answer():
    assert estimate([[1.0]], [0.1], [2.0]).mean == [0.1]
    constant = estimate(STATS * 0, np.full(600, 0.1), OBSERVED * 0)
    same([constant.mean, *constant.quantiles.T], 0.1)
    assert choose([[0], [1]], [5, 7], [0.9], noise_columns=0).selected == [7]


@pytest.mark.parametrize(
    ("analyse", "options", "cause"),
    [
        (choose, {"observed": OBSERVED.drop(columns="w")}, "no statistic named 'w'"),
        (choose, {"observed": OBSERVED[[*STATS, "w"]]}, "'w'"),
        (
            estimate,
            {"stats": pa.table({"u": [1, 2, None, 4]}).slice(1), "parameter": [1, 2, 3]},
            "row 1",
        ),
        (choose, {"observed": np.ones(5)}, "observed has 5 statistics, but stats has 6"),
        (choose, {"observed": OBSERVED[:0]}, "observed has no rows"),
        (choose, {"observed": OBSERVED.assign(v=np.inf)}, "infinite value in row 0 of column 'v'"),
        (
            choose,
            {"stats": STATS.mask(STATS.x[7] == STATS)},
            "missing value in row 7 of column 'x'",
        ),
        (choose, {"stats": STATS.assign(u="one")}, "column 'u' holds text"),
        (choose, {"stats": scipy.sparse.csr_array(STATS)}, "sparse"),
        (choose, {"stats": STATS.u}, "stats must have rows and columns"),
        (choose, {"stats": STATS.rename(columns={"u": "LDA1"}), "observed": np.ones(6)}, "'LDA1'"),
        (choose, {"models": MODELS[1:]}, "600 rows, but models has 599"),
        (choose, {"models": [None, *MODELS[1:]]}, "missing value in row 0"),
        (choose, {"models": np.ones(600)}, "at least 2 models"),
        (choose, {"stats": np.ones((1001, 6)), "models": range(1001)}, "the limit is 1000"),
        (choose, {"groups": [["ash"], ["fir"]]}, "'fir'"),
        (choose, {"groups": [["ash"], ["ash", "elm"]]}, "'ash' more than once"),
        (choose, {"stats": WIDE, "models": [1, 2], "observed": WIDE}, "at most 20000 statistics"),
        (estimate, {"stats": WIDE, "parameter": [1, 2], "observed": WIDE}, "at most 20000"),
        (choose, {"n_estimators": 0}, "n_estimators must be"),
        (choose, {"noise_columns": 10**9}, "noise_columns must be"),
        (estimate, {"parameter": PARAMETERS.a[1:]}, "600 rows, but the parameter has 599"),
        (estimate, {"parameter": PARAMETERS.a.shift()}, "'a' has no value in row 0"),
        (estimate, {"parameter": PARAMETERS.assign(b=0), "expressions": "a/b"}, "'a/b' is inf"),
        (estimate, {"parameter": PARAMETERS, "expressions": "a^b"}, "give one of 'a', 'b'"),
        (estimate, {"parameter": PARAMETERS, "covariance": True, "errors": False}, "needs errors"),
        (estimate, {"covariance": True}, "several parameters"),
        (estimate, {"quantiles": [95]}, "from 0 to 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(analyse, options, cause):
    with pytest.raises(ValueError, match=cause):
        analyse(**options)


def test_results_print_as_labelled_tables():
    choice, found = choose(), estimate(parameter=PARAMETERS, covariance=True)
    _, _, heading, first, *_ = repr(choice).splitlines()
    assert heading.split("  ")[:4] == [
        "observation",
        "selected",
        "posterior probability",
        "votes ash",
    ]
    assert first.split()[:2] + first.split()[3:] == [
        "0",
        choice.selected[0],
        *map(str, choice.votes[0]),
    ]
    for label in (
        "estimate of b",
        "median",
        "95%",
        "coverage",
        "covariance 3",
        f"{found['a'].mean[1]:.5g}",
    ):
        assert label in repr(found)
    assert "... and 580 more" in repr(estimate(observed=STATS, quantiles=[], errors=False))


@pytest.mark.heavy
def test_plots_show_the_results_and_keep_labels_as_text():
    figures = pytest.importorskip("matplotlib.figure")

    def draw(plot, result):
        ax = figures.Figure(dpi=20).subplots()
        assert plot(result, ax=ax) is ax
        ax.figure.draw_without_rendering()
        return ax

    label = '_$\\frac{"<b>$'
    choice = choose(
        STATS.rename(columns={"u": label}), np.where(MODELS == "ash", label, MODELS), np.ones(6)
    )
    found = estimate(parameter=PARAMETERS.a.rename(label))
    plane = draw(weald.plot.lda, choice)
    assert [text.get_text() for text in plane.get_legend().get_texts()] == [
        label,
        "elm",
        "oak",
        "Observed",
    ]
    same(plane.collections[1].get_offsets(), choice.observed_axes)
    assert len(draw(weald.plot.lda, choose(groups=["ash", "elm"])).patches) == 2
    bars = draw(weald.plot.importance, choice).patches
    same([bar.get_width() for bar in bars[::-1]], list(choice.importance.values()))
    same(draw(weald.plot.oob_curve, found).lines[0].get_ydata(), found.oob_curve)
    density, edges, _ = draw(weald.plot.posterior, found).patches[1].get_data()
    assert density @ np.diff(edges**2) / 2 == pytest.approx(found.mean[0], abs=0.03)
    with pytest.raises(ValueError, match="errors=True"):
        weald.plot.importance(estimate(errors=False))
