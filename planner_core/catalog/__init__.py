"""What can be done: capabilities, and the readers that make a catalog of them."""

from planner_core.catalog.capability import Capability, Catalog, Effect, Example
from planner_core.catalog.formats import parse_catalog, read_catalog
from planner_core.catalog.functions import capability, catalog_of, handlers_of, marked, typed_handler
from planner_core.catalog.hints import Omittable, Unit
from planner_core.catalog.modules import load_module
from planner_core.catalog.native import catalog_from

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
    "marked",
    "parse_catalog",
    "read_catalog",
    "typed_handler",
]
