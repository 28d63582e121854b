"""The reads and writes of one transaction. They return records, never a connection."""

from planner_core.store.cases import Cases
from planner_core.store.catalogs import Catalogs
from planner_core.store.drafts import Drafts
from planner_core.store.flows import Flows
from planner_core.store.ledger import Ledger
from planner_core.store.policies import Policies
from planner_core.store.reviews import Reviews
from planner_core.store.sketches import Sketches
from planner_core.store.telemetry import Measures
from planner_core.store.verifying import Checks


class Session(Cases, Catalogs, Checks, Drafts, Flows, Measures, Policies, Reviews, Sketches):
    @property
    def ledger(self) -> Ledger:
        return Ledger(self._connection, self._tenants)
