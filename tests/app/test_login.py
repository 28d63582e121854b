"""The app with a login, against a real OpenID Connect provider on this machine."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from planner_core import Plan, Settings, Workspace
from tests.app.actions import button, go, settle
from tests.team import configure, login

REFUND = Plan.parse('r = refund_charge(chargeId="ch_1", amount=50)')
GROUPS = {"ann": [], "bob": [], "fay": ["finance"], "teller": [], "stranger": []}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def start(stack, command, port, **options):
    process = stack.enter_context(subprocess.Popen([*command, "--port", str(port)], **options))
    stack.callback(process.kill)
    while process.poll() is None:
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            time.sleep(0.1)
    pytest.fail(f"{command[0]} did not start.")


@pytest.fixture(scope="module")
def team(browser, tmp_path_factory):
    if not (provider := shutil.which("oidc-provider-mock")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "oidc-provider-mock is not on PATH. `.ci/oidc FOLDER` installs it in FOLDER/bin."
        )
    workspace = Workspace(tmp_path_factory.mktemp("team") / "workspace", settings=Settings(encoder="off"))
    users = [
        {"sub": name, "email": f"{name}@example.com", "email_verified": True, "groups": groups}
        for name, groups in GROUPS.items()
    ]
    outside = {name: value for name, value in os.environ.items() if not name.startswith("PLANDESK_")}
    own = {"PLANDESK_ENCODER": "off", "PLANDESK_CLIENT_SECRET": "any", "no_proxy": "127.0.0.1"}
    with ExitStack() as stack:
        command = [provider, "--host", "127.0.0.1", *(f"--user-claims={json.dumps(user)}" for user in users)]
        start(stack, command, theirs := free_port())
        url = f"http://127.0.0.1:{(ours := free_port())}"
        configure(workspace, "approvers.irreversible = 2\n" + login(url, f"http://127.0.0.1:{theirs}"))
        command = [Path(sys.executable).with_name("plandesk"), "--workspace", workspace.folder]
        start(stack, command, ours, env=outside | own, cwd=workspace.folder.parent)
        yield url, workspace


@pytest.fixture
def arrive(browser, team):
    with ExitStack() as stack:

        def arrive(path):
            context = stack.enter_context(browser.new_context(base_url=team[0]))
            page = context.new_page()
            page.goto(path)
            return page

        yield arrive


def sign_in(page, name):
    expect(page.get_by_role("heading", name="Sign in to use Plandesk.")).to_be_visible()
    settle(page)
    button(page, "Sign in").click()
    page.get_by_role("button", name=name, exact=True).click()
    return page


def test_a_review_link_survives_the_login_and_two_verified_people_sign(arrive, team):
    workspace = team[1]
    workspace.submit(REFUND, "größe 1", by="ann@example.com")
    page = arrive("/review?flow=größe+1")
    expect(button(page, "Sign in")).to_be_visible()
    expect(page.get_by_text("Refund charge")).to_have_count(0)

    sign_in(page, "bob")
    expect(page.get_by_text("Your decision, as bob@example.com")).to_be_visible()
    expect(page.get_by_text("nobody checked the name")).to_be_visible()
    expect(page.get_by_role("textbox", name="Acting as")).to_have_count(0)
    button(page, "Approve").click()
    expect(page.get_by_text("The plan is not live yet.")).to_be_visible()
    page.goto("/")
    expect(page.get_by_label("What should happen?")).to_be_visible()
    button(page, "Sign out").click()
    page.wait_for_url(lambda address: "end_session" in address)
    page.goto("/review")
    expect(button(page, "Sign in")).to_be_visible()

    button(page := sign_in(arrive("/review?flow=größe+1"), "fay"), "Approve").click()
    expect(page.get_by_text("frozen, signed and live")).to_be_visible()
    signers = [(event.by, event.identity) for event in workspace.flow("größe 1").approvals]
    assert signers == [("bob@example.com", "verified"), ("fay@example.com", "verified")]


def test_strangers_and_other_tenants_see_nothing(arrive, team):
    team[1].submit(REFUND, "private", by="ann@example.com")
    page = sign_in(arrive("/review?flow=private"), "stranger")
    expect(page.get_by_text("stranger@example.com has no access to this workspace.")).to_be_visible()

    page = sign_in(arrive("/review?flow=private"), "teller")
    expect(page.get_by_role("alert")).to_contain_text("no flow private")
    go(page, "Flows")
    expect(page.get_by_text("No flow is approved yet")).to_be_visible()
    go(page, "Review")
    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
