import pytest

from planner_core import Plan, Workspace
from planner_core.analysis.policies import faults
from planner_core.analysis.proofs import prove
from planner_core.errors import InputError, RefusedError
from planner_core.plan import Policy
from tests.shop import ORDER, SHOP, Scripted, changed

LIMIT = Policy(name="Limit", capability="refund_charge", rule="amount <= 500 or ask_manager.approved")
REFUND = 'r = refund_charge(chargeId="c", amount=order.total)'
ASK = "a = ask_manager() if order.total > 500\n"
LABELS = "l = print_label(itemId=i.id) for i in order.items if i.weight < 3\n"


def verdict(shop, text, policy=LIMIT):
    shop.add_policies([policy])
    (proof,) = shop.examine(Plan.parse(ORDER + text)).proofs
    return proof.verdict


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{REFUND} if order.total <= 500", "holds"),
        (f"{REFUND} if order.total < 501", "broken"),
        (f"{ASK}{REFUND} if order.total <= 500 or a.approved", "holds"),
        (f"{ASK}{REFUND} after a", "broken"),
        (f"{ASK}{REFUND} if policy.r.allow after a", "holds"),
        ('r = refund_charge(chargeId="c") if order.total <= 500', "broken"),
        ('a = ask_manager()\nr = refund_charge(chargeId="c") if a.approved', "holds"),
        ('r = refund_charge(chargeId="c", amount=400)\ns = refund_charge(chargeId="d", amount=400)', "repeated"),
        ('r = refund_charge(chargeId="c", amount=200)\ns = refund_charge(chargeId="d", amount=200)', "holds"),
        ('r = refund_charge(chargeId="c", amount=400) if order.total > 1\ns = refund_charge(chargeId="d", amount=400) if not ran(r)', "holds"),
        ("r = refund_charge(chargeId=c.id, amount=1) for c in order.charges", "repeated"),
        ("r = refund_charge(chargeId=i.id, amount=i.weight) for i in order.items if order.items[0].weight < 9", "broken"),
        ("r = refund_charge(chargeId=c.id, amount=10) for c in order.charges if len(order.charges) <= 50", "holds"),
        ("r = refund_charge(chargeId=c.id, amount=10) for c in order.charges if len(order.charges) <= 51", "repeated"),
        ("a = ask_manager()\nr = refund_charge(chargeId=c.id, amount=900) for c in order.charges if a.approved", "holds"),
        ("r = refund_charge(chargeId=\"c\", amount=n) for n in [400, 400, -400]", "repeated"),
        (f"{LABELS}{REFUND} if len(l) > 2 and l[1].url != \"\" and order.total <= 500", "holds"),
        (f'{LABELS}r = refund_charge(chargeId="c", amount=len(l) * 10)', "broken"),
        (f"{REFUND} if order.items[20].weight > 1 and order.total <= 500", "holds"),
        ('r = refund_charge(chargeId="c", amount=order.total / 3) if order.total <= 1500', "holds"),
        ('input n: integer\nr = refund_charge(chargeId="c", amount=order.total * context.n) if order.total <= 500', "broken"),
    ],
)  # fmt: skip
def test_a_limit_is_proved_or_broken(shop, text, expected):
    assert verdict(shop, text) == expected


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ('first(context.region, "EU") == "EU"', REFUND, "broken"),
        ("len(context.o) < 3", f"input o: object\n{REFUND}", "broken"),
        ("amount <= 200", 'r = refund_charge(chargeId="c", amount=order.total / 3 * 3) if order.total <= 200', "unknown"),
        ("amount >= 10", "r = refund_charge(chargeId=c.id, amount=20) for c in order.charges", "holds"),
        ('"ch_" in chargeId', 'r = refund_charge(chargeId=f"ch_{order.email}")', "holds"),
        ("len(chargeId) <= 20", 'r = refund_charge(chargeId=f"ch_{order.email}")', "broken"),
        ('"secret" not in chargeId', 'r = refund_charge(chargeId=f"{order.email}-{order.total}")', "broken"),
    ],
)  # fmt: skip
def test_other_rules_are_proved_or_broken(shop, rule, text, expected):
    assert verdict(shop, text, Policy(name="Rule", capability="refund_charge", rule=rule)) == expected


