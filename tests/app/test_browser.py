from playwright.sync_api import expect

from planner_core import Plan
from tests.app.actions import act_as, button, go, settle

OFFBOARD = "Offboard jane@corp: disable SSO, revoke her GitHub access, and transfer her Drive files to her manager."


def test_from_a_typed_request_to_a_verified_file(visit, served, tmp_path):
    page, workspace = visit(), served[1]
    act_as(page, "Ann")
    page.get_by_label("What should happen?").fill(OFFBOARD)
    button(page, "Draft plans").click()
    expect(page.get_by_role("heading", name="Plan B")).to_be_visible()

    page.reload()
    expect(page.get_by_role("textbox", name="Acting as")).to_have_value("Ann")
    expect(page.get_by_label("What should happen?")).to_have_value(OFFBOARD)
    page.get_by_role("button", name="Open step Transfer Drive").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("the manager email from “Lookup manager”")
    page.keyboard.press("Escape")

    page.get_by_test_id("stPageLink").filter(has_text="Compare").first.click()
    expect(page.get_by_text("“Transfer Drive” now waits for “Disable SSO”.")).to_be_visible()
    expect(page.locator("g.step.changed")).to_have_count(1)
    page.go_back()

    button(page, "Submit").first.click()
    page.get_by_role("textbox", name="Flow name").fill("offboard")
    button(page.get_by_role("dialog"), "Submit").click()
    expect(page.get_by_text("Ann wrote, edited or submitted this plan")).to_be_visible()
    expect(button(page, "Approve")).to_be_disabled()

    reviewer = visit(page.url)
    expect(reviewer.get_by_role("textbox", name="Acting as")).to_have_value("")
    act_as(reviewer, "Bob")
    button(reviewer, "Approve").click()
    reviewer.get_by_role("link", name="Open the flow").click()
    with reviewer.expect_download() as download:
        button(reviewer, "Download YAML").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    flow = workspace.verify(file)
    assert (flow.ref, flow.authors, flow.approvals[0].by, flow.request) == ("offboard@1", ("Ann",), "Bob", OFFBOARD)

    reviewer.locator("input[type=file]").set_input_files(file)
    expect(reviewer.get_by_text("The signature holds")).to_be_visible()
    (forged := tmp_path / "forged.yaml").write_text(file.read_text().replace("jane@", "john@"))
    reviewer.locator("input[type=file]").set_input_files(forged)
    expect(reviewer.get_by_text("forged.yaml was changed after it was approved.")).to_be_visible()

    go(reviewer, "Telemetry")
    reviewer.get_by_role("link", name="Offline planner").first.click()
    expect(reviewer.get_by_role("row").filter(has_text=OFFBOARD)).to_contain_text("Offline planner")
    reviewer.get_by_role("link", name=OFFBOARD).click()
    expect(reviewer.get_by_role("heading", name="Plan A")).to_be_visible()


def test_a_plan_that_changes_while_it_is_on_screen_is_not_approved(visit, served):
    workspace, text = served[1], 'r = refund_charge(chargeId="ch_1", amount=50)'
    workspace.submit(Plan.parse(text), "swap", by="ann")
    page = visit("/review?flow=swap")
    act_as(page, "Bob")
    expect(page.get_by_role("definition").filter(has_text="50 dollars")).to_be_visible()
    workspace.submit(Plan.parse(text.replace("50", "5000")), "swap", by="ann")
    button(page, "Approve").click()
    expect(page.get_by_role("alert")).to_contain_text("is not at revision")
    expect(page.get_by_role("definition").filter(has_text="5000 dollars").last).to_be_visible()
    assert workspace.versions("swap") == []


def test_the_graph_pans_and_zooms(visit, served):
    page = visit(f"/?draft={served[1].draft('Cancel order ORD-42.', plans=1).id}")
    step = page.get_by_role("button", name="Open step Cancel order")
    step.hover()
    settle(page)
    start = step.bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] + start["width"] / 2 + 60, start["y"] + start["height"] / 2, steps=3)
    page.mouse.up()
    assert round(step.bounding_box()["x"] - start["x"]) == 60
    button(page, "Zoom in").click()
    assert step.bounding_box()["width"] > 1.2 * start["width"]
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_long_plan_opens_whole_and_a_click_makes_a_part_readable(visit, served):
    text = "\n".join(f's{at} = hold_order(orderId="{at}")' + f" after s{at - 1}" * (at % 25 > 0) for at in range(50))
    served[1].submit(Plan.parse(text), "long", by="ann")
    page = visit("/review?flow=long")
    last = page.get_by_role("button", name="Open step Hold order, step 50")
    expect(page.get_by_text("This is the whole plan.")).to_be_visible()
    settle(page)
    frame, graph = page.locator(".canvas").bounding_box(), page.locator(".canvas .graph").bounding_box()
    for start, size in (("x", "width"), ("y", "height")):
        assert frame[start] <= graph[start] < graph[start] + graph[size] <= frame[start] + frame[size]
    last.click()
    expect(page.get_by_text("Click a step to open it.")).to_be_visible()
    last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Waits for “Hold order, step 49”.")


