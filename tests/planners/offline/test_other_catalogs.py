"""Mechanisms that show only in a catalog of several domains, where many fields and ids are alike."""

from pathlib import Path

import pytest

from planner_core.catalog import Catalog, read_catalog
from planner_core.language import show
from planner_core.plan import Plan
from planner_core.planners import Proposal

_SETS = Path(__file__).parents[3] / "benchmarks"
SERVICES, VENUES = (read_catalog(_SETS / f"practice-{name}" / "catalog.json") for name in ("services", "venues"))


def planned(answer):
    return [step.capability for step in answer.candidates[0].plan.steps] if isinstance(answer, Proposal) else []


def last_guard(answer):
    guard = answer.candidates[0].plan.steps[-1].guard
    return guard and show(guard)


@pytest.mark.parametrize(
    ("catalog", "condition", "guard"),
    [
        (SERVICES, "flight PD100 is more than 2 hours late", "flight_status.delayMinutes > 120"),
        (SERVICES, "TXN-1 happened in the last 30 days", "transaction.ageDays <= 30"),
        (SERVICES, "LN-1 has run out of data", "data_usage.remainingGb == 0"),
        (SERVICES, "APP-1 was referred", 'application.source == "REFERRAL"'),
        (VENUES, "LOT-1 passed inspection", "inspection_result.passed"),
        (VENUES, "EV-1 is sold out", "event.seatsLeft == 0"),
        (VENUES, "GM-1 is paid up", "member.balanceDue == 0"),
        (VENUES, "CMP-1 has less than $100 left", "campaign.budgetRemaining < 100"),
    ],
)
def test_a_condition_is_grounded_in_the_thing_that_it_names(draft, catalog, condition, guard):
    answer = draft(f"If {condition}, email ops@example.com.", catalog=catalog)
    assert (last_guard(answer), list(answer.uncovered)) == (guard, [])


@pytest.mark.parametrize(
    ("catalog", "condition"),
    [
        (SERVICES, "TXN-1 is more than a month old"),
        (SERVICES, "all the scorecards for APP-1 are in"),
        (SERVICES, "the power is out in postcode 97214"),
        (VENUES, "GM-1 is over 65"),
        (VENUES, "BK-1 is checked out"),
    ],
)
def test_a_condition_that_only_looks_like_a_field_is_reported(draft, catalog, condition):
    assert any(condition in gap for gap in draft(f"If {condition}, email ops@example.com.", catalog=catalog).uncovered)


@pytest.mark.parametrize(
    ("condition", "context", "guard"),
    [
        ("it is out of contract", {"inContract": True}, "not context.inContract"),
        ("she is a donor or a patron", {"isDonor": True, "isPatron": True}, "context.isDonor or context.isPatron"),
        ("we paid more in rent than the cap", {"rentPaid": 1, "cap": 2}, "context.rentPaid > context.cap"),
    ],
)
def test_a_condition_on_the_context(draft, condition, context, guard):
    assert last_guard(draft(f"If {condition}, email ops@example.com.", context, catalog=VENUES)) == guard


@pytest.mark.parametrize(
    "goal",
    [
        "Should GM-1 owe over $50, cancel the membership.",
        "If GM-1 owes over $50 it is to be cancelled.",
        "GM-1 is up for review. Owing over $50 and it gets cancelled.",
    ],
)
def test_a_condition_with_no_if_or_no_comma_still_guards(draft, goal):
    assert last_guard(draft(goal, catalog=VENUES)) == "member.balanceDue > 50"


@pytest.mark.parametrize(
    ("catalog", "goal", "steps"),
    [
        (VENUES, "Email the promoter of EV-1 that doors open late.", ["lookup_event", "send_email"]),
        (VENUES, "Upgrade GM-1 to premium.", ["change_plan"]),
        (VENUES, "Put LOT-1 in quarantine.", ["quarantine_batch"]),
        (SERVICES, "Dispute TXN-1 as fraud.", ["open_dispute"]),
        (SERVICES, "She has two cards, CRD-1 and CRD-2. Freeze each one of the cards.", ["freeze_card", "freeze_card"]),
        (SERVICES, "Freeze CRD-1 and email ops@example.com when done.", ["freeze_card", "send_email"]),
    ],
)
def test_an_instruction_finds_its_steps_with_no_false_gap(draft, catalog, goal, steps):
    answer = draft(goal, catalog=catalog)
    assert (planned(answer), list(answer.uncovered)) == (steps, [])


def test_the_id_of_one_thing_is_not_given_as_that_of_another(draft):
    answer = draft("Refund the ticket.", {"accountNumber": "ACC-1"}, catalog=SERVICES)
    assert all("accountNumber" not in candidate.plan.text for candidate in getattr(answer, "candidates", ()))
    assert answer.questions


def test_starting_something_again_is_not_stopping_it(draft):
    answer = draft("Get the paint line running again.", catalog=VENUES)
    assert "stop_line" not in planned(answer) and answer.uncovered


def test_a_second_change_within_a_clause_is_reported(draft):
    assert any(
        "with a major NCR" in gap for gap in draft("Quarantine LOT-1 with a major NCR.", catalog=VENUES).uncovered
    )


@pytest.mark.parametrize(("test", "is_right"), [("== 0", True), ("> 0", False)])
def test_coverage_checks_which_way_a_count_is_tested(planner, test, is_right):
    plan = Plan.parse(
        f'event = lookup_event(eventId="EV-1")\nclose = close_sales(eventId="EV-1") if event.seatsLeft {test}\n'
    )
    assert (not planner.cover("If EV-1 is sold out, close sales.", plan, VENUES).uncovered) == is_right