def test_a_limit_on_an_effect_adds_up_across_capabilities():
    catalog = changed("{name: level, type: integer}", "{name: value, type: integer}")
    plan, limit = (
        Plan.parse("e = escalate(value=4)\nn = note(value=4)"),
        Policy(name="L", effect="write", rule="value < 5"),
    )
    (proof,) = prove(plan, catalog, [limit])
    assert (proof.verdict, proof.given) == ("repeated", {"value": (4, 4)})


def test_a_frozen_plan_has_the_findings_of_its_draft(shop):
    shop.add_policies([LIMIT])
    plan = Plan.parse('r = refund_charge(chargeId="c")')
    shop.submit(plan, "f", by="ann")
    (signed,), (draft,) = shop.examine("f").findings, shop.examine(plan).findings
    assert signed.fix == draft.fix
    assert "It leaves out `amount`" in signed.fix


def test_a_name_that_is_an_input_and_a_capability_is_refused():
    catalog = changed("{name: level, type: integer}", "{name: ask_manager, type: any}")
    (fault,) = faults(Policy(name="A", capability="escalate", rule="ask_manager.approved"), catalog)
    assert "both an input of the step and a capability" in fault


def test_an_approval_must_be_for_the_same_order(shop):
    same = Policy(
        name="Same", capability="refund_charge", rule="ask_manager.approved and ask_manager.orderId == chargeId"
    )
    text = 'a = ask_manager(orderId="{}")\nr = refund_charge(chargeId="c") if a.approved'
    assert (verdict(shop, text.format("c"), same), verdict(shop, text.format("d"), same)) == ("holds", "broken")


def test_a_policy_for_an_effect_holds_for_an_unknown_one(shop):
    shop.add_policies([Policy(name="EU", effect="irreversible", rule='context.region == "EU"')])
    (finding,) = shop.check(Plan.parse("w = wire_money()"), tenant="bank")
    assert (finding.code, finding.fix) == (
        "POLICY_BROKEN",
        'The plan has no input `region`. Give it the condition `context.region == "EU"`.',
    )


def test_a_counter_example_is_named(shop):
    shop.add_policies([LIMIT])
    (finding,) = shop.check(Plan.parse(f"{ORDER}{REFUND}"))
    assert finding.message == "`r` breaks the policy “Limit” when `order.total` is 501."


def test_a_counter_example_names_each_approval_that_was_refused(shop):
    shop.add_policies([LIMIT])
    plan = Plan.parse(f'{ORDER}a = ask_manager(orderId="1")\nb = ask_manager(orderId="2")\n{REFUND} after a, b')
    assert shop.check(plan)[0].message.endswith("`a.approved` is false, `b.approved` is false.")


def test_a_loop_is_made_safer_whatever_its_item_is_named(shop):
    rule = "ask_manager.approved and ask_manager.orderId == chargeId"
    shop.add_policies([Policy(name="Same", capability="refund_charge", rule=rule)])
    text = "a = ask_manager(orderId=i.id) for i in order.items\nr = refund_charge(chargeId=j.id) for j in order.items"
    assert shop.safer(Plan.parse(ORDER + text)).text.endswith("for j in order.items if a.approved")


def test_out_of_time_is_not_a_proof():
    (proof,) = prove(Plan.parse(f"{ORDER}{REFUND} if order.total <= 500"), SHOP, [LIMIT], seconds=0)
    assert (proof.verdict, proof.blocks) == ("unknown", True)


