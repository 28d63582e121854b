from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planner_core import Plan
from planner_core.errors import InputError
from planner_core.language import (
    Binary,
    Function,
    Input,
    ListOf,
    Literal,
    Loop,
    ObjectOf,
    Ref,
    Step,
    Template,
    Unary,
    parse_expression,
    shape_of,
    show,
)
from planner_core.values import number

EXAMPLE = """\
input region: string
input ticketId: string
order = lookup_order(orderId="ORD-881")
refund = refund_charge(chargeId=order.charges[1].id) if order.total <= 500 and context.region == "EU"
ask = escalate_ticket(ticketId=context.ticketId) if not ran(refund)
mail = send_email(to=order.email, body=f"We have refunded {refund.amount}.")
note = add_ticket_note(ticketId=context.ticketId, note=first(refund.refundId, "escalated")) after mail, ask
label = print_label(itemId=item.id) for item in order.items if item.weight < 30"""


def test_a_tidy_plan_prints_as_it_was_written():
    plan = Plan.parse(EXAMPLE)
    assert (plan.text, len(plan.steps), plan.unreadable) == (EXAMPLE, 6, [])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "outputs['lookup-customer'].riskTier !== 'HIGH' && context.region === 'EU'",
            '`lookup-customer`.riskTier != "HIGH" and context.region == "EU"',
        ),
        ("!a.x || policy.t2.allow", "not a.x or policy.t2.allow"),
        ("!a.x === b.y", "(not a.x) == b.y"),
        ("not a.x == b.y", "not (a.x == b.y)"),
        ("'We're sorry'", '"We\'re sorry"'),
        ("a.x or b.x and c.x", "a.x or (b.x and c.x)"),
        ("1 - 2 - 3 * 4", "(1 - 2) - (3 * 4)"),
        ("5.00", "5"),
        ('a["x"]', "a.x"),
        ('f"plain {{text}}"', '"plain {text}"'),
        (r'"\ud83d\ude00"', '"😀"'),
    ],
)
def test_spellings_that_mean_the_same(written, meant):
    assert parse_expression(written) == parse_expression(meant)


def test_ids_that_are_not_identifiers():
    (step,) = Plan.parse('lookup-customer = refunds.get(X-Request-Id="1", `first name`="A", from=1)').steps
    assert (step.id, step.capability, list(step.inputs)) == (
        "lookup-customer",
        "refunds.get",
        ["X-Request-Id", "first name", "from"],
    )


@pytest.mark.parametrize(
    "typed",
    [
        "a = x(p=1, q=2) if context.go\r\nb = y() after a\r\n",
        "\n\n   a  =  x( p = 1 , q = 2 , )  if context.go   # why\n\n# a comment\n\tb=y()after a",
        "a = x(\n  p=1,  # one\n  q=2\n)\n  if context.go\nb = y()\n  after a",
        "a\u00a0= x(p=1, q=2) if context.go\rb = y() after a",
    ],
)
def test_layout_does_not_count(typed):
    assert Plan.parse(typed).text == "a = x(p=1, q=2) if context.go\nb = y() after a"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("a = x() if process.exit(1)", "holds no code"),
        ('a = x() if __import__("os")', "not a function"),
        ("a = x() if b.total >", "ends too early"),
        ("a = x() if b.total = 5", "`==`"),
        ("a = x() if b.rate > 2%", "without `%`"),
        ("a = x() if 1 < b.n < 5", "column 20"),
        ("a = x(to=“me”)", "straight quotes"),
        ('a = x(to="me)', "same quote"),
        ("a = x(p=1, p=2)", "given twice"),
        ("a = x() if true if false", "given twice"),
        ("a = x() iffy", "iffy"),
        ("a = x(p=[1,000])", "without commas"),
        ("a = x(p=1e9)", "1e9"),
        ("a = x(p=b.c[1.5])", "not a position"),
        (r'a = x(p="\ud800")', "half of a character"),
        ("input n: numbr", "`number`"),
        ("a = x() if " + "!" * 5000 + "b.c", "nested"),
        ("a = x(p=" + "[" * 3000 + "]" * 3000 + ")", "nested"),
        ("a = x(p=b" + ".c" * 3000 + ")", "nested"),
        ('a = x(p="' + '{\\"k\\":1},' * 12_000, "over 20,000 characters"),
        ("a = x(p=" + "9" * 500 + ")", "digits"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_kept_with_its_cause_and_the_others_are_read(line, says):
    plan = Plan.parse(f"before = x()\n{line}\nlater = y()")
    (bad,) = plan.unreadable
    assert (bad.text, bad.finding.place.line, list(map(str, plan.by_id))) == (line, 2, ["later", "before"])
    assert says in str(bad.finding)


@pytest.mark.parametrize("text", ["a = x()\n" * 501, "#" * 200_001], ids=["steps", "characters"])
def test_a_huge_plan_is_refused(text):
    with pytest.raises(InputError, match=r"limit|more than"):
        Plan.parse(text)


def test_invisible_characters_are_spelled_out():
    assert show(Literal("pay\u202e0\u200b0\n")) == r'"pay\u202e0\u200b0\n"'


texts = st.text(st.sampled_from("a \"'`\\{}#\n\r\u2028é😀f") | st.characters(codec="utf-8"), max_size=6)
names = (
    st.sampled_from(["a", "b_1", "if", "in", "context", "input", "true", "first", "f", "x-y", "a.b", "1st", "größe"])
    | texts
)
paths = st.lists(names | st.integers(0, 9), max_size=2).map(tuple)
numbers = st.decimals(Decimal("-1e9"), Decimal("1e9"), places=9).map(number)
literals = (st.none() | st.booleans() | numbers | texts).map(Literal)
references = st.builds(Ref, st.sampled_from(["context", "step"]), names, paths) | st.builds(
    Ref, st.just("policy"), names
)
OPERATORS = ["+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">=", "in", "and", "or"]


def compounds(inner):
    several = st.lists(inner, min_size=1, max_size=2).map(tuple)
    return st.one_of(
        st.builds(Binary, st.sampled_from(OPERATORS), inner, inner),
        st.builds(Unary, st.just("not"), inner),
        st.builds(Unary, st.just("-"), inner.filter(lambda node: not isinstance(node, Literal))),
        st.builds(Function, st.just("first"), several),
        st.builds(ListOf, several),
    )


holes = st.recursive(literals | references, compounds, max_leaves=3)
expressions = st.recursive(
    literals | references | st.builds(Template, st.tuples(texts, texts), st.tuples(holes)),
    lambda inner: compounds(inner) | st.builds(ObjectOf, st.tuples(texts), st.tuples(inner)),
    max_leaves=5,
)
values = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2),
    max_leaves=4,
)
steps = st.builds(
    Step,
    names,
    names,
    st.dictionaries(names, expressions, max_size=2).map(lambda bindings: tuple(bindings.items())),
    st.none() | expressions,
    st.none() | st.builds(Loop, st.just("each"), expressions),
    st.lists(names, max_size=2, unique=True).map(tuple),
)


@settings(max_examples=300)
@given(st.lists(steps | st.builds(Input, names, values.map(shape_of)), max_size=2))
def test_printing_then_parsing_gives_the_same_plan(lines):
    plan = Plan(tuple(lines))
    assert Plan.parse(plan.text) == plan


@given(st.lists(st.sampled_from([*EXAMPLE.split(" "), *"\"'`{}()[]\\\n#!", 'f"']), max_size=12).map(" ".join))
def test_any_text_is_read_without_a_crash_and_reads_the_same_again(text):
    plan = Plan.parse(text)
    assert Plan.parse(plan.text).steps == plan.steps
