"""A policy's rule as a sentence. Its name is only what its author says of it."""

from __future__ import annotations

from planner_core.analysis.policies import as_plan
from planner_core.catalog import Catalog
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
    """For a policy that fits the catalog."""
    plan, calls, guard = as_plan(policy, catalog)
    return f"{scope(policy, catalog)} may run only if {Narrator(plan, calls).condition(guard)}."
