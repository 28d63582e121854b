"""Random valid plans, policies and cases over a catalog with one of each kind of value."""

from decimal import Decimal

from planner_core import Plan, validate
from planner_core.analysis.cases import Case
from planner_core.catalog import parse_catalog
from planner_core.findings import errors
from planner_core.plan import Policy

CATALOG = parse_catalog(
    b"""
capabilities:
  - id: get
    effect: read
    outputs:
      - {name: total, type: number}
      - {name: count, type: integer}
      - {name: tier, type: string, enum: [A, B, C], nullable: true}
      - {name: name, type: string}
      - {name: day, type: string}
      - {name: extra, type: any}
      - {name: meta, type: object}
      - {name: sums, type: array, items: {type: number}}
      - {name: tags, type: array, items: {type: string}}
      - {name: rows, type: array, items: {type: object, fields: [{name: w, type: number}, {name: ok, type: boolean}]}}
  - id: ask
    effect: write
    inputs: [{name: amount, type: number}]
    outputs: [{name: ok, type: boolean}, {name: total, type: number}]
  - id: pay
    effect: irreversible
    inputs: [{name: amount, type: number}, {name: count, type: integer}, {name: memo, type: string}]
    outputs: [{name: ok, type: boolean}, {name: total, type: number}]
""",
    "puzzles.yaml",
)
RULES = [
    "amount <= 5 or ask.ok",
    "ask.ok and ask.amount == amount",
    'get.tier != "C"',
    "not ran(pay) or context.n < 3",
    "exists(count) or amount > 1",
    "amount <= 5",
    "amount * 3 <= get.total or (ask.ok and not ran(pay))",
    "not ask.ok or pay.ok or get.count > 2",
    '(ask.ok or amount < 2) and (ask.total > 1 or get.name == "x")',
    'first(context.zone, "EU") == "EU"',
    "amount in get.sums",
    'not exists(memo) or "x" in memo',
    "len(get.meta) < 3",
]
NUMBERS = [0, 1, 2, 3, 4, 5, 6, Decimal("4.5"), -1]


INPUTS = ["input n: integer", "input n: number", "input n: 1 | 2 | 3", "input n: integer?"]
LISTS = ["g.rows", "g.rows", "g.rows", "[g.rows[0], g.rows[1]]"]


def policy(rng):
    return Policy(name="rule", capability="pay", rule=rng.choice(RULES))


def plan(rng, like=None, rule=None):
    """With `like`, that plan with one line changed. With `rule`, some guards come near to that policy."""
    while True:
        lines = like.text.split("\n") if like else [rng.choice(INPUTS), "g = get()", *[""] * rng.randint(2, 4)]
        for at in [rng.randrange(2, len(lines))] if like else range(2, len(lines)):
            lines[at] = _nudged(rng, lines[at]) if like and rng.random() < 0.75 else _step(rng, at, lines, rule)
        if like and rng.random() < 0.15:
            lines[0] = rng.choice(INPUTS)
        made = Plan.parse("\n".join(lines))
        if not errors(validate(made, CATALOG)):
            return made


def _nudged(rng, line):
    """A small change, which often changes nothing that the plan does."""
    swaps = [(" <= ", " < "), (" > ", " >= "), (" and ", " or "), (" or ", " and "), ("[1]", "[0]"), (" 3", " 4")]
    swaps += [(" if ", f" if {test} and ") for test in ("ran(g)", "len(g.rows) < 3", "exists(g.day)", "g.count != 2")]
    swaps += [(" if ", f" if {test} or ") for test in ("not ran(s2)", "len(g.sums) > 3", "context.n == null")]
    swaps += [("g.total", "(g.total + 0)"), ("g.count", "first(g.count, 1)"), ("s2", "s3"), ("row.", "g.rows[0].")]
    name, _, call = line.partition(" = ")
    old, new = rng.choice([swap for swap in swaps if swap[0] in call] or swaps)
    return f"{name} = {call.replace(old, new, 1)}"


