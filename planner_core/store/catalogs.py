"""Stored catalogs."""

from __future__ import annotations

from planner_core.catalog import Catalog
from planner_core.hashing import canonical
from planner_core.store.tables import Tables


class Catalogs(Tables):
    def set_catalog(self, catalog: Catalog) -> None:
        body = canonical(catalog.model_dump(exclude_defaults=True))
        self._connection.execute("INSERT INTO catalogs SELECT count(*) + 1, ? FROM catalogs", [body])

    def catalog(self, imports_ago: int = 0) -> Catalog | None:
        return next(iter(self._records(Catalog, "catalogs ORDER BY seq DESC LIMIT 1 OFFSET ?", imports_ago)), None)
