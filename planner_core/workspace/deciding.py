"""Deciding on a submission. A decision is checked and stored in one transaction, so two at once take turns."""

from planner_core.errors import RefusedError
from planner_core.flows import Decision, Flow, Review
from planner_core.store import Session
from planner_core.workspace.acting import ENTRIES, ROLES, Acting
from planner_core.workspace.finding import find_review
from planner_core.workspace.keys import signing_key
from planner_core.workspace.routing import refuse_collisions


class Deciding(Acting):
    def approve(
        self, name: str, *, by: str, revision: str | None = None, comment: str = "", confirm_waivers: bool = False
    ) -> Flow | Review:
        """Approve what is waiting. `revision` is the hash that the person read.

        The last approval needed freezes, signs and gives the flow's next version. An earlier one gives the review.
        """
        with self._store.read() as session:
            read = find_review(session, name).definition
        self._actor(by, ROLES["approved"], read.tenant)
        # The solver runs now, and its answer stays with `read`, so that it never runs under the lock.
        _ = read.breaches
        with self._store.write() as session:
            review, team = find_review(session, name), self.team
            review.require_seen(read.revision)
            review = review.model_copy(update={"definition": read})
            event = self._event("approved", by, read, comment)
            if obstacle := review.obstacle(event.by, self._catalog_in(session), session.policies(), team):
                raise obstacle
            review = review.approved(event, revision, waivers_confirmed=confirm_waivers)
            refuse_collisions(read, session)
            waivers = {"waiversConfirmed": [gap.instruction for gap in read.gaps]} if read.gaps else {}
            if missing := review.missing(team):
                record(session, review, missing=missing, **waivers)
                return review
            review = review.model_copy(update={"version": len(session.versions(review.name)) + 1})
            key, head = signing_key(self.folder, session), record(session, review, version=review.version, **waivers)
            flow = Flow.frozen_from(review, review.approvals(team), head, key)
            session.add_flow(flow, event)
        return flow

    def request_changes(self, name: str, *, by: str, comment: str, revision: str | None = None) -> Review:
        return self._turn_down("changes requested", name, by, revision, comment)

    def reject(self, name: str, *, by: str, comment: str = "", revision: str | None = None) -> Review:
        return self._turn_down("rejected", name, by, revision, comment)

    def withdraw(self, name: str, *, by: str, comment: str = "", revision: str | None = None) -> Review:
        """An author takes a submission out of the queue."""
        with self._store.write() as session:
            review = find_review(session, name)
            record(
                session, review := review.withdrawn(self._event("withdrawn", by, review.definition, comment), revision)
            )
        return review

    def obstacle(self, review: Review, *, by: str | None = None) -> RefusedError | None:
        """Why this person cannot approve the review as it stands; with no name, why nobody can."""
        if refusal := self.refusal(ROLES["approved"], review.definition.tenant):
            return refusal
        with self._store.read() as session:
            catalog, policies = self._catalog_in(session), session.policies()
        return review.obstacle(self._maybe_actor(by, ()) or "", catalog, policies, self.team)

    def _turn_down(self, decision: Decision, name: str, by: str, revision: str | None, comment: str) -> Review:
        with self._store.write() as session:
            review = find_review(session, name)
            record(session, review := review.decided(self._event(decision, by, review.definition, comment), revision))
        return review


def record(session: Session, review: Review, **more: object) -> str:
    """Store the review, with one ledger entry for its last event. Gives that entry's hash."""
    event = review.events[-1]
    session.save_review(review)
    if event.action != "withdrawn":
        session.add_reading(review.id, event.by, event.revision)
    return session.ledger.append(
        ENTRIES[event.action], review.name, event.by, {"review": review.id, **dict(event), **more}
    )
