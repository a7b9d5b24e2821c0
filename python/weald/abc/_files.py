"""DIYABC's files. The core reads them."""

import os
from dataclasses import dataclass

from weald import _core, _settings
from weald._types import Array
from weald.abc._inputs import NamedMatrix


@dataclass(frozen=True, eq=False, repr=False)
class ReferenceTable:
    """Simulations, one in each row."""

    stats: NamedMatrix
    parameters: NamedMatrix  # NaN where the row's scenario has no such parameter
    scenarios: Array  # numbered from 1
    n_scenarios: int  # that the header describes

    def __repr__(self) -> str:
        return (
            f"<reference table of {len(self.stats):,} simulations: {self.stats.shape[1]:,} "
            f"statistics; parameters {', '.join(self.parameters.names)}>"
        )


def read_reference_table(
    header: str | os.PathLike[str],
    table: str | os.PathLike[str],
    *,
    scenario: int | None = None,
    limit: int | None = None,
) -> ReferenceTable:
    """Reads a `headerRF.txt` and its `reftableRF.bin`.

    `scenario` keeps only its simulations and its parameters, and `limit` only the first so many of
    the simulations that would be kept.
    """
    chosen = {"scenario": scenario, "limit": limit}
    stats, stat_names, parameters, parameter_names, scenarios, count = (
        _core.abc.read_reference_table(
            header, table, {name: _settings.plain(name, value) for name, value in chosen.items()}
        )
    )
    return ReferenceTable(
        NamedMatrix(stats, stat_names), NamedMatrix(parameters, parameter_names), scenarios, count
    )


def read_observed(path: str | os.PathLike[str]) -> NamedMatrix:
    """Reads a `statobsRF.txt`: a row for each observation."""
    return NamedMatrix(*_core.abc.read_observed(path))
