"""How much harm a plan can do, and so how many people must approve it."""

from __future__ import annotations

from planner_core.flows.definition import Definition
from planner_core.settings import Team

_RISKS = {"read": 0, "write": 1, "irreversible": 2, "unknown": 2}


def risk(definition: Definition) -> int:
    """That of its gravest step: 0 only reads, 1 changes something, 2 cannot be undone or may not be."""
    return max((_RISKS[capability.effect] for capability in definition.capabilities), default=0)


def approvers_needed(definition: Definition, team: Team) -> int:
    """A graver effect never needs fewer people than a milder one."""
    counts = team.approvers.read, team.approvers.write, team.approvers.irreversible
    return max(counts[: risk(definition) + 1])
