"""Changing a plan by instruction."""

import pytest

from planner_core.plan import Plan
from planner_core.planners.model import ModelPlanner
from tests.model_server import answer, says

ORDER = 'order = lookup_order(orderId="ORD-881")'
REFUND = "refund = refund_charge(chargeId=order.charges[1].id) if order.total <= 500"
MAIL = 'mail = send_email(to=order.email, body="Sorry.") if ran(refund)'
LOWER = REFUND.replace("500", "300")


@pytest.fixture
def revise(server, brief):
    def run(*answers, plan=(ORDER, REFUND, MAIL), instruction="make the limit 300"):
        server.replies = list(map(says, answers))
        return ModelPlanner(server.settings()).revise(brief(), Plan.parse("\n".join(plan)), instruction)

    return run


def lines(proposal):
    [candidate] = proposal.candidates
    return candidate.plan.text.splitlines()


def test_only_the_named_line_changes(revise, server):
    assert lines(revise(answer([LOWER], ["remove mail"]))) == [ORDER, LOWER, MAIL]
    assert REFUND in server.requests[0].prompt
    assert server.requests[0].prompt.endswith("make the limit 300")


def test_lines_are_added_and_removed(revise):
    copy = 'copy = send_email(to=context.boss, body="Done.") after refund'
    changes = answer(["remove mail", copy, "input boss: string"])
    assert lines(revise(changes)) == ["input boss: string", ORDER, REFUND, copy]


def test_a_step_may_be_named_remove(revise):
    step = 'remove = lookup_order(orderId="ORD-2")'
    assert lines(revise(answer([step]))) == [ORDER, REFUND, MAIL, step]


def test_an_unreadable_step_can_be_replaced(revise):
    assert lines(revise(answer([LOWER]), plan=[ORDER, "refund = refund_charge(5%)"])) == [ORDER, LOWER]


@pytest.mark.parametrize("wrong", [["remove refund"], ["remove refnd"], [LOWER, REFUND], ["if order.total <= 300"]])
def test_a_wrong_change_is_sent_back_and_leaves_no_trace(revise, wrong):
    proposal = revise(answer(wrong), answer([LOWER]))
    assert (lines(proposal), len(proposal.calls)) == ([ORDER, LOWER, MAIL], 2)


def test_a_change_that_stays_invalid_is_declined(revise):
    assert revise(answer(["remove order"])).reason == "INVALID_PLAN"


@pytest.mark.parametrize("words", [answer(), answer([]), answer([MAIL, REFUND.replace(" <= ", "<=")])])
def test_no_change_is_empty(revise, words):
    decline = revise(words)
    assert (decline.reason, len(decline.calls)) == ("EMPTY", 1)


@pytest.mark.parametrize("plans", [[], [[REFUND]]])
def test_what_cannot_be_done_is_not_covered(revise, plans):
    decline = revise(answer(*plans, unsupported=["ring them"]))
    assert (decline.reason, decline.uncovered) == ("NOT_COVERED", ["ring them"])


def test_half_an_instruction_is_not_passed_off_as_the_whole(revise):
    assert revise(answer([LOWER], unsupported=["ring them"])).uncovered == ["ring them"]


def test_a_blank_instruction_is_not_sent(revise, server):
    assert (revise(answer([LOWER]), instruction=" ").reason, server.requests) == ("EMPTY", [])
