"""Submitting a plan, and the queue of those that wait."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace

from planner_core.analysis.inputs import declared
from planner_core.catalog import Catalog
from planner_core.errors import RefusedError
from planner_core.findings import errors
from planner_core.flows import Definition, Gap, Review
from planner_core.flows.contracts import contracts
from planner_core.flows.names import flow_name, people
from planner_core.flows.risk import risk
from planner_core.language import show_line
from planner_core.plan.policies import Policy, applying
from planner_core.render.outcomes import Comparison
from planner_core.request import DEFAULT_TENANT
from planner_core.store import Session
from planner_core.workspace.acting import storable
from planner_core.workspace.base import sample_catalog
from planner_core.workspace.commenting import Commenting
from planner_core.workspace.deciding import Deciding, record
from planner_core.workspace.finding import find_review
from planner_core.workspace.routing import refuse_collisions, triggers_for
from planner_core.workspace.sources import PlanLike, Source
from planner_core.workspace.tracing import Tracing


class Reviewing(Tracing, Deciding, Commenting):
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
        definition = _define(source, catalog, policies, earlier.name if earlier else name, triggers, storable(waive))
        with self._store.write() as session:
            _refuse_other_tenant(definition, session)
            refuse_collisions(definition, session)
            authors = people([*_authors_of_same(definition, session), *source.authors, who])
            event = self._event("submitted", by, definition, comment)
            review = Review(
                id=f"r{secrets.token_hex(5)}",
                definition=definition,
                source=source.ref,
                on_samples=catalog is sample_catalog(),
                coverage=source.coverage,
                authors=authors,
                events=(event,),
            ).following(session.review(name))
            session.add_revision(definition)
            record(session, review, definition=definition.model_dump(exclude_defaults=True), source=source.ref)
            for gap in definition.gaps:
                if gap.waiver:
                    about = {"review": review.id, "revision": review.revision, **dict(gap)}
                    session.ledger.append("WAIVER", review.name, who, about)
        return review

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
        """The queue, gravest and then oldest first; those that were sent back; and the last `closed` that ended."""
        with self._store.read() as session:
            waiting, ended = session.open_reviews(), session.closed_reviews(closed)
        waiting.sort(key=lambda review: (review.state != "submitted", -risk(review.definition), review.submission.at))
        return waiting + ended

    def changes(self, was: Definition, review: Review) -> Comparison:
        """What the review's plan does that one of its `baselines` did not."""
        return self.diff(Source("", was.plan, was.tenant, definition=was), Source.of(review))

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


def _refuse_other_tenant(definition: Definition, session: Session) -> None:
    """A name stays with the tenant that first used it, since its history and comments are that tenant's."""
    last = session.of_all_tenants.review(definition.name)
    if last and last.definition.tenant != definition.tenant:
        owner = f"the tenant `{last.definition.tenant}`" if session.review(definition.name) else "another tenant"
        raise RefusedError(f"The name `{definition.name}` belongs to a flow of {owner}.", "Choose another name.")


def _authors_of_same(definition: Definition, session: Session) -> list[str]:
    """Who wrote this very plan as an earlier version, or as the flow that answered its request."""
    flows = [*session.versions(definition.name), session.triggered(definition.tenant, definition.request)]
    return [author for flow in flows if flow and flow.plan_hash == definition.plan_hash for author in flow.authors]
