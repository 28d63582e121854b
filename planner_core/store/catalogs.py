"""Every edition of the catalog, with the sources that it was made of."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import simplejson

from planner_core.catalog import Catalog, Example
from planner_core.errors import WorkspaceError
from planner_core.hashing import canonical, digest
from planner_core.planners.draft import Draft
from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables
from planner_core.values import to_value

if TYPE_CHECKING:
    from planner_core.catalog.recipe import CatalogSource, Recipe

SAMPLES = "samples"
"""The version of an edition that has no source."""
RECENT_DRAFTS = 1000
"""How many of the latest drafts that had an error or a question are counted against the capabilities."""

_KEPT = 32
# A key holds the hash of all that its value is made from, so any workspace and any thread may share it.
_decoded: dict[tuple[str, ...], Any] = {}


@dataclass(frozen=True)
class Edition:
    """One change to the catalog."""

    seq: int
    parent: int
    at: datetime
    by: str | None
    summary: str
    version: str
    capabilities: int


class Catalogs(Tables):
    def add_edition(self, recipe: Recipe, catalog: Catalog, parent: int, summary: str, by: str | None) -> list[str]:
        """Gives the hashes of its sources."""
        texts = [
            # Not canonical: the order of a source's annotations matters.
            simplejson.dumps([self._stored(one.offered.packed), to_value(one.model_dump(exclude_defaults=True))])
            for one in recipe.sources
        ]
        sources = list(map(self._stored, texts))
        self._insert(
            "INSERT INTO catalogs",
            seq=self.last_edition() + 1,
            parent=parent,
            time=stamp(datetime.now(UTC)),
            actor=by,
            summary=summary,
            version=catalog.version if sources else SAMPLES,
            capabilities=len(catalog.capabilities),
            fingerprint=self._stored(catalog.packed) if sources else None,
            requests=canonical(catalog.requests),
            sources=sources,
        )
        return sources

    def last_edition(self) -> int:
        return int(self._select("SELECT count(*) FROM catalogs")[0][0])

    def editions(self) -> list[Edition]:
        """Newest first."""
        rows = self._select("SELECT seq, parent, time, actor, summary, version, capabilities FROM catalogs ORDER BY 1")
        return [Edition(seq, parent, at.replace(tzinfo=UTC), *rest) for seq, parent, at, *rest in reversed(rows)]

    def catalog(self, seq: int | None = None) -> Catalog | None:
        """By default the newest. None is the samples."""
        row = self._edition("fingerprint, version, requests", seq)
        if not row or not row[0]:
            return None
        fingerprint, version, requests = row

        def read(packed: str) -> Catalog:
            examples = map(Example.model_validate, simplejson.loads(requests, use_decimal=True))
            return Catalog.unpacked(packed, version, examples)

        return self._read(read, fingerprint, version, requests)

    def recipe(self, seq: int | None = None) -> Recipe:
        from planner_core.catalog.recipe import CatalogSource, Recipe

        def source(text: str) -> CatalogSource:
            fingerprint, rest = simplejson.loads(text, use_decimal=True)
            return CatalogSource.model_validate({"offered": self._read(Catalog.unpacked, fingerprint), **rest})

        row = self._edition("sources", seq)
        return Recipe(tuple(self._read(source, hash) for hash in (row[0] if row else ())))

    def spoiled(self) -> Counter[str]:
        """For each capability, the drafts in which its step was at fault, or the planner had to ask if it was meant."""
        troubled = """drafts WHERE contains(body, '"severity":"error"') OR contains(body, '"kind":"instruction"')"""
        drafts = self._records(Draft, f"{troubled} ORDER BY time DESC LIMIT ?", RECENT_DRAFTS)
        return Counter(id for draft in drafts for id in _culprits(draft))

    def _edition(self, columns: str, seq: int | None) -> tuple[Any, ...] | None:
        which = "ORDER BY seq DESC LIMIT 1" if seq is None else f"WHERE seq = {seq:d}"
        return next(iter(self._select(f"SELECT {columns} FROM catalogs {which}")), None)

    def _stored(self, text: str) -> str:
        if not self._select("SELECT 1 FROM catalog_texts WHERE hash = ?", hash := digest(text)):
            self._insert("INSERT INTO catalog_texts", hash=hash, body=text)
        return hash

    def _read[T](self, decode: Callable[[str], T], hash: str, *rest: str) -> T:
        """A text is fetched and decoded once in a process, however many clicks ask for it."""
        if (found := _decoded.pop((hash, *rest), None)) is None:
            rows = self._select("SELECT body FROM catalog_texts WHERE hash = ?", hash)
            if not rows or digest(rows[0][0]) != hash:
                raise WorkspaceError("The stored catalog is damaged.", "Restore the workspace from a back-up.")
            found = decode(rows[0][0])
        _decoded[hash, *rest] = found
        for old in list(_decoded)[:-_KEPT]:
            _decoded.pop(old, None)
        return found  # type: ignore[no-any-return]


def _culprits(draft: Draft) -> set[str]:
    asked = (question for question in draft.questions if question.kind == "instruction")
    found = {suggestion.answer for question in asked for suggestion in question.suggestions}
    for one in draft.every_plan.values():
        for finding in one.findings:
            if finding.severity == "error" and (step := one.plan.by_id.get(finding.place.step or "")):
                # An output that is not declared is the fault of the step that is read, not of the one that reads.
                read = [one.plan.by_id[name] for name in step.waits_for if name in one.plan.by_id]
                named = [other for other in read if finding.message.startswith((f"`{other.id}`", f"`{other.id}."))]
                found |= {other.capability for other in (finding.code == "UNDECLARED_OUTPUT" and named) or [step]}
    return found
