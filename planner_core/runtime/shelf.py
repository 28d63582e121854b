"""The verified flows that a runner serves, found by name or by goal."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from planner_core.documents import read_document
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.flows import Flow
from planner_core.flows.matcher import Matcher
from planner_core.flows.names import folded
from planner_core.flows.signing import public_key, read_public_key
from planner_core.request import DEFAULT_TENANT

type FlowSource = str | Path | Flow
type Key = str | Path | bytes | Ed25519PublicKey
"""A public key: its file, or its PEM."""


def trusted(key: Key) -> Ed25519PublicKey:
    if not key:
        raise RefusedError("There is no key to trust.", "Give the public key of the workspace that approved the flow.")
    if isinstance(key, Ed25519PublicKey):
        return key
    key = key.encode() if isinstance(key, str) and key.lstrip().startswith("-----") else key
    return public_key(key, "The key") if isinstance(key, bytes) else read_public_key(key)


class Shelf:
    def __init__(self, sources: Iterable[FlowSource], key: Ed25519PublicKey, besides: Collection[Path] = ()) -> None:
        """In a folder, all must be flows but what is hidden or `besides`: one left out could be the newest version."""
        seen: dict[tuple[str, int], tuple[Flow, str]] = {}
        for source in sources:
            for flow, place in _verified(source, key, {path.resolve() for path in besides}):
                other, there = seen.setdefault((folded(flow.name), flow.version), (flow, place))
                if other.signature != flow.signature:
                    raise RefusedError(f"{there} and {place} differ, yet both are `{flow.ref}`.", "Remove one.")
        self.flows = {name: seen[name, version][0] for name, version in sorted(seen)}

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.flows.values())

    def choose(
        self, name: str | None, goal: str | None, tenant: str | None, context: Mapping[str, object]
    ) -> tuple[Flow, Mapping[str, object]]:
        """The flow, and the context with the values that the goal holds."""
        if goal is None:
            flow = self._named(name)
            if tenant is not None and tenant != flow.tenant:
                raise RefusedError(f"`{flow.name}` is not a flow of the tenant `{tenant}`.", "Check the tenant.")
            return flow, context
        if name is not None:
            raise InputError("Both a flow's name and a goal were given.", "Give one of them.")
        tenant = DEFAULT_TENANT if tenant is None else tenant
        if not (match := self.matcher.match(goal, tenant)):
            wordings = [one.wording for flow in self.flows.values() if flow.tenant == tenant for one in flow.triggers]
            raise RefusedError(
                f"No flow of the tenant `{tenant}` answers that goal, so nothing ran.",
                suggest(goal, wordings, "A goal must match a trigger whole."),
            )
        return match.flow, match.context(context)

    def _named(self, name: str | None) -> Flow:
        names = [flow.name for flow in self.flows.values()]
        if name is None and len(names) != 1:
            raise InputError(f"There are {len(names)} flows.", suggest("", names, "Name one, or give a goal."))
        if name is not None and folded(name) not in self.flows:
            raise InputError(f"There is no flow `{name[:100]}`.", suggest(name, names))
        return self.flows[folded(name or names[0])]


def _verified(source: FlowSource, key: Ed25519PublicKey, besides: set[Path]) -> Iterator[tuple[Flow, str]]:
    if isinstance(source, Flow):
        # Anyone can make or copy such an object, so it is checked as its file would be.
        place = f"The flow `{source.ref}`"
        yield Flow.verified(source.document, key, place), place
        return
    if not (files := list(_files(Path(source), besides))):
        raise InputError(f"The folder {source} has no flow files.", "`plandesk export` writes one.")
    for file in files:
        yield Flow.verified(read_document(file), key, str(file)), str(file)


def _files(path: Path, besides: set[Path]) -> Iterator[Path]:
    try:
        inside = sorted(path.iterdir()) if path.is_dir() else None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.", "Check the path and its permissions.") from None
    if inside is None:
        yield path
    for one in inside or ():
        if not one.name.startswith(".") and one.resolve() not in besides:
            yield from _files(one, besides | {path.resolve()})
