"""Drafting plans for a request, and editing them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property

from planner_core.analysis.inputs import declared
from planner_core.errors import InputError, suggest
from planner_core.flows import Flow
from planner_core.flows.names import person
from planner_core.plan import Plan
from planner_core.planners import Brief, Planner
from planner_core.planners.chain import run_chain
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.planners.planner import Precedent
from planner_core.planners.rules import RulePlanner
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.workspace.sources import Source, Sources, find_draft

DEFAULT_PLANS = 2
_PRECEDENTS = 200


class Drafting(Sources):
    @cached_property
    def planners(self) -> dict[str, Planner]:
        """The chain, by name. An added planner replaces a built-in one of the same name."""
        # Imported here, so that commands which draft nothing do not load them.
        from planner_core.planners.model import ModelPlanner
        from planner_core.planners.offline import OfflinePlanner

        model = [ModelPlanner(self.settings)] if self.settings.model else []
        chain: list[Planner] = [
            RulePlanner(self._triggered),
            *model,
            OfflinePlanner(self.settings),
            *self._added_planners,
        ]
        return {planner.name: planner for planner in chain}

    def draft(
        self,
        goal: str,
        context: Mapping[str, object] | None = None,
        *,
        tenant: str | None = None,
        plans: int = DEFAULT_PLANS,
        planner: str | None = None,
        by: str | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Draft:
        """Plan `goal` and store the draft, even if it has no plan. With `planner`, only that one is asked."""
        request = Request(goal, {} if context is None else context, DEFAULT_TENANT if tenant is None else tenant)
        author, chain = by and person(by), self._chain(planner)
        with self._store.read() as session:
            approved = session.live_flows(request.tenant, _PRECEDENTS)
        brief = Brief(
            request,
            self.catalog.for_tenant(request.tenant),
            count=plans,
            step_limit=self.settings.step_limit,
            precedents=[Precedent(flow.request, flow.plan) for flow in approved if flow.request],
            progress=progress,
        )
        draft, calls = run_chain(chain, brief, author)
        with self._store.write() as session:
            session.add_draft(draft, calls)
            for call in calls:
                session.ledger.append("MODEL_CALL", draft.id, author, call)
            for decline in draft.declines:
                session.ledger.append("DECLINE", draft.id, author, decline.model_dump(exclude={"invalid"}))
            session.ledger.append("PLANNER_SUMMARY", draft.id, author, draft.summary)
        return draft

    def drafts(self, limit: int = 20) -> list[Draft]:
        """Newest first."""
        with self._store.read() as session:
            return session.drafts(limit)

    def edit(self, ref: str, text: str, *, by: str) -> Source:
        """Store `text` as a new revision of a draft's plan, valid or not. The plan that it came from stays."""
        editor, catalog = person(by), self.catalog
        id, _, plan_id = ref.partition("/")
        draft = self.get_draft(id)
        original = draft[plan_id]
        plan = Plan.parse(declared(Plan.parse(text), draft.context, catalog).text)
        findings = self._validate(Source(ref, plan, draft.tenant, context=draft.context), catalog)
        with self._store.write() as session:
            draft = find_draft(session, id)
            edit = DraftPlan(
                id=draft.edit_id(original),
                text=plan.text,
                rationale=f"Edited by {editor}, from {original.id}.",
                findings=tuple(findings),
                edited_from=original.id,
                editors=tuple(dict.fromkeys([*original.editors, editor])),
            )
            session.update_draft(draft.model_copy(update={"edits": (*draft.edits, edit)}))
            session.ledger.append("EDIT", draft.id, editor, {"plan": edit.id, "from": original.id, "hash": plan.hash})
        return Source.of_draft(draft, edit)

    def _chain(self, only: str | None) -> list[Planner]:
        if only is None:
            return list(self.planners.values())
        if only == "model" and only not in self.planners:
            raise InputError("No model is set.", "Set PLANDESK_MODEL to `provider:name`, or `model` in settings.toml.")
        if only not in self.planners:
            raise InputError(f"There is no planner `{only}`.", suggest(only, self.planners))
        return [self.planners[only]]

    def _triggered(self, tenant: str, wording: str) -> Flow | None:
        with self._store.read() as session:
            return session.triggered(tenant, wording)
