"""Which capabilities of a large catalog a model is shown: those that the search finds, and those that they need."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from planner_core.language import refs
from planner_core.plan import Policy
from planner_core.reading import Reading, read
from planner_core.reading.index import Index
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of

_LONGEST, _MOST_FEEDERS = 150, 10
_FED = 10
"""How many of the likeliest capabilities bring their look-ups."""


class Shortlister:
    def __init__(self, index: Index) -> None:
        self._index, profiles = index, list(index.profiles.values())
        self._givers: dict[str, list[tuple[Profile, Slot]]] = defaultdict(list)
        self._readers: dict[str, set[str]] = defaultdict(set)
        self._senders: dict[str, set[str]] = defaultdict(set)
        for profile in filter(lambda profile: profile.medium, profiles):
            self._senders[profile.medium].add(profile.id)
        undeclared = (one for one in profiles if one.capability.effect == "unknown" and not one.changes)
        for profile in (*index.suppliers, *undeclared):
            for slot in profile.inputs:
                self._readers[slot.prefix].add(profile.id)
            for slot in profile.outputs:
                for kind in _kinds(slot):
                    self._givers[kind].append((profile, slot))

    def ranked(self, text: str, policies: Sequence[Policy] = ()) -> list[str]:
        """Likeliest first. What the first few cannot do without comes straight after them."""
        found = self._index.retriever.ranked(reading := read(text))
        first, rank = found[:_FED], {id: at for at, id in enumerate(found)}
        demanded = [other for id in first for other in self._demanded(id, policies)]
        implied = list(self._implied(reading, rank))
        feeders = [*dict.fromkeys(other for id in (*first, *implied) for other in self._feeders(id, rank))]
        return list(dict.fromkeys([*first, *demanded, *implied, *feeders[:_MOST_FEEDERS], *found[:_LONGEST]]))

    def _implied(self, reading: Reading, rank: dict[str, int]) -> Iterator[str]:
        """What is asked for in words that no description holds: "tell #ops" sends, and "if ORD-1 is late" looks up."""
        prefixes = dict.fromkeys(filter(None, (prefix_of(token.text) for token in reading.tokens)))
        for ids in self._senders.values():
            yield min(ids, key=rank.__getitem__)
        for prefix in prefixes:
            yield from sorted(self._readers.get(prefix, ()), key=rank.__getitem__)[:2]

    def _demanded(self, id: str, policies: Sequence[Policy]) -> Iterator[str]:
        """What a policy wants called before it, such as an approval."""
        profiles = self._index.profiles
        for policy in policies:
            if policy.applies_to(profiles[id].capability):
                yield from (ref.name for ref in refs(policy.condition) if ref.name in profiles)

    def _feeders(self, id: str, rank: dict[str, int]) -> Iterator[str]:
        """For each required input, the likeliest look-ups that give it. A request rarely names them."""
        for slot in self._index.profiles[id].inputs:
            givers = {
                giver.id
                for kind in (_kinds(slot) if slot.required else ())
                for giver, output in self._givers.get(kind, ())
                if giver.id != id and slot.shape.admits(output.shape.type)
            }
            yield from sorted(givers, key=rank.__getitem__)[:2]


shortlister = lru_cache(maxsize=16)(Shortlister)


def _kinds(slot: Slot) -> list[str]:
    """What an input and an output must have in common for one to feed the other."""
    if slot.sort in ("email", "phone", "url"):
        return [f"~{slot.sort}"]
    if slot.sort == "code":
        return list(slot.thing[:2])
    return [] if slot.sort == "prose" else list(slot.name[-1:])
