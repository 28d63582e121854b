from planner_core import Plan
from planner_core.plan import Policy
from tests.shop import ORDER

REFUND = 'r = refund_charge(chargeId="c", amount=order.total) if order.total <= 500\n'
EITHER = REFUND + "e = escalate() if not ran(r)\n"


def differences(shop, before, after):
    changes = shop.diff(Plan.parse(ORDER + before), Plan.parse(ORDER + after))
    return [*map(str, changes.differences), *filter(None, [changes.remark])]


def test_a_limit_that_becomes_strict_differs_in_one_case(shop):
    assert differences(shop, EITHER, EITHER.replace("<=", "<")) == [
        "When the total is 500 dollars. Was: Refund charge (amount: 500 dollars). Now: Escalate."
    ]


def test_a_limit_that_moves_differs_at_both_ends(shop):
    assert differences(shop, REFUND, REFUND.replace("500", "300")) == [
        "When the total is 301 dollars. Was: Refund charge (amount: 301 dollars). Now: “Refund charge” does not happen.",
        "When the total is 500 dollars. Was: Refund charge (amount: 500 dollars). Now: “Refund charge” does not happen.",
    ]


def test_another_amount_is_a_difference(shop):
    assert differences(shop, REFUND, REFUND.replace("amount=order.total", "amount=order.total / 2")) == [
        "When the total is 499 dollars. Was: Refund charge (amount: 499 dollars). Now: Refund charge (amount: 249.5 dollars)."
    ]


def test_plans_that_are_written_apart_can_do_the_same(shop):
    split = REFUND.replace("500", "100") + REFUND.replace("r =", "s =").replace("if ", "if order.total > 100 and ")
    assert differences(shop, REFUND, split) == ["They do the same in every case."]
    assert differences(shop, EITHER, EITHER.replace("not ran(r)", "order.total > 500")) == [
        "They do the same in every case."
    ]


def test_an_order_shows_when_a_step_fails(shop):
    both = "a = ask_manager()\ne = escalate()"
    assert differences(shop, both, both + " after a") == [
        "When “Ask manager” fails. Was: Escalate. Now: “Escalate” does not happen."
    ]


def test_an_input_that_takes_fewer_values_fails_on_the_others(shop):
    step = "\nn = note(value=context.tier)"
    (told,) = differences(shop, 'input tier: "A" | "B"' + step, 'input tier: "A" | "C"' + step)[:1]
    assert "fails" in told


def test_an_answer_goes_with_its_call_and_not_with_its_step(shop):
    plan = "input x: string\ninput y: string\na = ask_manager(orderId={})\nb = ask_manager(orderId={})\n"
    plan += "e = escalate() if a.approved\nn = note() after b"
    before = plan.format("context.x", "context.y")
    assert "Escalate" in differences(shop, before, plan.format("context.y", "context.x"))[0]
    hidden = plan.format("first(context.y, context.y)", "first(context.x, context.x)")
    assert differences(shop, before, hidden) != ["They do the same in every case."]


def test_a_quotient_that_is_rounded_is_not_the_same_amount(shop):
    def with_amount(amount):
        return differences(shop, REFUND, REFUND.replace("amount=order.total", f"amount={amount}"))

    assert with_amount("order.total / 100 * 100") == ["They do the same in every case."]
    assert with_amount("order.total / 3 * 3") != ["They do the same in every case."]


def test_a_policy_that_one_plan_reads_binds_both(shop):
    shop.add_policies([Policy(name="Low", capability="escalate", rule="level < 3")])
    steps = "input n: integer\ne = escalate(level=context.n)\nn = note()"
    assert differences(shop, steps, steps + " if policy.n.allow") == ["They do the same in every case."]


def test_a_limit_in_a_loop_is_shown_with_the_item_that_it_stops(shop):
    labels = "l = print_label(itemId=item.id) for item in order.items"
    (told,) = differences(shop, labels, labels + " if item.weight < 3")
    assert told.startswith("When there is 1 item in the items and the weight of that item is 3.")


def test_a_value_of_the_wrong_type_is_not_called_missing(shop):
    step = "\ne = escalate() if context.n > 1"
    assert "missing" not in differences(shop, "input n: number" + step, "input n: integer" + step)[0]


def test_a_whole_number_is_known_to_be_one(shop):
    step = "input n: integer\ne = escalate(level=context.n)"
    assert differences(shop, step, step.replace("=context.n", "=context.n * 2 - context.n")) == [
        "They do the same in every case."
    ]


def test_an_invalid_plan_has_no_outcomes(shop):
    assert differences(shop, REFUND, "r = refund_charge()") == [
        "Outcomes are not compared, since one of the plans is not valid."
    ]
