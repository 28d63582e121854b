"""Drafting plans for a request."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from planner_core.catalog import Catalog
from planner_core.errors import InputError, suggest
from planner_core.planners import Brief, ModelCall, Planner
from planner_core.planners.cache import Cached, Kept
from planner_core.planners.chain import run_chain
from planner_core.planners.draft import Draft
from planner_core.planners.planner import NONE_OF_THESE
from planner_core.planners.recurrence import Sketch
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.workspace.auditing import Auditing
from planner_core.workspace.routing import Routing

if TYPE_CHECKING:
    from planner_core.planners.model import Checkup, ModelPlanner

DEFAULT_PLANS = 2


class Drafting(Routing, Auditing):
    @cached_property
    def planners(self) -> dict[str, Planner]:
        """The chain by name, highest priority first. An added planner replaces a built-in one of the same name."""
        model = [self._cached_model()] if self.settings.model else []
        chain: list[Planner] = [self._rules, *model, self._offline, *self._added_planners]
        named, given = {planner.name: planner for planner in chain}, self.settings.priorities
        if unknown := next((name for name in given if name not in (*named, "model")), None):
            raise InputError(f"The setting `priorities` names no planner `{unknown}`.", suggest(unknown, named))
        return dict(sorted(named.items(), key=lambda pair: -given.get(pair[0], pair[1].priority)))

    def draft(
        self,
        goal: str,
        context: Mapping[str, object] | None = None,
        *,
        tenant: str | None = None,
        plans: int = DEFAULT_PLANS,
        planner: str | None = None,
        fresh: bool = False,
        by: str | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Draft:
        """Plan `goal` and store the draft, even if it has no plan. With `planner`, only that one is asked.

        `fresh` asks the model again, even if its answer is in the cache.
        """
        request = Request(goal, {} if context is None else context, DEFAULT_TENANT if tenant is None else tenant)
        chain = self._chain(planner)
        return self._draft(chain, replace(self._brief(request), count=plans, fresh=fresh, progress=progress), by)

    def draft_each(
        self,
        goal: str,
        context: Mapping[str, object] | None = None,
        *,
        tenant: str | None = None,
        by: str | None = None,
    ) -> list[Draft]:
        """One draft by each planner, to be compared."""
        return [self.draft(goal, context, tenant=tenant, plans=1, planner=name, by=by) for name in self.planners]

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
        author = self._maybe_actor(by, "author", brief.request.tenant)
        draft, calls = run_chain(chain, brief, self._cover, author)
        missed = not draft.flow and any(planner.name == "rules" for planner in chain)
        draft = draft.model_copy(
            update={
                "earlier_authors": earlier,
                "recommended": self._selector(draft.plans, brief.catalog),
                "near_misses": self.near_misses(draft.goal, draft.tenant) if missed else (),
            }
        )
        # Nothing may be read for the first time under the lock.
        brief = replace(brief, precedents=() if draft.flow else tuple(brief.precedents))
        sketch = Sketch.of(draft, brief.catalog)
        with self._store.write() as session:
            self._record_draft(session, draft, calls, brief)
            if sketch:
                session.add_sketch(sketch, calls)
            for planner in chain:
                if isinstance(planner, Cached) and (kept := planner.worth_keeping(draft)):
                    session.keep(planner.key(brief), kept, forget_before=self._cache_start())
        return draft

    def drafts(self, limit: int = 20) -> list[Draft]:
        """Newest first."""
        with self._store.read() as session:
            return session.drafts(limit)

    def exchanges(self, draft: str) -> list[ModelCall]:
        """Exactly what was sent to the model for a draft, and what it answered."""
        entries = self.ledger(self.get_draft(draft).id)
        return [ModelCall.model_validate(entry.body) for entry in entries if entry.kind == "MODEL_CALL"]

    def check_model(self) -> Checkup:
        """Try the connection with one tiny call."""
        from planner_core.planners.model import check_connection

        return check_connection(self.settings)

    @cached_property
    def _model(self) -> ModelPlanner:
        from planner_core.planners.model import ModelPlanner

        if not self.settings.model:
            raise InputError("No model is set.", "Set PLANDESK_MODEL to `provider:name`, or `model` in settings.toml.")
        return ModelPlanner(self.settings, self._offline.indexes)

    def _cached_model(self) -> Planner:
        from planner_core.planners.model import PROMPT_VERSION

        def recall(key: str) -> Kept | None:
            with self._store.read() as session:
                return session.kept(key, self._cache_start())

        settings = self.settings
        setup = [settings.model, settings.base_url, settings.prompt_budget, settings.encoder, PROMPT_VERSION]
        return Cached(self._model, setup, recall) if settings.cache_minutes else self._model

    def _cache_start(self) -> datetime:
        return datetime.now(UTC) - timedelta(minutes=self.settings.cache_minutes)

    def _chain(self, only: str | None) -> list[Planner]:
        if only is None:
            return list(self.planners.values())
        if only == "model":
            return [self.planners.get(only) or self._model]
        if only not in self.planners:
            raise InputError(f"There is no planner `{only}`.", suggest(only, self.planners))
        return [self.planners[only]]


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
