"""Approximate Bayesian computation with random forests, in flat memory. See docs/abc.md."""

from weald.abc._choice import ModelChoice, model_choice
from weald.abc._estimate import Errors, Estimate, Estimates, estimate
from weald.abc._files import ReferenceTable, read_observed, read_reference_table
from weald.abc._inputs import NamedMatrix

__all__ = [
    "Errors",
    "Estimate",
    "Estimates",
    "ModelChoice",
    "NamedMatrix",
    "ReferenceTable",
    "estimate",
    "model_choice",
    "read_observed",
    "read_reference_table",
]