def test_a_range_of_numbers_is_a_case(draft):
    answer = draft("Check the credit score for ACC-1. 600 to 700, email ops@example.com.", catalog=SERVICES)
    assert last_guard(answer) == "credit_check.creditScore >= 600 and credit_check.creditScore <= 700"


def test_waiting_for_something_outside_the_plan_is_reported(draft):
    assert "when it's finished" in draft("Refund booking AB1CDE when it's finished.", catalog=SERVICES).uncovered


def test_the_choice_that_someone_leaves_is_not_their_new_one(draft):
    answer = draft("Change GM-1 off premium.", catalog=VENUES)
    assert all('plan="PREMIUM"' not in candidate.plan.text for candidate in getattr(answer, "candidates", ()))
    assert answer.questions


CIVIC, INDUSTRY, OPERATIONS = (
    read_catalog(_SETS / f"practice-{name}" / "catalog.json") for name in ("civic", "industry", "operations")
)


@pytest.mark.parametrize(
    ("catalog", "goal", "steps"),
    [
        (OPERATIONS, "Suspend SUP-1 and tell the Duty Managers channel.", ["suspend_supplier", "post_to_teams"]),
        (OPERATIONS, "Text 07700 900123 that the room is ready.", ["text_mobile"]),
        (CIVIC, "Suspend FB-1.", ["food_licence_suspension"]),
        (INDUSTRY, "Release LOT-1.", ["qa.lot.release"]),
        (
            INDUSTRY,
            "Export the last shift's safety events by cause as a CSV.",
            ["ehs.events.query", "data.rows.aggregate", "data.file.export"],
        ),
    ],
)
def test_a_catalog_may_name_things_in_its_own_way(draft, catalog, goal, steps):
    answer = draft(goal, catalog=catalog)
    assert (planned(answer), list(answer.uncovered)) == (steps, [])


def test_an_optional_sum_is_not_filled_with_another_that_happens_to_be_at_hand(draft):
    answer = draft("Renew TEN-1 for 12 months if the arrears are below £100.", {"arrears": 0}, catalog=OPERATIONS)
    assert list(answer.candidates[0].plan.steps[-1].inputs) == ["tenancyRef", "termMonths"]


@pytest.mark.parametrize(("said", "guarded"), [(a, b) for a in ("and", "or") for b in ("and", "or")])
def test_coverage_checks_how_tests_are_joined(planner, said, guarded):
    plan = Plan.parse(
        's = get_supplier(supplierId="SUP-1")\n'
        f'stop = suspend_supplier(supplierId="SUP-1") if s.vetting == "EXPIRED" {guarded} s.onTimeRate < 85\n'
    )
    goal = f"Suspend SUP-1 if their vetting has expired {said} fewer than 85% of deliveries are on time."
    assert (not planner.cover(goal, plan, OPERATIONS).uncovered) == (said == guarded)


def _in_cents(effect):
    amount = {"name": "amount", "type": "integer", "unit": "cents"}
    charge = {"name": "chargeId", "type": "string", "required": True, "description": "Charge, e.g. ch_1"}
    get = {"id": "get_charge", "description": "Gets a charge.", "inputs": [charge], "outputs": [amount]}
    refund = {"id": "refund_charge", "description": "Refunds a charge.", "inputs": [charge, amount]}
    effects = ({"effect": "read"}, {"effect": "irreversible"}) if effect else ({}, {})
    return Catalog.model_validate({"capabilities": [get | effects[0], refund | effects[1]]})


@pytest.mark.parametrize("effect", [True, False])
def test_dollars_are_converted_for_a_field_in_cents(draft, planner, effect):
    goal, catalog = "Get charge ch_7. If its amount is at most $500, refund $20 of it.", _in_cents(effect)
    text = draft(goal, catalog=catalog).candidates[0].plan.text
    assert "amount=2000" in text and "amount <= 50000" in text
    assert not planner.cover(goal, Plan.parse(text), catalog).uncovered
    for wrong in (text.replace("50000", "500"), text.replace("2000", "20")):
        assert planner.cover(goal, Plan.parse(wrong), catalog).uncovered


def test_a_bare_number_is_not_taken_for_cents(draft):
    assert draft("Refund ch_7 if its amount is under 500.", catalog=_in_cents(True)).uncovered


def optional(*names, type="string"):
    return [{"name": name, "type": type} for name in names]


IMPORTED = Catalog.model_validate(
    {
        "capabilities": [
            {
                "id": "chat_postMessage",
                "description": "Sends a message to a channel.",
                "inputs": [
                    {"name": "channel", "type": "string", "required": True},
                    *optional("as_user", "blocks", "icon_url", "text"),
                    *optional("reply_broadcast", "unfurl_links", type="boolean"),
                ],
            },
            {
                "id": "cancel_pending_order",
                "description": "Cancel a pending order.",
                "inputs": [
                    {"name": "order_id", "type": "string", "required": True},
                    {"name": "reason", "type": "string", "required": True, "enum": ["too late", "ordered by mistake"]},
                ],
            },
        ]
    }
)


@pytest.mark.parametrize(
    ("goal", "inputs"),
    [
        ('Post "Deploy done" to channel C123', {"channel": '"C123"', "text": '"Deploy done"'}),
        ("Cancel order W123", {"order_id": '"W123"', "reason": "context.cancelReason"}),
    ],
)
def test_an_imported_operation_gets_only_the_values_that_are_given(draft, goal, inputs):
    (step,) = draft(goal, catalog=IMPORTED).candidates[0].plan.steps
    assert {name: show(value) for name, value in step.bindings} == inputs
