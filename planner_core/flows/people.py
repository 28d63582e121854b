"""A person whom the login provider vouched for, and what the settings let them do."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import time

from planner_core.errors import RefusedError
from planner_core.flows.names import person
from planner_core.settings import EVERY_TENANT, Grant, Login, Role

_ASK = "Ask whoever runs Plandesk to add that under [login] in settings.toml."


@dataclass(frozen=True)
class Person:
    name: str
    grants: tuple[Grant, ...]

    @classmethod
    def of(cls, claims: Mapping[str, object], login: Login) -> Person:
        """`claims` are those of an ID token whose signature the caller has checked."""
        name, issued, groups = claims.get(login.name_claim), claims.get("iat"), claims.get(login.groups_claim)
        if not isinstance(issued, int | float) or time() - issued > login.hours * 3600:
            raise RefusedError("Your login has expired.", "Sign in again.")
        # A name that only looks like another's must not get their roles.
        if not isinstance(name, str) or person(name) != name:
            raise RefusedError(
                f"The login provider gave no usable `{login.name_claim}` for you.",
                "Ask whoever runs Plandesk to check `name_claim` and `scope`.",
            )
        if login.name_claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise RefusedError(
                f"The login provider has not confirmed that {name} is your address.",
                "Confirm it there. If the provider never does, whoever runs Plandesk must set `name_claim`.",
            )
        groups = groups if isinstance(groups, list) else [groups]
        grants = [grant for listed, grant in login.people.items() if listed.lower() == name.lower()]
        grants += [grant for group, grant in login.groups.items() if group in groups]
        if not grants:
            raise RefusedError(f"{name} has no access to this workspace.", _ASK)
        return cls(name, tuple(grants))

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(dict.fromkeys(role for grant in self.grants for role in grant.roles))

    @property
    def tenants(self) -> tuple[str, ...] | None:
        """Whose records they may read. None is every tenant's."""
        named = tuple(dict.fromkeys(tenant for grant in self.grants for tenant in grant.tenants))
        return None if EVERY_TENANT in named else named

    def refusal(self, roles: tuple[Role, ...], tenant: str | None) -> RefusedError | None:
        """Why they may act in none of `roles`. A role holds only for the tenants that it was granted with."""
        here = [grant for grant in self.grants if tenant is None or {tenant, EVERY_TENANT} & {*grant.tenants}]
        if not here:
            return RefusedError(f"{self.name} has no access to the tenant `{tenant}`.", _ASK)
        if roles and not any(role in grant.roles for grant in here for role in roles):
            where = f" for the tenant `{tenant}`" * any(role in self.roles for role in roles)
            return RefusedError(f"{self.name} does not have the {' or '.join(roles)} role{where}.", _ASK)
        return None
