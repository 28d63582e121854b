"""Running flows on Temporal. Its library is an extra, and loads only when a server is used."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from planner_core.errors import InputError
from planner_core.flows import Flow
from planner_core.runtime.course import Limits
from planner_core.runtime.engine import Engine
from planner_core.runtime.handlers import Handlers, HandlerSource
from planner_core.runtime.shelf import Key, trusted

if TYPE_CHECKING:
    from temporalio.client import Client

ADDRESS = "127.0.0.1:7233"
QUEUE = "plandesk"


@dataclass(frozen=True)
class Temporal:
    """A server and a task queue. The namespace, TLS and API key come from Temporal's own variables and profile."""

    address: str = ADDRESS
    queue: str = QUEUE
    heartbeat: float = 10
    """Seconds of silence after which a worker counts as lost."""
    patience: float = 10
    """Seconds to wait for the server, and for a worker to appear."""

    def __post_init__(self) -> None:
        if not find_spec("temporalio"):
            raise InputError("Temporal's library is not installed.", "Install `plandesk[temporal]`.")
        if not (self.address.strip() and self.queue.strip()):
            raise InputError("Temporal's address or queue is blank.", f"The usual ones are {ADDRESS} and `{QUEUE}`.")

    async def connect(self) -> Client:
        from planner_core.runtime.temporal.client import connect

        return await connect(self)

    def engine(self, limits: Limits) -> Engine:
        from planner_core.runtime.temporal.client import OnTemporal

        return OnTemporal(self, limits)

    async def serve(
        self,
        *,
        key: Key,
        handlers: HandlerSource = None,
        admit: Callable[[Flow], None] = lambda flow: None,
        ready: Callable[[], None] = lambda: None,
    ) -> None:
        """Is a worker, until it is cancelled. It runs only flows that `key` has signed, and that `admit` lets by."""
        from planner_core.runtime.temporal.worker import Activities, serve

        activities = Activities(trusted(key), Handlers(handlers), admit)
        await serve(await self.connect(), self, activities, ready)
