"""R and Python give the same ABC results and read DIYABC's files alike, to the bit."""

import numpy as np
import pytest
from test_parity import same

import diyabc
import weald
from weald import abc, stream_predict


@pytest.fixture
def read(r, tmp_path):
    """Reads the same files in both languages."""
    diyabc.write(tmp_path)

    def both(scenario=None):
        paths = [
            str(tmp_path / name) for name in ("headerRF.txt", "reftableRF.bin", "statobsRF.txt")
        ]
        r("table <- readReferenceTable({!r}, {!r}, {})".format(*paths[:2], scenario or "NULL"))
        r(f"observed <- readObserved({paths[2]!r})")
        return abc.read_reference_table(*paths[:2], scenario=scenario), abc.read_observed(paths[2])

    return both


def same_by_name(r, code, expected):
    assert list(r(f"names({code})")) == list(expected)
    same(r, code, list(expected.values()))


def test_the_files_are_read_alike(r, read, tmp_path):
    table, observed = read()
    same(r, "table$stats", table.stats)
    same(r, "table$params", table.parameters)
    same(r, "table$scenarios", table.scenarios)
    same(r, "observed", observed)
    assert list(r("colnames(table$params)")) == table.parameters.names
    assert list(r("colnames(observed)")) == observed.names
    (tmp_path / "reftableRF.bin").write_bytes(b"\1\0")
    with pytest.raises(Exception, match=r"reftableRF\.bin' is truncated"):
        read()


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("allPosteriors = TRUE", {"all_posteriors": True}),
        (
            "groups = list(2, 1), noiseColumns = 2, minNodeSize = 4, predFixed = 3, nSamp = 200",
            {
                "groups": [2, 1],
                "noise_columns": 2,
                "min_node_size": 4,
                "max_features": 3,
                "max_samples": 200,
            },
        ),
    ],
)
def test_model_choice_agrees(arguments, options, r, read):
    table, observed = read()
    found = abc.model_choice(table.stats, table.scenarios, observed, 40, random_state=7, **options)
    r(f"found <- abcModelChoice(table$stats, table$scenarios, observed, 40, seed = 7, {arguments})")
    assert list(r("as.character(found$selected)")) == list(map(str, found.selected))
    same(r, "found$votes", found.votes)
    same(r, "found$posteriorProbability", found.posterior_probability)
    same(r, "found$confusion", found.confusion)
    same(r, "found$oobCurve", found.oob_curve)
    same(r, "found$axes", found.axes)
    same_by_name(r, "found$importance", found.importance)
    if found.model_probabilities is not None:
        same(r, "found$modelProbabilities", found.model_probabilities)


def test_estimates_agree(r, read):
    table, observed = read(scenario=2)
    shared = {"n_estimators": 40, "random_state": 7, "pls_share": 1, "oob_rows": 50}
    found = abc.estimate(
        table.stats,
        table.parameters,
        observed,
        expressions=["N1", "t1/N1", "µmic_1"],
        covariance=True,
        **shared,
    )
    r("""found <- abcEstimate(
        table$stats, table$params, observed, nTree = 40, seed = 7, plsShare = 1, oobRows = 50,
        expressions = c("N1", "t1/N1", "\\u00b5mic_1"), covariance = TRUE)""")
    assert list(r("names(found)")) == list(found)
    same(r, "attr(found, 'covariance')", found.covariance)
    for position, one in enumerate(found.values(), 1):
        r(f"one <- found[[{position}]]")
        for name in ("mean", "median", "variance", "quantiles", "axes"):
            same(r, f"one${name}", getattr(one, name))
        weights = one.weights.tocoo()
        expected = np.column_stack([weights.row + 1, weights.col + 1, weights.data])
        same(r, "as.matrix(one$weights)", expected)
        same(r, "one$errors$posterior", np.column_stack(list(one.errors.posterior.values())))
        same_by_name(r, "one$errors$prior", one.errors.prior)
        same_by_name(r, "one$importance", one.importance)
        same_by_name(r, "one$plsWeights", one.pls_weights)


def test_streamed_predictions_agree(r, read):
    table, observed = read()
    r("""found <- streamPredict(
        table$stats, table$params[, "N1"], observed, nTree = 40, seed = 7, predFixed = 2,
        minNode = 2, minInfo = 0, quantVec = c(0.1, 0.9))""")
    model = weald.RandomForestRegressor(40, max_features=2, random_state=7)
    data = table.stats.values, table.parameters["N1"], observed.values
    same(r, "found$yPred", stream_predict(model, *data))
    same(r, "found$qPred", stream_predict(model, *data, [0.1, 0.9]))
