"""Which model gave the observations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from weald import _columns, _core, _settings, _targets
from weald._types import Array, Data, Floats, MaxFeatures, RandomState
from weald._warnings import warn
from weald.abc import _inputs, _layout

Groups: TypeAlias = Mapping[Any, Any] | Iterable[Any] | None


@dataclass(frozen=True, eq=False, repr=False)
class ModelChoice:
    """What `model_choice` found. Where there are groups, they stand in for the models."""

    models: Array  # the labels, in the order of every table here
    selected: Array  # for each observation
    votes: Array  # observations x models
    posterior_probability: Floats  # of the selected model
    model_probabilities: Floats | None  # observations x models, with all_posteriors
    prior_error: float  # the share of simulations that get the wrong model out of bag
    confusion: Array  # true models x chosen models
    importance: dict[str, float]  # the fall in impurity, as a mean over trees; descending
    oob_curve: Floats  # the prior error of the first 1, 2, ... trees
    axes: Floats  # simulations x LDA axes
    observed_axes: Floats
    simulated_models: Array  # for each row of `axes`

    def __repr__(self) -> str:
        names = list(map(str, self.models.tolist()))
        columns: list[tuple[str, Any]] = [
            ("selected", self.selected),
            ("posterior probability", self.posterior_probability),
            *zip((f"votes {name}" for name in names), self.votes.T, strict=True),
        ]
        if self.model_probabilities is not None:
            columns += zip(
                (f"P({name})" for name in names), self.model_probabilities.T, strict=True
            )
        return "\n\n".join(
            [
                f"ABC model choice: {len(self.axes):,} simulations, {len(self.oob_curve):,} trees",
                _layout.table("observation", range(len(self.selected)), columns),
                f"Prior error rate: {self.prior_error:.4g}",
                _layout.table("true \\ chosen", names, zip(names, self.confusion.T, strict=True)),
                _layout.leaders(self.importance),
            ]
        )


def _members(group: Any) -> list[str]:
    several = isinstance(group, Iterable) and not isinstance(group, str | bytes)
    return list(map(_columns.label_text, group if several else [group]))


def _read_groups(groups: Groups, models: Array) -> tuple[list[list[str]], Array]:
    """Each group's models, and the labels to choose between."""
    if groups is None:
        return [], models
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        raise TypeError(f"groups must be a list or a dict of lists of models; got {groups!r}")
    members = list(map(_members, groups.values() if isinstance(groups, Mapping) else groups))
    if not members:
        raise ValueError("groups is empty; give at least 2, or None")
    labels = list(groups) if isinstance(groups, Mapping) else list(map("+".join, members))
    return members, np.fromiter(labels, object)


def model_choice(
    stats: Data,
    models: Data,
    observed: Data,
    n_estimators: int = 500,
    lda: bool = True,
    noise_columns: int = 5,
    random_state: RandomState = None,
    *,
    groups: Groups = None,
    all_posteriors: bool = False,
    min_node_size: int | None = None,
    max_features: MaxFeatures = None,
    max_samples: int | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> ModelChoice:
    """Chooses a model for each row of `observed`, and says how probable that choice is.

    `stats` has a row of summary statistics for each simulation, and `models` the label of the model
    that made it. `groups`, such as `[[1, 2], [3]]` or `{"old": [1, 2], "new": [3]}`, chooses
    between groups, and drops the models that it leaves out. A warning names any observation that is
    far from all simulations. docs/abc.md has the other options.
    """
    if np.ndim(models) != 1:
        raise ValueError(f"models must be a vector, but its shape is {np.shape(models)}")
    target, (classes,) = _targets.class_table(models)
    members, labels = _read_groups(groups, classes)
    settings = _inputs.settings(
        random_state,
        n_estimators=n_estimators,
        lda=lda,
        noise_columns=noise_columns,
        all_posteriors=all_posteriors,
        min_node_size=min_node_size,
        max_features=max_features,
        max_samples=max_samples,
    )
    with _inputs.progress(verbose) as on_progress:
        found = _core.abc.choose_model(
            _inputs.to_table(stats, "stats"),
            target,
            _inputs.observed_table(observed),
            members,
            settings,
            _settings.threads(n_jobs),
            on_progress,
        )
    if warning := found.pop("warning"):
        warn(warning)
    found["importance"] = _layout.ranked(found.pop("names"), found["importance"])
    for name in ("selected", "simulated_models"):
        found[name] = labels[found[name]]
    return ModelChoice(models=labels, **found)
