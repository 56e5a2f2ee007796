"""A test module that imports this fixture runs its trials without workers."""

import joblib
import pytest


@pytest.fixture(autouse=True)
def in_this_process():
    """Starting workers would take longer than a few trials."""
    with joblib.parallel_config(backend="sequential"):
        yield