def test_a_broken_policy_blocks_approval_and_a_kept_one_is_frozen_and_binds(shop):
    shop.add_policies([LIMIT, Policy(name="Other", capability="escalate", rule="level < 3")])
    shop.submit(Plan.parse(ORDER + REFUND), "f", by="ann")
    with pytest.raises(RefusedError, match="breaks the policy “Limit”"):
        shop.approve("f", by="bob")
    review = shop.submit(
        Plan.parse(f"{ORDER}{ASK}{REFUND} if policy.r.allow after a"), "f", by="ann", triggers=["do it"]
    )
    flow = shop.approve("f", by="bob", revision=review.revision)
    assert flow.policies == (LIMIT,)
    assert [one.name for one in flow.catalog.by_id["ask_manager"].outputs] == ["approved"]
    shop.remove_policy("other")
    assert shop.draft("do it", planner="rules").plans
    shop.add_policies([LIMIT.model_copy(update={"rule": "amount <= 100"})])
    assert "The policy “Limit” has changed." in shop.draft("do it", planner="rules").declines[0].detail


def test_a_guard_that_mends_it_is_offered_and_one_that_stops_the_step_is_not(shop):
    shop.add_policies([LIMIT])
    assert shop.safer(Plan.parse(ORDER + ASK + REFUND)).text.endswith("if order.total <= 500 or a.approved")
    assert shop.safer(Plan.parse(f"{ORDER}{REFUND} if order.total > 600")) is None
    assert shop.safer(Plan.parse('r = refund_charge(chargeId="c")')) is None


def test_a_refund_with_no_amount_is_told_to_give_one_and_not_to_wait_for_approval(shop):
    shop.add_policies([LIMIT])
    plan = Plan.parse(f'{ORDER}{ASK}r = refund_charge(chargeId="c")')
    (finding,) = shop.check(plan)
    assert shop.safer(plan) is None
    assert "Give it that input." in finding.fix
    assert "condition" not in finding.fix


def test_a_safer_plan_tells_of_no_refund_that_it_holds_back(shop):
    shop.add_policies([LIMIT])
    mended = shop.safer(Plan.parse(f"{ORDER}{REFUND}\nm = send_email(to=order.email) after r"))
    assert mended.text.endswith("m = send_email(to=order.email) if ran(r) after r")


def test_a_plan_that_breaks_another_policy_is_not_safer(shop):
    shop.add_policies([LIMIT, Policy(name="After", capability="escalate", rule="ran(refund_charge)")])
    assert shop.safer(Plan.parse(f"{ORDER}{REFUND}\ne = escalate() after r")) is None


