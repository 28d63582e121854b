"""Amounts that a change may have taken wrongly: a bound, a difference, or another step's. Each is a gap."""

import itertools
import re
from collections.abc import Iterator

from planner_core.planners.offline.calls import Call, Calls
from planner_core.reading import Reading
from planner_core.reading.conditions import limits
from planner_core.reading.english import listed
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import NUMERIC

_BOUND_BEFORE = re.compile(r"\b(max(imum)?|minimum|capp?(ed)?|ceiling|limit(ed)?)( (it|of|at|to|is|:))*$")
_BOUND_AFTER = re.compile(r"(\w+ )?(max(imum)?|minimum|tops|at (the )?(most|least))\b")
_SETS_A_BOUND = re.compile(r"max|min(?!ut)|limit|cap(?!t)|ceiling|threshold|quota|budget|most|least", re.I)
_IS_A_DIFFERENCE = re.compile(r"\bby\b|delta|extra|\badd|incre|decre|adjust|more|change in|negative", re.I)
_SETTING = listed("set scale resize change update")
_MULTIPLYING = listed("double triple halve")


def doubtful_sums(reading: Reading, calls: Calls) -> Iterator[range]:
    changes = [call for call in calls if call.profile.capability.effect in ("write", "irreversible")]
    taken = [
        (call, slot, source.span.start)
        for call in changes
        for slot in call.profile.inputs
        if (source := call.bound.get(slot.label)) and source.span and not slot.shape.enum
        if reading.tokens[source.span.start].sort in NUMERIC and slot.shape.type in ("number", "integer")
    ]
    for call, slot, at in taken:
        yield from _as_a_bound(reading, call, slot, at)
        yield from _as_a_difference(reading, call, slot, at)
    for (one, slot, at), (other, _, place) in itertools.combinations(taken, 2):
        are_payments = slot.sort == "money" and not (one.profile.asks_approval or other.profile.asks_approval)
        if at == place and are_payments and one.profile is not other.profile and not one.clause.is_apart(other.clause):
            yield range(at, at + 1)  # The $10 of "a full refund plus $10 credit" is for one of them.
    for call in changes:
        verb = reading.tokens[call.clause.first].word
        if verb in _MULTIPLYING and verb not in call.profile.vocabulary:
            yield call.clause.span[:1]


def _as_a_bound(reading: Reading, call: Call, slot: Slot, at: int) -> Iterator[range]:
    """The 300 of "refund it, max $300" is the most that may be paid, and not what is to be paid."""
    if _SETS_A_BOUND.search(f"{call.profile.id} {slot.label} {slot.shape.description}"):
        return
    near = range(max(0, at - 4), min(at + 5, len(reading.tokens)))
    for limit in (limit for limit in limits(reading.tokens, near) if at in limit):
        # "Up to 24 replicas" and "+15 seats" say how many.
        if reading.tokens[at].sort == "money" or not reading.quote(limit).startswith(("up to", "+")):
            yield limit
    if before := _BOUND_BEFORE.search(" ".join(reading.words(range(near.start, at)))):
        yield range(at - len(before[0].split()), at + 1)
    if after := _BOUND_AFTER.match(" ".join(reading.words(range(at + 1, near.stop)))):
        yield range(at, at + 1 + len(after[0].split()))


def _as_a_difference(reading: Reading, call: Call, slot: Slot, at: int) -> Iterator[range]:
    """To scale up by 3 is not to scale to 3."""
    sets = not _SETTING.isdisjoint(call.profile.wording.verbs)
    if sets and not _IS_A_DIFFERENCE.search(f"{slot.label} {slot.shape.description}"):
        if reading.words(range(max(0, at - 1), at)) in (["by"], ["another"], ["add"]):
            yield range(at - 1, at + 1)
        elif reading.words(range(at + 1, min(at + 2, len(reading.tokens)))) in (["more"], ["fewer"], ["extra"]):
            yield range(at, at + 2)
