"""Short, readable names for a plan's steps and inputs."""

import itertools
from collections.abc import Iterable

from planner_core.language import Literal, show_name
from planner_core.planners.offline.calls import Call
from planner_core.reading.english import acts, terms


def names_for(call: Call) -> list[str]:
    """Best first. An action is named for its verb, `refund`, and for its object where the verb says little: `order`."""
    wording = call.profile.wording
    words = [word for word in wording.name if len(word) < 14][-3:] or ["step"]
    if "." in call.profile.id and len(words) > 1:
        # `qa.lot.release` ends in its verb.
        own = terms(call.profile.id.rpartition(".")[2]) or tuple(words[-1:])
        words = [*own, *(word for word in words[::-1] if word not in own)][: max(2, len(own))]
    elif len(wording.name) > 3:
        return [words[-1], "_".join(words)]
    verb, *things = words
    says_little = acts(verb) & {"read", "create", "compute"} or verb in ("send", "post", "set", "request", "run")
    short = ("_".join(things) if call.only_reads else things[-1]) if things and says_little else verb
    choices = (str(source.value.value) for source in call.bound.values() if isinstance(source.value, Literal))
    marked = [f"{short}_{choice.lower()}" for choice in choices if choice.isalpha() and len(choice) < 12]
    return [short, *marked[:1], "_".join(words)]


def fresh(names: Iterable[str], taken: Iterable[str], otherwise: str = "step") -> str:
    """The first of `names` that is free and needs no quoting, else the first with a number."""
    used = {*taken, "input"}
    plain = [name for name in names if name.isascii() and show_name(name) == name] or [otherwise]
    numbered = (f"{plain[0]}{count}" for count in itertools.count(2))
    return next(name for name in itertools.chain(plain, numbered) if name not in used)


def camel(words: Iterable[str]) -> str:
    joined = "".join(word.capitalize() for word in dict.fromkeys(words))
    return joined[:1].lower() + joined[1:]
