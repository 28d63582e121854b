"""Changing the workspace's catalog."""

from __future__ import annotations

from pathlib import Path

from planner_core.catalog import Catalog, read_catalog
from planner_core.workspace.base import sample_catalog
from planner_core.workspace.sources import Sources


class Cataloguing(Sources):
    @property
    def previous_catalog(self) -> Catalog | None:
        """The one that the last import replaced. Importing it undoes that import."""
        with self._store.read() as session:
            return (session.catalog(1) or sample_catalog()) if session.catalog() else None

    def import_catalog(self, catalog: Catalog | str | Path, *, by: str | None = None) -> Catalog:
        """Make it the workspace's catalog. Earlier ones stay stored."""
        catalog = catalog if isinstance(catalog, Catalog) else read_catalog(Path(catalog))
        about = {"version": catalog.version, "capabilities": len(catalog.capabilities), "hash": catalog.fingerprint}
        with self._store.write() as session:
            session.set_catalog(catalog)
            session.ledger.append("CATALOG", "catalog", self._maybe_actor(by, "admin"), about)
        return catalog
