"""Stored flows, and which version of each is live."""

from collections import defaultdict

from planner_core.errors import WorkspaceError
from planner_core.flows import Event, Flow
from planner_core.flows.history import History, Turn
from planner_core.flows.names import folded
from planner_core.hashing import canonical
from planner_core.store.ledger import stamp
from planner_core.store.tables import decoded
from planner_core.store.triggers import Triggers


class Flows(Triggers):
    def add_flow(self, flow: Flow, approval: Event) -> None:
        """It becomes the live version."""
        self._insert(
            "INSERT INTO flows",
            key=folded(flow.name),
            version=flow.version,
            tenant=flow.tenant,
            time=stamp(approval.at),
            live=False,
            body=canonical(flow.document),
        )
        self.add_triggers(flow)
        self.add_turn(flow.name, Turn(version=flow.version, event=approval))

    def add_turn(self, name: str, turn: Turn) -> None:
        """The only writer of `live`, which repeats for queries what `History` works out from the turns."""
        key = folded(name)
        self._connection.execute("INSERT INTO turns SELECT count(*), ?, ? FROM turns", [key, turn.to_json()])
        live = "live AND version != ?" if turn.event.action == "revoked" else "version = ?"
        self._connection.execute(f"UPDATE flows SET live = ({live}) WHERE key = ?", [turn.version, key])

    def history(self, name: str) -> History | None:
        return next(iter(self._histories("key = ?", folded(name))), None)

    def histories(self, *, stopped: bool = False) -> list[History]:
        """Of every flow by name, or only of those that have no live version."""
        return self._histories("key NOT IN (SELECT key FROM flows WHERE live)" if stopped else "true")

    def _histories(self, where: str, *parameters: object) -> list[History]:
        versions, turns = defaultdict(list), defaultdict(list)
        for key, body in self._select(f"SELECT key, body FROM flows WHERE {where} ORDER BY key, version", *parameters):
            versions[key].append(decoded(Flow, body))
        for key, body in self._select(f"SELECT key, body FROM turns WHERE {where} ORDER BY seq", *parameters):
            turns[key].append(decoded(Turn, body))
        if lost := next((flows[0].name for key, flows in versions.items() if not _tally(flows, turns[key])), None):
            raise WorkspaceError(f"The stored history of `{lost}` is damaged.", "Restore the workspace from a back-up.")
        return [History(tuple(flows), tuple(turns[key])) for key, flows in versions.items()]

    def newest_flow(self) -> Flow | None:
        """Live or not."""
        return next(iter(self._records(Flow, "flows ORDER BY time DESC LIMIT 1")), None)

    def versions(self, name: str) -> list[Flow]:
        """Oldest first."""
        return self._records(Flow, "flows WHERE key = ? ORDER BY version", folded(name))

    def live_flows(self, tenant: str | None = None, limit: int | None = None) -> list[Flow]:
        """Newest first."""
        return self._records(
            Flow, "flows WHERE live AND ($1 IS NULL OR tenant = $1) ORDER BY time DESC LIMIT $2", tenant, limit
        )


def _tally(versions: list[Flow], turns: list[Turn]) -> bool:
    return [flow.version for flow in versions] == [turn.version for turn in turns if turn.event.action == "approved"]
