"""What people add to an imported capability. It is kept apart from the source, so it outlives the next import."""

from collections.abc import Iterator
from typing import Self

from planner_core.catalog.capability import Capability, Effect
from planner_core.catalog.credentials import is_surely_credential
from planner_core.catalog.fields import altered, by_path, overlaid
from planner_core.catalog.native import capability_from
from planner_core.errors import InputError, suggest
from planner_core.language import Field, shape_of
from planner_core.records import Record
from planner_core.values import Value

SIDES = ("inputs", "outputs")
MAX_SAMPLE_FIELDS = 1000


class Annotation(Record):
    """None, or nothing listed, leaves what the source says."""

    description: str | None = None
    effect: Effect | None = None
    idempotent: bool | None = None
    tenants: tuple[str, ...] | None = None
    examples: tuple[str, ...] | None = None
    inputs: tuple[Field, ...] = ()
    outputs: tuple[Field, ...] = ()
    """Laid over the source's own."""
    units: dict[str, str] = {}  # noqa: RUF012
    """By a path such as `outputs.items.price`. Without `inputs.` or `outputs.`, it is for both."""
    required: dict[str, bool] = {}  # noqa: RUF012
    hidden: dict[str, bool] = {}  # noqa: RUF012
    """Inputs that the handler supplies, which no planner sees."""

    def then(self, later: Annotation) -> Self:
        update = {key: value for key, value in later if value is not None}
        update |= {side: overlaid(getattr(self, side), getattr(later, side)) for side in SIDES}
        for key in ("units", "required", "hidden"):
            # The newest comes last, so that `amount` overrides an earlier `inputs.amount`.
            earlier = {path: value for path, value in getattr(self, key).items() if path not in update[key]}
            update[key] = earlier | update[key]
        return self.model_copy(update=update)

    def applied(self, capability: Capability) -> Capability:
        sides = self._sides(capability)
        for path, unit in self.units.items():
            for side, rest in _meant(path):
                sides[side] = altered(sides[side], rest, {"unit": unit.strip()})
        for path, required in self.required.items():
            sides["inputs"] = altered(sides["inputs"], path, {"required": required})
        for path in filter(self.hidden.get, self.hidden):
            sides["inputs"] = altered(sides["inputs"], path, None)
        stated = {key: value for key, value in self if value is not None and key in Capability.model_fields}
        return capability.model_copy(update=stated | sides)

    def strays(self, capability: Capability) -> Iterator[InputError]:
        """For each field that is named here and that the capability does not have."""
        if not (self.units or self.required or self.hidden):
            return
        known = {side: dict(by_path(fields)) for side, fields in self._sides(capability).items()}
        for path in self.units:
            if not any(rest in known[side] for side, rest in _meant(path)):
                fix = suggest(path, known["inputs"] | known["outputs"], "An output is declared before it has a unit.")
                yield InputError(f"`{capability.id}` has no input or output `{path}`.", fix)
        for path in self.required | self.hidden:
            if path not in known["inputs"]:
                yield InputError(f"`{capability.id}` has no input `{path}`.", suggest(path, known["inputs"]))

    def check(self, capability: Capability) -> None:
        """As strictly as a catalog file is checked."""
        if stray := next(self.strays(capability), None):
            raise stray
        for path, field in by_path(self.inputs):
            if is_surely_credential(field):
                raise InputError(f"`{path}` is a credential, so it cannot be an input.", "Have the handler supply it.")
        stated = self.model_dump(include=set(Capability.model_fields), exclude_defaults=True)
        capability_from({"id": capability.id, **stated}, f"`{capability.id}`")

    def _sides(self, capability: Capability) -> dict[str, tuple[Field, ...]]:
        return {side: overlaid(getattr(capability, side), getattr(self, side)) for side in SIDES}


def _meant(path: str) -> list[tuple[str, str]]:
    side, _, rest = path.partition(".")
    return [(one, path) for one in SIDES] + ([(side, rest)] if side in SIDES and rest else [])


def outputs_of(sample: Value) -> tuple[Field, ...]:
    """The names and types in one real response, and none of its values."""
    shape = shape_of(sample).widened().named("result")
    outputs = shape.fields if shape.type == "object" else () if sample is None else (shape,)
    if not 0 < sum(1 for _ in by_path(outputs)) <= MAX_SAMPLE_FIELDS:
        raise InputError(
            f"The sample has no fields, more than {MAX_SAMPLE_FIELDS:,}, or keys that are values such as ids.",
            "Give one ordinary response, or declare the outputs by hand.",
        )
    return outputs
