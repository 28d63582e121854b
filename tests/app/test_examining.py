from playwright.sync_api import expect

from planner_core import Plan, Policy
from planner_core.language import parse_expression
from tests.app.actions import act_as, button, choose, settle

PLAN = """order = lookup_order(orderId="ORD-881")
refund = refund_charge(chargeId=order.latestChargeId, amount=order.total) if order.total <= 500
ask = escalate_ticket(ticketId="TCK-100", queue="BILLING") if not ran(refund)"""


def drafted(workspace, text=PLAN):
    draft = workspace.draft("Cancel order ORD-42.", plans=1)
    workspace.edit(draft.ref(), text, by="ann")
    return draft.id


def enter(page, label, text):
    settle(page)
    page.get_by_role("textbox", name=label).first.fill(text)
    page.keyboard.press("Enter")


def test_a_case_is_tried_in_a_form_made_to_fail_and_saved(visit, served):
    page = visit(f"/?draft={(id := drafted(served[1]))}")
    act_as(page, "Bob")
    expect(page.get_by_role("row").filter(has_text="The total is 501 dollars")).to_contain_text("Escalate ticket")
    page.get_by_role("tab", name="Try a case").click()
    enter(page, "Total", "1,500")
    expect(page.get_by_role("alert").filter(has_text="is not a number")).to_be_visible()
    enter(page, "Total", "500.01")
    expect(page.locator("g.step.skipped")).to_contain_text("Refund charge")
    choose(page, "Make these steps fail", "Escalate ticket")
    page.keyboard.press("Escape")
    expect(page.locator("g.step.failed")).to_contain_text("Escalate ticket")
    enter(page, "Keep this case as", "Just over")
    expect(page.get_by_text("Later revisions are expected")).to_be_visible()
    served[1].edit(f"{id}/plan-a.2", PLAN.replace("500", "600"), by="ann")
    page.reload()
    expect(page.get_by_text("Now: Refund charge")).to_contain_text("500.01 dollars")


def test_a_step_is_changed_added_and_removed_in_a_form_and_an_edit_is_undone(visit, served):
    workspace = served[1]
    page = visit(f"/?draft={(id := drafted(workspace))}")
    act_as(page, "Bob")
    button(page, "Edit").click()
    choose(page, "Step", "Refund charge")
    choose(page, "Its test", "is below")
    expect(page.get_by_role("row").filter(has_text="The total is 500 dollars")).to_contain_text("Escalate ticket")
    choose(page, "Step", "Escalate ticket")
    page.reload()
    expect(page.get_by_text("With your changes")).to_be_visible()
    button(page, "Save as a new revision").click()
    expect(page.get_by_role("heading", name="Editing Plan A, revision 3")).to_be_visible()
    assert workspace.source(f"{id}/plan-a.3").plan.text == PLAN.replace("<=", "<")

    choose(page, "Step", "Add a step")
    page.get_by_role("combobox", name="What it does").fill("send email")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert").filter(has_text="To mend")).to_contain_text("needs to")
    choose(page, "To", "The customer email")
    choose(page, "Body", "A fixed value")
    enter(page, "Body: a fixed value", 'We are "sorry".')
    choose(page, "Condition", "“Refund charge” ran")
    button(page, "Save as a new revision").click()
    expect(page.get_by_role("heading", name="Editing Plan A, revision 4")).to_be_visible()
    added = 'send_email = send_email(to=order.customerEmail, body="We are \\"sorry\\".") if ran(refund)'
    assert workspace.source(f"{id}/plan-a.4").plan.text.endswith(added)

    choose(page, "Step", "Escalate ticket")
    page.get_by_text("Remove it", exact=True).click()
    expect(page.get_by_text("With your change")).to_be_visible()
    button(page, "Save as a new revision").click()
    expect(page.get_by_role("heading", name="Editing Plan A, revision 5")).to_be_visible()
    button(page, "Undo the last edit").click()
    expect(page.get_by_role("heading", name="Editing Plan A, revision 6")).to_be_visible()
    steps = [len(workspace.source(f"{id}/plan-a.{number}").plan.steps) for number in (4, 5, 6)]
    assert steps == [4, 3, 4]


