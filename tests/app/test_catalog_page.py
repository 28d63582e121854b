import json
import re

from playwright.sync_api import expect

from planner_core import Plan
from tests.app.actions import button, settle


def upload(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def tools(*inputs):
    schema = {"properties": {name: {"type": "string"} for name in inputs}}
    return json.dumps(
        [
            {"name": name, "description": "<img src=x> ![a](x)", "inputSchema": schema}
            for name in ("refund", "get_order")
        ]
    )


def test_a_file_is_imported_annotated_updated_and_the_update_undone(visit, served):
    workspace, page = served[1], visit("/catalog?find=laptop+erases")
    expect(page.locator(".pd-capability")).to_have_count(1)
    page.get_by_text("Wipe laptop").click()
    expect(page.get_by_text("Asset tag of the laptop")).to_be_visible()

    button(page, "Import a file").click()
    with page.expect_download() as download:
        button(page, "CSV template").click()
    assert b"Capability,Description" in download.value.path().read_bytes()
    upload(page, "mine.yaml", "capabilities: [{id: ping, efect: read}]")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean effect?")
    upload(page, "pay.json", tools("amount", "reason", "token"))
    expect(page.get_by_text("Read 2 capabilities (MCP tools).")).to_be_visible()
    expect(page.get_by_text("token is a credential")).to_be_visible()
    button(page, "^Import").click()
    expect(page.get_by_text("The catalog is now version 1.0.0: 2 capabilities.")).to_be_visible()

    page.goto("/catalog?capability=refund")
    page.get_by_text("Cannot be undone (suggested)").click()
    settle(page)
    page.get_by_role("textbox", name="Or paste a sample response").fill('{"refundId": "re_1"}')
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("refund now gives refundId.")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("The catalog is now version 1.1.0")).to_be_visible()
    refund = workspace.catalog.by_id["refund"]
    assert (refund.effect, [field.name for field in refund.outputs]) == ("irreversible", ["refundId"])

    workspace.submit(Plan.parse('r = refund(reason="late")'), "goodwill", by="ann")
    workspace.approve("goodwill", by="bob")
    page.goto("/catalog?tab=Sources")
    button(page, "Import again").click()
    upload(page, "pay-2.json", tools("amount"))
    expect(page.get_by_text("The flow goodwill@1 breaks.")).to_be_visible()
    button(page, "^Import").click()
    expect(page.get_by_text("The catalog is now version 2.0.0")).to_be_visible()
    assert workspace.catalog.by_id["refund"].effect == "irreversible"

    page.goto("/flows?flow=goodwill")
    expect(page.get_by_role("alert")).to_contain_text("refund no longer takes reason.")
    page.goto("/catalog?tab=Sources")
    button(page, "Undo the last change").click()
    expect(page.get_by_text("The flow goodwill@1 answers requests again.")).to_be_visible()
    button(page, "^Go back").click()
    expect(page.get_by_text("The catalog is now version 2.1.0")).to_be_visible()
    page.get_by_role("tab", name="Lint").click()
    expect(page.get_by_text(re.compile("suggests read"))).to_be_visible()
