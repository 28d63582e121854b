"""Holding the ledger against itself, against the stored records, and against hashes that were kept elsewhere."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from planner_core.documents import parse_json
from planner_core.errors import PlandeskError
from planner_core.flows import Event, Flow, Review
from planner_core.flows.history import History, Turn
from planner_core.flows.names import folded
from planner_core.render.words import counted
from planner_core.store import Store
from planner_core.store.verifying import Harm, Stored
from planner_core.workspace.acting import ENTRIES

BATCH = 50_000
"""Entries that are checked at one taking of the lock, so that writers get their turn."""

_HARMS: dict[Harm, str] = {
    "changed": "was changed",
    "removed": "was removed",
    "added": "was put in afterwards",
    "rewritten": "was changed, and given a new hash",
}
_DEPARTURES = {
    "POLICIES": "The policies in force are not those that the ledger last recorded.",
    "CATALOG": "The stored catalog, or an earlier version of it, is not what the ledger recorded.",
    "PRICES": "The stored prices are not those that the ledger last recorded.",
    "CASE": "The saved cases are not those that the ledger recorded.",
}
_UNREADABLE = (PlandeskError, ValueError, LookupError, TypeError)


@dataclass(frozen=True)
class Problem:
    message: str
    entry: int | None = None
    """The first entry that it puts in doubt, where that can be known."""


@dataclass(frozen=True)
class Verification:
    entries: int
    head: str
    problems: tuple[Problem, ...]
    """A break in the chain comes first."""
    vouched_for: int = 0
    """The last entry that a hash from outside the workspace proves to be as it was."""

    @property
    def holds(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        if self.problems:
            return "\n".join(problem.message for problem in self.problems)
        if not self.entries:
            return "The ledger has no entries yet."
        outside = (
            f"What you gave proves that nothing up to entry {self.vouched_for:,} was rewritten."
            if self.vouched_for
            else "To rule out that it was all written anew, check it against an exported flow."
        )
        whole = f"The chain of {counted(self.entries, 'entry')} is whole"
        return f"{whole}, and the stored records agree with it. {outside}"


@dataclass(frozen=True)
class _Said:
    """An entry about a review or a flow."""

    seq: int
    subject: str
    hash: str
    event: Event
    review: str | None
    version: int | None


def verify(
    store: Store,
    key: Ed25519PublicKey | None,
    exports: Sequence[Flow] = (),
    heads: Sequence[str] = (),
    progress: Callable[[str], None] = lambda _: None,
) -> Verification:
    with store.read() as session:
        last, head = session.ledger.head()
    for first in range(1, last + 1, BATCH):
        progress(f"Checking entry {first:,} of {last:,}.")
        with store.read() as session:
            if broken := session.first_break(first, min(first + BATCH - 1, last)):
                seq, harm = broken
                return Verification(last, head, (Problem(f"Entry {seq:,} {_HARMS[harm]}.", seq),))
    progress("Comparing the stored records with the ledger.")
    with store.read() as session:
        stored = session.stored_decisions([*ENTRIES.values()])
    with store.read() as session:
        places = {hash: session.entry_with(hash) for hash in (*heads, *(flow.ledger_head for flow in exports))}
        draft, departures = session.unmatched_draft(), session.departures()
    said, vouched = list(_read(stored)), max(filter(None, places.values()), default=0)
    outside = [
        *(_disproved(flow, said, last, vouched) for flow in exports if not places[flow.ledger_head]),
        *(
            Problem(f"No entry has the hash {hash[:12]}…, so the ledger was cut off or rewritten since it was noted.")
            for hash in heads
            if not places[hash]
        ),
    ]
    inside = [*_reviews(stored, said), *_flows(stored, said, key), *([_lone_draft(*draft)] if draft else [])]
    inside += [Problem(_DEPARTURES[kind]) for kind in departures]
    if inside and store.tenants is not None:
        inside = [Problem("A stored record disagrees with the ledger. Someone who sees every tenant can see which.")]
    return Verification(last, head, (*outside, *inside), vouched)


def _read(stored: Stored) -> Iterator[_Said]:
    """An entry that cannot be read is left out, so that its record shows as one that the ledger lacks."""
    for seq, _, subject, hash, text in stored.entries:
        try:
            body: Any = parse_json(text, "An entry")
            event = Event.model_validate({name: body[name] for name in Event.model_fields if name in body})
            yield _Said(seq, subject, hash, event, body.get("review"), body.get("version"))
        except _UNREADABLE:
            continue


def _disproved(flow: Flow, said: Sequence[_Said], last: int, vouched: int) -> Problem:
    """One hash shows that the history before it differs, and not where. An earlier one that holds narrows it."""
    export = f"the exported {flow.ref}"
    for one in said:
        if (folded(one.subject), one.version, one.event.action) == (folded(flow.name), flow.version, "approved"):
            start = vouched + 1 if vouched < one.seq else 1
            where = f"from entry {start:,} to entry {one.seq:,}"
            return Problem(
                f"The ledger was rewritten: {export} proves a change somewhere {where}, its approval.", start
            )
    return Problem(
        f"The approval of {export} is not in the ledger, which ends at entry {last:,}. "
        f"It was cut off from entry {last + 1:,} on, or was rewritten without it.",
        last + 1,
    )


def _lone_draft(id: str, seq: int | None) -> Problem:
    if seq:
        return Problem(f"Entry {seq:,} records the draft {id}, which is no longer stored.", seq)
    return Problem(f"The draft {id} is stored, and its entries were removed from the ledger.")


def _reviews(stored: Stored, said: Sequence[_Said]) -> Iterator[Problem]:
    recorded = defaultdict(list)
    for one in said:
        if one.review:
            recorded[one.review].append(one)
    for id, name, state, body in stored.reviews:
        own, about = recorded.pop(id, []), f"The stored review of `{name}`"
        try:
            review = Review.from_json(body)
            events = [one for one in own if one.event.action != "commented"]
            comments = [one for one in own if one.event.action == "commented"]
            if problem := _parted(about, review.events, events) or _parted(
                about, [comment.event for comment in review.comments], comments
            ):
                yield problem
            elif (review.revision, review.version, review.state) != (
                review.submission.revision,
                events[-1].version,
                state,
            ) or not all(review.is_author(event.by) for event in review.events if event.action == "submitted"):
                yield Problem(f"{about} is not as entry {events[-1].seq:,} left it.", events[-1].seq)
        except (*_UNREADABLE, StopIteration):
            yield Problem(f"{about} cannot be read.")
    for first, *_ in recorded.values():
        yield Problem(f"Entry {first.seq:,} records a review of `{first.subject}` that is no longer stored.", first.seq)


def _parted(about: str, events: Sequence[Event], said: Sequence[_Said]) -> Problem | None:
    """Where a record's own account first departs from the ledger's."""
    for at, one in enumerate(said):
        if at == len(events) or events[at] != one.event:
            return Problem(f"{about} disagrees with entry {one.seq:,} ({one.event.action} by {one.event.by}).", one.seq)
    for event in events[len(said) :]:
        return Problem(
            f"{about} says “{event.action} by {event.by}”, and the ledger does not. "
            "An entry was removed, or the record was changed."
        )
    return None


def _flows(stored: Stored, said: Sequence[_Said], key: Ed25519PublicKey | None) -> Iterator[Problem]:
    recorded, versions, turns = defaultdict(list), defaultdict(list), defaultdict(list)
    for one in said:
        if one.version:
            recorded[folded(one.subject)].append(one)
    for name, version, live, body in stored.flows:
        versions[name].append((version, live, body))
    for name, body in stored.turns:
        turns[name].append(body)
    for name in dict.fromkeys([*recorded, *versions]):
        try:
            problem = _flow(name, versions[name], [*map(Turn.from_json, turns[name])], recorded[name], key)
        except _UNREADABLE:
            problem = Problem(f"A stored version of the flow `{name}` is not what this workspace's key signed.")
        if problem:
            yield problem


def _flow(
    name: str, rows: Sequence[Any], turns: Sequence[Turn], said: Sequence[_Said], key: Ed25519PublicKey | None
) -> Problem | None:
    about = f"The stored flow `{name}`"
    if problem := _parted(about, [turn.event for turn in turns], said):
        return problem
    documents = {version: parse_json(body, about) for version, _, body in rows}
    flows = {at: Flow.verified(one, key, about) if key else Flow.model_validate(one) for at, one in documents.items()}
    for one, turn in zip(said, turns, strict=True):
        flow = flows.get(one.version)
        if not flow or (turn.version, flow.version, flow.revision) != (one.version, one.version, one.event.revision):
            return Problem(f"{about} lacks version {one.version} as entry {one.seq:,} records it.", one.seq)
        if one.event.action == "approved" and flow.ledger_head != one.hash:
            rewritten = f"so the ledger was rewritten at or before entry {one.seq:,}"
            return Problem(f"The stored {flow.ref} was signed over another history, {rewritten}.", one.seq)
    if len(flows) != sum(one.event.action == "approved" for one in said):
        return Problem(f"{about} has a version whose approval is not in the ledger.")
    live = History(tuple(flows.values()), tuple(turns)).live
    if [version for version, is_live, _ in rows if is_live] != ([live.version] if live else []):
        return Problem(f"{about} has another live version than entry {said[-1].seq:,} left it with.", said[-1].seq)
    return None
