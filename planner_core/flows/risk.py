"""How much harm a plan can do, and so how many people must approve it."""

from planner_core.catalog import Effect
from planner_core.flows.definition import Definition
from planner_core.settings import Team

_RISKS: dict[Effect, int] = {"irreversible": 2, "unknown": 2, "write": 1, "read": 0}


def gravest(definition: Definition) -> Effect:
    effects = {capability.effect for capability in definition.capabilities}
    return next((effect for effect in _RISKS if effect in effects), "read")


def risk(definition: Definition) -> int:
    """An unknown effect counts as irreversible."""
    return _RISKS[gravest(definition)]


def approvers_needed(definition: Definition, team: Team) -> int:
    """A graver effect never needs fewer people than a milder one."""
    counts = team.approvers.read, team.approvers.write, team.approvers.irreversible
    return max(counts[: risk(definition) + 1])
