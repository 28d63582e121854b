"""Checking the chain, and reading what the ledger is held against."""

from dataclasses import dataclass
from typing import Any, Literal

from planner_core.hashing import digest
from planner_core.store.ledger import HASH, Kind
from planner_core.store.tables import Tables

type Harm = Literal["changed", "removed", "added", "rewritten"]
"""A rewritten entry was changed and given a new hash, which the next does not name."""

_BREAK = f"""
    WITH batch AS MATERIALIZED (
        SELECT seq, previous, hash, hash = {HASH} AS intact FROM ledger WHERE seq BETWEEN $first - 1 AND $last)
    FROM (
        SELECT seq, 'added' AS harm FROM batch GROUP BY seq HAVING count(*) > 1
        UNION ALL SELECT seq, 'changed' FROM batch WHERE intact IS NOT true
        UNION ALL SELECT seq, 'removed' FROM range($first, $last + 1) wanted(seq) ANTI JOIN batch USING (seq)
        UNION ALL SELECT one.seq, 'rewritten' FROM batch one JOIN batch next ON next.seq = one.seq + 1
            WHERE next.intact AND next.previous != one.hash)
    ORDER BY seq, harm LIMIT 1"""

_UNMATCHED_DRAFT = """
    SELECT coalesce(id, subject), seq
    FROM drafts FULL JOIN (SELECT subject, seq FROM ledger WHERE kind = 'PLANNER_SUMMARY') ON id = subject
    WHERE id IS NULL OR seq IS NULL ORDER BY seq, time LIMIT 1"""

_SAID = "WITH said AS MATERIALIZED (SELECT seq, subject, body FROM ledger WHERE kind = ?)"

# For each kind of entry, the rows that it records and that are otherwise. An entry from before it held a hash of its
# case, or its catalog's sources, is compared by what it does hold.
_DEPARTURES: dict[Kind, str] = {
    "POLICIES": """
        SELECT 1 WHERE (SELECT arg_max(body, seq) FROM policies)
            IS DISTINCT FROM (SELECT arg_max(body, seq) FROM said)""",
    "CATALOG": """
        FROM catalogs one FULL JOIN (SELECT row_number() OVER (ORDER BY seq) AS seq, body FROM said) USING (seq)
        WHERE (body IS NOT NULL AND coalesce((body -> 'sources')::TEXT[], sources) = sources AND if(len(sources) = 0,
            fingerprint IS NULL, [fingerprint, version] = (body ->> ['hash', 'version']))) IS NOT true""",
    "PRICES": """
        FROM prices FULL JOIN (SELECT subject AS model, arg_max(body, seq) AS body FROM said GROUP BY ALL) USING (model)
        WHERE prompt IS DISTINCT FROM (body ->> '$.price.prompt')::DOUBLE
            OR answer IS DISTINCT FROM (body ->> '$.price.answer')::DOUBLE""",
    "CASE": """
        , kept AS (
            SELECT subject AS holder, body ->> 'hash' AS hash FROM said
            WHERE hash NOT IN (SELECT unnest((body -> 'dropped')::TEXT[]) FROM said) AND hash IS NOT NULL),
        unhashed AS (SELECT subject, body ->> 'saved' AS name FROM said WHERE (body ->> 'hash') IS NULL)
        FROM (SELECT holder, sha256(body) AS hash, try(body ->> '$.case.name') AS name FROM cases) one
        FULL JOIN kept USING (holder, hash)
        WHERE one.hash IS NULL OR (kept.hash IS NULL AND NOT EXISTS (
            FROM unhashed WHERE subject = one.holder AND unhashed.name = one.name))""",
}
_CATALOG_TEXTS = """
    SELECT hash, body FROM (SELECT unnest(arg_max(list_append(sources, fingerprint), seq)) AS hash FROM catalogs)
    LEFT JOIN catalog_texts USING (hash) WHERE hash IS NOT NULL"""


@dataclass(frozen=True)
class Stored:
    """The rows of reviews and flows, and the entries that record them, as of one moment. Bodies are unread JSON."""

    entries: list[tuple[Any, ...]]
    """Number, kind, subject, hash and body."""
    reviews: list[tuple[Any, ...]]
    """Id, name, state and body."""
    flows: list[tuple[Any, ...]]
    """Key, version, whether it is live, and body."""
    turns: list[tuple[Any, ...]]
    """Key and body."""


class Checks(Tables):
    """They cover every tenant, since the chain does."""

    def first_break(self, first: int, last: int) -> tuple[int, Harm] | None:
        """Among these entries, and the link to the one before them."""
        rows = self._connection.execute("SELECT seq, 'added' FROM ledger WHERE seq < 1 LIMIT 1").fetchall()
        return next(iter(rows or self._connection.execute(_BREAK, {"first": first, "last": last}).fetchall()), None)

    def entry_with(self, hash: str) -> int | None:
        rows = self._connection.execute("SELECT seq FROM ledger WHERE hash = ?", [hash]).fetchall()
        return rows[0][0] if rows else None

    def unmatched_draft(self) -> tuple[str, int | None] | None:
        """The first draft that has an entry and is not stored, or else is stored and has no entry."""
        return next(iter(self._connection.execute(_UNMATCHED_DRAFT).fetchall()), None)

    def departures(self) -> list[Kind]:
        """Of the policies, the catalog, the prices and the saved cases, those that are not as their entries say."""
        run = self._connection.execute
        found = [kind for kind, query in _DEPARTURES.items() if run(f"{_SAID} {query} LIMIT 1", [kind]).fetchall()]
        damaged = any(digest(body) != hash for hash, body in run(_CATALOG_TEXTS).fetchall())
        return [*found, "CATALOG"] if damaged and "CATALOG" not in found else found

    def stored_decisions(self, kinds: list[str]) -> Stored:
        run = self._connection.execute
        return Stored(
            run("SELECT seq, kind, subject, hash, body FROM ledger WHERE kind IN ? ORDER BY seq", [kinds]).fetchall(),
            run("SELECT id, name, state, body FROM reviews ORDER BY submitted").fetchall(),
            run("SELECT key, version, live, body FROM flows ORDER BY key, version").fetchall(),
            run("SELECT key, body FROM turns ORDER BY seq").fetchall(),
        )
