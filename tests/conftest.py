import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real spectra and captures, which the repository may not hold."""
    folder = Path(os.environ.get("NIRFIELD_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        outcome = pytest.fail if os.environ.get("NIRFIELD_REQUIRE_DATA") == "1" else pytest.skip
        outcome(f"no real data in {folder}: set NIRFIELD_DATA")
    return folder


@pytest.fixture(autouse=True)
def _no_radio(monkeypatch):
    """Without a simulator's back end, bleak would use this computer's adapter."""
    if not os.environ.get("NIRFIELD_DEVICE"):
        monkeypatch.setattr("bleak.get_platform_scanner_backend_type", None)
