"""Draft, check, compare, approve and export plans.

Names load on first use, so that importing the package is instant and brings in no database, model client or front end.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planner_core.analysis.cases import Case as Case
    from planner_core.analysis.diff import diff as diff
    from planner_core.analysis.validation import validate as validate
    from planner_core.catalog import Capability as Capability
    from planner_core.catalog import Catalog as Catalog
    from planner_core.catalog import capability as capability
    from planner_core.catalog import read_catalog as read_catalog
    from planner_core.errors import PlandeskError as PlandeskError
    from planner_core.findings import Finding as Finding
    from planner_core.flows import Flow as Flow
    from planner_core.plan import Plan as Plan
    from planner_core.plan import Policy as Policy
    from planner_core.planners import Brief as Brief
    from planner_core.planners import Candidate as Candidate
    from planner_core.planners import Decline as Decline
    from planner_core.planners import Planner as Planner
    from planner_core.planners import Proposal as Proposal
    from planner_core.planners.draft import Recommendation as Recommendation
    from planner_core.runtime import Limits as Limits
    from planner_core.runtime import OutcomeUnknownError as OutcomeUnknownError
    from planner_core.runtime import Runner as Runner
    from planner_core.runtime import current_call as current_call
    from planner_core.settings import Settings as Settings
    from planner_core.workspace import Workspace as Workspace

_NAMES = {
    "analysis.cases": ["Case"],
    "analysis.diff": ["diff"],
    "analysis.validation": ["validate"],
    "catalog": ["Capability", "Catalog", "capability", "read_catalog"],
    "errors": ["PlandeskError"],
    "findings": ["Finding"],
    "flows": ["Flow"],
    "plan": ["Plan", "Policy"],
    "planners": ["Brief", "Candidate", "Decline", "Planner", "Proposal"],
    "planners.draft": ["Recommendation"],
    "runtime": ["Limits", "OutcomeUnknownError", "Runner", "current_call"],
    "settings": ["Settings"],
    "workspace": ["Workspace"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
