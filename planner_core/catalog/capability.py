"""Capabilities and the catalog that holds them. Data only: handlers are passed to the runner."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Literal

from planner_core.catalog.packing import pack, unpack
from planner_core.display import Displayed
from planner_core.hashing import digest
from planner_core.language import Field, Shape
from planner_core.records import Record

Effect = Literal["read", "write", "irreversible", "unknown"]


class Capability(Record):
    id: str
    description: str = ""
    effect: Effect = "unknown"
    inputs: tuple[Field, ...] = ()
    outputs: tuple[Field, ...] = ()
    tenants: tuple[str, ...] = ()
    """Who may use it. Empty means every tenant."""
    idempotent: bool = False
    examples: tuple[str, ...] = ()
    """Phrases with which people ask for it."""

    @property
    def takes(self) -> Shape:
        return Shape(type="object", fields=self.inputs)

    @property
    def gives(self) -> Shape:
        return Shape(type="object", fields=self.outputs)

    @property
    def recalled(self) -> Shape:
        """What a policy can read of an earlier call. An output hides an input of its name."""
        return Shape(type="object", fields=self.outputs + self.inputs)

    @property
    def may_be_irreversible(self) -> bool:
        return self.effect in ("irreversible", "unknown")

    def serves(self, tenant: str) -> bool:
        return not self.tenants or tenant in self.tenants


class Example(Record):
    """A request that shows what a catalog can do."""

    title: str
    goal: str
    context: dict[str, Any] = {}  # noqa: RUF012


class Catalog(Record, Displayed):
    version: str = "1.0.0"
    capabilities: tuple[Capability, ...]
    requests: tuple[Example, ...] = ()

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @cached_property
    def by_id(self) -> dict[str, Capability]:
        return {capability.id: capability for capability in self.capabilities}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the capabilities, which changes with them even if the version does not."""
        return digest(self.packed)

    @cached_property
    def packed(self) -> str:
        return pack(self.capabilities)

    @classmethod
    def unpacked(cls, packed: str, version: str = "1.0.0", requests: Iterable[Example] = ()) -> Catalog:
        capabilities = tuple(Capability(**row) for row in unpack(packed))
        catalog = cls(version=version, capabilities=capabilities, requests=tuple(requests))
        vars(catalog)["packed"] = packed
        return catalog

    @property
    def document(self) -> dict[str, Any]:
        """As a native file holds it."""
        capabilities = [
            {"id": one.id, "description": "", "effect": one.effect, "inputs": [], "outputs": []}
            | one.model_dump(exclude_defaults=True)
            for one in self.capabilities
        ]
        return {"version": self.version, "capabilities": capabilities}

    @property
    def tenants(self) -> list[str]:
        return sorted({tenant for capability in self.capabilities for tenant in capability.tenants})

    def for_tenant(self, tenant: str) -> Catalog:
        """What this tenant may use, which is all that a planner is shown."""
        return self.only(lambda capability: capability.serves(tenant))

    def only(self, wanted: Callable[[Capability], bool]) -> Catalog:
        own = tuple(filter(wanted, self.capabilities))
        return self if len(own) == len(self.capabilities) else Catalog(version=self.version, capabilities=own)
