"""Stored drafts, their model calls, what they were planned against, and the cache of the model's answers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

from planner_core.documents import parse_json
from planner_core.errors import WorkspaceError
from planner_core.findings import errors
from planner_core.flows.names import folded
from planner_core.hashing import canonical, digest
from planner_core.planners import ModelCall
from planner_core.planners.cache import Kept
from planner_core.planners.draft import Draft
from planner_core.store.ledger import Ledger, stamp
from planner_core.store.tables import Tables, decoded
from planner_core.values import Value

_VALUE = re.compile(r"""\S*[\d@]\S*|["“][^"”]*["”]""")
_LATEST = """(
    SELECT coalesce((SELECT arg_max(body, edits) FROM edited_drafts WHERE id = one.id), body) AS body, time
    FROM (FROM drafts {}) one) ORDER BY time DESC"""


class Drafts(Tables):
    def add_draft(self, draft: Draft, calls: Sequence[ModelCall], catalog: str) -> None:
        """`catalog` is the fingerprint of the one that it was planned against."""
        asked = [folded(draft.goal), draft.tenant, draft.context, draft.answers, catalog]
        self._insert(
            "INSERT INTO drafts",
            id=draft.id,
            time=stamp(draft.at),
            author=draft.author,
            tenant=draft.tenant,
            goal=draft.goal,
            planner=draft.planner,
            answered_by=_answerer(draft),
            model=calls[0].model if calls else None,
            catalog_version=draft.capability_map_version,
            catalog=catalog,
            plans=len(draft.plans),
            wording=_wording(draft),
            request=_short(digest(asked)),
            behaviour=_short(draft.plans[0].plan.hash) if draft.plans else None,
            uncovered=[{"instruction": text, "topic": _topic(text)} for text in _uncovered(draft)],
            decline_reasons=[decline.reason for decline in draft.declines],
            faults=list(_faults(draft)),
            milliseconds=draft.milliseconds,
            model_calls=len(calls),
            prompt_tokens=_total(call.prompt_tokens for call in calls),
            answer_tokens=_total(call.answer_tokens for call in calls),
            body=draft.to_json(),
        )

    def add_calls(
        self, draft: Draft, calls: Sequence[ModelCall], actor: str | None, purpose: Literal["draft", "revision"]
    ) -> None:
        """Their words go in the ledger, and their cost in a table."""
        for call in calls:
            Ledger(self._connection).append("MODEL_CALL", draft.id, actor, call, draft.tenant)
            self._insert(
                "INSERT INTO model_calls",
                draft=draft.id,
                time=stamp(draft.at if purpose == "draft" else datetime.now(UTC)),
                tenant=draft.tenant,
                answered_by=_answerer(draft),
                model=call.model,
                catalog_version=draft.capability_map_version,
                purpose=purpose,
                milliseconds=call.milliseconds,
                prompt_tokens=call.prompt_tokens,
                answer_tokens=call.answer_tokens,
            )

    def update_draft(self, draft: Draft) -> None:
        self._insert("INSERT INTO edited_drafts", id=draft.id, edits=len(draft.edits), body=draft.to_json())

    def draft(self, id: str) -> Draft | None:
        return next(iter(self._records(Draft, _LATEST.format("WHERE id = ?"), id)), None)

    def drafts(self, limit: int) -> list[Draft]:
        return self._records(Draft, _LATEST.format("ORDER BY time DESC LIMIT ?"), limit)

    def drafts_like(self, draft: Draft, limit: int) -> list[tuple[Draft, str | None, str]]:
        """The last of its request, oldest first, each with the model that was asked and its catalog's fingerprint."""
        query = "SELECT body, model, catalog FROM drafts WHERE wording = ? AND tenant = ? ORDER BY time DESC LIMIT ?"
        found = self._select(query, _wording(draft), draft.tenant, limit)
        return [(decoded(Draft, body), model, catalog) for body, model, catalog in reversed(found)]

    def add_snapshot(self, fingerprint: str, content: Callable[[], object]) -> None:
        """Stored once, however many drafts name it."""
        if not self._select("SELECT 1 FROM snapshots WHERE fingerprint = ?", fingerprint):
            self._insert("INSERT INTO snapshots", fingerprint=fingerprint, body=canonical(content()))

    def snapshot(self, fingerprint: str) -> Value:
        for (body,) in self._select("SELECT body FROM snapshots WHERE fingerprint = ?", fingerprint):
            return parse_json(body, "What the draft was planned against")
        raise WorkspaceError("What the draft was planned against is missing.", "Restore the workspace from a back-up.")

    def keep(self, key: str, answer: Kept, forget_before: datetime) -> None:
        self._connection.execute("DELETE FROM cache WHERE time < ? AND key != ?", [stamp(forget_before), key])
        self._insert("INSERT OR REPLACE INTO cache", key=key, time=stamp(datetime.now(UTC)), body=answer.to_json())

    def kept(self, key: str, since: datetime) -> Kept | None:
        return next(iter(self._records(Kept, "cache WHERE key = ? AND time >= ?", key, stamp(since))), None)


def _wording(draft: Draft) -> int:
    return _short(digest(folded(draft.goal)))


def _answerer(draft: Draft) -> str:
    if not draft.plans:
        return "no plan"
    return "fallback" if draft.is_fallback else "cache" if draft.cached else draft.planner


def _uncovered(draft: Draft) -> tuple[str, ...]:
    """A request that got no plan because a model was down says nothing of the catalog."""
    return draft.uncovered if draft.plans or any(one.reason == "NOT_COVERED" for one in draft.declines) else ()


def _topic(instruction: str) -> str:
    """Its words without its values, so that asking the same of two orders counts as asking twice."""
    return " ".join(re.findall(r"\w+", folded(_VALUE.sub(" ", instruction)))) or folded(instruction)


def _faults(draft: Draft) -> Iterator[dict[str, str]]:
    """The errors of the plans that were declined as invalid, by the capability of the step that has them."""
    for plan in (plan for one in draft.declines if one.reason == "INVALID_PLAN" for plan in one.invalid):
        for finding in errors(plan.findings):
            if step := plan.plan.by_id.get(finding.place.step or ""):
                yield {"capability": step.capability, "code": finding.code, "message": finding.message}


def _short(hash: str) -> int:
    return int(hash[:15], 16)


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if any count is."""
    every = list(counts)
    return None if None in every else sum(filter(None, every))
