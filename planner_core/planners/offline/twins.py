"""One verb with several values: "cancel A and B", "scale search to 4 and auth to 6", "otherwise $20"."""

import itertools
import re
from dataclasses import replace

from planner_core.language import Literal
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import (
    Call,
    Calls,
    Guard,
    Source,
    for_another,
    joined,
    renamed,
    sources,
    spelled_by,
)
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.spelled import lead_of
from planner_core.reading import Clause
from planner_core.reading.english import ORDINALS
from planner_core.reading.tokens import prefix_of

_IDS = ("code", "email", "channel", "phone")


def repeated_for(binder: Binder, setting: Setting) -> Call | None:
    """The call of the clause's head again, if all that the clause adds is other values for the same inputs."""
    clause, scene = setting.clause, binder.scene
    heads = [call for call in reversed(setting.calls) if not call.implied and _leans_on(clause, call.clause)]
    if not heads:
        return None
    head, taken = heads[0], spelled_by(setting.calls)
    changed: dict[str, Source] = {}
    for slot in head.profile.inputs:
        old = head.bound.get(slot.label)
        if not (clause.provisos or (old and old.span)):
            continue
        for new in binder.offers(setting, head.profile, slot)[0]:
            own = bool(new.span) and new.span.start in clause.span and new.span.start not in taken
            own = own and not (slot.role < 0 and lead_of(scene.reading, new.span.start) == "to")
            free = not any(new.clashes(other) for other in changed.values())
            if (
                own
                and free
                and (not old or new.value != old.value)
                and (slot.shape.enum or _alike(scene, old, new, slot.sort))
            ):
                changed.setdefault(slot.label, new)
    call = Call(head.profile, clause, {**head.bound, **changed}, loop=head.loop)
    for at in sorted(scene.reading.values_in(clause.span) - taken - spelled_by([call])):
        new = Source(Literal(scene.reading.tokens[at].value), range(at, at + 1))
        for old in [old for old in _looked_up_by(scene, head) if _alike(scene, old, new, "")][:1]:
            call = _for(call, old, new)
    used = call.spelled
    rest = scene.reading.terms(tuple(at for at in clause.span[clause.form == "command" :] if at not in used))
    strange = [term for term in rest if scene.meanings.nearest(term, head.profile.vocabulary) < 0.6]
    fresh = (at for at in scene.reading.values_in(clause.span) if at not in used)
    known = {source.value for source in head.bound.values()}
    # In "30 kg of potatoes and 8 kg of cod", the strange word is a value too.
    has_names = any(s.span and not scene.reading.values_in(s.span) for n, s in head.bound.items() if n not in changed)
    complete = all(Literal(scene.reading.tokens[at].value) in known for at in fresh)
    complete = complete and len(strange) <= (len(rest) > 1 and not has_names)
    return call if call.bound != head.bound and complete else None


def done_with_its_head(scene: Scene, setting: Setting) -> Calls:
    """The call that was made for the "B" of "refund A and B" along with that for A."""
    clause = setting.clause
    if len(clause.span) > 1 or scene.reading.tokens[clause.first].sort not in _IDS:
        return ()
    heads = (call for call in setting.calls if call.clause is clause.head and not call.implied)
    return tuple(call for call in heads if clause.first in call.spelled)


def _looked_up_by(scene: Scene, call: Call) -> list[Source]:
    """The ids that the look-ups added for a call are given: the order's, where a refund takes its charge."""
    given = sources(other for other in replace(call, guard=None).suppliers if other.implied)
    return [one for one in given if len(one.span) == 1 and scene.reading.tokens[one.span.start].sort in _IDS]


def _for(call: Call, old: Source, new: Source) -> Call:
    return replace(call, bound={name: for_another(one, old.value, new) for name, one in call.bound.items()})


