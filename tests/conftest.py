import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_dir

# Kernels take seconds to compile, so all runs share one cache, apart from the user's own.
os.environ.setdefault("RULENERC_CACHE", user_cache_dir("rulenerc-tests", appauthor=False))

_PATIENT = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", _PATIENT, derandomize=True, max_examples=100)
settings.register_profile("long", _PATIENT, derandomize=False, max_examples=3000)  # pytest --hypothesis-profile long
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The corpora and models that lie beside the repository, under their own licences."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
