import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from planner_core import Settings, Workspace
from tests.shop import SHOP

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl+C ignored, which the tests and the processes that they start would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the settings of the person who runs it, or touches their workspace."""
    for name in [name for name in os.environ if name.startswith("PLANDESK_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PLANDESK_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PLANDESK_ENCODER", "off")


@pytest.fixture
def workspace():
    """On the sample catalog."""
    return Workspace()


@pytest.fixture
def shop():
    """On the small catalog of `tests.shop`."""
    return Workspace(catalog=SHOP, settings=Settings(encoder="off"))
