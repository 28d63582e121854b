"""A policy's rule as a sentence. Its name is only what its author says of it."""

from __future__ import annotations

from planner_core.analysis.policies import as_plan
from planner_core.catalog import Capability, Catalog
from planner_core.language import refs
from planner_core.plan import Policy
from planner_core.render.sentences import Narrator, title
from planner_core.render.words import EFFECTS


def scope(policy: Policy, catalog: Catalog) -> str:
    if policy.capability:
        return (
            f"“{title(catalog.by_id[policy.capability])}”" if policy.capability in catalog.by_id else policy.capability
        )
    return (
        f"Any step that {'has an unknown effect' if policy.effect == 'unknown' else EFFECTS[policy.effect or 'read']}"
    )


def rule_sentence(policy: Policy, catalog: Catalog) -> str:
    """`catalog` may be a plan's own, which lacks what the plan does not call."""
    lacking = {ref.name for ref in refs(policy.condition) if ref.source == "step"} - catalog.by_id.keys()
    plan, calls, guard = as_plan(
        policy, Catalog(capabilities=(*catalog.capabilities, *(Capability(id=id) for id in lacking)))
    )
    return f"{scope(policy, catalog)} may run only if {Narrator(plan, calls).condition(guard)}."
