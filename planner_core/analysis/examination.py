"""All that the solver can say of one valid plan. Each part is worked out when first asked for, and z3 loads then."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from planner_core.analysis.cases import MISSING, Case, Fact, Trial, dry_run
from planner_core.analysis.policies import inputs_read, mending
from planner_core.catalog import Capability, Catalog
from planner_core.errors import InputError, suggest
from planner_core.findings import Finding, Place
from planner_core.hashing import canonical
from planner_core.language import refs, show, show_name
from planner_core.plan import Plan, Policy
from planner_core.plan.policies import applying

if TYPE_CHECKING:
    from planner_core.analysis.oddities import Oddity
    from planner_core.analysis.paths import PathTable
    from planner_core.analysis.proofs import Proof


@dataclass(frozen=True)
class Examination:
    plan: Plan
    catalog: Catalog
    policies: tuple[Policy, ...]

    @cached_property
    def paths(self) -> PathTable:
        from planner_core.analysis.paths import path_table

        return path_table(self.plan, self.catalog, self.policies)

    @cached_property
    def proofs(self) -> list[Proof]:
        if not self.policies:
            return []
        from planner_core.analysis.proofs import prove

        return prove(self.plan, self.catalog, self.policies)

    @cached_property
    def oddities(self) -> list[Oddity]:
        if not any(step.guard for step in self.plan.steps):
            return []
        from planner_core.analysis.oddities import oddities

        return oddities(self.plan, self.catalog, self.policies)

    @property
    def never_run(self) -> set[str | None]:
        return {one.finding.place.step for one in self.oddities if one.finding.code == "NEVER_RUNS"}

    @property
    def findings(self) -> list[Finding]:
        return [*self.policy_findings, *(oddity.finding for oddity in self.oddities)]

    @property
    def policy_findings(self) -> list[Finding]:
        return [self._finding(proof) for proof in self.proofs if proof.verdict != "holds"]

    def dry_run(self, case: Case) -> Trial:
        for id in (*case.outputs, *case.failures, *case.expected):
            if id not in self.plan.by_id:
                raise InputError(f"The case names a step `{id}` that the plan lacks.", suggest(id, self.plan.by_id))
        return Trial(case, dry_run(self.plan, self.catalog, case, self.policies))

    def _finding(self, proof: Proof) -> Finding:
        step, name = self.plan.by_id[proof.steps[0]], f"the policy “{proof.policy.name}”"
        steps, place = " and ".join(f"`{id}`" for id in proof.steps), Place(line=step.line, step=step.id)
        if proof.verdict == "unknown":
            message = f"It is not known whether {steps} keeps to {name} on every path."
            fix = "Give it a simpler condition, or the rule itself as its condition."
            return Finding(code="POLICY_UNKNOWN", message=message, fix=fix, place=place)
        if proof.verdict == "repeated":
            called = " and ".join(dict.fromkeys(f"`{self.plan.by_id[id].capability}`" for id in proof.steps))
            message = f"One run can make more than one call of {called}, and {name} limits only each call."
            fix = "Make one call for the sum, or conditions that exclude each other."
            return Finding(code="POLICY_REPEATED", severity="warning", message=message, fix=fix, place=place)
        facts = ", ".join(dict.fromkeys(map(_fact, proof.example.facts if proof.example else ())))
        message = f"{steps} breaks {name}" + (f" when {facts}." if facts else ".")
        return Finding(code="POLICY_BROKEN", message=message, fix=" ".join(self.advice(proof)), place=place)

    def advice(self, proof: Proof) -> Iterator[str]:
        """What the rule needs that the step lacks."""
        step, rule = self.plan.by_id[proof.steps[0]], proof.policy.condition
        own = inputs_read(proof.policy, self.catalog.by_id[step.capability])
        called = {one.capability for one in self.plan.steps}
        for name in (name for name in own if name not in step.inputs):
            yield f"It leaves out `{name}`, which meets no limit. Give it that input."
        for ref in {(ref.source, ref.name): ref for ref in refs(rule)}.values():
            if ref.source == "context" and ref.name not in self.plan.inputs:
                yield f"The plan has no input `{ref.name}`."
            elif ref.source == "step" and ref.name not in (*own, *called):
                yield f"No step calls `{show_name(ref.name)}`."
        guard = mending(proof.policy, step, self.plan, self.catalog)
        yield f"Give it the condition `{show(guard)}`." if guard else f"The rule is `{proof.policy.rule}`."


def examine(plan: Plan, catalog: Catalog, policies: Sequence[Policy] = ()) -> Examination:
    """For a valid plan that declares its inputs. The same plan gives the same object, so nothing is solved twice."""
    policies = applying(policies, plan, catalog)
    used = tuple(catalog.by_id[id] for id in sorted({step.capability for step in plan.steps}))
    return _examine(plan, tuple(step.line for step in plan.steps), used, policies)


@lru_cache(maxsize=64)
def _examine(plan: Plan, _lines: object, used: tuple[Capability, ...], policies: tuple[Policy, ...]) -> Examination:
    return Examination(plan, Catalog(capabilities=used), policies)


def _fact(fact: Fact) -> str:
    values = ("missing" if value is MISSING else canonical(value) for value in fact.values)
    return f"`{show(fact.subject)}` is {' and '.join(values)}"
