import pytest

from planner_core import Plan, Workspace
from planner_core.errors import InputError, RefusedError
from tests.shop import Scripted

GOAL = "Cancel order ORD-42 and close ticket TCK-100."
CANCEL, CLOSE = 'a = cancel_order(orderId="ORD-42")', 'b = close_ticket(ticketId="TCK-100")'


def gaps(source):
    return [gap.instruction for gap in source.gaps]


def test_an_instruction_that_a_planner_drops_in_silence_is_found_for_that_plan_alone():
    draft = Workspace(planners=[Scripted((CANCEL, f"{CANCEL}\n{CLOSE}"))]).draft(GOAL)
    assert [plan.uncovered for plan in draft.plans] == [("close ticket TCK-100",), ()]
    assert draft.uncovered == draft.plans[0].uncovered


def test_a_step_that_nobody_asked_for_is_flagged():
    draft = Workspace(planners=[Scripted((f'{CANCEL}\n{CLOSE}\nc = wipe_laptop(assetTag="LT-1")',))]).draft(GOAL)
    assert {(found.code, found.place.step) for found in draft.plans[0].findings} == {
        ("UNASKED_EFFECT", "c"),
        ("UNSTATED_VALUE", "c"),
    }


def test_an_edit_opens_a_gap_that_blocks_approval_and_another_closes_it(workspace):
    cut = workspace.edit(workspace.draft(GOAL).ref(), CANCEL, by="ann")
    workspace.submit(cut.ref, "flow", by="ann")
    with pytest.raises(RefusedError, match="close ticket TCK-100"):
        workspace.approve("flow", by="bob")
    whole = workspace.edit(cut.ref, f"{CANCEL}\n{CLOSE}", by="ann")
    review = workspace.submit(whole.ref, "flow", by="ann")
    assert review.previous.plan == cut.plan
    assert workspace.approve("flow", by="bob", revision=review.revision).gaps == ()


def test_a_file_submitted_as_the_next_version_is_traced_to_the_flows_request(workspace):
    workspace.submit(workspace.draft(GOAL).ref(), "flow", by="ann")
    workspace.approve("flow", by="bob")
    definition = workspace.submit(Plan.parse(CLOSE), "flow", by="ann").definition
    assert (gaps(definition), definition.triggers[0].wording) == (["Cancel order ORD-42"], GOAL)


def test_what_a_planner_admits_stays_open_until_a_step_for_it_changes():
    desk = Workspace(planners=[Scripted((f"{CANCEL}\n{CLOSE}",), uncovered=("close ticket TCK-100", "in other words"))])
    ref = desk.draft(GOAL).ref()
    renamed = desk.edit(ref, f"{CANCEL}\n{CLOSE.replace('b =', 'z =')} after a", by="ann")
    assert gaps(renamed) == ["close ticket TCK-100", "in other words"]


def test_a_missing_value_is_asked_for_and_an_answer_fills_it(workspace):
    draft = workspace.draft("Cancel the order.", {"note": "x"}, by="ann")
    assert ([question.kind for question in draft.questions], list(draft.plans[0].plan.inputs)) == (
        ["value"],
        ["orderId"],
    )
    with pytest.raises(InputError, match="same values again: `note`"):
        workspace.answer(draft.id, {"1": "ORD-42"})
    answered = workspace.answer(draft.id, {"1": "ORD-42"}, {"note": "x"}, by="cy")
    assert (answered.plans[0].plan.hash, answered.questions) == (Plan.parse(CANCEL).hash, ())
    assert workspace.source(answered.ref()).authors == ("ann", "cy")


def test_an_unsure_instruction_takes_a_capability_or_none(workspace):
    draft = workspace.draft("Cancel order ORD-42 and frobnicate ticket TCK-100.")
    (question,) = [one for one in draft.questions if "frobnicate" in one.text]
    assert len(question.suggestions) == 3
    chosen = workspace.answer(draft.id, {question.id: "close_ticket"})
    assert ({step.capability for step in chosen.plans[0].plan.steps}, chosen.uncovered) == (
        {"cancel_order", "close_ticket"},
        (),
    )
    assert workspace.answer(draft.id, {question.id: "none"}).uncovered == ("frobnicate ticket TCK-100",)
    for answers, says in (
        ({question.id: "close_tiket"}, "Did you mean `close_ticket`"),
        ({"9": "x"}, "no question `9`"),
    ):
        with pytest.raises(InputError, match=says):
            workspace.answer(draft.id, answers)


def test_a_persons_answer_covers_an_instruction_that_the_trace_cannot_place(workspace):
    draft = workspace.draft("Cancel order ORD-42 and do the needful with LT-100.")
    answered = workspace.answer(draft.id, {"1": "lock_laptop"})
    assert (answered.uncovered, answered.plans[0].findings) == ((), ())
    assert gaps(workspace.edit(answered.ref(), answered.plans[0].text + " after cancel", by="ann")) == []
    assert gaps(workspace.edit(answered.ref(), CANCEL, by="ann")) == ["do the needful with LT-100"]
