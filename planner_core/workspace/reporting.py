"""The review report of a submission or a flow."""

from datetime import UTC, datetime

from planner_core.errors import RefusedError
from planner_core.flows import Flow
from planner_core.render import html, tables
from planner_core.render.records import when
from planner_core.render.report import report, since
from planner_core.workspace.keys import refuse_forged
from planner_core.workspace.sources import PlanLike
from planner_core.workspace.trying import Trying


class Reporting(Trying):
    def report(self, plan: PlanLike) -> str:
        """One HTML page that stands alone: the request, the steps, every path, and who decided what."""
        source, catalog = self.source(plan), self.catalog
        if not (signed := source.definition):
            raise RefusedError("Only a plan that was submitted has a review report.", "Submit it first.")
        with self._store.read() as session:
            reviews = session.reviews_of(signed.name)
            history = session.history(signed.name)
        if isinstance(signed, Flow) and history:
            refuse_forged(self.folder, [signed])
            review = next((one for one in reviews if signed.approvals[-1] in one.events), None)
            later = [turn.event for turn in history.turns if turn.version == signed.version]
            events = list(dict.fromkeys([*(review.events if review else signed.approvals), *later]))
            state = f"Version {signed.version}: {history.state(signed)}"
        else:
            review = next((one for one in reviews if one.revision == signed.revision), None)
            events = list(review.events) if review else []
            state = f"Review: {review.state if review else 'replaced by a later revision'}"
        standing = " ".join([f"{state}, as of {when(datetime.now(UTC))}.", *signed.drift(catalog, self.policies)])
        examined, coverage = self.examine(source), review.coverage if review else None
        # A version is set against the one before it, and a submission against the one that it would replace.
        older: tuple[Flow, ...] = ()
        if history:
            older = history.versions[: signed.version - 1] if isinstance(signed, Flow) else (history.latest,)
        more = [part for was in older[-1:] for part in since(was, signed, self.diff(was, source))]
        more += [
            html.notice("warning", "", tables.rerun(one, values=False)) for one in self.cases(source) if not one.passes
        ]
        return report(signed, standing, source.narrator(catalog), examined, coverage, source.authors, events, *more)
