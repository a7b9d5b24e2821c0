"""Keeps a call to one fit, while another thread fits the estimator again."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


def snapshot(estimator: Owner) -> Owner:
    """The estimator as it is now. A later fit replaces its `__dict__`, and never edits it."""
    view = object.__new__(type(estimator))
    view.__dict__ = estimator.__dict__
    return view


def one_fit(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """For every method that reads fitted attributes more than once.

    It costs a microsecond, which shows when one row is predicted; `predict` takes its own snapshot.
    """

    @functools.wraps(method)
    def on_snapshot(self: Owner, /, *given: Arguments.args, **named: Arguments.kwargs) -> Result:
        return method(snapshot(self), *given, **named)

    return on_snapshot
