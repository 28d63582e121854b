import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect, sync_playwright

from planner_core import Settings, Workspace
from tests.app import chromium


@pytest.fixture(scope="module")
def browser():
    if not chromium.PROGRAM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Chromium is not on PATH, and $CHROMIUM does not name it."
        )
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture(scope="module")
def environment():
    """A module overrides this to give the app a model."""
    return {}


@pytest.fixture(scope="module")
def served(browser, environment, tmp_path_factory):
    """The real command, serving a workspace that the test uses at the same time."""
    folder = tmp_path_factory.mktemp("app") / "workspace"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    outside = {name: value for name, value in os.environ.items() if not name.startswith("PLANDESK_")}
    command = [Path(sys.executable).with_name("plandesk"), "--workspace", folder, "--port", str(port), "--no-browser"]
    with subprocess.Popen(
        command, env=outside | environment | {"PLANDESK_ENCODER": "off"}, cwd=folder.parent
    ) as server:
        try:
            wait_for(url := f"http://127.0.0.1:{port}")
            yield url, Workspace(folder, settings=Settings(encoder="off"))
        finally:
            server.kill()


def wait_for(url):
    for _ in range(600):
        try:
            return build_opener(ProxyHandler({})).open(f"{url}/_stcore/health").close()
        except OSError:
            time.sleep(0.1)
    pytest.fail("The app did not start.")


@pytest.fixture
def visit(browser, served):
    """Opens a path as a new person. No page may raise an error or ask another host for anything."""
    url, asked, errors, contexts = served[0], [], [], []

    def visit(path="/"):
        contexts.append(context := browser.new_context(base_url=url, viewport={"width": 1366, "height": 900}))
        context.on("request", lambda request: asked.append(request.url))
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(path)
        return page

    yield visit
    for context in contexts:
        expect(context.pages[0].get_by_test_id("stException")).to_have_count(0)
        context.close()
    assert errors == []
    assert [address for address in asked if not address.removeprefix("blob:").startswith(url)] == []
