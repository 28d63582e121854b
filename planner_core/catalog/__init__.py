"""What can be done: capabilities, and the readers that make a catalog of them."""

from planner_core.catalog.capability import Capability, Catalog, Effect, Example

__all__ = ["Capability", "Catalog", "Effect", "Example"]
