"""Recommending one of a draft's plans, and saying why. The same plans always give the same answer."""

from collections.abc import Callable, Sequence

from planner_core.catalog import Catalog, Effect
from planner_core.planners.draft import DraftPlan, Recommendation

type Selector = Callable[[Sequence[DraftPlan], Catalog], Recommendation | None]

_REASONS = (
    "It breaks the fewest policies.",
    "It leaves the least of the request out.",
    "It has the fewest warnings.",
    "It has the fewest steps that cannot be undone.",
    "It changes the least.",
    "More of what cannot be undone is behind a condition.",
    "If a step fails, less has been done that cannot be undone.",
    "The plans are as safe as each other, and this is the planner's first choice.",
)


def least_risk(plans: Sequence[DraftPlan], catalog: Catalog) -> Recommendation | None:
    """Of the valid plans, the one that keeps to the policies and covers most, and of those the least risky."""
    ranked = sorted(((*_risks(plan, catalog), at), plan.id) for at, plan in enumerate(plans) if plan.is_valid)
    if len(ranked) < 2:
        return Recommendation(plan=ranked[0][1], reason="It is the only valid plan.") if ranked else None
    (best, id), (second, _) = ranked[:2]
    return Recommendation(plan=id, reason=next(why for why, a, b in zip(_REASONS, best, second, strict=True) if a != b))


def _risks(candidate: DraftPlan, catalog: Catalog) -> tuple[int, ...]:
    """In the order of `_REASONS`."""
    plan = candidate.plan
    effects: list[Effect] = [catalog.by_id[step.capability].effect for step in plan.steps]
    changes = {at for at, effect in enumerate(effects) if effect != "read"}
    final = {at for at in changes if effects[at] != "write"}
    return (
        len(candidate.breaks),
        len(candidate.uncovered),
        len(candidate.findings),
        len(final),
        len(changes),
        sum(plan.steps[at].guard is None for at in final),
        sum(len(changes - plan.graph.ancestors[at]) for at in final),
    )
