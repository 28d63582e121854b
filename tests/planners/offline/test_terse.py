"""Requests with no "if", branches that only point back, and approvals. No plan may do the reverse of what is asked."""

import pytest

from planner_core.catalog import Catalog
from planner_core.language import show


def guards(answer):
    return [(step.capability, step.guard and show(step.guard)) for step in answer.candidates[0].plan.steps]


def field(name, type="string", **more):
    return {"name": name, "type": type, "required": True, **more}


def capability(id, description, effect, inputs, outputs=()):
    return {"id": id, "description": description, "effect": effect, "inputs": inputs, "outputs": list(outputs)}


LOCKER = field("LockerNo", description="Locker number, e.g. LK-100")
DEPOT = Catalog.model_validate(
    {
        "capabilities": [
            capability(
                "GetLocker",
                "Fetches a locker.",
                "read",
                [LOCKER],
                [field("IdleDays", "integer", description="Days since the last activity")],
            ),
            capability("PlaceHold", "Places a hold on a locker.", "write", [LOCKER]),
            capability("EmptyLocker", "Empties a locker.", "irreversible", [LOCKER]),
            capability("GrantTokens", "Adds tokens to a locker.", "write", [LOCKER, field("Tokens", "integer")]),
        ]
    }
)


@pytest.mark.parametrize(
    ("goal", "guard"),
    [
        ("Refund ORD-1. Never refund under $50.", "order.total >= 50"),
        ("Refund ORD-1. Don't refund over $500.", "order.total <= 500"),
        ("Is ORD-1 over $70? Refund it if so.", "order.total > 70"),
        ("Refund ORD-1 provided it's under $70.", "order.total < 70"),
        ("Refund ORD-1 should it come to more than $70.", "order.total > 70"),
        ("ORD-1: up to $70 just refund it", "order.total <= 70"),
        ("Hold ORD-1 when it is over $70. Anything smaller, refund it.", "order.total <= 70"),
        ("Hold ORD-1 when it is over $70. All other cases, refund it.", "order.total <= 70"),
        ("Refund ORD-1 once a manager agrees.", "approval.approved"),
        ("Refund ORD-1, subject to a manager's sign-off.", "approval.approved"),
        ("Get a manager to OK it, and refund ORD-1 on a yes.", "approval.approved"),
    ],
)
def test_a_condition_guards_the_refund_however_it_is_put(draft, goal, guard):
    assert ("refund_charge", guard) in guards(draft(goal))


def test_a_refusal_leads_to_the_other_branch(draft):
    found = dict(guards(draft("Refund ORD-1 if a manager agrees. Should she refuse, email the customer.")))
    assert (found["refund_charge"], found["send_email"]) == ("approval.approved", "not approval.approved")


def test_leaving_it_alone_in_one_case_holds_back_the_action_before(draft):
    found = guards(draft("Cancel ORD-1, though if it's over $900 leave it alone."))
    assert ("cancel_order", "order.total <= 900") in found


def test_nothing_is_no_action(draft):
    found = guards(draft("Look up ORD-1\n- over $90: put it on hold\n- under $30: nothing"))
    assert found == [("lookup_order", None), ("hold_order", "order.total > 90")]


def test_a_flag_named_by_a_lack_is_not_turned_round(draft):
    assert guards(draft("If it is outside the zone, hold ORD-1.", {"outsideZone": True})) == [
        ("hold_order", "context.outsideZone")
    ]


def test_a_time_with_none_of_something_is_not_turned_round(draft):
    answer = draft("Empty LK-7 if it has had no activity for more than 30 days.", catalog=DEPOT)
    assert guards(answer)[-1] == ("EmptyLocker", "locker.IdleDays > 30")


def test_a_not_about_something_else_does_not_turn_a_limit_round(draft):
    answer = draft("If ORD-1 isn't worth posting with less than $20 in it, cancel it.")
    assert answer.uncovered or ("cancel_order", "order.total < 20") in guards(answer)


@pytest.mark.parametrize("goal", ["Lift the hold on LK-7.", "Take 30 tokens away from LK-7."])
def test_taking_away_is_not_planned_as_giving(draft, goal):
    answer = draft(goal, catalog=DEPOT)
    assert answer.uncovered
    assert not getattr(answer, "candidates", ())


@pytest.mark.parametrize(
    ("goal", "context", "words"),
    [
        ("We are done with ORD-2, and please cancel ORD-1.", {}, "ORD-2"),
        ("Ship ORD-1 from the backup depot.", {"backupDepot": "Leeds"}, "backup depot"),
        ("Cancel ORD-43. ألغِ الطلب وأرسل اعتذارًا إلى العميل.", {}, "وأرسل"),
    ],
)
def test_what_the_plan_could_have_used_and_did_not_is_reported(draft, goal, context, words):
    assert any(words in gap for gap in draft(goal, context).uncovered)
