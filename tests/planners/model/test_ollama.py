"""A draft through a real Ollama. The model is far too small to plan well: this tests the wire."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from huggingface_hub import try_to_load_from_cache

from planner_core import Settings, Workspace
from planner_core.planners.model import check_connection
from tests.planners.model.small_model import MODEL, weights
from tests.shop import SHOP


@pytest.fixture
def ollama():
    """The settings for a server of this test's own."""
    if not (program := shutil.which("ollama")) or not try_to_load_from_cache(MODEL, "model.safetensors"):
        absent = pytest.fail if os.environ.get("CI") else pytest.skip
        absent(f"This needs `ollama` on the PATH and the weights of {MODEL}. `.ci/run` installs both.")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    host = "{}:{}".format(*address)
    with TemporaryDirectory() as home:
        environment = {"HOME": home, "TMPDIR": home, "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        environment["OLLAMA_CONTEXT_LENGTH"] = "4096"
        # Ollama follows no link out of a model's folder, and the hub's cache is made of links.
        shutil.copytree(weights(), Path(home, "weights"))
        # On busy cores, a second thread only waits for the first.
        Path(home, "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\nPARAMETER top_k 1\n")
        with subprocess.Popen([program, "serve"], env=environment) as server:
            try:
                wait_for(server, address)
                create = [program, "create", "small", "--quantize", "q8_0"]
                subprocess.run(create, env=environment, cwd=home, check=True, timeout=300)
                yield Settings(model="ollama:small", base_url=f"http://{host}/v1", encoder="off", repairs=1)
            finally:
                server.terminate()


def wait_for(server, address):
    for _ in range(600):
        assert server.poll() is None, "Ollama stopped."
        with suppress(ConnectionError), socket.create_connection(address):
            return
        time.sleep(0.1)
    pytest.fail("Ollama did not start.")


def test_a_draft_is_a_checked_plan_or_a_labelled_fallback(ollama):
    checkup = check_connection(replace(ollama, deadline=120))
    assert checkup.ok, checkup.summary
    assert "context of 4,096 tokens" in checkup.summary

    workspace = Workspace(catalog=SHOP, settings=replace(ollama, deadline=45))
    draft = workspace.draft("Look up order ORD-881.", plans=1)
    [plan] = draft.plans
    if draft.planner == "model":
        assert (plan.id, plan.is_valid) == ("plan-a", True)
        assert {step.capability for step in plan.plan.steps} <= SHOP.for_tenant("default").by_id.keys()
    else:
        [decline] = draft.declines
        assert (plan.id, decline.planner) == ("plan-fallback", "model")
        # A weak or slow model may cause these. Any other reason is a fault in the wire.
        assert decline.reason in ("INVALID_PLAN", "NOT_COVERED", "EMPTY", "TRUNCATED") or "in time" in decline.detail, (
            decline
        )
