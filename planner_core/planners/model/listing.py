"""Capabilities as the model reads them: one line each, with nothing said twice."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from planner_core.catalog import Capability
from planner_core.language import Field, Shape, show_name, show_value
from planner_core.planners.model.tokens import estimate
from planner_core.values import Scalar

LEGEND = """\
Capabilities, as `id(inputs) -> outputs # effect: description`. A field is a string unless typed. `name?` is \
optional, `type?` may be null, and A|B are texts to choose from: quote them."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\w+|[^\w\s.,;:'()]")
# No word that negates, orders or measures is here.
_FILLER = set(_WORD.findall("the a an of for to in s is be it that which who whether indicate name number text"))
_IMPLIED = {"email": "address", "at": "time", "url": "link", "id": "identifier", "success": "successful"}
_MOST_CHOICES = 12
_BARE = re.compile(r"(?!(?:true|false|null)$)[A-Za-z]\w*")


@dataclass
class Listing:
    room: int
    """The tokens that are left."""
    lines: dict[str, str] = field(default_factory=dict)
    """By capability id."""
    most: int | None = None
    """The tokens past which a capability is written more briefly, so that one large schema crowds out no others."""
    _records: dict[tuple[Field, ...], str] = field(default_factory=dict)
    _remarks: dict[str, str] = field(default_factory=dict)

    def add(self, capability: Capability) -> bool:
        """Whether it fitted."""
        for form in _briefer(capability):
            writer = _Writer(form, dict(self._records), dict(self._remarks))
            cost = estimate(line := writer.line()) + 1
            if self.most is None or cost <= self.most:
                break
        if cost > self.room:
            return False
        self.lines[capability.id], self.room = line, self.room - cost
        self._records, self._remarks = writer.records, writer.remarks
        return True


def _briefer(capability: Capability) -> Iterator[Capability]:
    """Whole, then with ever less of its fields. Their names, types and units always stay at the top level."""
    yield capability
    for depth in (2, 1, 0):
        inputs = tuple(_cut(one, max(depth, one.required), described=one.required) for one in capability.inputs)
        yield capability.model_copy(
            update={"inputs": inputs, "outputs": tuple(_cut(one, depth) for one in capability.outputs)}
        )


def _cut[AnyShape: Shape](shape: AnyShape, depth: int, *, described: bool = False) -> AnyShape:
    update = {
        "description": shape.description * described,
        "enum": shape.enum if len(shape.enum) <= _MOST_CHOICES else (),
        "fields": tuple(_cut(one, depth - 1) for one in shape.fields) if depth else (),
        "items": shape.items and _cut(shape.items, depth),
    }
    return shape.model_copy(update=update)


@dataclass
class _Writer:
    capability: Capability
    records: dict[tuple[Field, ...], str]
    """Where each kind of object was spelled out."""
    remarks: dict[str, str]
    """What was last said of a field of each name."""

    def line(self) -> str:
        own, name = self.capability, show_name(self.capability.id)
        said = _words(f"{own.id} {own.description}")
        takes = self._fields(own.inputs, name, said, given=True)
        gives = self._fields(own.outputs, name, said, given=False)
        effect = "" if own.effect == "unknown" else f"{own.effect}: "
        about = f"{effect}{flat(own.description).rstrip('.')}".rstrip(": ")
        return f"{name}({takes})" + f" -> {gives}" * bool(gives) + f" # {about}" * bool(about)

    def _fields(self, fields: Iterable[Field], place: str, said: set[str], *, given: bool) -> str:
        """`given` is set for inputs, where it matters which may be left out."""
        return ", ".join(self._field(one, place, said | _named(one), given=given) for one in fields)

    def _field(self, one: Field, place: str, said: set[str], *, given: bool) -> str:
        name = show_name(one.name)
        kind = self._kind(one, f"{place}.{name}", said, given=given)
        remark, last = _remark(one, said), self.remarks.get(name)
        self.remarks[name] = remark
        # A number keeps its remark every time: that is where its unit is.
        remark = "" if remark == last and kind == "string" and not one.unit else remark
        return name + "?" * (given and not one.required) + f": {kind}" * (kind != "string") + remark

    def _kind(self, shape: Shape, place: str, said: set[str], *, given: bool) -> str:
        if shape.enum:
            text = "|".join(map(_choice, shape.enum))
        elif shape.items:
            text = f"[{self._kind(shape.items, f'{place}[0]', said, given=given)}{_remark(shape.items, said)}]"
        elif shape.fields:
            text = self._record(shape.fields, place, said, given=given)
        else:
            text = shape.type
        return text + "?" * shape.nullable

    def _record(self, fields: tuple[Field, ...], place: str, said: set[str], *, given: bool) -> str:
        known = max((other for other in self.records if fields[: len(other)] == other), key=len, default=())
        base = [f"...{self.records[known]}"] if known else []
        rest = self._fields(fields[len(known) :], place, said, given=given)
        # An output does not show which of its fields are optional, so it cannot stand for an input that has any.
        if len(fields) > 2 and (given or all(one.required for one in fields)):
            self.records.setdefault(fields, place)
        return f"{{{', '.join(filter(None, [*base, rest]))}}}"


def _remark(shape: Shape, said: set[str]) -> str:
    """What the description adds to the words around it, and the unit that tells dollars from cents."""
    unit = _words(shape.unit)
    clauses = re.split(r"(?<=[;,])\s(?=e\.g\.)", flat(shape.description).rstrip("."), maxsplit=1)
    kept = " ".join(clause for clause in clauses if _words(clause) - said - unit - _FILLER).rstrip(",;")
    kept = re.sub(r"(?:^|(?<= ))[Tt]he (?=[a-z])", "", kept)
    remark = "; ".join(filter(None, [kept, "" if unit <= _words(kept) else flat(shape.unit)]))
    return f" ({remark})" if remark else ""


def _named(one: Field) -> set[str]:
    words = _words(one.name)
    return words | {_IMPLIED[word] for word in words & _IMPLIED.keys()}


def _words(text: str) -> set[str]:
    words = map(str.lower, _WORD.findall(text.replace("_", " ")))
    return {word.removesuffix("s") if len(word) > 2 else word for word in words}


def _choice(value: Scalar) -> str:
    return value if isinstance(value, str) and _BARE.fullmatch(value) else show_value(value)


def flat(text: str) -> str:
    """On one line, a description cannot pass for another capability or another section."""
    return " ".join(text.split())
