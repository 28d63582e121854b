from concurrent.futures import ThreadPoolExecutor

import pytest

from planner_core import Plan, Workspace
from planner_core.errors import InputError, RefusedError
from tests.shop import ORDER, REFUND, SHOP, Scripted, changed

PLAN, STRICTER = Plan.parse(REFUND), Plan.parse(REFUND.replace("500", "300"))


def test_approval_freezes_a_version_and_the_next_leaves_it_as_it_was(shop):
    shop.submit(PLAN, "Refund", by="ann")
    first = shop.approve("refund", by="bob", comment="Fine.")
    exported = shop.export("refund")
    shop.submit(STRICTER, "REFUND", by="ann")
    assert (shop.flow("refund").plan, shop.source("refund@review").plan) == (PLAN, STRICTER)
    second = shop.approve("refund", by="bob")
    assert (first.ref, second.ref, shop.flow("refund").plan) == ("Refund@1", "Refund@2", STRICTER)
    assert [(event.by, event.identity, event.comment) for event in first.approvals] == [("bob", "unverified", "Fine.")]
    assert shop.export("refund@1") == exported
    assert [entry.kind for entry in shop.ledger("Refund")] == ["SUBMITTED", "APPROVED", "EXPORT"] * 2


@pytest.mark.parametrize(
    "alias", ["ann lee", "Ann Lee", " ANN   lee\t", "Ａnn Lee", "ann\u200b lee", "ann\u00a0lee", "ann\ufe0f lee"]
)
def test_nobody_approves_their_own_plan_under_another_spelling(shop, alias):
    shop.submit(PLAN, "refund", by="Ann Lee")
    with pytest.raises(RefusedError, match="cannot approve"):
        shop.approve("refund", by=alias)
    assert shop.flows() == []


def test_whoever_drafted_edited_or_submitted_any_revision_cannot_approve():
    desk = Workspace(catalog=SHOP, planners=[Scripted()])
    draft = desk.draft("Refund order ORD-1.", by="drafter")
    edit = desk.edit(desk.edit(draft.ref(), STRICTER.text, by="first editor").ref, REFUND, by="second editor")
    desk.submit(edit.ref, "refund", by="submitter")
    review = desk.submit(STRICTER, "refund", by="resubmitter")
    for author in ("drafter", "first editor", "second editor", "submitter", "resubmitter"):
        with pytest.raises(RefusedError, match="cannot approve"):
            desk.approve("refund", by=author, revision=review.revision)
    assert (edit.ref, desk.source(draft.ref()).plan) == (f"{draft.id}/plan-a.3", PLAN)


def test_a_decision_is_on_the_revision_that_was_read(shop):
    seen = shop.submit(PLAN, "refund", by="ann").revision
    now = shop.submit(STRICTER, "refund", by="ann").revision
    for stale in (None, seen, "", now[:2]):
        with pytest.raises(RefusedError, match=now[:12]):
            shop.approve("refund", by="bob", revision=stale)
    assert shop.approve("refund", by="bob", revision=now[:12]).revision == now


def test_a_new_trigger_is_a_new_revision(shop):
    seen = shop.submit(PLAN, "refund", by="ann").revision
    shop.submit(PLAN, "refund", by="ann", triggers=["hello"])
    with pytest.raises(RefusedError, match="not at revision"):
        shop.approve("refund", by="bob", revision=seen)


def test_requested_changes_block_approval_until_a_new_submission(shop):
    shop.submit(PLAN, "refund", by="ann")
    with pytest.raises(InputError, match="comment"):
        shop.request_changes("refund", by="bob", comment=" ")
    assert shop.request_changes("refund", by="bob", comment="Make it 300.").state == "changes requested"
    with pytest.raises(RefusedError, match="asked for changes"):
        shop.approve("refund", by="cy")
    review = shop.submit(STRICTER, "refund", by="ann")
    assert [event.action for event in review.events] == ["submitted", "changes requested", "submitted"]
    assert shop.approve("refund", by="bob", revision=review.revision).plan == STRICTER


def test_a_rejected_plan_is_neither_approved_nor_exported(shop):
    shop.submit(PLAN, "refund", by="ann")
    shop.reject("refund", by="bob")
    with pytest.raises(RefusedError, match="already rejected"):
        shop.approve("refund", by="cy")
    with pytest.raises(RefusedError, match="not been approved"):
        shop.export("refund")
    assert shop.reviews() == []


def test_people_who_approve_at_once_make_one_version(shop):
    shop.submit(PLAN, "refund", by="ann")
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(shop.approve, "refund", by=f"reviewer {n}") for n in range(4)]
    assert sorted(type(one.exception()).__name__ for one in tries) == ["NoneType", *["RefusedError"] * 3]
    assert len(shop.versions("refund")) == 1


