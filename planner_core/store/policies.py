"""The workspace's policies. Every earlier set stays stored."""

from collections.abc import Sequence

from planner_core.plan import Policy
from planner_core.records import Record
from planner_core.store.tables import Tables


class _PolicySet(Record):
    policies: tuple[Policy, ...]


class Policies(Tables):
    def set_policies(self, policies: Sequence[Policy]) -> None:
        body = _PolicySet(policies=tuple(policies)).to_json()
        self._connection.execute("INSERT INTO policies SELECT count(*) + 1, ? FROM policies", [body])

    def policies(self) -> tuple[Policy, ...]:
        return next((found.policies for found in self._records(_PolicySet, "policies ORDER BY seq DESC LIMIT 1")), ())
