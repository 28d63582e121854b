"""What in a catalog makes planners go wrong, worst first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import log

from planner_core.catalog.capability import Capability, Catalog, Effect
from planner_core.catalog.credentials import is_surely_credential
from planner_core.catalog.fields import by_path, name_words
from planner_core.catalog.imported import some
from planner_core.findings import Severity
from planner_core.records import Record

ALIKE = 0.8
"""The share of their words, by weight, that two capabilities have in common when they are too alike."""

_FILLER = frozenset("a an the of to for in on by with and or from this that it its is are given specified".split())  # noqa: SIM905
_EMPTY = frozenset("todo tbd fixme stuff thing data do doe handle process endpoint api operation tool function".split())  # noqa: SIM905
_SAYS_REQUIRED = re.compile(
    r"^\W*required\b(?! (?:if|when|for|unless|only))|\(required\)|\b(?:is required|mandatory)\.?$", re.I
)
_MEASURES = frozenset("amount price total cost fee balance duration timeout delay weight".split())  # noqa: SIM905
_MOST_COMPARED = 20


class Flaw(Record):
    capability: str
    code: str
    message: str
    fix: str
    severity: Severity = "warning"
    spoiled: int = 0
    """How many drafts the capability has spoiled."""


_Found = Iterator[tuple[str, str, str]]


def lint(catalog: Catalog, spoiled: Mapping[str, int], suggested: Mapping[str, Effect]) -> list[Flaw]:
    """Ranked by the drafts that each capability has spoiled, then by the harm that it can do."""
    return list(_linted(catalog, frozenset(spoiled.items()), frozenset(suggested.items())))


@lru_cache(maxsize=4)
def _linted(catalog: Catalog, counts: frozenset[tuple[str, int]], guesses: frozenset[tuple[str, Effect]]) -> list[Flaw]:
    """The app asks again at each click."""
    twins, spoiled, suggested = _twins(catalog), dict(counts), dict(guesses)
    ranked = sorted(catalog.capabilities, key=lambda one: (-spoiled.get(one.id, 0), not one.may_be_irreversible))
    return [
        Flaw(
            capability=one.id,
            code=code,
            message=message,
            fix=fix,
            severity="error" if code == "CREDENTIAL_INPUT" else "warning",
            spoiled=spoiled.get(one.id, 0),
        )
        for one in ranked
        for code, message, fix in (
            *_inputs(one),
            *_wording(one, twins.get(one.id)),
            *_meaning(one, suggested.get(one.id)),
        )
    ]


def _terms(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in name_words(text) if word not in _FILLER)


def _wording(one: Capability, twin: str | None) -> _Found:
    said = _terms(one.description) - _EMPTY
    # A script without spaces has few "words", however much it says.
    is_short = len(said) < 2 and (one.description.isascii() or len(one.description) < 8)
    if (is_short or said <= _terms(one.id)) and not one.examples:
        lack = "Its description says no more than its name." if one.description.strip() else "It has no description."
        yield "VAGUE_DESCRIPTION", lack, "Say what it does and when to use it, or add example phrases."
    if twin:
        message = f"It reads almost the same as `{twin}`, so a planner may take one for the other."
        yield "TOO_ALIKE", message, "Say in the description how they differ, add example phrases, or choose only one."


def _inputs(one: Capability) -> _Found:
    if secrets := [field.name for field in one.inputs if is_surely_credential(field)]:
        message = f"Its input {some(secrets)} looks like a credential, which a plan would hold in the open."
        yield "CREDENTIAL_INPUT", message, "Hide the input, and have the handler supply it."
    if said := [field.name for field in one.inputs if not field.required and _SAYS_REQUIRED.search(field.description)]:
        yield (
            "UNMARKED_REQUIRED",
            f"The description of {some(said)} says required, and no mark does.",
            "Mark it required.",
        )
    elif one.inputs and not any(field.required for field in one.inputs) and not _lists(one):
        message = "None of its inputs is required, so a plan may call it with nothing."
        yield "UNMARKED_REQUIRED", message, "Mark those that it cannot do without."


def _lists(one: Capability) -> bool:
    """A listing's inputs are filters, and it is right to call it with none."""
    words = {*name_words(one.id), *name_words(one.description[:20])}
    return one.effect in ("read", "unknown") and bool(words & {"list", "lists", "search", "all"})


def _meaning(one: Capability, guess: Effect | None) -> _Found:
    if one.effect == "unknown":
        fix = "Set its effect." + f" Its name or method suggests `{guess}`." * bool(guess)
        yield "UNKNOWN_EFFECT", "Its effect is unknown, so it is reviewed as irreversible.", fix
    if not one.outputs:
        message = "It declares no outputs, so no later step can use or check its result."
        yield "NO_OUTPUTS", message, "Declare them by hand, or from a sample response."
    bare = dict.fromkeys(
        path
        for path, field in by_path(one.inputs + one.outputs)
        if field.type in ("number", "integer")
        and not field.unit
        and path.count(".") < 2
        and _MEASURES.intersection(name_words(field.name)[-1:])
    )
    if bare:
        yield "NO_UNIT", f"No unit says what {some(bare, 3)} counts: 500 could be cents or euros.", "Give it a unit."


def _twins(catalog: Catalog) -> dict[str, str]:
    """By their descriptions, with or without their ids. A rare word weighs more than an API's stock phrases."""
    said = {one.id: _terms(" ".join([one.description[:160], *one.examples])) for one in catalog.capabilities}
    named = {id: terms | _terms(id) for id, terms in said.items()}
    counts = Counter(term for terms in named.values() for term in terms)
    weight = {term: log(1 + len(named) / count) for term, count in counts.items()}.__getitem__

    def alike(one: frozenset[str], other: frozenset[str]) -> bool:
        shared = one & other
        return len(shared) > len(one) / 2 and sum(map(weight, shared)) >= ALIKE * sum(map(weight, one | other))

    holders: dict[str, list[Capability]] = defaultdict(list)
    twins: dict[str, str] = {}
    for one in catalog.capabilities:
        # Two that are so alike share one of their rarest words, so only those that do are compared.
        shared = (term for term in named[one.id] if counts[term] > 1)
        for term in sorted(shared, key=lambda term: (counts[term], term))[:3]:
            for other in holders[term][-_MOST_COMPARED:] if one.id not in twins else ():
                meet = not one.tenants or not other.tenants or set(one.tenants) & set(other.tenants)
                if meet and (alike(named[one.id], named[other.id]) or alike(said[one.id], said[other.id])):
                    twins[one.id] = other.id
                    twins.setdefault(other.id, one.id)
                    break
            holders[term].append(one)
    return twins
