from datetime import UTC, datetime

from playwright.sync_api import expect

from planner_core import Plan
from tests.app.actions import act_as, button, choose, settle


def refund(amount):
    return Plan.parse(f'r = refund_charge(chargeId="ch_1", amount={amount})')


def test_a_reviewer_comments_and_must_reread_a_plan_that_was_replaced_under_them(visit, served):
    workspace, remark = served[1], "Is <b>50</b> ![agreed](http://127.0.0.1:9/x.png)?"
    workspace.submit(refund(50), "talk", by="ann")
    page = visit("/review?flow=talk")
    act_as(page, "Bob")
    choose(page, "About", "1. Refund charge")
    page.get_by_role("textbox", name="Your comment").fill(remark)
    settle(page)
    workspace.submit(refund(5000), "talk", by="ann")
    button(page, "Add comment").click()
    expect(page.locator(".pd-thread")).to_contain_text("On “Refund charge”")
    expect(page.locator(".pd-outdated")).to_contain_text(remark)
    expect(page.get_by_role("heading", name="Changes from the revision that you last saw")).to_be_visible()
    expect(button(page, "Approve")).to_be_disabled()
    page.get_by_text("I have read the plan as it is now").click()
    button(page, "Approve").click()
    expect(page.get_by_text("frozen, signed and live")).to_be_visible()
    assert workspace.flow("talk").plan == refund(5000)
    with page.expect_download() as download:
        button(page, "Report").click()
    assert "Approved by Bob" in download.value.path().read_text(encoding="utf-8")


def test_an_author_withdraws(visit, served):
    served[1].submit(refund(50), "mistake", by="ann")
    page = visit("/review?flow=mistake")
    act_as(page, "Ann")
    page.get_by_role("button", name="Withdraw").click()
    button(page, "take it out of the queue").click()
    expect(page.get_by_text("Withdrawn by Ann")).to_be_visible()


def test_a_flow_is_revoked_rolled_back_and_looked_up_by_date(visit, served):
    workspace = served[1]
    for amount in (50, 60):
        workspace.submit(refund(amount), "limit", by="ann")
        workspace.approve("limit", by="bob")
    page = visit("/flows?flow=limit")
    act_as(page, "Cy")
    button(page, "Revoke").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("runs elsewhere cannot know")
    dialog.get_by_role("textbox", name="Reason").fill("Too high.")
    button(dialog, "Yes, revoke it").click()
    expect(page.get_by_text("No version of this flow is live.")).to_be_visible()
    settle(page)
    expect(button(page, "Download YAML")).to_have_count(0)

    button(page, "Roll back to version 1").click()
    button(dialog, "Yes, roll back").click()
    expect(page.get_by_text("Version 1 is live again.")).to_be_visible()
    assert workspace.flow("limit").plan == refund(50)

    page.goto("/compare?before=limit@1&after=limit@2")
    expect(page.get_by_role("combobox", name="To")).to_have_value("limit · version 2 (revoked)")

    page.goto(f"/flows?on={datetime.now(UTC).date()}")
    expect(page.get_by_text("rolled back to it, and still is. It was signed by bob")).to_be_visible()
