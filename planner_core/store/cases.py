"""Saved cases. They are the only records that hold values which a user gave."""

from collections.abc import Sequence

from planner_core.analysis.saved import SavedCase
from planner_core.flows.names import folded
from planner_core.hashing import digest
from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables

_OF = "list_contains(?, holder) AND tenant = ?"


class Cases(Tables):
    def cases(self, holders: Sequence[str], tenant: str) -> list[SavedCase]:
        newest = "QUALIFY row_number() OVER (PARTITION BY name ORDER BY time DESC) = 1"
        return self._records(SavedCase, f"cases WHERE {_OF} {newest} ORDER BY time", list(holders), tenant)

    def add_case(self, holder: str, tenant: str, saved: SavedCase) -> str:
        """Gives its hash."""
        name, time = folded(saved.case.name), stamp(saved.at)
        self._insert("INSERT INTO cases", holder=holder, tenant=tenant, name=name, time=time, body=saved.to_json())
        return digest(saved)

    def remove_case(self, holders: Sequence[str], tenant: str, name: str) -> list[str]:
        """Gives the hashes of those that went."""
        statement = f"DELETE FROM cases WHERE {_OF} AND name = ? RETURNING sha256(body)"
        rows = self._connection.execute(statement, [list(holders), tenant, folded(name)]).fetchall()
        return [hash for (hash,) in rows]
