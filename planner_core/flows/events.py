"""What one person did to a submission or a flow, and when."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from planner_core.records import Record
from planner_core.settings import Team

type Decision = Literal["approved", "changes requested", "rejected"]
type State = Literal["submitted", "withdrawn"] | Decision
type Action = State | Literal["commented", "rolled back", "revoked"]

MAX_COMMENT = 5_000


class Event(Record):
    action: Action
    by: str
    identity: Literal["unverified", "verified"]
    """Unverified where the person only named who they were acting as."""
    at: datetime
    revision: str
    comment: str = ""


def counting(approvals: Iterable[Event], team: Team) -> tuple[Event, ...]:
    """With a login, only verified people's approvals count, even if the others were given before it was set up."""
    return tuple(event for event in approvals if event.identity == "verified" or not team.login)
