"""Drafting plans for a request, and editing them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property

from planner_core.analysis.inputs import declared
from planner_core.catalog import Catalog
from planner_core.errors import InputError, suggest
from planner_core.flows import Flow
from planner_core.flows.names import person
from planner_core.plan import Plan
from planner_core.planners import Brief, Planner
from planner_core.planners.chain import run_chain
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.planners.planner import NONE_OF_THESE
from planner_core.planners.rules import RulePlanner
from planner_core.render.records import plan_name
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.workspace.sources import Source, find_draft
from planner_core.workspace.tracing import Tracing

DEFAULT_PLANS = 2


class Drafting(Tracing):
    @cached_property
    def planners(self) -> dict[str, Planner]:
        """The chain, by name. An added planner replaces a built-in one of the same name."""
        from planner_core.planners.model import ModelPlanner

        model = [ModelPlanner(self.settings)] if self.settings.model else []
        chain: list[Planner] = [RulePlanner(self._triggered), *model, self._offline, *self._added_planners]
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
        chain = self._chain(planner)
        return self._draft(chain, replace(self._brief(request), count=plans, progress=progress), by)

    def answer(
        self,
        draft: str,
        answers: Mapping[str, str],
        context: Mapping[str, object] | None = None,
        *,
        by: str | None = None,
    ) -> Draft:
        """Draft the request again with answers to its questions, each named by its id or its number.

        Context values are not stored, so a draft that had a context needs the same one again.
        """
        old = self.get_draft(draft)
        request = Request(old.goal, {} if context is None else context, old.tenant)
        if request.context_ref != old.context_ref:
            names = ", ".join(f"`{name}`" for name in old.context) or "none"
            raise InputError(
                "The context is not the one that this was drafted with.", f"Give the same values again: {names}."
            )
        brief = self._brief(request)
        given = dict(_answered(old, key, answer, brief.catalog) for key, answer in answers.items())
        brief = replace(brief, count=max(DEFAULT_PLANS, len(old.plans)), answers=old.answers | given)
        return self._draft(self._chain(old.planner), brief, by, old.contributors)

    def _draft(self, chain: list[Planner], brief: Brief, by: str | None, earlier: tuple[str, ...] = ()) -> Draft:
        author = person(by) if by else None
        draft, calls = run_chain(chain, brief, self._cover, author)
        draft = draft.model_copy(update={"earlier_authors": earlier})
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
        edited = self.revised(Source.of_draft(draft, original), plan)
        findings = self.check(edited)
        with self._store.write() as session:
            draft = find_draft(session, id)
            edit = DraftPlan(
                id=draft.edit_id(original),
                text=plan.text,
                rationale=f"Edited by {editor}, from {plan_name(original.id)}.",
                findings=tuple(findings),
                uncovered=tuple(gap.instruction for gap in edited.gaps),
                coverage=edited.coverage,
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


def _answered(draft: Draft, key: str, answer: str, catalog: Catalog) -> tuple[str, str]:
    questions = {name: one for at, one in enumerate(draft.questions, 1) for name in (str(at), one.id)}
    if not (question := questions.get(key)):
        fix = f"Its questions are numbered 1 to {len(draft.questions)}." if questions else "It has none."
        raise InputError(f"The draft {draft.id} has no question `{key[:80]}`.", fix)
    if question.kind == "instruction" and answer.strip().casefold() in ("none", NONE_OF_THESE):
        return question.id, NONE_OF_THESE
    if question.kind == "instruction" and answer not in catalog.by_id:
        raise InputError(
            f"The catalog has no capability `{answer[:80]}`.", suggest(answer, catalog.by_id, "Or answer `none`.")
        )
    # An answer is part of the request, so the same limits hold.
    return question.id, Request(answer).goal.strip()
