"""Reading a submission over several revisions: comments, and what each person last saw."""

from planner_core.errors import InputError
from planner_core.flows import Definition, Review
from planner_core.flows.comments import Comment, Placed, placed, step_named
from planner_core.flows.review import SHORT_HASH
from planner_core.workspace.acting import ENTRIES, Acting
from planner_core.workspace.finding import find_review


class Commenting(Acting):
    def comment(self, name: str, text: str, *, by: str, step: str | None = None, revision: str | None = None) -> Review:
        """`step` is a step's id or number; with none, the comment is on the whole plan.

        `revision` is the one that the person read. If it has been replaced, the comment follows its step from there.
        """
        with self._store.write() as session:
            review = find_review(session, name)
            named = review.revision if revision is None else review.revision_named(revision)
            if not named or not (read := session.revision(named)):
                raise InputError(
                    f"`{review.name}` has no revision {(revision or '')[:SHORT_HASH]}.",
                    f"It is at {review.revision[:SHORT_HASH]}.",
                )
            event = self._event("commented", by, read, text)
            comment = Comment(event=event, step=None if step is None else step_named(read.plan, step.strip()))
            session.save_review(review := review.commented(comment))
            session.add_reading(review.id, event.by, named)
            about = {"review": review.id, **dict(event), "step": comment.step}
            session.ledger.append(ENTRIES[event.action], review.name, event.by, about)
        return review

    def comments(self, review: Review) -> list[Placed]:
        """Oldest first, each with the step that it is on in the review's present revision."""
        if not (named := {comment.event.revision for comment in review.comments}):
            return []
        with self._store.read() as session:
            read = {revision: session.revision(revision) for revision in named}
        plans = {revision: definition.plan for revision, definition in read.items() if definition}
        return placed([one for one in review.comments if one.event.revision in plans], plans, review.definition.plan)

    def baselines(self, review: Review, *, by: str | None = None) -> dict[str, Definition]:
        """What an open review is to be compared with, each under a phrase that names it.

        These are the live version, and the revision that this person last saw or, failing that, the one before.
        It is remembered that they have now seen this one.
        """
        if not review.is_open:
            return {}
        who = self._maybe_actor(by, (), review.definition.tenant)
        with self._store.read() as session:
            history, seen = session.history(review.name), session.readings(review.id, who) if who else []
            last = next((session.revision(one) for one in seen if one != review.revision), None)
        if who and seen[:1] != [review.revision]:
            with self._store.write() as session:
                session.add_reading(review.id, who, review.revision)
        found: dict[str, Definition] = {}
        if history:
            found[f"version {history.latest.version}, which is {history.state(history.latest)}"] = history.latest
        if (earlier := last or review.previous) and all(earlier.revision != one.revision for one in found.values()):
            found["the revision that you last saw" if last else "the revision before"] = earlier
        return found
