"""Rounds of repair, and what is kept from them."""

import pytest

from tests.model_server import answer, error, says

ORDER = 'order = lookup_order(orderId="ORD-881")'
REFUND = "refund = refund_charge(chargeId=order.charges[1].id)"
GOOD = [ORDER, REFUND]
CAREFUL = [ORDER, f"{REFUND} if order.total <= 500"]
MISSPELT = [ORDER, f"{REFUND} if order.totl <= 500"]


def lines(candidates):
    return [candidate.plan.text.splitlines() for candidate in candidates]


def test_one_call_gives_several_plans_and_is_recorded_as_sent(draft, server):
    words = answer(GOOD, CAREFUL, unsupported=["call them"])
    proposal = draft(says(words, prompt_tokens=900))
    assert (lines(proposal.candidates), proposal.uncovered, proposal.notes) == ([GOOD, CAREFUL], ["call them"], [])
    assert proposal.candidates[1].rationale == "Reading 2."
    [call] = proposal.calls
    assert (call.model, call.answer, call.prompt_tokens) == ("vllm:stand-in", words, 900)
    assert list(call.messages) == server.requests[0].body["messages"]


def test_a_copy_does_not_take_the_place_of_a_different_plan(draft):
    assert lines(draft(says(answer(GOOD, GOOD[::-1], CAREFUL, [ORDER]))).candidates) == [GOOD, CAREFUL]


def test_findings_go_back_to_the_model(draft, brief, server):
    told = []
    proposal = draft(says(answer(MISSPELT)), says(answer(CAREFUL)), brief=brief(progress=told.append))
    assert (lines(proposal.candidates), len(proposal.calls), proposal.notes) == ([CAREFUL], 2, [])
    assert (
        "Plan 1, line 2, step refund, guard: `order` has no `totl`. Did you mean `total`?" in server.requests[1].prompt
    )
    assert "Asking vllm:stand-in to mend its answer (1 of 2)." in told


@pytest.mark.parametrize("repairs", [0, 2])
def test_repair_is_bounded_and_the_invalid_plan_is_kept(draft, repairs):
    decline = draft(says(answer(MISSPELT, unsupported=["call them"])), repairs=repairs)
    assert (decline.reason, len(decline.calls)) == ("INVALID_PLAN", repairs + 1)
    assert (lines(decline.invalid), decline.uncovered) == ([MISSPELT], ["call them"])


@pytest.mark.parametrize("words", ["I would refund it.", answer(GOOD)[:-20]])
def test_prose_and_cut_off_json_are_sent_back_and_are_no_plan(draft, words):
    decline = draft(says(words))
    assert (decline.reason, decline.invalid, len(decline.calls)) == ("INVALID_PLAN", [], 3)


@pytest.mark.parametrize(
    "then", [says(answer(MISSPELT)), says(answer(GOOD)), says(answer()), says("Sorry."), error(401)]
)
def test_a_valid_plan_and_its_invalid_sibling_outlive_a_failed_repair(draft, then):
    assert lines(draft(says(answer(MISSPELT, GOOD)), then).candidates) == [GOOD, MISSPELT]


def test_a_mended_sibling_replaces_the_invalid_one(draft):
    assert lines(draft(says(answer(GOOD, MISSPELT)), says(answer(CAREFUL))).candidates) == [GOOD, CAREFUL]


def test_a_failure_during_repair_keeps_its_own_reason_and_the_plan(draft):
    decline = draft(says(answer(MISSPELT)), error(503))
    assert (decline.reason, lines(decline.invalid)) == ("UNAVAILABLE", [MISSPELT])


def test_a_repair_cannot_forget_what_was_unsupported(draft):
    assert draft(says(answer(MISSPELT, unsupported=["call them"])), says(answer(CAREFUL))).uncovered == ["call them"]


@pytest.mark.parametrize(
    ("first", "lost"),
    [(MISSPELT, "took the condition off"), ([*GOOD, "ok = ask_manager()"], "left out `ok = ask_manager()`")],
)
def test_the_user_is_told_when_a_repair_passes_by_deleting(draft, first, lost):
    [note] = draft(says(answer(first)), says(answer(GOOD))).notes
    assert lost in note


def test_no_plan_is_not_covered_if_the_model_says_what_is_missing(draft):
    decline = draft(says(answer(unsupported=["book a flight"])))
    assert (decline.reason, decline.uncovered, len(decline.calls)) == ("NOT_COVERED", ["book a flight"], 1)


def test_no_plan_and_no_reason_is_empty(draft):
    assert draft(says(answer())).reason == "EMPTY"
