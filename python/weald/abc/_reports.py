"""Results as the text of abcranger's output files, by suffix. Pipelines parse these layouts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from weald.abc._choice import ModelChoice
from weald.abc._estimate import Errors, Estimate

INTERVAL_LABELS = {
    "coverage": "90% coverage",
    "mean_width": "Mean 90% CI",
    "mean_relative_width": "Mean relative 90% CI",
    "median_width": "Median 90% CI",
    "median_relative_width": "Median relative 90% CI",
}


def _text(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _by_observation(columns: Sequence[tuple[str, int, str, Any]]) -> list[str]:
    """Each column has a heading, a width, a number format and a value for each observation."""
    rows = len(columns[0][3])
    if rows > 1:
        columns = [("Target n\N{DEGREE SIGN}", 14, "d", range(1, rows + 1)), *columns]
    cells = [
        [" " + text.rjust(width - 1) for text in [heading, *(format(one, form) for one in values)]]
        for heading, width, form, values in columns
    ]
    return list(map("".join, zip(*cells, strict=True)))


def _shared(importance: Mapping[str, float], oob_curve: Iterable[float]) -> dict[str, str]:
    return {
        "importance": _text(f"{name}: {value:g}" for name, value in importance.items()),
        "ooberror": _text(f"{error:g}" for error in oob_curve),
    }


def _settings(analysis: str, facts: Iterable[str | None]) -> str:
    return _text([f"{analysis} analyses proceeded using: ", *(f"- {one}" for one in facts if one)])


def _confusion(result: ModelChoice) -> str:
    """Rows are the chosen models here, and columns the true ones."""
    lines = [
        f"Overall OOB prediction error (Fraction missclassified): {result.prior_error:g}",
        "",
        "Class specific prediction errors:",
        " " * 11 + "".join(f"     {model}" for model in result.models) + " class.error",
    ]
    for position, counts in enumerate(result.confusion.T.tolist()):
        error = 1 - counts[position] / sum(counts) if any(counts) else np.nan
        cells = "".join(f"{count:<5} " for count in counts)
        lines.append(f"predicted {result.models[position]}     {cells} {error:g}")
    return _text(lines)


def _lda(result: ModelChoice) -> str:
    observations = len(result.selected)
    scores = np.vstack([result.observed_axes, result.axes]).tolist()
    models = [0] * observations + result.simulated_models.tolist()
    rows = ("".join(f"{score:12g} " for score in row) for row in scores)
    lines = (f"{row}{model:12}" for row, model in zip(rows, models, strict=True))
    return _text([f"# First lines ({observations}) are observed data", *lines])


def model_choice_files(
    result: ModelChoice, models: int, statistics: int, options: Mapping[str, Any]
) -> dict[str, str]:
    """The labels are numbers up to `models`, and one without simulations still gets a column."""

    def by_model(heading: str, form: str, values: Any) -> list[tuple[str, int, str, Any]]:
        spread = np.zeros((models, len(values)), values.dtype)
        spread[result.models.astype(int) - 1] = values.T
        return [(f"{heading}{model}", 14, form, row) for model, row in enumerate(spread, 1)]

    predictions = [
        *by_model("votes model", "d", result.votes),
        ("selected model", 15, "d", result.selected),
        ("post proba", 12, ".3f", result.posterior_probability),
    ]
    facts = [
        f"{len(result.axes)} simulated datasets",
        f"{options['n_estimators']} trees",
        f"Minimum node size of {options['min_node_size'] or 1}",
        f"{statistics} summary statistics",
        options["lda"]
        and f"{result.axes.shape[1]} axes of summary statistics LDA linear combination",
        f"{options['noise_columns']} noise variables",
    ]
    files = _shared(result.importance, result.oob_curve) | {
        "settings": _settings("Model choice", facts),
        "predictions": _text(_by_observation(predictions)),
        "confusion": _confusion(result),
    }
    if options["lda"]:
        files["lda"] = _lda(result)
    if result.model_probabilities is not None:
        columns = by_model("proba model", ".3f", result.model_probabilities)
        files["allpost"] = _text(_by_observation(columns))
    return files


def _measure(label: str, value: float) -> str:
    return f"{label:>25} : {float(value):<13}"


def _point_errors(errors: Mapping[str, float]) -> list[str]:
    lines = []
    for point in ("mean", "median"):
        lines.append(f"Computed from the {point} taken as point estimate")
        lines += (
            _measure(name.upper(), errors[f"{point}_{name}"]) for name in ("nmae", "mse", "nmse")
        )
    return lines


def _oob_stats(errors: Errors, observations: int) -> str:
    lines = [
        "Global (prior) errors",
        *_point_errors(errors.prior),
        "Confidence interval measures",
        *(_measure(label, errors.prior[name]) for name, label in INTERVAL_LABELS.items()),
        "",
        "Local (posterior) errors" + (", list of targets" if observations > 1 else ""),
    ]
    for row in range(observations):
        if observations > 1:
            lines += ["", f"///////////// Target n\N{DEGREE SIGN} {row + 1}"]
        lines += _point_errors({name: each[row] for name, each in errors.posterior.items()})
    return _text([*lines, ""])


def _weights(result: Estimate) -> str:
    cells = np.full(result.weights.shape[::-1], "0", dtype=object)
    weights = result.weights.tocoo()
    cells[weights.col, weights.row] = [f"{weight:g}" for weight in weights.data]
    rows = zip(result.values.tolist(), cells.tolist(), strict=True)
    return _text(["value,weight", *(f"{value:g},{','.join(row)}" for value, row in rows)])


def estimate_files(
    result: Estimate, scenario: int, statistics: int, options: Mapping[str, Any]
) -> dict[str, str]:
    """The result has its errors, and the quantiles 0.05 and 0.95."""
    assert result.errors is not None
    assert result.importance is not None
    assert result.oob_curve is not None
    points = {
        "Expectation": result.mean,
        "Median": result.median,
        "Quantile_0.05": result.quantiles[:, 0],
        "Quantile_0.95": result.quantiles[:, 1],
        "Variance": result.variance,
    }
    predictions = _by_observation([(name, 14, ".6g", values) for name, values in points.items()])
    facts = [
        f"Parameter name: {result.name}",
        f"Scenario {scenario}",
        f"{len(result.values)} simulated datasets",
        f"{options['n_estimators']} trees",
        f"Minimum node size of {options['min_node_size'] or 5}",
        f"{statistics} summary statistics",
        options["pls"]
        and f"{result.axes.shape[1]} axes of summary statistics PLS linear combination",
        f"{options['noise_columns']} noise variables",
        f"{min(options['oob_rows'], len(result.values))} out-of-band samples used as test",
    ]
    files = _shared(result.importance, result.oob_curve) | {
        "settings": _settings("Parameter estimation", facts),
        "predictions": _text(["Parameter estimation (point estimates)", *predictions]),
        "predweights": _weights(result),
        "oobstats": _oob_stats(result.errors, len(result.mean)),
    }
    if options["pls"]:
        files["plsvar"] = _text(f"{share:g}" for share in result.pls_explained)
        files["plsweights"] = _text(f"{name} {one:g}" for name, one in result.pls_weights.items())
    return files
