"""A workspace's folder, settings, catalog and records."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from os.path import realpath
from pathlib import Path
from typing import Literal

from planner_core.catalog import Catalog, catalog_of, read_catalog
from planner_core.flows.names import person
from planner_core.plan import Policy
from planner_core.planners import Planner
from planner_core.planners.selector import Selector, least_risk
from planner_core.settings import SETTINGS_FILE, Settings, workspace_folder
from planner_core.store import Session, Store
from planner_core.store.database import KEY_FILE

Role = Literal["author", "reviewer", "admin"]

SAMPLES = "sample_capabilities"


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

    @property
    def catalog(self) -> Catalog:
        """The one that was given, else the last that was imported, else the samples."""
        if self.given_catalog:
            return self.given_catalog
        with self._store.read() as session:
            return self._catalog_in(session)

    def _catalog_in(self, session: Session) -> Catalog:
        return self.given_catalog or session.catalog() or sample_catalog()

    @property
    def policies(self) -> tuple[Policy, ...]:
        with self._store.read() as session:
            return session.policies()

    def _actor(self, by: str, role: Role, tenant: str | None = None) -> str:
        """The name to record for someone who acts in `role`."""
        return person(by)

    def _maybe_actor(self, by: str | None, role: Role, tenant: str | None = None) -> str | None:
        return self._actor(by, role, tenant) if by else None

    def owns(self, path: Path) -> bool:
        """Whether writing to `path` would destroy part of the workspace."""
        own = (self._store.path.name, f"{self._store.path.name}.wal", KEY_FILE, SETTINGS_FILE)
        return realpath(path) in {realpath(self.folder / name) for name in own}


@cache
def sample_catalog() -> Catalog:
    """Read by name, as any user's module is: the library does not depend on the samples."""
    return catalog_of(import_module(SAMPLES))
