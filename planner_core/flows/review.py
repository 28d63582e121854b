"""The states of a submission, and who may move it between them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from planner_core.analysis.coverage import Coverage
from planner_core.catalog import Catalog
from planner_core.errors import InputError, RefusedError
from planner_core.flows.definition import Definition
from planner_core.flows.names import folded, people
from planner_core.plan import Policy
from planner_core.records import Record

Decision = Literal["approved", "changes requested", "rejected"]
State = Literal["submitted"] | Decision

SHORT_HASH = 12
MAX_COMMENT = 5_000


class Event(Record):
    action: State
    by: str
    identity: Literal["unverified", "verified"]
    """Unverified where the person only named who they were acting as."""
    at: datetime
    revision: str
    comment: str = ""


class Review(Record):
    id: str
    definition: Definition
    previous: Definition | None = None
    """The revision before this one."""
    source: str
    """The reference of the plan that was submitted."""
    coverage: Coverage | None = None
    authors: tuple[str, ...]
    """All who wrote, edited or submitted any revision."""
    events: tuple[Event, ...]

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def state(self) -> State:
        return self.events[-1].action

    @property
    def is_open(self) -> bool:
        return self.state in ("submitted", "changes requested")

    @property
    def revision(self) -> str:
        return self.definition.revision

    def following(self, last: Review | None) -> Review:
        """This submission as the next revision of `last`.

        Only an approval ends a review, so that a rejection cannot be used to swap a plan that others have read.
        """
        if not last or last.state == "approved":
            return self
        previous = last.previous if last.revision == self.revision else last.definition
        authors, events = people(last.authors + self.authors), last.events + self.events
        return self.model_copy(update={"id": last.id, "previous": previous, "authors": authors, "events": events})

    def obstacle(self, who: str, catalog: Catalog, policies: Sequence[Policy]) -> RefusedError | None:
        """Why this person cannot approve it as it stands."""
        if self.state != "submitted":
            return self._not_waiting()
        if folded(who) in map(folded, self.authors):
            return RefusedError(
                f"{who} wrote, edited or submitted this plan, and so cannot approve it.",
                "Ask someone else to review it.",
            )
        if drift := self.definition.catalog_drift(catalog):
            return RefusedError(
                f"The catalog is not the one that `{self.name}` was submitted with. {' '.join(drift[:5])}",
                "Use that catalog, or have the plan submitted again.",
            )
        if drift := self.definition.policy_drift(policies):
            return RefusedError(
                f"{' '.join(drift)} `{self.name}` was submitted before that.", "Have it submitted again."
            )
        if breaches := self.definition.breaches:
            return RefusedError(" ".join(breaches), "The author must mend the plan and submit it again.")
        if unwaived := [gap.instruction for gap in self.definition.gaps if not gap.waiver]:
            return RefusedError(
                f"No step carries out {', '.join(f'“{text}”' for text in unwaived)}.",
                "The author must plan it, or submit again with a reason to waive it.",
            )
        return None

    def approved(
        self, event: Event, seen: str | None, catalog: Catalog, policies: Sequence[Policy], *, waivers_confirmed: bool
    ) -> Review:
        if obstacle := self.obstacle(event.by, catalog, policies):
            raise obstacle
        review = self.decided(event, seen)
        if self.definition.gaps and not waivers_confirmed:
            waived = "; ".join(f"“{gap.instruction}” ({gap.waiver})" for gap in self.definition.gaps)
            raise RefusedError(f"The author waived part of the request: {waived}.", "Confirm the waivers to approve.")
        return review

    def decided(self, event: Event, seen: str | None) -> Review:
        """`seen` is the revision that the person read, or its first characters."""
        if not self.is_open or self.state == event.action:
            raise self._not_waiting()
        self._require_seen(seen)
        if event.action == "changes requested" and not event.comment:
            raise InputError("A request for changes needs a comment.", "Say what should change.")
        return self.model_copy(update={"events": (*self.events, event)})

    def _require_seen(self, seen: str | None) -> None:
        fix = f"Read it as it is now, and name that revision: {self.revision[:SHORT_HASH]}."
        if seen is None:
            if any(event.revision != self.revision for event in self.events):
                raise RefusedError(f"`{self.name}` has changed since it was first submitted.", fix)
        elif len(seen) < SHORT_HASH // 2 or not self.revision.startswith(seen.lower()):
            raise RefusedError(f"`{self.name}` is not at revision {seen[:SHORT_HASH]}.", fix)

    def _not_waiting(self) -> RefusedError:
        last = self.events[-1]
        done = f"{last.by} has asked for changes to" if self.is_open else f"{last.by} has already {last.action}"
        return RefusedError(f"{done} `{self.name}`.", "It can be decided on when a plan is submitted again.")
