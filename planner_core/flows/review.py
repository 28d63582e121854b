"""The states of a submission, and who may move it between them."""

from collections.abc import Iterator, Sequence
from typing import cast

from planner_core.analysis.coverage import Coverage
from planner_core.catalog import Catalog
from planner_core.display import Displayed
from planner_core.errors import InputError, RefusedError
from planner_core.flows.comments import Comment
from planner_core.flows.definition import Definition
from planner_core.flows.events import Event, State, counting
from planner_core.flows.names import folded, people
from planner_core.flows.risk import approvers_needed
from planner_core.plan import Policy
from planner_core.records import Record
from planner_core.settings import Team

SHORT_HASH = 12


class Review(Record, Displayed):
    id: str
    definition: Definition
    previous: Definition | None = None
    """The revision before this one."""
    source: str
    """The reference of the plan that was submitted."""
    on_samples: bool = False
    coverage: Coverage | None = None
    authors: tuple[str, ...]
    """All who wrote, edited or submitted any revision."""
    events: tuple[Event, ...]
    comments: tuple[Comment, ...] = ()
    version: int | None = None
    """The version that it became, once it had all its approvals."""

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def state(self) -> State:
        action = cast(State, self.events[-1].action)
        return "submitted" if action == "approved" and not self.version else action

    @property
    def is_open(self) -> bool:
        return self.state in ("submitted", "changes requested")

    @property
    def revision(self) -> str:
        return self.definition.revision

    @property
    def submission(self) -> Event:
        return next(event for event in reversed(self.events) if event.action == "submitted")

    def approvals(self, team: Team) -> tuple[Event, ...]:
        """Those that count, one a person. Any other event, such as a new submission, starts the count again."""
        start = max(at for at, event in enumerate(self.events) if event.action != "approved") + 1
        return tuple({folded(event.by): event for event in counting(self.events[start:], team)}.values())

    def missing(self, team: Team) -> int:
        """How many more people must approve."""
        return max(approvers_needed(self.definition, team) - len(self.approvals(team)), 0)

    def is_author(self, who: str) -> bool:
        return folded(who) in map(folded, self.authors)

    def has_approved(self, who: str, team: Team) -> bool:
        return any(folded(event.by) == folded(who) for event in self.approvals(team))

    def following(self, last: Review | None) -> Review:
        """This submission as the next revision of `last`.

        Only an approval ends a review, so that a rejection cannot be used to swap a plan that others have read.
        """
        if not last or last.state == "approved":
            return self
        return self.model_copy(
            update={
                "id": last.id,
                "previous": last.previous if last.revision == self.revision else last.definition,
                "authors": people(last.authors + self.authors),
                "events": last.events + self.events,
                "comments": last.comments,
            }
        )

    def obstacle(self, who: str, catalog: Catalog, policies: Sequence[Policy], team: Team) -> RefusedError | None:
        """Why this person cannot approve it as it stands."""
        if self.state != "submitted":
            return self._not_waiting()
        if self.is_author(who):
            return RefusedError(
                f"{who} wrote, edited or submitted this plan, and so cannot approve it.",
                "Ask someone else to review it.",
            )
        # With none missing, the setting was lowered since they approved, and they may finish it.
        if (missing := self.missing(team)) and self.has_approved(who, team):
            return RefusedError(
                f"{who} has already approved this revision.",
                f"It needs {missing} more {'person' if missing == 1 else 'people'}.",
            )
        return next((refusal for _, refusal in self.blockers(catalog, policies)), None)

    def blockers(self, catalog: Catalog, policies: Sequence[Policy]) -> Iterator[tuple[str, RefusedError]]:
        """Why nobody can approve it: each in a few words, and in full."""
        if drift := self.definition.catalog_drift(catalog):
            told = f"The catalog is not the one that `{self.name}` was submitted with. {' '.join(drift[:5])}"
            yield "the catalog has changed", RefusedError(told, "Use that catalog, or have the plan submitted again.")
        elif drift := self.definition.policy_drift(policies):
            told = f"{' '.join(drift)} `{self.name}` was submitted before that."
            yield "a policy has changed", RefusedError(told, "Have it submitted again.")
        elif breaches := self.definition.breaches:
            fix = "The author must mend the plan and submit it again."
            yield "breaks a policy", RefusedError(" ".join(breaches), fix)
        if unwaived := [f"“{gap.instruction}”" for gap in self.definition.gaps if not gap.waiver]:
            fix = "The author must plan it, or submit again with a reason to waive it."
            yield "leaves part of the request out", RefusedError(f"No step carries out {', '.join(unwaived)}.", fix)

    def approved(self, event: Event, seen: str | None, *, waivers_confirmed: bool) -> Review:
        """With one more approval, by someone who meets no `obstacle`."""
        review = self.decided(event, seen)
        if self.definition.gaps and not waivers_confirmed:
            waived = "; ".join(f"“{gap.instruction}” ({gap.waiver})" for gap in self.definition.gaps)
            raise RefusedError(f"The author waived part of the request: {waived}.", "Confirm the waivers to approve.")
        return review

    def decided(self, event: Event, seen: str | None) -> Review:
        """`seen` is the revision that the person read, or its first characters."""
        if not self.is_open or self.state == event.action:
            raise self._not_waiting()
        self.require_seen(seen)
        if event.action == "changes requested" and not event.comment:
            raise InputError("A request for changes needs a comment.", "Say what should change.")
        return self.model_copy(update={"events": (*self.events, event)})

    def withdrawn(self, event: Event, seen: str | None) -> Review:
        if not self.is_author(event.by):
            raise RefusedError(
                f"{event.by} is not an author of `{self.name}`, and so cannot withdraw it.", "A reviewer can reject it."
            )
        return self.decided(event, seen or self.revision)

    def commented(self, comment: Comment) -> Review:
        if not self.is_open:
            raise self._not_waiting("takes comments")
        if not comment.event.comment:
            raise InputError("The comment is empty.", "Write what you have to say.")
        return self.model_copy(update={"comments": (*self.comments, comment)})

    def revision_named(self, prefix: str) -> str | None:
        """The one revision of this review that begins so. A prefix that two share names neither."""
        prefix = prefix.strip().lower()
        found = {event.revision for event in self.events if event.revision.startswith(prefix)}
        return found.pop() if len(found) == 1 and len(prefix) >= SHORT_HASH // 2 else None

    def require_seen(self, seen: str | None) -> None:
        fix = f"Read it as it is now, and name that revision: {self.revision[:SHORT_HASH]}."
        if seen is None:
            if any(event.revision != self.revision for event in self.events):
                raise RefusedError(f"`{self.name}` has changed since it was first submitted.", fix)
        elif self.revision_named(seen) != self.revision:
            raise RefusedError(f"`{self.name}` is not at revision {seen[:SHORT_HASH]}.", fix)

    def _not_waiting(self, wanted: str = "can be decided on") -> RefusedError:
        last = self.events[-1]
        done = f"{last.by} has asked for changes to" if self.is_open else f"{last.by} has already {last.action}"
        return RefusedError(f"{done} `{self.name}`.", f"It {wanted} when a plan is submitted again.")
