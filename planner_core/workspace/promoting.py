"""Turning drafts that recur into flows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice

from planner_core.errors import InputError, RefusedError
from planner_core.flows import Review
from planner_core.flows.wording import tokens
from planner_core.plan import Plan
from planner_core.planners.recurrence import Promotion, Wording
from planner_core.store import Session
from planner_core.workspace.reviewing import Reviewing

MAX_PROMOTIONS = 100

# Some of the costliest shapes turn out to be answered already, by triggers that were worded otherwise.
_SPARE = 3


class Promoting(Reviewing):
    def promotions(self, tenant: str | None = None, limit: int = 10) -> list[Promotion]:
        """Drafts that recur with one shape and that no flow answers, by the model time and tokens that they cost."""
        if not 1 <= limit <= MAX_PROMOTIONS:
            raise InputError(f"{limit} promotions cannot be listed.", f"Ask for 1 to {MAX_PROMOTIONS}.")
        return sorted(self._promotions(tenant, limit), key=lambda one: one.cost, reverse=True)

    def promote(self, id: str, *, by: str, name: str | None = None, comment: str = "") -> Review:
        """Submit one of `promotions` for review, with its slots and triggers. Its drafter counts as an author."""
        found = self._promotions(None, 1, int(id, 16)) if re.fullmatch("[0-9a-fA-F]{12}", id) else []
        if not found:
            raise InputError(
                f"There is nothing to promote as `{id[:80]}`.",
                "A flow may answer it by now. `plandesk promotions` lists what recurs.",
            )
        (promotion,) = found
        if promotion.review and not name:
            raise RefusedError(f"It is already in review as `{promotion.review}`.", "Have that decided on first.")
        source = replace(self.source(promotion.source), plan=Plan.parse(promotion.plan), triggers=promotion.triggers)
        comment = comment or f"Promoted from {promotion.drafts:,} drafts of the same shape."
        return self.submit(source, name or promotion.name, by=by, comment=comment)

    def _promotions(self, tenant: str | None, limit: int, shape: int | None = None) -> list[Promotion]:
        with self._store.read() as session:
            shapes = list(islice(_unanswered(session, session.recurring(tenant, _SPARE * limit, shape)), limit))
            catalog, waiting = self._catalog_in(session), session.open_reviews() if shapes else []
            taken = set(session.of_all_tenants.names()) if shapes else set()
        found = []
        for shape, wordings in shapes:
            promotion = Promotion.of(f"{shape:012x}", wordings, catalog.for_tenant(wordings[0].samples[0].tenant))
            names = (promotion.name + f"-{number}" * (number > 1) for number in count(1))
            name = next(name for name in names if name not in taken)
            review = next((review.name for review in waiting if _would_answer(review, promotion)), None)
            found.append(promotion.model_copy(update={"name": name, "review": review}))
        return found


def _unanswered(session: Session, shapes: dict[int, list[Wording]]) -> Iterator[tuple[int, list[Wording]]]:
    for shape, every in shapes.items():
        wordings = [one for one in every if not all(session.triggered(s.tenant, s.goal) for s in one.samples)]
        if sum(wording.drafts for wording in wordings) > 1:
            yield shape, wordings


def _would_answer(review: Review, promotion: Promotion) -> bool:
    definition = review.definition
    return definition.tenant == promotion.tenant and all(
        any(trigger.readings(words) for trigger in definition.triggers) for words in map(tokens, promotion.examples)
    )
