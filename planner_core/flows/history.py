"""A flow's versions, and which of them was in force when."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from functools import cached_property

from planner_core.catalog import Catalog
from planner_core.errors import InputError, RefusedError
from planner_core.flows.events import Event, counting
from planner_core.flows.flow import Flow
from planner_core.flows.risk import approvers_needed
from planner_core.plan import Policy
from planner_core.records import Record
from planner_core.settings import Team


class Turn(Record):
    """A version was approved, rolled back to, or revoked."""

    version: int
    event: Event


@dataclass(frozen=True)
class Period:
    """An unbroken time in which one version was in force."""

    flow: Flow
    start: Event
    end: Event | None = None


@dataclass(frozen=True)
class History:
    versions: tuple[Flow, ...]
    """Oldest first, and never empty."""
    turns: tuple[Turn, ...]

    @property
    def name(self) -> str:
        return self.versions[-1].name

    @cached_property
    def periods(self) -> list[Period]:
        periods: list[Period] = []
        for turn in self.turns:
            revokes = turn.event.action == "revoked"
            if periods and not periods[-1].end and (not revokes or periods[-1].flow.version == turn.version):
                periods[-1] = replace(periods[-1], end=turn.event)
            if not revokes:
                periods.append(Period(self.versions[turn.version - 1], turn.event))
        return periods

    @property
    def live(self) -> Flow | None:
        """Nothing takes the place of a revoked version until someone decides what should."""
        return None if self.periods[-1].end else self.periods[-1].flow

    @property
    def latest(self) -> Flow:
        """The live version, else the last that was."""
        return self.periods[-1].flow

    @cached_property
    def revoked(self) -> dict[int, Event]:
        return {turn.version: turn.event for turn in self.turns if turn.event.action == "revoked"}

    def state(self, flow: Flow) -> str:
        return "revoked" if flow.version in self.revoked else "live" if flow == self.live else "replaced"

    def version(self, number: int | str) -> Flow:
        by_number = {str(flow.version): flow for flow in self.versions}
        if not (flow := by_number.get(str(number).strip().lower().removeprefix("v"))):
            raise InputError(
                f"`{self.name}` has no version `{str(number)[:20]}`.", f"Its newest is {self.versions[-1].ref}."
            )
        return flow

    def in_force(self, on: date) -> list[Period]:
        """At a moment there is one at most. On a whole day, in UTC, there may be several."""
        first, last = span(on)
        return [one for one in self.periods if one.start.at <= last and (not one.end or one.end.at > first)]

    def require_live(self) -> Flow:
        if not self.live:
            raise self._revocation(self.latest, "No version is live. Roll back, or have a plan approved.")
        return self.live

    def require_unrevoked(self, flow: Flow) -> None:
        if flow.version in self.revoked:
            live = f"{self.live.ref} is the live version." if self.live else "No version is live."
            raise self._revocation(flow, f"Do not use it. {live}")

    @property
    def earlier(self) -> Flow | None:
        """Where a rollback goes unless it is told: the newest version before the latest that is not revoked."""
        before = self.versions[: self.latest.version - 1]
        return next((flow for flow in reversed(before) if flow.version not in self.revoked), None)

    def obstacle(self, flow: Flow, catalog: Catalog, policies: Sequence[Policy], team: Team) -> RefusedError | None:
        """Why one person cannot put this version back in force: only what would be approved today may come back."""
        fix = f"To use its plan, submit {flow.ref} for a new review."
        if flow.version in self.revoked:
            return self._revocation(flow, fix)
        if self.live and flow.version == self.live.version:
            return RefusedError(f"{flow.ref} is already live.", "Name another version.")
        for number, event in self.revoked.items():
            if self.version(number).plan_hash == flow.plan_hash and event.at >= flow.approvals[0].at:
                return RefusedError(f"{flow.ref} has the same plan as version {number}, which was revoked.", fix)
        if drift := flow.drift(catalog, policies):
            return RefusedError(f"What was approved in {flow.ref} has since changed. {' '.join(drift[:5])}", fix)
        if (count := len(counting(flow.approvals, team))) < (needed := approvers_needed(flow, team)):
            kind = "verified approvers" if team.login else "approvers"
            return RefusedError(f"{flow.ref} has too few {kind}: {count} of the {needed} now needed.", fix)
        return None

    def _revocation(self, flow: Flow, fix: str) -> RefusedError:
        event = self.revoked[flow.version]
        reason = f": “{event.comment}”" if event.comment else "."
        return RefusedError(f"{flow.ref} was revoked by {event.by} on {event.at:%Y-%m-%d}{reason}", fix)


def moment(text: str) -> date:
    """A day, or a time. Only ISO order is read, since 02/01 is two different days."""
    text = text.strip()
    try:
        return datetime.fromisoformat(text.upper()) if ":" in text else date.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"`{text[:40]}` is not a date.", "Write the year first: 2026-03-31, or 2026-03-31T14:30+01:00."
        ) from None


def span(on: date) -> tuple[datetime, datetime]:
    """Its first and last instant. A day, or a time with no zone, is in UTC."""
    if isinstance(on, datetime):
        first = last = on if on.tzinfo else on.replace(tzinfo=UTC)
    else:
        first, last = (datetime.combine(on, edge, UTC) for edge in (time.min, time.max))
    if first > datetime.now(UTC):
        raise InputError(f"{on.isoformat()} has not come yet.", "Name today or an earlier date, in UTC.")
    return first, last
