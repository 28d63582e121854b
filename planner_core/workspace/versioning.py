"""Which version of a flow is live: looking it up, rolling back and revoking."""

from datetime import date

from planner_core.errors import RefusedError
from planner_core.flows import Flow
from planner_core.flows.events import Action
from planner_core.flows.history import History, Period, Turn, moment, span
from planner_core.flows.names import flow_name
from planner_core.store import Session
from planner_core.workspace.acting import ENTRIES, Acting
from planner_core.workspace.finding import find_flow, find_history, find_review, version_in
from planner_core.workspace.keys import refuse_forged
from planner_core.workspace.routing import refuse_collisions


class Versioning(Acting):
    def flow(self, ref: str) -> Flow:
        """`NAME` is the live version, and `NAME@2` the second."""
        with self._store.read() as session:
            return find_flow(session, ref)

    def flows(self) -> list[Flow]:
        """The live version of each flow that has one, newest first."""
        with self._store.read() as session:
            return session.live_flows()

    def stopped_flows(self) -> list[History]:
        """The flows that have no live version, since it was revoked."""
        with self._store.read() as session:
            return session.histories(stopped=True)

    def versions(self, name: str) -> list[Flow]:
        """Oldest first. A name that is only in review has none."""
        with self._store.read() as session:
            return session.versions(find_review(session, name).name)

    def history(self, name: str) -> History:
        with self._store.read() as session:
            return find_history(session, name)

    def in_force(self, name: str | None, on: date | str) -> list[Period]:
        """The versions of one flow, or of all, that were live at a time or during a day. With no zone, it is UTC."""
        span(on := moment(on) if isinstance(on, str) else on)
        self._require_folder()
        with self._store.read() as session:
            histories = session.histories() if name is None else [find_history(session, flow_name(name))]
        periods = [period for history in histories for period in history.in_force(on)]
        refuse_forged(self.folder, [period.flow for period in periods])
        return periods

    def rollback(self, name: str, *, by: str, to: int | None = None, comment: str = "") -> Flow:
        """Make an approved version live again: `to`, else the newest before the live one that is not revoked."""
        with self._store.write() as session:
            history = find_history(session, flow_name(name))
            if not (flow := history.earlier if to is None else history.version(to)):
                raise RefusedError(
                    f"`{history.name}` has no version before {history.latest.version} that is not revoked.",
                    "Name the version to go to, or submit a plan for review.",
                )
            turn = self._turn("rolled back", flow, by, comment)
            if obstacle := history.obstacle(flow, self._catalog_in(session), session.policies(), self.team):
                raise obstacle
            refuse_collisions(flow, session)
            _record(session, flow, turn)
        return flow

    def revoke(self, ref: str, *, by: str, comment: str = "", every_version: bool = False) -> list[Flow]:
        """Stop a version for good: here it is not routed to, exported, verified or run. Copies cannot know."""
        with self._store.write() as session:
            history = find_history(session, flow_name(ref) if every_version else ref)
            named = history.versions if every_version else (version_in(history, ref),)
            if not (flows := [flow for flow in named if flow.version not in history.revoked]):
                what = f"Every version of `{history.name}`" if every_version else named[0].ref
                raise RefusedError(f"{what} is already revoked.", "Nothing was changed.")
            for flow in flows:
                _record(session, flow, self._turn("revoked", flow, by, comment))
        return flows

    def _turn(self, action: Action, flow: Flow, by: str, comment: str) -> Turn:
        return Turn(version=flow.version, event=self._event(action, by, flow, comment))


def _record(session: Session, flow: Flow, turn: Turn) -> None:
    session.add_turn(flow.name, turn)
    event = turn.event
    session.ledger.append(ENTRIES[event.action], flow.name, event.by, {"version": turn.version, **dict(event)})
