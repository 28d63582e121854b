import random
from itertools import permutations

import pytest

from planner_core import Plan, diff
from planner_core.errors import InputError
from tests.shop import ORDER, REFUND


def changes(before, after):
    before, after = Plan.parse(before), Plan.parse(after)
    found = diff(before, after).changes
    assert (before.hash == after.hash) == (not found)
    return [(change.kind, (step := change.after or change.before) and step.id, change.name) for change in found]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (REFUND, REFUND.replace("order.", "o.").replace("order =", "o =").replace("mail =", "m =")),
        (REFUND, "\n".join(reversed(REFUND.split("\n")))),
        (REFUND, REFUND + " after order, refund"),
        (REFUND, REFUND.replace("order.total <= 500", "500.00 >= outputs['order'].total")),
        (REFUND, REFUND.replace("order.total <= 500", "!(order.total > 500)")),
        ("a = x(p=1, q={a: 1, b: 2})", "a = x(q={b: 2, a: 1}, p=1) if true"),
        ("a = x(p=i) for i in context.l", "a = x(p=j) for j in context.l"),
        ("a = x()\nb = y() after a\nc = z() after b", "a = x()\nb = y() after a\nc = z() after a, b"),
        ("a = x()\nb = y(p=a.v)", "b = x()\na = y(p=b.v)"),
        ('input r: "EU" | "US"\na = x(p=context.r)', 'input r: "US" | "EU"\na = x(p=context.r)'),
        ("input unused: string\na = x()", "a = x()"),
    ],
)
def test_what_is_not_behaviour_is_no_change(before, after):
    assert changes(before, after) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("<= 500", "< 500", [("guard", "refund", None)]),
        (" if order.total <= 500", "", [("guard", "refund", None)]),
        ("charges[1]", "charges[0]", [("binding", "refund", "chargeId")]),
        (".id)", ".id, amount=5)", [("binding", "refund", "amount")]),
        ('"ORD-1"', '"ord-1"', [("binding", "order", "orderId")]),
        ("refund_charge", "void_charge", [("capability", "refund", None)]),
        (" if order", " for c in order.charges if order", [("loop", "refund", None)]),
        (ORDER, ORDER + "extra = note()\n", [("added", "extra", None)]),
        ("\nmail =", "\n# mail =", [("removed", "mail", None)]),
    ],
)
def test_each_change_is_named_once(old, new, expected):
    assert changes(REFUND, REFUND.replace(old, new)) == expected


def test_order():
    parallel, careful = "a = x()\nb = y()", "a = x()\nb = y() after a"
    assert changes(parallel, careful) == [("waits", "b", "a")]
    assert changes(careful, "b = y()\na = x() after b") == [("no longer waits", "b", "a"), ("waits", "a", "b")]


def test_true_is_not_one_and_a_declared_type_counts():
    assert changes("a = x(p=true)", "a = x(p=1)") == [("binding", "a", "p")]
    step = "\na = x(p=context.n)"
    assert changes("input n: integer" + step, "input n: number" + step) == [("input", None, "n")]


def test_twins_are_told_apart_by_what_uses_them():
    twins = "a = pay()\nb = pay()\nm = mail(id=a.id)\n"
    assert changes(twins + "s = sms(id=a.id)", twins + "s = sms(id=b.id)") in (
        [("binding", "s", "id")],
        [("binding", "m", "id")],
    )
    assert changes("a = pay()", "a = pay()\nb = pay()") == [("added", "b", None)]


def test_one_change_in_a_renamed_and_shuffled_plan_of_alike_steps():
    def chains(prefix, last):
        lines = [f"{prefix}{n}_0 = get(id={n})" for n in range(10)]
        lines += [f"{prefix}{n}_{k} = pass_on(v={prefix}{n}_{k - 1}.v)" for n in range(10) for k in range(1, 4)]
        lines += [f"{prefix}{n}_4 = put(v={prefix}{n}_3.v, n={last if n == 7 else 0})" for n in range(10)]
        return "\n".join(random.Random(prefix).sample(lines, len(lines)))

    assert changes(chains("a", 0), chains("b", 1)) == [("binding", "b7_4", "n")]


def test_a_plan_with_an_unreadable_line_is_not_compared():
    with pytest.raises(InputError, match="line 1"):
        diff(Plan.parse("what?"), Plan.parse(REFUND))


def sketch(rng):
    """Few kinds of step, so that equal plans and twins are common: (capability, step that is read, steps ordered after)."""
    return [
        (rng.choice("xxy"), rng.choice([None, None, *range(at)]), {n for n in range(at) if rng.random() < 0.25})
        for at in range(4)
    ]


def written(steps, rng):
    ids = rng.sample("abcd", 4)
    lines = [
        f"{ids[at]} = {capability}({'' if read is None else f'p={ids[read]}.v'})"
        + f" after {', '.join(ids[n] for n in after)}" * bool(after)
        for at, (capability, read, after) in enumerate(steps)
    ]
    return "\n".join(rng.sample(lines, 4))


def meaning(steps):
    """By brute force: the least, over all renamings, of each step with all that it waits for."""
    waits = []
    for _, read, after in steps:
        direct = after | {read} - {None}
        waits.append(direct.union(*(waits[n] for n in direct)))
    return str(
        min(
            sorted(
                (p[at], kind, -1 if read is None else p[read], sorted(p[n] for n in waits[at]))
                for at, (kind, read, _) in enumerate(steps)
            )
            for p in permutations(range(4))
        )
    )


def test_hashes_are_equal_and_diffs_empty_exactly_for_plans_that_mean_the_same():
    rng, seen, hashes = random.Random(7), {}, set()
    for _ in range(600):
        steps = sketch(rng)
        text, key = written(steps, rng), meaning(steps)
        if key in seen:
            assert changes(seen[key], text) == []
        else:
            assert Plan.parse(text).hash not in hashes
            assert not seen or changes(rng.choice(list(seen.values())), text)
            seen[key] = text
            hashes.add(Plan.parse(text).hash)
    assert 100 < len(seen) < 500
