"""Submitting a plan and deciding on it. Each operation reads and writes in one transaction."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from planner_core.analysis.inputs import declared
from planner_core.catalog import Catalog
from planner_core.errors import InputError, RefusedError
from planner_core.findings import errors
from planner_core.flows import Decision, Definition, Event, Flow, Gap, Review
from planner_core.flows.contracts import contracts
from planner_core.flows.names import flow_name, people, person
from planner_core.flows.review import MAX_COMMENT, State
from planner_core.language import show_line
from planner_core.masking import masked
from planner_core.plan.policies import Policy, applying
from planner_core.request import DEFAULT_TENANT
from planner_core.store import Session
from planner_core.store.ledger import Kind
from planner_core.values import is_unicode
from planner_core.workspace.keys import signing_key
from planner_core.workspace.routing import refuse_collisions, triggers_for
from planner_core.workspace.sources import PlanLike, Source, find_review
from planner_core.workspace.tracing import Tracing

_ENTRIES: dict[State, Kind] = {
    "submitted": "SUBMITTED",
    "approved": "APPROVED",
    "changes requested": "CHANGES_REQUESTED",
    "rejected": "REJECTED",
}


class Reviewing(Tracing):
    def submit(
        self,
        plan: PlanLike,
        name: str,
        *,
        by: str,
        context: Mapping[str, object] | None = None,
        tenant: str | None = None,
        triggers: Sequence[str] | None = None,
        waive: str = "",
        comment: str = "",
    ) -> Review:
        """Put a valid plan up for review as the next version of the flow `name`, in place of any that is waiting.

        `triggers` are the wordings that the flow will answer: by default, the request's own. `waive` is the reason for
        leaving its uncovered instructions out.
        """
        source, catalog, name = self.source(plan, context, tenant), self.catalog, flow_name(name)
        who = self._actor(by, "author", source.tenant or DEFAULT_TENANT)
        with self._store.read() as session:
            earlier, policies = session.review(name), session.policies()
        source = self._ready(source, catalog)
        if earlier and not source.goal and not source.definition and triggers is None:
            # A plan from a file is a new way to meet the same request.
            request = self.revised(Source.of(earlier), source.plan)
            source = replace(
                source, goal=request.goal, gaps=request.gaps, coverage=request.coverage, definition=earlier.definition
            )
        definition = _define(source, catalog, policies, earlier.name if earlier else name, triggers, _text(waive))
        with self._store.write() as session:
            last = session.review(name)
            _refuse_other_tenant(definition, last, session)
            refuse_collisions(definition, session)
            authors = people([*_authors_of_same(definition, session), *source.authors, who])
            event = _event("submitted", who, definition.revision, comment)
            review = Review(
                id=f"r{secrets.token_hex(5)}",
                definition=definition,
                source=source.ref,
                coverage=source.coverage,
                authors=authors,
                events=(event,),
            ).following(last)
            _record(session, review, definition=definition.model_dump(exclude_defaults=True), source=source.ref)
        return review

    def approve(
        self, name: str, *, by: str, revision: str | None = None, comment: str = "", confirm_waivers: bool = False
    ) -> Flow:
        """Freeze and sign what is waiting as the flow's next version. `revision` is the hash that the person read."""
        catalog = self.catalog
        with self._store.write() as session:
            review = find_review(session, name)
            event = _event("approved", by, review.revision, comment)
            review = review.approved(event, revision, catalog, session.policies(), waivers_confirmed=confirm_waivers)
            refuse_collisions(review.definition, session)
            version, key = len(session.versions(review.name)) + 1, signing_key(self.folder, session)
            flow = Flow.frozen_from(review, version, _record(session, review, version=version), key)
            session.add_flow(flow)
        return flow

    def request_changes(self, name: str, *, by: str, comment: str, revision: str | None = None) -> Review:
        return self._turn_down("changes requested", name, by, revision, comment)

    def reject(self, name: str, *, by: str, comment: str = "", revision: str | None = None) -> Review:
        return self._turn_down("rejected", name, by, revision, comment)

    def name_for(self, plan: PlanLike) -> str:
        """The flow that this plan would be the next revision or version of, if there is one."""
        source = self.source(plan)
        with self._store.read() as session:
            waiting = (
                review.name for review in session.open_reviews() if review.definition.request == source.goal != ""
            )
            live = session.triggered(source.tenant or DEFAULT_TENANT, source.goal)
            return next(waiting, live.name if live else "")

    def review(self, name: str, revision: str | None = None) -> Review:
        """The flow's open review, else its last; or the one that ended at `revision`."""
        with self._store.read() as session:
            last = find_review(session, name)
            every = session.reviews_of(name) if revision else ()
        return next((review for review in every if review.revision.startswith(revision or "")), last)

    def reviews(self, closed: int = 0) -> list[Review]:
        """The open reviews, oldest first, and then the last `closed` that were decided."""
        with self._store.read() as session:
            return session.open_reviews() + session.closed_reviews(closed)

    def _ready(self, source: Source, catalog: Catalog) -> Source:
        """With its `input` lines. It is checked as written, for the line numbers, and again as it will be frozen."""
        frozen = replace(source, plan=declared(source.plan, source.context, catalog))
        for form in (source, replace(frozen, context={})):
            if wrong := errors(self._validate(form, catalog)):
                more = f" (and {len(wrong) - 1} more)" * (len(wrong) > 1)
                raise RefusedError(
                    "The plan is not valid, so it cannot be submitted.", f"Mend it first: {wrong[0]}{more}"
                )
        return frozen

    def _turn_down(self, decision: Decision, name: str, by: str, revision: str | None, comment: str) -> Review:
        with self._store.write() as session:
            review = find_review(session, name)
            review = review.decided(_event(decision, by, review.revision, comment), revision)
            _record(session, review)
        return review


