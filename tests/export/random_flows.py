"""Seeded flows and cases that reach every run rule. Some are of the wrong type on purpose, and some values are absent or null."""

import random
from decimal import Decimal

from planner_core.analysis.cases import Case
from planner_core.catalog import parse_catalog
from planner_core.language import show_value
from planner_core.plan import Policy
from tests.signed import signed

FIELDS = """[{name: n, type: number}, {name: s, type: string}, {name: b, type: boolean}, {name: d, type: string}, {name: x, type: any},
    {name: e, type: string, enum: [a, b]}, {name: l, type: array, items: {type: object, fields: [{name: n, type: number, required: true}]}}]"""
CATALOG = parse_catalog(
    "\n".join(
        ["capabilities:", *(f"- {{id: {id}, effect: write, inputs: {FIELDS}, outputs: {FIELDS}}}" for id in "fg")]
    ).encode(),
    "random.yaml",
)
VALUES = {
    "n": [0, 1, 2, 3, -7, 500, 10**21, *map(Decimal, ["0.1", "0.2", "0.3", "-2.5", "499.99", "0.00000012"])],
    "s": ["", "a", "b", "ab", "é😀", "\uffff", 'q"\\\n\x01\x7f\u2028', "__proto__"],
    "b": [True, False],
    "d": ["2024-02-29", "2024-03-01", "2023-02-29", "0001-01-01", "2024-03-01T00:00", "2024-03-01 00:00:00.0000019", "2024-03-01T00:00:00.000001",
          "2024-03-01T05:30+05:30", "2024-03-01T00:00:00Z", "2024-02-29T23:00:01-0100", "2024-03-01T25:00"],
    "e": ["a", "b"],
}  # fmt: skip
INPUTS = "input n: number\ninput s: string?\ninput b: boolean\ninput d: string\ninput l: [{n: number}]"


class Maker(random.Random):
    def value(self, kind, depth=2):
        if self.random() < 0.04:
            return self.choice([None, None, 1, "a", True, [], [None], {"😀": 1, "\uffff": 2, "10": 3, "9": 4}])
        if kind == "l":
            return [self.record(depth - 1) for _ in range(self.choice([0, 1, 2, 3, 3]) if depth else 0)]
        return self.choice(VALUES[self.choice("nsb") if kind == "x" else kind])

    def record(self, depth=1):
        return {kind: self.value(kind, depth) for kind in "nsbdxel" if self.random() < 0.96}

    def expression(self, kind, roots, steps, depth=3):
        if self.random() < 0.02:
            kind = self.choice("nsbdxl")
        if depth == 0 or self.random() < 0.3:
            if kind in VALUES and self.random() < 0.4:
                return show_value(self.choice(VALUES[kind]))
            return f"{self.choice(roots)}.{self.choice([kind] * 9 + ['l[1].' + kind])}"
        step = self.choice(steps) if steps else None
        forms = {
            "n": ["(N + N)", "(N - N)", "(N * N)", "(N / 4)", "(-N)", "len(L)", "len(S)", "len(X)"],
            "s": ["(S + S)", 'f"{N / N}"', 'f"{[X, N * N]}:{B}"', 'f"{L}"'] if depth == 3 else ["(S + S)"],
            "b": ["(B and B)", "(B or B)", "(not B)", "(N < N)", "(N >= N)", "(N / N <= N)", "(D > D)", "(D <= D)", "(S == S)", "(N != N)",
                  "(X == X)", "(L == L)", "(X == null)", "(null != S)", "(S in S)", "(N in [N, N])", "(S not in [null, S])",
                  *[f"exists({self.choice(roots)}.{self.choice(['x', 'l[1].n'])})"] * 2, *[f"ran({step})", f"policy.{step}.allow"] * 2 * bool(step)],
            "l": ['[{"n": N}, {"n": N, "__proto__": S}]'],
        }.get(kind, [])  # fmt: skip
        form = self.choice([*forms, *forms, f"first({kind.upper()}, {kind.upper()})"])
        return "".join(self.expression(c.lower(), roots, steps, depth - 1) if c in "NSBDXEL" else c for c in form)

    def flow(self):
        lines, lists, steps = [INPUTS], {}, []
        for id in (f"t{at}" for at in range(self.randint(1, 6))):
            plain = ["context", *(f"{step}[0]" if lists[step] else step for step in steps)]
            over = lists[id] = self.choice([None] * 5 + ["context.l", "context.l", f"{self.choice(plain)}.l"])
            roots = [
                "context",
                *(f"{step}[0]" if lists[step] not in (None, over) else step for step in steps),
                *["item"] * 2 * bool(over),
            ]
            inputs = ", ".join(
                f"{kind}={self.expression(kind, roots, steps)}"
                for kind in self.sample("nnnssbxel", self.randint(0, 1)) + ["d"] * (self.random() < 0.2)
            )
            guard = self.choice(["", "", f" if policy.{id}.allow", *[f" if {self.expression('b', roots, steps)}"] * 3])
            after = f" after {self.choice(steps)}" if steps and self.random() < 0.3 else ""
            lines.append(f"{id} = {self.choice('fg')}({inputs}){f' for item in {over}' * bool(over)}{guard}{after}")
            steps.append(id)
        rules = [
            "n <= 1 or f.b",
            "not ran(g) or g.n > first(n, 0)",
            "ran(f) and f.s == g.s or context.b",
            self.expression("b", ["context", "f", "g"], ["f"]),
        ]
        policies = [
            Policy(name=rule, rule=rule, capability=self.choice("fg")) for rule in rules if self.random() < 0.15
        ]
        flow = signed("\n".join(lines), CATALOG, policies)
        # A template cannot hold an object.
        return self.flow() if flow.plan.unreadable else flow

    def case(self, flow):
        outputs = {
            step.id: [self.record() for _ in range(3)] if step.loop else self.record() for step in flow.plan.steps
        }
        return Case(
            context=self.record(2), outputs=outputs, failures=tuple(id for id in outputs if self.random() < 0.04)
        )


def trials(seed, flows, cases):
    maker = Maker(seed)
    return [(flow, maker.case(flow)) for flow in [maker.flow() for _ in range(flows)] for _ in range(cases)]
