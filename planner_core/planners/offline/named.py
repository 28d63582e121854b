"""The named values that an input could take: context values, outputs and a loop's item, with their features."""

from collections.abc import Iterator
from dataclasses import replace

from planner_core.language import ListOf, Ref, Shape, Template
from planner_core.planners.offline.calls import Call, Source
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.planners.offline.spelled import lead_of
from planner_core.reading import Clause
from planner_core.reading.english import ORDINALS, Words, is_participle, listed, stem, verb_of
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import ADDRESSES, Slot, slots
from planner_core.reading.units import unit_of

ITEM = "item"
"""The name of a loop's item until the plan is written out."""

_POINTERS = listed("it them this that these those its their result results output same above")
_SPEAKER = listed("requester requestor sender user my own")


def outputs(scene: Scene, call: Call, clause: Clause) -> list[Source]:
    """What a call gives. Where the clause counts into one of its lists ("the second charge"), that item stands in."""
    found = call.profile.outputs
    for at in clause.span[:-1]:
        place, noun = ORDINALS.get(scene.reading.tokens[at].word), scene.reading.tokens[at + 1].terms
        for whole in call.profile.outputs if place is not None else ():
            if whole.shape.items and scene.meanings.best(noun, whole.name) == 1:
                others = (slot for slot in found if scene.meanings.best(noun, slot.name) < 1)
                found = (*others, *_parts(whole, (*whole.path, place or 0)))
    return [call.output(slot) for slot in found]


def items(loop: Source) -> list[Source]:
    """What each item of a list holds."""
    assert loop.slot
    parts = _parts(loop.slot, (loop.slot.label,))
    return [Source(Ref("item", ITEM, slot.path[1:]), slot=slot) for slot in parts]


def _parts(whole: Slot, path: tuple[str | int, ...]) -> Iterator[Slot]:
    item = whole.shape.items
    if item and item.fields:
        yield from slots(item.fields, path)
    else:
        yield Slot(whole.shape.model_copy(update={"type": item.type if item else "any", "items": None}), path)


def fitted_to(scene: Scene, source: Source, slot: Slot, profile: Profile) -> Source | None:
    """`source` as a value of `slot`, put into a text or a list if need be. None where it cannot be one."""
    assert source.slot
    given, wanted = source.slot.shape, slot.shape
    _, prefix = scene.form(source)
    value = scene.value_of(source)
    if wanted.enum and (
        value not in wanted.enum if value is not None else not set(given.enum or [0]) <= set(wanted.enum)
    ):
        return None
    is_its_own = source.call and source.call.only_reads and source.call.profile.thing == profile.thing != ()
    is_current = is_its_own or (slot.role > 0 and source.call and source.call.implied)
    if wanted.enum and profile.changes and is_current and {*source.slot.name} <= {*slot.name}:
        return None  # The plan that someone has now is not their new plan.
    if slot.prefix and prefix != slot.prefix and prefix in scene.index.kinds:
        return None
    if (ours := unit_of(slot)) and (theirs := unit_of(source.slot)) and ours != theirs and given.type != "string":
        return None
    strict = profile.capability.effect != "unknown"
    if strict and given.type == "string" and not wanted.enum and not _is_same_thing(scene, source, slot, profile):
        return None
    if (
        (strict or profile.has_many_options)
        and not slot.required
        and not _is_called_for(scene, source, slot, strict=strict)
    ):
        return None
    if wanted.admits(given.type):
        return source if _holds(wanted, given) else None
    if wanted.type == "string" and given.type != "boolean" and not strict:
        return replace(source, value=Template(("", ""), (source.value,)))
    if wanted.type == "array" and (_holds(wanted.items, given) if wanted.items else not strict):
        return replace(source, value=ListOf((source.value,)))
    return None


def _is_called_for(scene: Scene, source: Source, slot: Slot, *, strict: bool) -> bool:
    """Whether a named value may fill an input that can be left out. The arrears are not the new rent."""
    assert source.slot
    given = source.slot
    if not strict and source.call:
        # Only a thing's own id is passed on unasked: `charge` takes the `id` of a charge.
        is_its_id = given.path == ("id",) and scene.meanings.best(slot.name[:1], source.call.profile.wording.name) == 1
        return is_its_id or (given.name == slot.name and scene.meanings.overlap(slot.name, scene.terms[:150]) == 1)
    if slot.sort in ADDRESSES or slot.shape.enum or scene.meanings.best(given.name, slot.name) >= 0.7:
        return True
    outside = (at for at, home in enumerate(scene.reading.clause_at) if home and home.kind != "condition")
    return scene.meanings.overlap(given.name, scene.reading.terms(tuple(outside))) > 0.6


def _holds(wanted: Shape, given: Shape) -> bool:
    """Whether every value of one shape is also of the other, as far as both are declared."""
    pairs = [(wanted.items, given.items), *((field, given.field(field.name)) for field in wanted.fields)]
    complete = not given.fields or all(given.field(field.name) for field in wanted.fields if field.required)
    return (
        wanted.admits(given.type)
        and complete
        and all(_holds(ours, theirs) for ours, theirs in pairs if ours and theirs)
    )


