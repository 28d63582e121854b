"""How one catalog differs from another, and the semantic version that follows from it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from planner_core.catalog.capability import Capability, Catalog
from planner_core.catalog.imported import some
from planner_core.catalog.units import same_unit
from planner_core.hashing import canonical
from planner_core.language import Field, Shape
from planner_core.records import Record

type Level = Literal["major", "minor", "patch"]
LEVELS: tuple[Level, ...] = ("major", "minor", "patch")


class CatalogChange(Record):
    """`major` can break a plan or alter its meaning, `minor` adds to what plans can do, and `patch` is wording."""

    capability: str
    kind: Literal["added", "removed", "changed"] = "changed"
    level: Level
    message: str


def changes(old: Catalog, new: Catalog) -> list[CatalogChange]:
    """Gravest first."""
    found = []
    for id in old.by_id | new.by_id:
        if id not in new.by_id:
            found.append(CatalogChange(capability=id, kind="removed", level="major", message=f"`{id}` is removed."))
        elif id not in old.by_id:
            found.append(CatalogChange(capability=id, kind="added", level="minor", message=f"`{id}` is added."))
        elif (was := old.by_id[id]) is not (now := new.by_id[id]) and was != now:
            told = [*differences(was, now), *_access(was, now)] or [("patch", f"`{id}` is worded differently.")]
            found += (CatalogChange(capability=id, level=level, message=message) for level, message in told)
    return sorted(found, key=lambda change: (LEVELS.index(change.level), change.kind == "changed"))


def level_of(found: Iterable[CatalogChange]) -> Level | None:
    return min((change.level for change in found), key=LEVELS.index, default=None)


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.partition("-")[0].partition("+")[0].split(".")))


def next_version(version: str, level: Level) -> str:
    at, old = LEVELS.index(level), numbers(version)
    return ".".join(map(str, [*old[:at], old[at] + 1, 0, 0][:3]))


def differences(old: Capability, new: Capability) -> Iterator[tuple[Level, str]]:
    """In what it does, takes and gives. Wording and order do not count."""
    if new.effect != old.effect:
        level: Level = "minor" if old.effect == "unknown" else "major"
        yield level, f"The effect of `{old.id}` is now {new.effect}, not {old.effect}."
    if old.idempotent and not new.idempotent:
        yield "major", f"`{old.id}` is no longer safe to retry."
    yield from _fields(old.id, "input", old.inputs, new.inputs, "")
    yield from _fields(old.id, "output", old.outputs, new.outputs, "")


def _access(old: Capability, new: Capability) -> Iterator[tuple[Level, str]]:
    if new.idempotent and not old.idempotent:
        yield "minor", f"`{old.id}` is now safe to retry."
    if set(old.tenants) != set(new.tenants):
        narrower = new.tenants and (not old.tenants or set(old.tenants) - set(new.tenants))
        who = f"only for {some(new.tenants)}" if new.tenants else "for every tenant"
        yield "major" if narrower else "minor", f"`{old.id}` is now {who}."


def _fields(id: str, side: str, old: Sequence[Field], new: Sequence[Field], above: str) -> Iterator[tuple[Level, str]]:
    was, now = ({field.name: field for field in fields} for fields in (old, new))
    verb = "takes" if side == "input" else "gives"
    for name in was | now:
        path = above + name
        if name not in now:
            yield "major", f"`{id}` no longer {verb} `{path}`."
        elif name not in was:
            needed = side == "input" and now[name].required
            yield "major" if needed else "minor", f"`{id}` now {'needs' if needed else verb} `{path}`."
        elif was[name] != now[name]:
            if (required := now[name].required) != was[name].required:
                level: Level = "major" if required == (side == "input") else "minor"
                yield level, f"The {side} `{path}` of `{id}` is now {'required' if required else 'optional'}."
            yield from _shape(id, side, was[name], now[name], path)


def _shape(id: str, side: str, old: Shape, new: Shape, path: str) -> Iterator[tuple[Level, str]]:
    def level(wider: bool) -> Level:
        """An input may come to take more, and an output to give less."""
        return "minor" if wider == (side == "input") else "major"

    subject = f"The {side} `{path}` of `{id}`"
    if old.type != new.type:
        related = new.admits(old.type) or old.admits(new.type)
        wider = new.type == "any" or (new.type, old.type) == ("number", "integer")
        yield level(wider) if related else "major", f"{subject} is now {new.noun}, not {old.noun}."
    if not (old.items and new.items) and not same_unit(old.unit, new.unit):
        told = (
            f"is now in {new.unit}" + f", not {old.unit}" * bool(old.unit)
            if new.unit
            else f"is no longer in {old.unit}"
        )
        yield "major" if old.unit else "minor", f"{subject} {told}."
    if old.nullable != new.nullable:
        yield level(new.nullable), f"{subject} can {'now' if new.nullable else 'no longer'} be empty (null)."
    was, now = ({canonical(choice): str(choice) for choice in shape.enum} for shape in (old, new))
    if bool(was) != bool(now):
        told = f"is now one of {some(now.values())}" if now else "is no longer limited to its choices"
        yield level(not now), f"{subject} {told}."
    else:
        for wider, these, those in ((False, was, now), (True, now, was)):
            if only := [text for key, text in these.items() if key not in those]:
                yield level(wider), f"{subject} can {'now' if wider else 'no longer'} be {some(only)}."
    yield from _fields(id, side, old.fields, new.fields, f"{path}.")
    if old.part(0) != new.part(0) and old.type == new.type:
        yield from _shape(id, side, old.at([0]), new.at([0]), f"{path}[]")
