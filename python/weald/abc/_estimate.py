"""The posterior distributions of parameters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

from weald import _core, _settings
from weald._types import Data, Floats, Levels, MaxFeatures, RandomState
from weald._warnings import warn
from weald.abc import _inputs, _layout


class Errors(NamedTuple):
    """Out-of-bag errors by name. docs/abc.md defines them."""

    prior: dict[str, float]  # or global: over all simulations alike
    posterior: dict[str, Floats]  # or local: weighted as for each observation

    def __repr__(self) -> str:
        local = np.transpose(list(self.posterior.values()))[:5].tolist()
        blanks = [""] * (len(self.prior) - len(self.posterior))
        columns = [(f"posterior {row}", cells + blanks) for row, cells in enumerate(local)]
        return _layout.table("error", self.prior, [("prior", self.prior.values()), *columns])


@dataclass(frozen=True, eq=False, repr=False)
class Estimate:
    """What `estimate` found for one parameter."""

    name: str
    values: Floats  # as simulated: the prior
    mean: Floats  # for each observation
    median: Floats
    variance: Floats
    levels: Floats
    quantiles: Floats  # observations x levels
    weights: Any  # sparse, observations x simulations: the posterior. Each row sums to 1
    axes: Floats  # simulations x PLS axes
    observed_axes: Floats
    pls_explained: Floats  # the share of the variance that the first 1, 2, ... axes explain
    pls_weights: dict[str, float]  # of each standardised statistic in the first axis
    # These are None with errors=False.
    errors: Errors | None
    importance: dict[str, float] | None  # the fall in impurity, as a mean over trees; descending
    oob_curve: Floats | None  # the mean squared error of the first 1, 2, ... trees
    oob_means: Floats | None  # for each simulation; NaN if it was in every bag

    def __repr__(self) -> str:
        columns = [("mean", self.mean), ("median", self.median), ("variance", self.variance)]
        by_level = self.quantiles.reshape(len(self.mean), self.levels.size).T
        columns += zip((f"{100 * level:g}%" for level in self.levels.flat), by_level, strict=True)
        parts = [
            f"ABC estimate of {self.name}: {len(self.values):,} simulations",
            _layout.table("observation", range(len(self.mean)), columns),
        ]
        if self.importance is not None:
            parts += [repr(self.errors), _layout.leaders(self.importance)]
        return "\n\n".join(parts)


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(Mapping[str, Estimate]):
    """An `Estimate` for each of several parameters, by name."""

    _each: dict[str, Estimate]
    covariance: Floats | None  # observations x parameters x parameters, with covariance=True

    def __getitem__(self, name: str) -> Estimate:
        return self._each[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    def __repr__(self) -> str:
        parts = list(map(repr, self.values()))
        for row, matrix in enumerate([] if self.covariance is None else self.covariance[:5]):
            parts.append(_layout.table(f"covariance {row}", self, zip(self, matrix, strict=True)))
        return "\n\n".join(parts)


def _present(found: dict[str, Any], levels: Floats) -> Estimate:
    names, rows, by_statistic = found.pop("names"), len(found["mean"]), found["pls_weights"]
    found["quantiles"] = found["quantiles"].reshape(rows, *levels.shape)
    found["weights"] = scipy.sparse.csr_matrix(found["weights"], (rows, len(found["values"])))
    found["pls_weights"] = _layout.ranked(names[: len(by_statistic)], by_statistic)
    prior, posterior = found["errors"]
    if prior:
        found["errors"] = Errors(dict(prior), {name: np.array(each) for name, each in posterior})
        found["importance"] = _layout.ranked(names, found["importance"])
    else:
        found |= dict.fromkeys(["errors", "importance", "oob_curve", "oob_means"])
    return Estimate(levels=levels, **found)


def estimate(
    stats: Data,
    parameter: Data,
    observed: Data,
    quantiles: Levels = (0.05, 0.5, 0.95),
    n_estimators: int = 500,
    pls: bool = True,
    noise_columns: int = 5,
    errors: bool = True,
    random_state: RandomState = None,
    *,
    expressions: str | Sequence[str] | None = None,
    covariance: bool = False,
    pls_share: float = 0.9,
    oob_rows: int = 500,
    min_node_size: int | None = None,
    max_features: MaxFeatures = None,
    max_samples: int | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Any:
    """The posterior of a parameter for each row of `observed`, from simulations of one model.

    `parameter` has the simulated value for each row of `stats`, and gives an `Estimate`. A table of
    several parameters gives `Estimates`, on one presort. `expressions` picks from that table by
    name, or as in `"a/b"`, `"a+b"`, `"a-b"` or `"a*b"`; one string again gives an `Estimate`.
    `errors=False` grows only the observations' branches. A warning names any observation that is
    far from all simulations. docs/abc.md has the other options.
    """
    is_one = isinstance(expressions, str) or (expressions is None and _inputs.is_vector(parameter))
    if covariance and is_one:
        raise ValueError("covariance needs several parameters; that of one is its variance")
    if _inputs.is_vector(parameter):
        parameter = {getattr(parameter, "name", None) or "parameter": parameter}
    wanted = [expressions] if isinstance(expressions, str) else expressions
    if wanted is not None and len(wanted) == 0:
        raise ValueError("expressions is empty; None stands for every parameter")
    levels = np.array(quantiles, dtype=np.float64)
    settings = _inputs.settings(
        random_state,
        n_estimators=n_estimators,
        pls=pls,
        noise_columns=noise_columns,
        errors=errors,
        covariance=covariance,
        pls_share=pls_share,
        oob_rows=oob_rows,
        min_node_size=min_node_size,
        max_features=max_features,
        max_samples=max_samples,
    )
    with _inputs.progress(verbose) as on_progress:
        found, covariances, warning = _core.abc.estimate(
            _inputs.to_table(stats, "stats"),
            _inputs.to_table(parameter, "parameter"),
            _inputs.observed_table(observed),
            [] if wanted is None else list(map(str, wanted)),
            levels.ravel().tolist(),
            settings,
            _settings.threads(n_jobs),
            on_progress,
        )
    if warning:
        warn(warning)
    each = [_present(one, levels) for one in found]
    if is_one:
        return each[0]
    by_name = {one.name: one for one in each}
    return Estimates(by_name, covariances.reshape(-1, len(each), len(each)) if covariance else None)