def _step(rng, at, lines, rule):
    looped, earlier = rng.random() < 0.25, [f"s{n}" for n in range(2, at)]
    loops = [f"s{n}" for n in range(2, at) if " for " in lines[n]]

    def number(depth=1):
        plain = ["g.total", "g.count", "context.n", "len(g.rows)", "g.rows[1].w", *map(str, NUMBERS[:7])]
        plain += (
            ["row.w"] * 4 * looped + [f"{one}.total" for one in earlier] + [f"first({one}.total, 3)" for one in earlier]
        )
        plain += [form.format(one) for one in loops for form in ("len({})", "len({})", "{}[1].total")]
        plain += ["first(g.extra, g.count)", "len(g.name)", "first(g.sums[0], 0)", "-g.total"]
        if depth and rng.random() < 0.3:
            return (
                f"({number(0)} {rng.choice('+-')} {number(0)})"
                if rng.random() < 0.7
                else f"{number(0)} {rng.choice('*/')} {rng.choice([2, 3, 0.15, 'g.count'])}"
            )
        return rng.choice(plain)

    def test(depth=2):
        if depth and rng.random() < 0.4:
            return rng.choice(["({} and {})", "({} or {})", "not ({} or {})"]).format(test(depth - 1), test(depth - 1))
        if rng.random() < 0.45:
            return f"{number()} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {number()}"
        tests = [
            'g.tier == "A"',
            'g.tier != "C"',
            'g.tier in ["B", null]',
            "g.tier == null",
            'g.name == "x"',
            '"x" in g.tags',
        ]
        tests += ['g.day < "2027-01-10"', "exists(g.count)", "g.extra == 1", "exists(g.extra)", 'g.tags == ["x"]']
        tests += ['"x" in g.name', "g.name in g.tags", f"{number()} in g.sums", "len(g.meta) > 1", "g.day >= g.name"]
        tests += ['f"{g.name}!" == "x!"', "[g.count, 1] == g.sums", "g.extra != null", 'first(g.tier, "A") == "A"']
        tests += [f"policy.{one}.allow" for one in earlier]
        tests += [f"policy.s{at}.allow", *["row.ok"] * 4 * looped]
        tests += [form.format(one) for one in earlier for form in ("{}.ok", "not {}.ok", "ran({})", "not ran({})")]
        return rng.choice(tests)

    capability = rng.choice(["ask", "pay", "pay"])
    inputs = [f"amount={number()}"] * (rng.random() < 0.7)
    if capability == "pay" and rng.random() < 0.3:
        inputs.append(rng.choice(["count=g.count", "memo=g.tier", 'memo=f"{g.name}!"', "count=g.extra"]))
    after = f" after {rng.choice(earlier)}" if earlier and rng.random() < 0.3 else ""
    guard = f" if {test()}" if rng.random() < 0.8 else ""
    made = f"s{at} = {capability}({', '.join(inputs)})"
    if rule and rng.random() < 0.6:
        near = [f"policy.s{at}.allow", *(f"{one.partition('=')[2]} <= 5" for one in inputs[:1]), "g.count > 2"]
        guard, after = f" if {rng.choice(near)} and {test(1)}", f" after {', '.join(['g', *earlier])}"
    over = rng.choice(LISTS + loops)
    if looped and over in loops:
        made, guard = (text.replace("row.w", "row.total") for text in (made, guard))
    return f"{made}{f' for row in {over}' * looped}{guard}{after}"


def case(rng, *plans):
    """Its context is of the type that one of `plans` declares."""

    def answer():
        return {"ok": rng.random() < 0.5, "total": rng.choice(NUMBERS)}

    got = {
        "total": rng.choice(NUMBERS),
        "count": rng.randint(0, 6),
        "tier": rng.choice(["A", "B", "C", None]),
        "name": rng.choice(["x", "y", "", "axb", "2027-01-10"]),
        "day": rng.choice(["2027-01-09", "2027-01-10", "2027-03-01", "soon"]),
        "extra": rng.choice([1, 2, "x", None, True, []]),
        "meta": dict.fromkeys("abcd"[: rng.randint(0, 4)], 1),
        "sums": rng.choices(NUMBERS, k=rng.randint(0, 5)),
        "tags": rng.choices("xyz", k=rng.randint(0, 3)),
        "rows": [{"w": rng.choice(NUMBERS), "ok": rng.random() < 0.5} for _ in range(rng.choice([0, 1, 2, 3, 7]))],
    }
    numbers = [n for n in (*NUMBERS, None) if any(not one.inputs["n"].misfit(n) for one in plans)]
    context = {"n": rng.choice(numbers)} | rng.choice([{}, {"zone": "EU"}, {"zone": "US"}])
    one, loops = answer(), {step.id for plan in plans for step in plan.steps if step.loop}
    own = {id: [answer() for _ in range(7)] if id in loops else answer() for id in (f"s{at}" for at in range(2, 6))}
    # Two plans get the same answer to the same call.
    return Case(context=context, outputs={**(dict.fromkeys(own, one) if plans[1:] else own), "g": got})
