from playwright.sync_api import expect

from tests.app.actions import act_as, button, settle


def test_the_author_is_offered_slots_and_the_next_request_is_answered_by_the_flow(visit, served):
    workspace = served[1]
    draft = workspace.draft("If the total of ORD-881 is at most 500, refund its latest charge.")
    page = visit(f"/?draft={draft.id}")
    act_as(page, "Ann")
    button(page, "Submit").first.click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("checkbox", name="an id like")).to_be_checked()
    expect(dialog.get_by_role("checkbox", name="In place of “500”")).not_to_be_checked()
    expect(dialog).to_contain_text("If the total of orderId is at most 500")

    dialog.get_by_role("textbox", name="Flow name").fill("small-refund")
    dialog.get_by_text("Other wordings that it answers").click()
    others = dialog.get_by_role("textbox", name="Other wordings")
    others.fill("Small refund for {customer}")
    button(dialog, "Submit").click()
    expect(dialog).to_contain_text("so it would be ignored")
    settle(page)
    others.fill("Small refund for ORD-881")
    button(dialog, "Submit").click()
    expect(page.get_by_text("Submitted for review.")).to_be_visible()

    workspace.approve("small-refund", by="Bo")
    page = visit(f"/?draft={workspace.draft('small refund for ORD-42').id}")
    expect(page.get_by_text('Read from the request: orderId is "ORD-42".')).to_be_visible()
