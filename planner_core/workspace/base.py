"""A workspace's folder, settings, catalog and records."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from importlib import import_module
from os.path import realpath
from pathlib import Path
from typing import Self

from planner_core.catalog import Capability, Catalog, catalog_of, read_catalog
from planner_core.catalog.modules import SAMPLES
from planner_core.errors import InputError, RefusedError
from planner_core.flows.names import person
from planner_core.flows.people import Person
from planner_core.plan import Policy
from planner_core.planners import Planner
from planner_core.planners.selector import Selector, least_risk
from planner_core.settings import SETTINGS_FILE, Role, Settings, Team, workspace_folder
from planner_core.store import Session, Store
from planner_core.store.database import KEY_FILE, log_of

type Roles = Role | tuple[Role, ...]
"""One role, or several of which any will do. An empty tuple is anyone who may read."""


class Base:
    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        catalog: Catalog | str | Path | None = None,
        planners: Sequence[Planner] = (),
        selector: Selector = least_risk,
        settings: Settings | None = None,
    ) -> None:
        """`catalog` is used in place of the workspace's own. `planners` join the chain, and `selector` recommends."""
        self.folder = workspace_folder(folder)
        self.settings = settings or Settings.load(self.folder)
        self.given_catalog = read_catalog(Path(catalog)) if isinstance(catalog, str | Path) else catalog
        self._added_planners = tuple(planners)
        self._selector = selector
        self._store = Store(self.folder, self.settings.lock_wait)
        self.person: Person | None = None

    @property
    def catalog(self) -> Catalog:
        """The one that was given, else the last that was imported, else the samples."""
        if self.given_catalog:
            return self.given_catalog
        with self._store.read() as session:
            return self._catalog_in(session)

    def _catalog_in(self, session: Session) -> Catalog:
        return self.given_catalog or session.catalog() or sample_catalog()

    def _catalog_and_policies(self) -> tuple[Catalog, tuple[Policy, ...]]:
        with self._store.read() as session:
            return self._catalog_in(session), session.policies()

    @property
    def policies(self) -> tuple[Policy, ...]:
        with self._store.read() as session:
            return session.policies()

    @property
    def team(self) -> Team:
        """Read on each use, so that a process that stays up follows a change of roles or approvers at once."""
        return Team.load(self.folder)

    def signed_in(self, claims: Mapping[str, object]) -> Self:
        """This workspace as one verified person may use it. Whatever `by` says, they are who acts.

        `claims` are those of an ID token whose signature the caller has checked.
        """
        if not (login := self.team.login):
            raise RefusedError("This workspace has no login.", f"Set one up under [login] in {SETTINGS_FILE}.")
        view = copy(self)
        view.person = Person.of(claims, login)
        view._store = replace(self._store, tenants=view.person.tenants)
        return view

    @property
    def tenants(self) -> tuple[str, ...] | None:
        """The only tenants whose records can be read. None is all of them."""
        return self._store.tenants

    def _sees(self, capability: Capability) -> bool:
        return self.tenants is None or any(map(capability.serves, self.tenants))

    def may(self, role: Roles, tenant: str | None = None) -> bool:
        return not self.refusal(role, tenant)

    def refusal(self, role: Roles, tenant: str | None = None) -> RefusedError | None:
        """Why whoever uses this may not act in `role`."""
        roles = (role,) if isinstance(role, str) else role
        if self.person:
            return self.person.refusal(roles, tenant)
        if roles == ("reviewer",) and (login := self.team.login):
            return RefusedError(
                "This workspace has a login, so only someone who is signed in can decide.",
                f"Sign in to the app at {login.url}.",
            )
        return None

    def _actor(self, by: str, role: Roles, tenant: str | None = None) -> str:
        """The name to record for someone who acts in `role`, if they may."""
        if refusal := self.refusal(role, tenant):
            raise refusal
        return self.person.name if self.person else person(by)

    def _maybe_actor(self, by: str | None, role: Roles, tenant: str | None = None) -> str | None:
        return self._actor(by or "", role, tenant) if by or self.person else None

    def _require_folder(self) -> None:
        """For an audit, which a mistyped path must not pass."""
        if not self.folder.exists():
            raise InputError(f"There is no workspace {self.folder}.", "Check the path.")

    def owns(self, path: Path) -> bool:
        """Whether writing to `path` would destroy part of the workspace."""
        own = (self._store.path.name, log_of(self._store.path).name, KEY_FILE, SETTINGS_FILE)
        return realpath(path) in {realpath(self.folder / name) for name in own}


@cache
def sample_catalog() -> Catalog:
    return catalog_of(import_module(SAMPLES))
