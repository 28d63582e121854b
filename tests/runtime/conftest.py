import asyncio
import os
import shutil

import pytest

from planner_core.runtime import Limits, Runner
from tests.signed import KEY, signed


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", str(tmp_path / "temporal.toml"))


@pytest.fixture
def runner(tmp_path):
    """Of a plan's text on the shop's catalog."""

    def runner(text, handlers, policies=(), **limits):
        flow = signed(text, policies=policies)
        limits = Limits(**{"pause": 0, **limits})
        return Runner(flow, key=KEY.public_key(), handlers=handlers, journal=tmp_path / "runs", limits=limits)

    return runner


@pytest.fixture(scope="session")
def temporal():
    """The address of a server of these tests' own."""
    if not (program := shutil.which("temporal")):
        absent = pytest.fail if os.environ.get("CI") else pytest.skip
        absent("This needs Temporal's command, `temporal`, on the PATH. `.ci/temporal FOLDER` installs it.")
    from temporalio.testing import WorkflowEnvironment

    started = WorkflowEnvironment.start_local(
        ip="127.0.0.1", dev_server_existing_path=program, dev_server_log_level="never"
    )
    server = asyncio.run(started)
    yield server.client.service_client.config.target_host
    asyncio.run(server.shutdown())