def own_guard(scene: Scene, call: Call, condition: Clause, guard: Guard) -> Guard:
    """In "refund A and B if they are delivered", each has a test of its own."""
    reading, whole = scene.reading, scene.reading.whole(call.clause)
    mine = [one for one in (*call.bound.values(), *_looked_up_by(scene, call)) if one.span and one.span.start in whole]
    tested = sources(joined((), (source.call for source in guard.reads if source.call)))
    for old, new in itertools.product([one for one in tested if one.span and one.span.start in whole], mine):
        token = reading.tokens[old.span.start]
        is_named = token.word in reading.words(condition.span) or any(one.value == old.value for one in mine)
        if token.sort in _IDS and _alike(scene, old, new, "") and not is_named:
            reads = tuple(for_another(source, old.value, new) for source in guard.reads)
            ids = {a.call.id: b.call.id for a, b in zip(guard.reads, reads, strict=True) if a.call and b.call}
            return Guard(renamed(guard.test, ids), reads)
    return guard


def _leans_on(clause: Clause, other: Clause) -> bool:
    """Whether it shares the other's verb, or says that verb again on the other branch of a condition."""
    return other is clause.head or (clause.is_apart(other) and clause.verb in (other.verb, "make", "use", "do"))


def twins(scene: Scene, call: Call) -> Calls:
    """The call once for each id in a list that stands where it takes one: "A and B are wrong. Cancel them"."""
    reading, used = scene.reading, call.spelled
    # In "two bookings, A and B", the first item only names the others.
    groups = [group for group in reading.mentions if group.items and all(item.sort in _IDS for item in group.items[1:])]
    for source, group in itertools.product((*call.bound.values(), *_looked_up_by(scene, call)), groups):
        items = [Source(Literal(str(item.value)), item.span) for item in group.items if item.sort in _IDS]
        others = [item for item in items if item.span != source.span]
        takes_one = len(others) < len(items) and isinstance(source.value, Literal)
        if takes_one and all(item.span.start not in used and _alike(scene, source, item, "") for item in others):
            picked = [] if group.span.start in call.clause.span else _picked(scene, call.clause, items)
            return tuple(_for(call, source, item) for item in picked or items)
    return (call,)


def _picked(scene: Scene, clause: Clause, items: list[Source]) -> list[Source]:
    """Those of a list that a later clause means by "the second one", "the first two", "the last" or "Ann's"."""
    tokens = scene.reading.tokens[clause.first : clause.stop]
    names = {token.word.removesuffix("'s") for token in tokens}
    found = [item for item in items if re.split("[.@]", str(scene.value_of(item)).lower())[0] in names]
    for token, after in itertools.zip_longest(tokens, tokens[1:]):
        count = after.value if after and after.sort == "number" and isinstance(after.value, int) else 1
        if token.word in ORDINALS:
            found += items[ORDINALS[token.word] :][:count]
        elif token.word == "last" and (not after or after.sort == "number" or after.word == "one"):
            found += items[-count:]
    return found


def _alike(scene: Scene, old: Source | None, new: Source, wanted: str) -> bool:
    """Whether `new` is a value of the same sort as `old`, or of the very sort that the input takes."""
    token = scene.reading.tokens[new.span.start]
    if len(new.span) > 1 or not token.is_value:
        return False
    if not old or not old.span:
        return token.sort == wanted
    other = scene.reading.tokens[old.span.start]
    return (token.sort == other.sort and prefix_of(token.text) == prefix_of(other.text)) or (
        token.sort == wanted == "email"
    )


def sent_on(binder: Binder, setting: Setting, call: Call) -> Calls:
    """A message with the file that the call makes, to an address that it leaves unused: "a report to a@x.org"."""
    tokens, calls = binder.scene.reading.tokens, joined(setting.calls, [call])
    unused = binder.scene.reading.values_in(call.clause.span) - spelled_by(calls)
    if call.profile.message or not any(tokens[at].sort in ("email", "channel", "phone") for at in unused):
        return ()
    senders = (profile for profile in binder.scene.index.senders if profile.id not in binder.scene.forbidden)
    messages = (binder.bind(replace(setting, calls=calls), profile) for profile in senders)
    return tuple(
        m for m in messages if not m.missing and unused & spelled_by([m]) and call.id in {s.id for s in m.suppliers}
    )[:1]
