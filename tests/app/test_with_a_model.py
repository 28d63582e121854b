import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.app.actions import act_as, button, choose, settle
from tests.model_server import ModelServer, answer, error, says, streams

GOAL = "Refund the latest charge on order ORD-881 if the total is at most 500."
ORDER = 'order = lookup_order(orderId="ORD-881")'
REFUND = "refund = refund_charge(chargeId=order.latestChargeId) if order.total <= 500"
RATIONALE = "Looks the order up first and then refunds it within the limit."


def reply(request):
    if "TCK-100" in request.prompt.rpartition("Request")[2]:
        return error(402, "No credit.")
    if "limit 300" in request.prompt:
        return says(answer([REFUND.replace("500", "300")]))(request)
    return replace(
        streams(json.dumps({"plans": [{"rationale": RATIONALE, "steps": [ORDER, REFUND]}], "unsupported": []})),
        drip=0.0005,
    )


@pytest.fixture(scope="module")
def environment():
    with ModelServer(reply) as server:
        yield server.environment()


def test_the_rationale_streams_then_the_cache_answers_and_an_instruction_revises(visit):
    page = visit()
    act_as(page, "Ann")
    page.get_by_label("What should happen?").fill(GOAL)
    button(page, "Draft plans").click()
    expect(
        page.get_by_test_id("stSpinner").locator("..").locator("..").get_by_text("Looks the order up")
    ).to_be_visible()
    expect(page.get_by_text("Answered by the model.")).to_be_visible()
    settle(page)
    page.get_by_text("The model, and what was sent to it").click()
    expect(page.get_by_test_id("stCode").filter(has_text="[system]")).to_contain_text(GOAL)
    button(page, "Draft plans").click()
    expect(page.get_by_text("from the cache")).to_be_visible()
    button(page, "Draft again").click()
    expect(page.get_by_text("Answered by the model.")).to_be_visible()
    settle(page)

    button(page, "Edit").click()
    page.get_by_role("tab", name="By instruction").click()
    page.get_by_role("textbox", name="Say what to change").fill("make the limit 300")
    button(page, "Revise").click()
    expect(page.get_by_role("heading", name="1 change")).to_be_visible()
    expect(page.locator(".pd-changes ins")).to_have_text("300")


def test_a_failed_model_is_named_with_its_fallback(visit):
    page = visit()
    page.get_by_label("What should happen?").fill("Close ticket TCK-100.")
    button(page, "Draft plans").click()
    expect(page.get_by_role("heading", name="Fallback plan")).to_be_visible()
    expect(page.get_by_role("status").filter(has_text="REJECTED")).to_contain_text("as a fallback")
    page.get_by_text("The model, and what was sent to it").click()
    button(page, "Test the connection").click()
    expect(page.get_by_test_id("stExpander").locator(".pd-notice")).to_contain_text("stand-in")


def test_planners_side_by_side(visit):
    page = visit()
    page.get_by_label("What should happen?").fill(GOAL.replace("at most", "below"))
    page.get_by_role("button", name="Context and options").click()
    choose(page, "Planner", "Each planner, side by side")
    page.get_by_role("heading", level=1).click()
    button(page, "Draft plans").click()
    expect(page.get_by_text("Each planner was asked.")).to_be_visible()
    expect(page.locator(".pd-changes ins")).to_have_text("below")
