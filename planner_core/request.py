"""What a person asks for: the goal as typed, named values and a tenant."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from planner_core.errors import InputError
from planner_core.hashing import canonical, digest
from planner_core.language import Shape, shape_of
from planner_core.masking import masked
from planner_core.values import is_unicode, to_value

DEFAULT_TENANT = "default"
MAX_GOAL = 10_000
MAX_CONTEXT = 1_000_000


@dataclass(frozen=True)
class Request:
    goal: str
    """As typed, but for keys and card numbers, which are masked here so that nothing can send or store them."""
    context: Mapping[str, object] = field(default_factory=dict, repr=False)
    tenant: str = DEFAULT_TENANT

    def __post_init__(self) -> None:
        if not isinstance(self.goal, str):
            raise InputError("The request is not text.", "Describe in words what should happen.")
        if len(self.goal) > MAX_GOAL:
            raise InputError(
                f"The request has {len(self.goal):,} characters, and the limit is {MAX_GOAL:,}.",
                "Keep only the instructions, or split it into several flows.",
            )
        if not any(map(str.isalnum, self.goal)):
            raise InputError("The request is empty.", "Describe in words what should happen.")
        tenant_name(self.tenant)
        if not is_unicode(self.goal):
            raise InputError("The request holds bytes that are not text.", "Send it as UTF-8.")
        context_shapes(self.context)
        object.__setattr__(self, "goal", masked(unicodedata.normalize("NFC", self.goal)))

    @property
    def context_ref(self) -> str:
        return digest(self.context)

    @property
    def shapes(self) -> dict[str, Shape]:
        """The names and types of the context: all of it that may be stored or sent."""
        return context_shapes(self.context)


def tenant_name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable():
        raise InputError("The tenant's name is blank, or holds stray characters.", "Type it as the catalog has it.")
    return name


def context_shapes(context: object) -> dict[str, Shape]:
    values = to_value(context)
    if not isinstance(values, dict) or (
        isinstance(context, Mapping) and not all(isinstance(name, str) for name in context)
    ):
        raise InputError("The context is not a set of named values.", 'Write it like {"region": "EU"}.')
    text = canonical(values)
    if len(text) > MAX_CONTEXT:
        raise InputError(
            f"The context is over {MAX_CONTEXT:,} characters.", "Pass only the values that the flow needs."
        )
    if not is_unicode(text):
        raise InputError("The context holds bytes that are not text.", "Send it as UTF-8.")
    return {name: shape_of(value) for name, value in values.items()}
