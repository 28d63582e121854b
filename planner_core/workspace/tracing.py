"""Tracing a plan to its request, with the wordings that the workspace has learnt from its approved flows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

from planner_core.analysis.coverage import Coverage
from planner_core.analysis.gaps import is_mended, with_admitted, with_answers
from planner_core.flows import Gap, Trigger
from planner_core.flows.slots import filled, stated
from planner_core.plan import Plan
from planner_core.planners.planner import Brief, Precedent
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.store import Store
from planner_core.workspace.sources import PlanLike, Source, Sources

if TYPE_CHECKING:
    from planner_core.planners.offline import OfflinePlanner

_PRECEDENTS = 200


class _Precedents(Sequence[Precedent]):
    """Read on first use, since an approved flow answers without them."""

    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant

    def __len__(self) -> int:
        return len(self._all)

    def __getitem__(self, at: Any) -> Any:
        return self._all[at]

    @cached_property
    def _all(self) -> list[Precedent]:
        with self._store.read() as session:
            approved = session.live_flows(self._tenant, _PRECEDENTS)
        return [_precedent(flow.request, flow.plan, flow.triggers) for flow in approved if flow.request]


@lru_cache(maxsize=2 * _PRECEDENTS)
def _precedent(goal: str, plan: Plan, triggers: tuple[Trigger, ...]) -> Precedent:
    return Precedent(goal, filled(plan, stated(goal, triggers)))


class Tracing(Sources):
    def signed_in(self, claims: Mapping[str, object]) -> Self:
        view = super().signed_in(claims)
        # One encoder and one set of indexes serve everybody.
        view._offline = self._offline
        return view

    def revised(self, source: PlanLike, plan: Plan) -> Source:
        """`plan` in the place of the source's, with what it now leaves out of the request. Nothing is stored."""
        old = self.source(source)
        if not old.goal:
            return replace(old, plan=plan, definition=None)
        brief = self._brief(Request(old.goal, tenant=old.tenant or DEFAULT_TENANT))
        values = stated(old.goal, old.triggers or (old.definition.triggers if old.definition else ()))
        found = self._cover(replace(brief, answers=old.answers), filled(plan, values))
        waivers = {gap.instruction: gap.waiver for gap in old.gaps}
        still = (text for text in waivers if not is_mended(text, old.goal, old.plan, plan, found))
        coverage, uncovered = with_admitted(found, old.goal, still)
        gaps = tuple(Gap(instruction=text, waiver=waivers.get(text, "")) for text in uncovered)
        return replace(old, plan=plan, gaps=gaps, coverage=coverage, definition=None)

    @cached_property
    def _offline(self) -> OfflinePlanner:
        from planner_core.planners.offline import OfflinePlanner

        return OfflinePlanner(self.settings)

    def _brief(self, request: Request) -> Brief:
        with self._store.read() as session:
            policies = session.policies()
            catalog = self._catalog_in(session).for_tenant(request.tenant)
        precedents = _Precedents(self._store, request.tenant)
        return Brief(request, catalog, step_limit=self.settings.step_limit, precedents=precedents, policies=policies)

    def _cover(self, brief: Brief, plan: Plan) -> Coverage:
        # The first use may download the encoder, of which the user is told.
        self._offline.indexes.of(brief.catalog, brief.progress)
        found = self._offline.cover(brief.request.goal, plan, brief.catalog, brief.precedents)
        return with_answers(found, plan, brief.answers)
