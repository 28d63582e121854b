import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.actions import act_as, button, choose, settle
from tests.history import FORMULA, MODEL, fill
from tests.shop import SHOP


@pytest.fixture(scope="module")
def desk(served):
    fill(served[1].folder)
    served[1].import_catalog(SHOP)
    return served[1]


def view(page, name):
    page.get_by_role("radio", name=name).click()
    page.wait_for_url(re.compile(f"view={name}"))
    settle(page)


def test_a_bar_leads_to_its_drafts_under_filters_that_survive_a_reload(visit, desk):
    page = visit("/telemetry?view=Failures&days=7")
    page.locator(".mark-rect.role-mark path").first.click()
    expect(page.get_by_role("heading", name="declined because the plan was not valid")).to_be_visible()
    assert "days=7" in page.url
    page.get_by_role("link", name="Show all").click()
    choose(page, "Tenant", "bank")
    page.wait_for_url(re.compile("tenant=bank"))
    page.reload()
    expect(page.locator("tbody tr")).to_have_text([re.compile(re.escape(FORMULA))])
    with page.expect_download() as download:
        button(page, "CSV").click()
    assert f"'{FORMULA}" in Path(download.value.path()).read_text(encoding="utf-8-sig")


def test_an_unknown_cost_gets_a_price(visit, desk):
    page = visit("/telemetry?view=Cost")
    expect(page.get_by_text("The cost of 10 calls is unknown.")).to_be_visible()
    for label, price in (("Prompt", "2"), ("Answer", "10")):
        page.get_by_role("spinbutton", name=label).fill(price)
        page.keyboard.press("Enter")
        settle(page)
    button(page, "Save price").click()
    expect(page.get_by_text("The cost of 10 calls is at least $0.0")).to_be_visible()
    assert desk.prices[MODEL].answer == 10


def test_an_auditor_reads_and_verifies_the_ledger(visit, desk, tmp_path):
    (file := tmp_path / "look.json").write_text(desk.export("look"), encoding="utf-8")
    page = visit("/telemetry?view=Ledger")
    button(page, "Older").click()
    expect(page.locator("tbody tr").last).to_contain_text(re.compile(f"^1.*Asked {MODEL}"))
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("look.json")).to_be_visible()
    settle(page)
    button(page, "Verify the ledger").click()
    expect(page.get_by_text("nothing up to entry 25 was rewritten")).to_be_visible()
    page.locator("tbody tr").last.get_by_role("link").first.click()
    with page.expect_download() as download:
        button(page, "Replay bundle").click()
    assert desk.replay(download.value.path()).outcome == "same"


def test_a_recurring_plan_is_proposed_as_a_flow(visit, desk):
    for number in (5, 6, 7):
        desk.draft(f"Fetch order ORD-{number}.", by="ann")
    page = visit("/telemetry")
    act_as(page, "cy")
    view(page, "Promotion")
    page.get_by_role("textbox", name="Flow name").first.fill("any-order")
    button(page, "Propose as a flow").first.click()
    expect(page.get_by_text("Submitted for review.")).to_be_visible()
    assert desk.review("any-order").events[-1].by == "cy"
