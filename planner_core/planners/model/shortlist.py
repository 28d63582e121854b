"""Which capabilities of a large catalog a request may need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from planner_core.language import refs
from planner_core.plan import Policy

if TYPE_CHECKING:
    from planner_core.reading.index import Index

_SEARCHED = 60
_FED = 8
"""How many of the likeliest capabilities bring their look-ups."""


def ranked(index: Index, text: str, policies: Sequence[Policy] = ()) -> list[str]:
    """Likeliest first. What the first few cannot do without comes straight after them."""
    found = index.shortlist(text, _SEARCHED)
    first = found[:_FED]
    needed = (other for id in first for other in (*_demanded(index, id, policies), *_feeders(index, id, found)))
    return list(dict.fromkeys([*first, *needed, *found]))


def in_turns(lists: Iterable[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))


def _demanded(index: Index, id: str, policies: Sequence[Policy]) -> Iterator[str]:
    """What a policy wants called before it, such as an approval."""
    for policy in policies:
        if policy.applies_to(index.profiles[id].capability):
            yield from (ref.name for ref in refs(policy.condition) if ref.name in index.profiles)


def _feeders(index: Index, id: str, found: Sequence[str]) -> Iterator[str]:
    """For each required input, the look-up that best gives it. A request rarely names one."""
    rank = {other: at for at, other in enumerate(found)}
    for slot in index.profiles[id].inputs:
        if not slot.required or not (wanted := set(slot.name)) or slot.sort == "prose":
            continue
        givers = [
            other.id
            for other in index.suppliers
            if other.id != id
            and any(
                slot.shape.admits(output.shape.type)
                and (
                    wanted <= set(output.name) or (slot.sort in ("email", "phone", "url") and slot.sort == output.sort)
                )
                for output in other.outputs
            )
        ]
        yield from sorted(givers, key=lambda other: rank.get(other, len(rank)))[:2]