def test_the_plan_that_keeps_the_policies_is_recommended_and_the_other_made_safer(shop):
    shop.add_policies([LIMIT])
    texts = ORDER + REFUND + " if order.total < 900", ORDER + REFUND + " if order.total < 500"
    workspace = Workspace(catalog=SHOP, planners=[Scripted(texts)], settings=shop.settings)
    draft = workspace.draft("Refund the order.", planner="scripted")
    assert (draft.recommended.plan, draft.recommended.reason) == ("plan-b", "It breaks the fewest policies.")
    made = workspace.make_safer(draft.ref("plan-a"), by="ann")
    assert [proof.verdict for proof in workspace.examine(made).proofs] == ["holds"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("- {name: A, capability: refund, rule: amount < 5}", "Did you mean `refund_charge`?"),
        ("- {name: A, capability: refund_charge, rule: amont < 5}", "Did you mean `amount`?"),
        ("- {name: A, capability: refund_charge, rule: ask_manager.aproved}", "Did you mean `approved`?"),
        ("- {name: A, capability: refund_charge, rule: amount < '5'}", "only numbers and dates"),
        ("- {name: A, capability: refund_charge, rule: amount}", "A rule needs true or false, but `amount` is"),
        ("- {name: A, capability: refund_charge, rule: amount <}", "ends too early"),
        ("- {name: A, capability: refund_charge, effect: read, rule: amount < 5}", "applies to no step"),
        ("- {name: A, capability: refund_charge, rule: not ran(amount)}", "Write `exists(amount)`."),
        ("- {name: A, rule: amount < 5}", "neither a capability nor an effect"),
        ("- {name: A, capabilty: refund_charge, rule: amount < 5}", "Did you mean `capability`?"),
        ("- {name: A, capability: refund_charge}", "has no `rule`"),
        ("- {name: A, capability: escalate, rule: level < 5}\n- {name: a, capability: escalate, rule: level < 6}", "Two policies"),
        ("just words", "no list of policies"),
    ],
)  # fmt: skip
def test_a_policy_with_a_slip_is_refused_and_nothing_changes(shop, tmp_path, text, says):
    shop.add_policies([LIMIT])
    (file := tmp_path / "policies.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        shop.add_policies(file, replacing=["Limit"])
    assert says in str(error.value)
    assert shop.policies == (LIMIT,)


def test_the_samples_policies_are_off_until_added_and_each_change_is_in_the_ledger(workspace, shop):
    assert (workspace.policies, len(workspace.sample_policies), shop.sample_policies) == ((), 4, [])
    workspace.add_policies(workspace.sample_policies, by="ada")
    workspace.add_policies(workspace.sample_policies, by="ada")
    assert [(entry.kind, entry.actor) for entry in workspace.ledger()] == [("POLICIES", "ada")]


APPROVAL = 'ask = request_manager_approval(reason="Refund", amount={})\n'
PAY = 'pay = refund_charge(chargeId="ch_1", amount={})'


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        (PAY.format(500), True),
        (PAY.format(-5), False),
        (PAY.format(500.01), False),
        (APPROVAL.format(5000) + PAY.format(5000) + " if ask.approved", True),
        (APPROVAL.format(501) + PAY.format(5000) + " if ask.approved", False),
        (APPROVAL.format(501) + 'pay = refund_charge(chargeId="ch_1") if ask.approved', False),
        ('pay = issue_store_credit(customerId="CUS-1", amount=200)', True),
        ('pay = issue_store_credit(customerId="CUS-1", amount=-200)', False),
    ],
)
def test_what_the_sample_policies_let_be_paid(workspace, text, allowed):
    workspace.add_policies(workspace.sample_policies)
    assert [proof.verdict for proof in workspace.examine(Plan.parse(text)).proofs] == ["holds" if allowed else "broken"]


def test_a_safer_plan_does_not_compare_a_value_with_itself(workspace):
    workspace.add_policies(workspace.sample_policies)
    plan = Plan.parse("input sum: number\n" + (APPROVAL + PAY).format("context.sum", "context.sum"))
    assert workspace.safer(plan).text.endswith("if context.sum > 0 and (context.sum <= 500 or ask.approved)")


def test_the_flows_that_a_change_would_stop_are_those_that_it_then_stops(shop):
    shop.add_policies([LIMIT])
    shop.submit(Plan.parse(f"{ORDER}{REFUND} if order.total <= 500"), "refund", by="ann")
    shop.approve("refund", by="bob")
    assert shop.would_stop([LIMIT.model_copy(update={"name": " Limit "})]) == []
    elsewhere = Policy(name="LIMIT", capability="escalate", rule="level < 3")
    assert [flow.ref for flow in shop.would_stop([elsewhere])] == ["refund@1"]
    assert [flow.ref for flow in shop.would_stop([], replacing=["limit"])] == ["refund@1"]
    assert shop.policies == (LIMIT,)
    shop.add_policies([elsewhere])
    assert [flow.ref for flow in shop.lapsed_flows()] == ["refund@1"]


def test_a_sample_policy_is_not_offered_in_the_place_of_one_of_its_name(workspace):
    first, *rest = workspace.sample_policies
    workspace.add_policies([first.model_copy(update={"name": first.name.upper()})])
    assert workspace.unused_sample_policies == rest
