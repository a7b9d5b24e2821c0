"""R, through rpy2. `make test` sets it up; under CI its absence is a failure."""

import importlib
import os

import pytest


@pytest.fixture(scope="session")
def r():
    try:
        session = importlib.import_module("rpy2.robjects").r
        session("library(weald)")
    except Exception as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"no R with weald in it: {error}")
    return session
