"""A replay bundle: all that a draft's plans were derived from, as one JSON file."""

from functools import cached_property
from itertools import pairwise

from pydantic import ValidationError

from planner_core.catalog import Capability, Catalog
from planner_core.documents import MAX_BYTES, parse_json, to_json
from planner_core.errors import InputError, RefusedError
from planner_core.flows import Flow
from planner_core.hashing import canonical, digest
from planner_core.plan import Policy
from planner_core.planners import ModelCall
from planner_core.planners.basis import Basis, request_hash
from planner_core.planners.draft import Draft
from planner_core.records import Record
from planner_core.store.ledger import Entry
from planner_core.values import Value, to_value

FORMAT, VERSION = "plandesk-bundle", 1

_AGAIN = "Do not rely on it. Make it again with `plandesk ledger bundle`."
_SUMMARISED = ("planner", "planIds", "planHashes", "rationale", "contextRef", "tenant", "cached")


class Taught(Record):
    goal: str
    plan: str


class Bundle(Record):
    draft: Draft
    catalog: tuple[Capability, ...]
    policies: tuple[Policy, ...] = ()
    precedents: tuple[Taught, ...] = ()
    flow: Flow | None = None
    ledger: tuple[Entry, ...]
    """The draft's entries, and those of the draft whose answer it repeats. They hold the prompts and raw answers."""

    @cached_property
    def summary(self) -> Entry:
        return self._making(self.draft.id)[-1]

    @cached_property
    def basis(self) -> Basis:
        return basis_in(self.summary)

    @cached_property
    def calls(self) -> list[ModelCall]:
        """Those that the plans came of, and not those of later revisions."""
        made = self._making(self.draft.cached_from or self.draft.id)
        return [ModelCall.model_validate(entry.body) for entry in made if entry.kind == "MODEL_CALL"]

    @cached_property
    def capabilities(self) -> Catalog:
        return Catalog(version=self.draft.capability_map_version, capabilities=self.catalog)

    def text(self) -> str:
        parts = self.model_dump(exclude={"ledger"}, exclude_defaults=True) | {"ledger": self.ledger}
        checksums = {name: digest(part) for name, part in parts.items()}
        document = {"format": FORMAT, "formatVersion": VERSION, "checksums": checksums, **parts}
        for write in (to_json, canonical):
            if len((text := write(document)).encode()) <= MAX_BYTES:
                return text
        raise RefusedError(f"The bundle would be over {MAX_BYTES:,} bytes.", "Use `plandesk backup` in its place.")

    @classmethod
    def checked(cls, text: str, name: str) -> Bundle:
        """Refused unless each part has its checksum and is what the ledger's entries say."""
        parts = parse_json(text, name)
        if not isinstance(parts, dict) or parts.pop("format", None) != FORMAT:
            raise InputError(f"{name} is not a replay bundle.", "`plandesk ledger bundle` writes one.")
        if (version := parts.pop("formatVersion", None)) != VERSION:
            fix = "Upgrade Plandesk to read it." if isinstance(version, int) and version > VERSION else _AGAIN
            raise InputError(f"{name} is a bundle of format {canonical(version)[:20]}, not {VERSION}.", fix)
        if not isinstance(checksums := parts.pop("checksums", None), dict):
            raise InputError(f"{name} has no checksums.", _AGAIN)
        for part in dict.fromkeys([*checksums, *parts]):
            if part not in parts or checksums.get(part) != digest(parts[part]):
                raise RefusedError(f"The part `{part[:40]}` of {name} does not match its checksum.", _AGAIN)
        try:
            bundle = cls.model_validate(parts)
            flaw = bundle.flaw()
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))[:80]
            raise InputError(f"{name} cannot be read at `{place}`.", "It is damaged, or of a newer Plandesk.") from None
        if flaw:
            raise RefusedError(f"{name} was changed: {flaw}.", _AGAIN)
        return bundle

    def flaw(self) -> str | None:
        """Anyone can work out a checksum anew, so each part is also held against the entry that names it."""
        if changed := next((entry for entry in self.ledger if entry.hash != entry.true_hash), None):
            return f"entry {changed.seq:,} does not have its hash"
        for id in filter(None, [self.draft.id, self.draft.cached_from]):
            made = self._making(id)
            if not made or _body(made[-1]).get("modelCalls") != sum(one.kind == "MODEL_CALL" for one in made):
                return f"entries of the draft {id} are missing"
            if any(later.previous != earlier.hash for earlier, later in pairwise(made)):
                return f"the entries of the draft {id} do not follow one another"
        said, own, basis = _body(self.summary), self.draft.summary, self.basis
        agrees = {
            "plans": all(said.get(key) == to_value(own[key]) for key in _SUMMARISED),
            "request": basis.request == request_hash(self.draft),
            "catalog": basis.catalog == self.capabilities.fingerprint,
            "policies": basis.policies == digest([one.model_dump(exclude_defaults=True) for one in self.policies]),
            "precedents": basis.precedents == digest(self.precedents),
        }
        wrong = (part for part, holds in agrees.items() if not holds)
        return next((f"entry {self.summary.seq:,} does not record this draft's {part}" for part in wrong), None)

    def _making(self, draft: str) -> list[Entry]:
        """The entries that were written with a draft. Its summary is the last."""
        own = [entry for entry in self.ledger if entry.subject == draft]
        return next((own[:at] for at, entry in enumerate(own, 1) if entry.kind == "PLANNER_SUMMARY"), [])


def basis_in(summary: Entry) -> Basis:
    return Basis.model_validate(_body(summary).get("basis"))


def _body(entry: Entry) -> dict[str, Value]:
    return entry.body if isinstance(entry.body, dict) else {}
