"""Recording what a person does to a review or a flow."""

from datetime import UTC, datetime

from planner_core.errors import InputError
from planner_core.flows import Definition, Event
from planner_core.flows.events import MAX_COMMENT, Action
from planner_core.masking import masked
from planner_core.store.ledger import Kind
from planner_core.values import is_unicode
from planner_core.workspace.base import Base, Roles

ENTRIES: dict[Action, Kind] = {
    "submitted": "SUBMITTED",
    "withdrawn": "WITHDRAWN",
    "commented": "COMMENT",
    "approved": "APPROVED",
    "changes requested": "CHANGES_REQUESTED",
    "rejected": "REJECTED",
    "rolled back": "ROLLED_BACK",
    "revoked": "REVOKED",
}

ROLES: dict[Action, Roles] = {
    "submitted": "author",
    "withdrawn": "author",
    "commented": ("author", "reviewer"),
    "approved": "reviewer",
    "changes requested": "reviewer",
    "rejected": "reviewer",
    "rolled back": "reviewer",
    # It only stops things, so it stays open to whoever has the folder when the login provider is down.
    "revoked": ("reviewer", "admin"),
}


class Acting(Base):
    def may_do(self, action: Action, tenant: str) -> bool:
        return self.may(ROLES[action], tenant)

    def _event(self, action: Action, by: str, on: Definition, comment: str) -> Event:
        """Refused unless the person may do that. Call it under the write lock, so that times keep their order."""
        return Event(
            action=action,
            by=self._actor(by, ROLES[action], on.tenant),
            identity="verified" if self.person else "unverified",
            at=datetime.now(UTC),
            revision=on.revision,
            comment=storable(comment),
        )


def storable(comment: str) -> str:
    if len(comment) > MAX_COMMENT or not is_unicode(comment):
        raise InputError("The comment cannot be stored.", f"Write up to {MAX_COMMENT:,} characters, as UTF-8.")
    return masked(comment).strip()
