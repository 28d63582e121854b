"""All that a reviewer signs for."""

from collections.abc import Sequence
from functools import cached_property

from planner_core.analysis.examination import examine
from planner_core.catalog import Capability, Catalog
from planner_core.flows.drift import drift
from planner_core.flows.triggers import Trigger
from planner_core.hashing import digest
from planner_core.plan import Plan, Policy
from planner_core.plan.policies import applying
from planner_core.records import Record


class Gap(Record):
    """An instruction that no step carries out, and the reason for leaving it so."""

    instruction: str
    waiver: str = ""


class Definition(Record):
    name: str
    tenant: str
    request: str = ""
    triggers: tuple[Trigger, ...]
    lines: tuple[str, ...]
    """The plan, in the plan language."""
    plan_hash: str
    gaps: tuple[Gap, ...] = ()
    policies: tuple[Policy, ...] = ()
    capability_map_version: str
    capabilities: tuple[Capability, ...]
    """What the plan uses of each capability."""

    @cached_property
    def plan(self) -> Plan:
        return Plan.parse("\n".join(self.lines))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(version=self.capability_map_version, capabilities=self.capabilities)

    @cached_property
    def revision(self) -> str:
        """The hash that a decision names. Defaults are left out, so that a field added later changes no hash."""
        return digest(self.model_dump(include=set(Definition.model_fields), exclude_defaults=True))

    @cached_property
    def breaches(self) -> list[str]:
        """Each of its policies that is not proved on every path. The solver runs on first use, so not under a lock."""
        proofs = examine(self.plan, self.catalog, self.policies).proofs
        told = {"broken": "It breaks", "unknown": "It is not proved to keep to"}
        return [f"{told[one.verdict]} the policy “{one.policy.name}”." for one in proofs if one.blocks]

    def drift(self, catalog: Catalog, policies: Sequence[Policy]) -> list[str]:
        """All that has changed of what was signed for, in sentences. With any, it needs a new review."""
        return self.catalog_drift(catalog) + self.policy_drift(policies)

    def catalog_drift(self, catalog: Catalog) -> list[str]:
        return drift(self.plan, self.capabilities, catalog.for_tenant(self.tenant), self.policies)

    def policy_drift(self, policies: Sequence[Policy]) -> list[str]:
        was, now = (
            {one.name: one for one in applying(side, self.plan, self.catalog)} for side in (self.policies, policies)
        )
        return [
            f"The policy “{name}” {'is new' if name not in was else 'has changed' if name in now else 'is gone'}."
            for name in was | now
            if was.get(name) != now.get(name)
        ]