def _is_same_thing(scene: Scene, source: Source, slot: Slot, profile: Profile) -> bool:
    """Where effects are declared, one text is not let in for another: a time for a channel, an order for a ticket."""
    assert source.slot
    given, meanings = source.slot, scene.meanings
    sort, prefix = scene.form(source)
    if profile.is_free_text(slot):
        return sort == "prose" and not source.call
    if slot.sort in ADDRESSES:
        return sort == slot.sort or (
            not sort and meanings.best(given.name, ("team", "alias", "group", *slot.thing)) == 1
        )
    if (prefix and prefix == slot.prefix) or given.label.lower() == slot.label.lower():
        return True
    if sort in ADDRESSES and source.call and slot.sort != sort:
        return False
    if slot.sort == "code" and (sort in ADDRESSES or sort in ("date", "time", "prose") or given.shape.enum):
        return False
    if given.label in scene.index.id_labels and meanings.best(given.thing, slot.about) < 0.7:
        return False  # The catalog takes it elsewhere, as the id of something else.
    theirs = given.thing or (source.call.profile.product if source.call else ())
    if slot.sort == "code":
        return not slot.thing or meanings.best(slot.thing, theirs) >= 0.7 or (not source.call and not slot.prefix)
    return not source.call or sort == slot.sort != "" or meanings.best(slot.about[:4], given.about[:4]) >= 0.6


def marks_of(scene: Scene, given: Slot, wanted: Slot) -> Words:
    """The words that set a value apart from others of its sort: "manager" of `managerEmail`, and not "email"."""
    general = (*wanted.name[-1:], "id", "email", "url", "phone", "mobile", "number", "no", "address")
    return tuple(word for word in given.name if scene.meanings.nearest(word, general) < 1)


def features(scene: Scene, clause: Clause, source: Source, slot: Slot, profile: Profile) -> Features:
    assert source.slot
    reading, meanings, given = scene.reading, scene.meanings, source.slot
    maker = source.call.profile.wording if source.call else None
    span = reading.whole(clause)[:60]
    said, words = reading.terms(span), reading.words(span)
    sort, prefix = scene.form(source)
    marks = marks_of(scene, given, slot)
    cues = marks + tuple(word for word in given.about[:8] if word not in given.name and word not in slot.about)
    like = scene.like(marks or given.name)[span.start : span.stop]
    anchor, anchored = span[int(like.argmax())], float(like.max())
    lead = lead_of(reading, anchor) or lead_of(reading, anchor - 1)
    done = tuple(verb_of(word) for word in words[1:] if is_participle(word))
    return {
        "same label": slot.label.lower() == given.label.lower(),
        "name in its name": meanings.overlap(slot.name, given.name),
        "its name in name": meanings.overlap(given.name, slot.name),
        "same head": meanings.best(slot.name[-1:], given.name[-1:]),
        "name in its description": meanings.overlap(slot.name, given.about + (maker.name if maker else ())),
        "description in its description": meanings.overlap(slot.about, given.about),
        "its name in description": meanings.overlap(given.name, slot.about),
        "its name in capability": meanings.overlap(marks, profile.wording.about),
        "same description": stem(" ".join(slot.about[-3:])) == stem(" ".join(given.about[-3:])),
        "named sort": bool(sort) and sort == slot.sort and sort not in ("number", "prose"),
        "named other sort": bool(sort and slot.sort) and sort != slot.sort,
        "named prefix": bool(prefix) and prefix == slot.prefix,
        "named choices": bool(slot.shape.enum),
        "converted": not isinstance(source.value, Ref),
        f"gives {given.shape.type}": 1,
        "gives a status": bool({"status", "success", "message", "confirmation"}.intersection(given.name)),
        "has marks": bool(marks),
        "marks said": meanings.overlap(marks, said),
        "a mark said": meanings.best(marks, said),
        "marks said anywhere": meanings.best(marks, scene.terms[:150]),
        "its name said": meanings.overlap(given.name, said),
        "its description said": meanings.best(cues, said),
        "input said": meanings.overlap(slot.name, said),
        "anchor role": anchored * slot.role * ((lead == "to") - (lead != "to")),
        "anchor after to": anchored * (lead == "to"),
        "the speaker": bool({"me", "my"}.intersection(words) and _SPEAKER.intersection(given.name)),
        "not the speaker": "me" in words[:3] and not _SPEAKER.intersection(given.name),
        "marks own another": any(words[at - span.start].endswith("'s") for at in [anchor] if anchored >= 0.75),
        "its owner said": meanings.best(tuple(word for word in given.about if word not in slot.about), said),
        "pointed at": bool(_POINTERS.intersection(words)),
        "maker said": meanings.overlap(maker.name[-2:], said) if maker else 0,
        "maker's act said": meanings.best(done, maker.verbs) if maker else 0,
        "first output": source.call is not None and given is next(iter(source.call.profile.outputs), None),
        "only output": source.call is not None and len(source.call.profile.outputs) == 1,
    }