def test_what_was_typed_and_not_sent_outlives_a_reload(visit, served):
    page = visit(f"/?draft={served[1].draft('Put order ORD-78 on hold.', plans=1).id}")
    act_as(page, "Ann")
    button(page, "Submit").click()
    page.get_by_role("textbox", name="Flow name").fill("返金")
    page.get_by_role("textbox", name="A note for the reviewer").fill("Urgent.")
    page.reload()
    button(page, "Submit").click()
    expect(page.get_by_role("textbox", name="Flow name")).to_have_value("返金")
    button(page.get_by_role("dialog"), "Submit").click()
    expect(page.get_by_text("Submitted for review.")).to_be_visible()
    assert served[1].review("返金").submission.comment == "Urgent."


def test_markup_in_a_request_plan_or_comment_stays_text(visit, served):
    markup = "![x](http://127.0.0.1:9/x.png) <img src=x onerror=boom()> **bold**"
    workspace = served[1]
    draft = workspace.draft(f"Cancel order ORD-42. {markup}", by="<b>ann</b>")
    edit = workspace.edit(draft.ref(), f'm = send_email(to="<img src=x>", body="{markup}")', by="ann")
    workspace.submit(edit.ref, "markup", by="ann", comment=markup, waive=markup)
    page = visit()
    for path in (
        f"/?draft={draft.id}",
        "/review",
        "/review?flow=markup",
        f"/compare?before={draft.ref()}&after={edit.ref}",
        "/telemetry?view=Drafts",
    ):
        page.goto(path)
        expect(page.locator(".pd-stack, .pd-row").filter(has_text=markup).first).to_be_visible()
        settle(page)
        expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_bad_input_and_dead_links_are_explained(visit):
    page = visit()
    button(page, "Draft plans").click()
    expect(page.get_by_role("alert")).to_contain_text("The request is empty.")
    for path, says in (
        ("/?draft=nope", "no draft"),
        ("/review?flow=nope", "no flow"),
        ("/flows?flow=nope@1", "no flow"),
        ("/compare?before=/etc/hostname&after=b.plan", "no draft"),
    ):
        page.goto(path)
        expect(page.get_by_role("alert")).to_contain_text(says)


def test_the_request_is_marked_and_questions_are_answered_in_one_step(visit):
    page = visit()
    page.get_by_label("What should happen?").fill("Cancel the order and frobnicate laptop LT-100.")
    button(page, "Draft plans").click()
    button(page, "None of these").click()
    expect(button(page, "None of these")).to_have_count(0)
    settle(page)
    expect(page.locator(".pd-typed .pd-is-uncovered").first).to_have_text("frobnicate laptop LT-100")
    expect(page.locator(".pd-typed .pd-is-covered").first).to_have_text("Cancel the order")
    page.get_by_role("textbox", name="Answer").fill("ORD-42")
    page.keyboard.press("Enter")
    expect(page.get_by_role("definition").filter(has_text="“ORD-42”").first).to_be_visible()


def test_a_name_that_is_taken_needs_a_second_click(visit, served):
    workspace = served[1]
    first = workspace.submit(Plan.parse('c = close_ticket(ticketId="TCK-1")'), "taken", by="olga")
    page = visit(f"/?draft={workspace.draft('Put order ORD-77 on hold.').id}")
    act_as(page, "Carl")
    button(page, "Submit").first.click()
    page.get_by_role("textbox", name="Flow name").fill("Taken")
    button(page.get_by_role("dialog"), "Submit").click()
    expect(page.get_by_role("dialog")).to_contain_text("“taken” is taken.")
    assert workspace.review("taken") == first
    button(page.get_by_role("dialog"), "Submit").click()
    expect(page.get_by_role("heading", name="Changes from the revision before")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("What should happen?")).to_have_value("Put order ORD-77 on hold.")
