"""Whether two triggers could match one request."""

from collections.abc import Iterator

from planner_core.flows.triggers import Trigger, Way
from planner_core.flows.wording import joined, keys, tokens

_Place = tuple[int, Way]
"""How many parts of a trigger were begun, and what is left of the last."""


def shared_request(one: Trigger, other: Trigger) -> str | None:
    """A request that both match, if there is any. A slot that stands twice counts as two."""
    start: _Place = (0, ())
    reached: dict[tuple[_Place, _Place], tuple[str, ...]] = {(start, start): ()}
    while reached:
        if said := reached.get(((len(one.parts), ()), (len(other.parts), ()))):
            return joined(said)
        reached = {
            (mine, theirs): (*said, word)
            for (here, there), said in reached.items()
            for my_key, my_word, mine in _onward(one, here)
            for their_key, their_word, theirs in _onward(other, there)
            if (word := my_word if my_key == their_key else _fitting({my_key, their_key}, my_word, their_word))
        }
    return None


def _onward(trigger: Trigger, place: _Place) -> Iterator[tuple[str, str, _Place]]:
    """Each key that may come next, a word that has it, and where it leads."""
    begun, rest = place
    if rest:
        yield rest[0], rest[0], (begun, rest[1:])
    elif begun < len(trigger.parts):
        for way, example in trigger.parts[begun].ways.items():
            yield way[0], example if len(way) == 1 else way[0], (begun + 1, way[1:])


def _fitting(both: set[str], *examples: str) -> str | None:
    """Where two kinds of slot overlap, the example of the narrower is in both."""
    if not any(key.endswith("}") for key in both):
        return None
    return next((word for word in examples for token in tokens(word) if both <= set(keys(token))), None)
