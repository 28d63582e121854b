"""All that a reviewer signs for."""

from __future__ import annotations

from functools import cached_property

from planner_core.catalog import Capability, Catalog
from planner_core.flows.contracts import drift
from planner_core.hashing import digest
from planner_core.plan import Plan, Policy
from planner_core.records import Record


class Trigger(Record):
    """A request that the flow answers."""

    wording: str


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

    def drift(self, catalog: Catalog) -> list[str]:
        return drift(self.plan, self.capabilities, catalog.for_tenant(self.tenant))
