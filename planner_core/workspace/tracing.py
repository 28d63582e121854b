"""Tracing a plan to its request, with the wordings that the workspace has learnt from its approved flows."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from planner_core.analysis.coverage import Coverage
from planner_core.analysis.gaps import is_mended, with_admitted, with_answers
from planner_core.flows import Gap
from planner_core.plan import Plan
from planner_core.planners.planner import Brief, Precedent
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.workspace.sources import PlanLike, Source, Sources

if TYPE_CHECKING:
    from planner_core.planners.offline import OfflinePlanner

_PRECEDENTS = 200


class Tracing(Sources):
    def revised(self, source: PlanLike, plan: Plan) -> Source:
        """`plan` in the place of the source's, with what it now leaves out of the request. Nothing is stored."""
        old = self.source(source)
        if not old.goal:
            return replace(old, plan=plan, definition=None)
        brief = self._brief(Request(old.goal, tenant=old.tenant or DEFAULT_TENANT))
        found = self._cover(replace(brief, answers=old.answers), plan)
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
            approved = session.live_flows(request.tenant, _PRECEDENTS)
            policies = session.policies()
            catalog = self._catalog_in(session).for_tenant(request.tenant)
        precedents = [Precedent(flow.request, flow.plan) for flow in approved if flow.request]
        return Brief(request, catalog, step_limit=self.settings.step_limit, precedents=precedents, policies=policies)

    def _cover(self, brief: Brief, plan: Plan) -> Coverage:
        # The first use may download the encoder, of which the user is told.
        self._offline.indexes.of(brief.catalog, brief.progress)
        found = self._offline.cover(brief.request.goal, plan, brief.catalog, brief.precedents)
        return with_answers(found, plan, brief.answers)