def test_text_is_edited_with_its_findings_and_outlives_a_reload(visit, served):
    page = visit(f"/?draft={drafted(served[1])}&edit=plan-a.2")
    page.get_by_role("tab", name="As text").click()
    page.get_by_role("textbox", name="Plan text").fill('c = cancel_order(orderID="ORD-42")')
    page.wait_for_url("**how=*")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Did you mean orderId?")
    enter(page, "Your name", "Cy")
    button(page, "Save as a new revision").click()
    expect(page.get_by_role("heading", name="Editing Plan A, revision 3")).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Back to the draft").click()
    expect(page.get_by_role("heading", name="Plan A, revision 3")).to_be_visible()
    expect(button(page, "Submit")).to_be_disabled()
    expect(page.get_by_role("textbox", name="Acting as")).to_have_value("Cy")


def test_plans_that_disagree_are_a_question(visit, served):
    draft = served[1].draft("Offboard jane@corp: disable SSO and revoke her GitHub access.")
    page = visit(f"/?draft={draft.id}")
    expect(page.get_by_role("row").filter(has_text="fails").first).to_contain_text("does not happen")
    button(page, "Plan B is right").click()
    expect(page.get_by_role("heading", name="Plan A")).to_have_count(0)
    expect(page.get_by_role("tab", name="Every path")).to_be_visible()


def test_a_broken_policy_is_shown_and_mended_with_a_click(visit, served):
    workspace = served[1]
    workspace.add_policies(workspace.sample_policies)
    page = visit(f"/?draft={drafted(workspace, PLAN.replace('500', '800'))}")
    act_as(page, "Bob")
    expect(page.get_by_role("alert")).to_contain_text("goes ahead with “Refund charge”")
    button(page, "Use the safer plan").click()
    expect(page.get_by_text("always holds")).to_be_visible()


def test_a_policy_is_written_in_the_app_after_seeing_which_flows_it_stops(visit, served):
    workspace = served[1]
    workspace.submit(Plan.parse('h = hold_order(orderId="A")'), "hold", by="ann")
    workspace.approve("hold", by="bob")
    page = visit("/catalog?tab=Policies")
    button(page, "Add a policy").click()
    enter(page, "Its name", "Never B")
    page.get_by_role("combobox", name="It is for").fill("Hold order")
    page.keyboard.press("Enter")
    page.get_by_role("radio", name="Never when").click()
    page.get_by_role("textbox", name="Is", exact=True).fill("B")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("These flows would answer no request")
    button(page, "Save").click()
    expect(page.get_by_text("The policies are saved.")).to_be_visible()
    assert workspace.policies[-1] == Policy(name="Never B", capability="hold_order", rule='orderId != "B"')


def test_an_approval_above_a_limit_is_chosen_in_a_form_and_can_be_finished_as_a_formula(visit, served):
    page = visit("/catalog?tab=Policies")
    button(page, "Add a policy").click()
    enter(page, "Its name", "Big credit")
    page.get_by_role("combobox", name="It is for").fill("Issue store credit")
    page.keyboard.press("Enter")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("The rule is not complete.")
    page.get_by_role("radio", name="Another step first").click()
    page.get_by_role("combobox", name="First").fill("manager approval")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("For the same")
    settle(page)
    page.get_by_text("Only beyond a limit").click()
    enter(page, "Limit", "99.5")
    expect(page.get_by_role("dialog")).to_contain_text("amount is at most 99.5 dollars")
    page.get_by_role("radio", name="A formula").click()
    ask = "request_manager_approval"
    rule = f"amount > 0 and (amount <= 99.5 or {ask}.approved and {ask}.amount == amount)"
    assert parse_expression(page.get_by_role("textbox", name="Its formula").input_value()) == parse_expression(rule)
    page.get_by_role("textbox", name="Its formula").fill(rule := rule.replace("99.5", "2 * 50"))
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("2 × 50")
    button(page, "Save").click()
    expect(page.get_by_text("The policies are saved.")).to_be_visible()
    assert served[1].policies[-1] == Policy(name="Big credit", capability="issue_store_credit", rule=rule)


def test_a_policy_opens_in_its_form_and_can_become_another_kind(visit, served):
    workspace, policy = served[1], Policy(name="A small credit", capability="issue_store_credit", rule="amount<7")
    workspace.add_policies([policy], replacing=[one.name for one in workspace.policies])
    page = visit("/catalog?tab=Policies")
    button(page, "Edit").click()
    expect(page.get_by_role("textbox", name="Limit")).to_have_value("7")
    button(page, "Save").click()
    expect(page.get_by_text("The policies are saved.")).to_be_visible()
    assert workspace.policies == (policy,)
    settle(page)
    button(page, "Edit").click()
    page.get_by_role("radio", name="Never when").click()
    page.get_by_role("textbox", name="Is", exact=True).fill("CUS-1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("customer ID is not “CUS-1”")
