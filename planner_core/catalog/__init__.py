"""What can be done: capabilities, and the readers that make a catalog of them."""

from planner_core.catalog.capability import Capability, Catalog, Effect, Example
from planner_core.catalog.functions import capability, catalog_of, handlers_of
from planner_core.catalog.hints import Omittable, Unit
from planner_core.catalog.native import catalog_from
from planner_core.catalog.sources import load_module, parse_catalog, read_catalog

__all__ = [
    "Capability",
    "Catalog",
    "Effect",
    "Example",
    "Omittable",
    "Unit",
    "capability",
    "catalog_from",
    "catalog_of",
    "handlers_of",
    "load_module",
    "parse_catalog",
    "read_catalog",
]
