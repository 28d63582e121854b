from zipfile import ZipFile

from playwright.sync_api import expect

from planner_core import Plan, Policy
from tests.app.actions import button, settle


def test_an_engine_gets_a_zip_or_the_reason_why_not(visit, served, tmp_path):
    workspace = served[1]
    plan = Plan.parse('input total: number\nthird = refund_charge(chargeId="ch_1", amount=context.total / 3)')
    workspace.submit(plan, "a third", by="ann")
    flow = workspace.approve("a third", by="bob")
    page = visit("/flows?flow=a+third")
    page.get_by_role("button", name="For an engine").click()
    expect(page.get_by_role("alert")).to_contain_text("amount would be rounded")
    expect(button(page, "Download for ACM")).to_have_count(0)
    page.get_by_text("0.5, untested").click()
    page.wait_for_timeout(300)
    settle(page)
    with page.expect_download() as download:
        button(page, "Download for Nexora").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    with ZipFile(file) as zipped:
        assert flow.revision.encode() in zipped.read("AThirdFlow.java")
        assert b"import me.virul.nexora" in zipped.read("PlandeskPlugin.java")


def test_a_flow_that_needs_a_new_review_is_downloaded_only_on_insisting(visit, served):
    workspace = served[1]
    workspace.submit(Plan.parse('h = hold_order(orderId="A")'), "hold", by="ann")
    workspace.approve("hold", by="bob")
    workspace.add_policies([Policy(name="Never A", capability="hold_order", rule='orderId != "A"')])
    page = visit("/flows?flow=hold")
    page.get_by_test_id("stPopoverButton").filter(has_text="Download").click()
    expect(page.get_by_text("so it is not fit to deploy")).to_be_visible()
    expect(button(page, "Download JSON")).to_have_count(0)
    page.get_by_text("Give me version 1 all the same").click()
    with page.expect_download() as download:
        button(page, "Download JSON").click()
    assert workspace.verify(download.value.path()).ref == "hold@1"
    page.get_by_role("button", name="For an engine").click()
    expect(button(page, "Download for ACM")).to_be_visible()