def _define(
    source: Source, catalog: Catalog, policies: Sequence[Policy], name: str, triggers: Sequence[str] | None, waiver: str
) -> Definition:
    plan, tenant = source.plan, source.tenant or DEFAULT_TENANT
    bound = applying(policies, plan, catalog)
    return Definition(
        name=name,
        tenant=tenant,
        request=source.goal,
        triggers=triggers_for(source, triggers),
        lines=tuple(map(show_line, plan.lines)),
        plan_hash=plan.hash,
        gaps=tuple(Gap(instruction=gap.instruction, waiver=waiver or gap.waiver) for gap in source.gaps),
        policies=bound,
        capability_map_version=catalog.version,
        capabilities=contracts(plan, catalog, bound),
    )


def _refuse_other_tenant(definition: Definition, last: Review | None, session: Session) -> None:
    holders = [*session.versions(definition.name), *([last.definition] if last and last.is_open else [])]
    if other := next((held.tenant for held in holders if held.tenant != definition.tenant), None):
        raise RefusedError(
            f"The name `{definition.name}` belongs to a flow of the tenant `{other}`.",
            "Choose another name, or submit it for that tenant.",
        )


def _authors_of_same(definition: Definition, session: Session) -> list[str]:
    """Who wrote this very plan as an earlier version, or as the flow that answered its request."""
    flows = [*session.versions(definition.name), session.triggered(definition.tenant, definition.request)]
    return [author for flow in flows if flow and flow.plan_hash == definition.plan_hash for author in flow.authors]


def _event(action: State, by: str, revision: str, comment: str) -> Event:
    now = datetime.now(UTC)
    return Event(action=action, by=person(by), identity="unverified", at=now, revision=revision, comment=_text(comment))


def _text(comment: str) -> str:
    if len(comment) > MAX_COMMENT or not is_unicode(comment):
        raise InputError("The comment cannot be stored.", f"Write up to {MAX_COMMENT:,} characters, as UTF-8.")
    return masked(comment).strip()


def _record(session: Session, review: Review, **more: object) -> str:
    event = review.events[-1]
    session.save_review(review)
    return session.ledger.append(
        _ENTRIES[event.action], review.name, event.by, {"review": review.id, **dict(event), **more}
    )