@pytest.mark.parametrize("text", ["", ORDER + "x = wire_money()", ORDER + "and then?", "a = note(value=context.nope)"])
def test_an_invalid_plan_cannot_be_submitted(shop, text):
    with pytest.raises(RefusedError, match="not valid"):
        shop.submit(Plan.parse(text), "bad", by="ann")


def test_a_frozen_flow_declares_its_inputs(shop):
    shop.submit(Plan.parse("a = send_email(to=context.to)"), "mail", by="ann", context={"to": "private@example.com"})
    assert shop.approve("mail", by="bob").lines[0] == "input to: string"
    assert "private" not in shop.export("mail")


def test_an_uncovered_instruction_blocks_approval_until_waived_and_confirmed():
    desk = Workspace(planners=[Scripted(('a = cancel_order(orderId="ORD-42")',), uncovered=("bake them a cake",))])
    goal = "Cancel order ORD-42 and bake them a cake"
    ref = desk.draft(goal).ref()
    desk.submit(ref, "cancel", by="ann")
    with pytest.raises(RefusedError, match="No step carries out “bake them a cake”"):
        desk.approve("cancel", by="bob", confirm_waivers=True)
    revision = desk.submit(ref, "cancel", by="ann", waive="Done by hand.").revision
    with pytest.raises(RefusedError, match="Confirm the waivers"):
        desk.approve("cancel", by="bob", revision=revision)
    assert desk.approve("cancel", by="bob", revision=revision, confirm_waivers=True).gaps[0].waiver == "Done by hand."
    again = desk.draft(goal)
    assert (again.planner, again.uncovered) == ("rules", ("bake them a cake",))


def test_two_flows_cannot_answer_one_wording(shop):
    for name in ("one", "two"):
        shop.submit(PLAN, name, by="ann", triggers=["Refund it"])
    shop.approve("one", by="bob")
    with pytest.raises(RefusedError, match="`one` already answers"):
        shop.approve("two", by="bob")
    with pytest.raises(RefusedError, match="`one` already answers"):
        shop.submit(PLAN, "three", by="ann", triggers=["REFUND  it"])


def test_a_name_stays_with_its_tenant(shop):
    shop.submit(PLAN, "refund", by="ann", tenant="bank")
    with pytest.raises(RefusedError, match="tenant `bank`"):
        shop.submit(PLAN, "refund", by="eve")


def test_approval_is_refused_if_the_catalog_changed_under_the_plan(shop):
    shop.submit(PLAN, "refund", by="ann")
    later = Workspace(catalog=changed("an order.\n    effect: read", "an order.\n    effect: irreversible"))
    with pytest.raises(RefusedError, match="now irreversible"):
        later.approve("refund", by="bob")
    assert [finding.code for finding in later.check("refund")] == ["DRIFT"]


@pytest.mark.parametrize(
    ("ref", "says"),
    [
        ("refnud", "Did you mean `refund`"),
        ("refund@9", "no version `9`"),
        ("d0/plan-a", "no draft `d0`"),
        ("../x'; --", "no draft"),
        ("", "no name"),
    ],
)
def test_an_unknown_reference(shop, ref, says):
    shop.submit(PLAN, "refund", by="ann")
    shop.approve("refund", by="bob")
    with pytest.raises(InputError, match=says):
        shop.source(ref)


def test_a_rejection_cannot_be_used_to_swap_the_plan_or_shed_its_author(shop):
    shop.submit(PLAN, "refund", by="ann")
    shop.reject("refund", by="ann")
    revision = shop.submit(STRICTER, "refund", by="cy").revision
    with pytest.raises(RefusedError, match="has changed"):
        shop.approve("refund", by="bob")
    with pytest.raises(RefusedError, match="cannot approve"):
        shop.approve("refund", by="ann", revision=revision)


def test_the_author_of_a_flow_stays_the_author_of_its_plan(shop):
    shop.submit(PLAN, "refund", by="ann", triggers=["Refund it"])
    shop.approve("refund", by="bob")
    assert "ann" in shop.submit(shop.draft("Refund it").ref(), "copy", by="cy", triggers=[]).authors
    assert "ann" in shop.submit(PLAN, "refund", by="cy").authors


def test_a_file_keeps_the_request_triggers_and_gaps_of_its_name():
    desk = Workspace(planners=[Scripted(('a = cancel_order(orderId="ORD-42")',), uncovered=("bake them a cake",))])
    first = desk.submit(desk.draft("Cancel order ORD-42 and bake them a cake").ref(), "cancel", by="ann")
    assert desk.submit(first.definition.plan, "cancel", by="ann").definition == first.definition
