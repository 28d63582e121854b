import pytest

from planner_core import Plan, validate
from planner_core.request import context_shapes
from tests.shop import ORDER, REFUND, SHOP


def findings(text, context=None, **options):
    return validate(Plan.parse(text), SHOP, context_shapes(context or {}), **options)


@pytest.mark.parametrize(
    ("lines", "code", "says"),
    [
        ("a = refund_charg()", "UNKNOWN_CAPABILITY", "Did you mean `refund_charge`?"),
        ("a = note() after b\nb = note(value=a.value)", "CYCLE", "`a`, `b`"),
        ("a = note() after a", "SELF_REFERENCE", "waits for itself"),
        ("a = note(value=policy.a.allow)", "SELF_REFERENCE", "waits for itself"),
        ("a = refund_charge()", "MISSING_INPUT", "needs `chargeId`"),
        ("a = note()\na = note()", "DUPLICATE_ID", "line 3"),
        ("a = note(value=order) for order in [1]", "DUPLICATE_ID", "loop's item"),
        ("a = note() after ordr", "UNKNOWN_STEP", "Did you mean `order`?"),
        ("a = note(value=region)", "UNKNOWN_STEP", "`context.region`"),
        ("a = note(value=True)", "UNKNOWN_STEP", "`true`"),
        ('a = note() if require("fs").rm("/")', "SYNTAX", "holds no code"),
        ("a = note() if order.totl > 5", "UNDECLARED_OUTPUT", "guard: `order` has no `totl`. Did you mean `total`?"),
        ("a = note() if order.total >> 5", "SYNTAX", "column"),
        ("a = note(value=order.charges[0].idd)", "UNDECLARED_OUTPUT", "`order.charges[0]` has no `idd`"),
        ("a = note(value=i.colour) for i in order.items", "UNDECLARED_OUTPUT", "`outputs` in the catalog"),
        ('a = note(value=f"{first(order.mail, 1)}")', "UNDECLARED_OUTPUT", "`email`"),
        ("a = note(value=context.regoin)", "UNKNOWN_CONTEXT", "Did you mean `region`?"),
        ("input p: {id: string}\na = note(value=context.p.name)", "UNKNOWN_CONTEXT", "`input` line"),
        ('a = refund_charge(chargeId="c", amount="12")', "WRONG_TYPE", "Leave out the quotes"),
        ("a = refund_charge(chargeId=order.total)", "WRONG_TYPE", "`chargeId` needs text"),
        ('a = refund_charge(chargeId="c", amount=null)', "WRONG_TYPE", "is null"),
        ("a = refund_charge(chargeId=first(order.email, 5))", "WRONG_TYPE", '"5"'),
        ("a = escalate(level=1.5)", "WRONG_TYPE", "whole number"),
        ("a = escalate(level=4 / 2)", "WRONG_TYPE", "whole number"),
        ("a = note() if order.total", "WRONG_TYPE", "true or false"),
        ('a = note() if order.total == "500"', "WRONG_TYPE", "Leave out the quotes"),
        ('a = note() if order.email > "500"', "WRONG_TYPE", "only numbers and dates"),
        ('a = note() if order.riskTier not in "high, medium"', "WRONG_TYPE", "List the choices"),
        ("a = note(value=order.email * 2)", "WRONG_TYPE", "calculates with text"),
        ("a = note(value=order.charges.id)", "WRONG_TYPE", "`order.charges[0]`"),
        ("a = note() for i in order.total", "WRONG_TYPE", "needs a list"),
        ("a = print_label(itemId=i.id) for i in order.items\nb = note(value=a.url)", "WRONG_TYPE", "`a` is a list"),
        ("input region: number", "WRONG_TYPE", "the context gives text"),
        ("input n: number\ninput n: string", "DUPLICATE_INPUT", "twice"),
        ('a = refund_charge(chargeId="c", amout=5)', "UNDECLARED_INPUT", "Did you mean `amount`?"),
        ('{"plans": [{"rationale": "x", "steps": ["a = no', "SYNTAX", "A step looks like"),
        ("Sure, I will refund the customer.", "SYNTAX", "A step looks like"),
        ("a = wire_money()", "OTHER_TENANT", "`default` may not use"),
        ('a = escalate(queue="billing")', "NOT_IN_ENUM", "Did you mean `BILLING`?"),
        ("a = escalate(queue=order.riskTier)", "NOT_IN_ENUM", "does not take"),
        ('a = note() if order.riskTier != "high"', "NOT_IN_ENUM", "Did you mean `HIGH`?"),
        ('a = note() if order.riskTier not in ["LOW", "HGH"]', "NOT_IN_ENUM", "Did you mean `HIGH`?"),
        ('a = send_email(to="order.email")', "REFERENCE_IN_TEXT", "Remove the quotes"),
        ('a = send_email(to="x", body="We owe ${order.total}")', "REFERENCE_IN_TEXT", 'f"..."'),
        ("\n".join(f"s{n} = note(value={n})" for n in range(50)), "TOO_MANY_STEPS", "51 steps, and the limit is 50"),
    ],
    ids=lambda text: text[:40],
)
def test_one_mistake_gives_one_error_with_a_fix(lines, code, says):
    (finding,) = findings(ORDER + lines, {"region": "EU"})
    assert (finding.code, finding.severity, bool(finding.fix)) == (code, "error", True)
    assert says in str(finding)


@pytest.mark.parametrize("text", ["", "# nothing\n", "input a: string"])
def test_an_empty_plan(text):
    assert [finding.code for finding in findings(text)] == ["EMPTY_PLAN"]


@pytest.mark.parametrize(
    "lines",
    [
        REFUND,
        "mail = send_email(to=order.email)\n" + ORDER,
        ORDER + 'a = note() if order.placed < "2027-01-01" and order.riskTier != null',
        ORDER + "a = print_label(itemId=i.id) for i in order.items\nb = send_email(to=a.url) for j in order.items",
        ORDER + "a = print_label(itemId=i.id) for i in order.items\nb = send_email(to=l.url) for l in a",
        "input things: array\na = print_label(itemId=t.id) for t in context.things",
        "a = escalate(level=context.n + 1) if policy.a.allow",
        ORDER + 'a = send_email(to="order.com", body="{not a reference}")',
    ],
)
def test_a_sound_plan_has_no_finding(lines):
    assert findings(lines, {"n": 3}) == []


def test_every_finding_comes_at_once_with_its_place():
    found = findings("a = lookup_order(order=5)\nb = oops(\nc = send_email(to=b.x) if a.nope after z")
    assert [(finding.code, finding.place.line, finding.place.step, finding.place.part) for finding in found] == [
        ("UNDECLARED_INPUT", 1, "a", "input order"),
        ("MISSING_INPUT", 1, "a", None),
        ("SYNTAX", 2, "b", None),
        ("UNDECLARED_OUTPUT", 3, "c", "guard"),
        ("UNKNOWN_STEP", 3, "c", "after"),
    ]


def test_a_tenant_may_use_its_own_capability_and_is_not_told_of_anothers():
    assert findings("a = wire_money()", tenant="bank") == []
    assert "wire_money" not in findings("a = wire_mony()")[0].fix


def test_the_same_refund_twice_is_a_warning():
    (finding,) = findings('a = refund_charge(chargeId="c")\nb = refund_charge(chargeId="c") after a')
    assert (finding.code, finding.severity) == ("REPEATED_CALL", "warning")
