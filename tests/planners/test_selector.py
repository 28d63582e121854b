import pytest

from planner_core import Plan, Recommendation, Workspace, validate
from planner_core.planners.draft import DraftPlan
from planner_core.planners.selector import least_risk
from tests.shop import ORDER, REFUND, SHOP, Scripted

PAY = 'r = refund_charge(chargeId="c")'


def plan(id, text, uncovered=()):
    return DraftPlan(id=id, text=text, rationale="", findings=validate(Plan.parse(text), SHOP), uncovered=uncovered)


@pytest.mark.parametrize(
    ("worse", "better", "says"),
    [
        (plan("a", "x = nothing()"), plan("b", REFUND, ("a gap",)), "only valid plan"),
        (plan("a", ORDER, ("refund it",)), plan("b", REFUND), "least of the request out"),
        (plan("a", PAY), plan("b", "n = note()\ne = escalate()"), "fewest steps that cannot be undone"),
        (plan("a", ORDER + PAY), plan("b", ORDER + PAY + " if order.total < 5"), "behind a condition"),
        (plan("a", "n = note()\n" + PAY), plan("b", "n = note()\n" + PAY + " after n"), "If a step fails"),
    ],
)
def test_valid_then_covering_then_the_least_risk_in_either_order(worse, better, says):
    for plans in ([worse, better], [better, worse]):
        advice = least_risk(plans, SHOP)
        assert advice.plan == "b" and says in advice.reason


def test_a_tie_goes_to_the_planners_first_choice_and_an_invalid_plan_is_never_recommended():
    assert least_risk([plan("z", "n = note(value=1)"), plan("a", "n = note(value=2)")], SHOP).plan == "z"
    assert least_risk([plan("a", "x = nothing()")], SHOP) is None


def test_an_application_passes_its_own():
    def longest(plans, catalog):
        return Recommendation(plan=max(plans, key=lambda one: len(one.plan.steps)).id, reason="Longest.")

    draft = Workspace(catalog=SHOP, planners=[Scripted((ORDER, REFUND))], selector=longest).draft(
        "Look up order ORD-1."
    )
    assert draft.recommended == Recommendation(plan="plan-b", reason="Longest.")
