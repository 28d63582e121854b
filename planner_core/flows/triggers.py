"""The requests that a flow answers."""

from planner_core.records import Record


class Trigger(Record):
    """A request that the flow answers."""

    wording: str
