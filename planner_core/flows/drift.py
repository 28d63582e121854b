"""How a catalog departs from what an approval bound, and how badly."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from planner_core.analysis.validation import validate
from planner_core.catalog import Capability, Catalog
from planner_core.catalog.changes import differences
from planner_core.catalog.fields import by_path
from planner_core.findings import errors
from planner_core.flows.contracts import contracts
from planner_core.plan import Plan, Policy
from planner_core.records import Record

if TYPE_CHECKING:
    from planner_core.flows.flow import Flow

type Grade = Literal["broken", "needs a look", "untouched"]
GRADES: tuple[Grade, ...] = ("broken", "needs a look", "untouched")


class Drift(Record):
    """A broken flow must be edited. One that needs a look can be approved again as it is. Neither is routed to."""

    flow: str
    grade: Grade
    reasons: tuple[str, ...] = ()


def drift(plan: Plan, approved: Iterable[Capability], catalog: Catalog, policies: Sequence[Policy] = ()) -> list[str]:
    """How `catalog` departs from the contracts that were approved, in sentences. Wording does not count."""
    current = {capability.id: capability for capability in contracts(plan, catalog, policies)}
    found = []
    for old in approved:
        if new := current.get(old.id):
            found += [message for _, message in differences(old, new)]
        else:
            found.append(f"`{old.id}` is not in the catalog.")
    return found


def graded(flow: Flow, catalog: Catalog, policies: Sequence[Policy] | None = None) -> Drift:
    """Without `policies`, against the catalog alone."""
    changed = flow.catalog_drift(catalog)
    reasons = changed + ([] if policies is None else flow.policy_drift(policies))
    grade: Grade = "broken" if changed and _breaks(flow, catalog) else "needs a look" if reasons else "untouched"
    return Drift(flow=flow.ref, grade=grade, reasons=tuple(reasons))


def _breaks(flow: Flow, catalog: Catalog) -> bool:
    """Whether the plan no longer passes its checks, or an output that one of its policies reads is gone."""
    if errors(validate(flow.plan, catalog, tenant=flow.tenant, step_limit=len(flow.plan.steps))):
        return True
    for_plan = {one.id: one for one in contracts(flow.plan, flow.catalog)}
    return any(
        dict(by_path(one.outputs)).keys()
        - dict(by_path(for_plan[one.id].outputs)).keys()
        - dict(by_path(catalog.by_id[one.id].outputs)).keys()
        for one in flow.capabilities
    )
