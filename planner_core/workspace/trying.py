"""Dry runs, and the cases that are kept with a flow."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from planner_core.analysis.cases import Case
from planner_core.analysis.saved import SavedCase
from planner_core.documents import read_document
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.flows.names import MAX_NAME, draft_of, folded
from planner_core.masking import masked
from planner_core.render.sentences import Narrator
from planner_core.render.trials import ToldPaths, ToldRerun, ToldTrial
from planner_core.request import DEFAULT_TENANT, context_shapes
from planner_core.store import Session
from planner_core.workspace.reviewing import Reviewing
from planner_core.workspace.sources import PlanLike, Source

MAX_CASES = 200
type CaseLike = Case | Mapping[str, object] | str | Path

_FORM = "A case has a `context`, the `outputs` of steps by their names, and may have `failures` and `expected`."


class Trying(Reviewing):
    def paths(self, plan: PlanLike) -> ToldPaths:
        """A few cases that between them take every branch, and meet each limit from both sides."""
        examined = self.examine(plan)
        return ToldPaths(examined.paths, Narrator(examined.plan, examined.catalog))

    def dry_run(self, plan: PlanLike, case: CaseLike) -> ToldTrial:
        """What the plan does in a case, which may be a file. No handler is called."""
        if isinstance(case, str | Path):
            case = Case.read(read_document(case), f"The case in {case}", _FORM)
        case = Case.read(case, "The case", _FORM)
        source = self.source(plan)
        examined = self.examine(replace(source, context=context_shapes(case.context) | dict(source.context)))
        return ToldTrial(examined.dry_run(case), Narrator(examined.plan, examined.catalog))

    def cases(self, plan: PlanLike) -> list[ToldRerun]:
        """The saved cases of the plan's flow, each run on this plan."""
        source = self.source(plan)
        holders = self._holders(source)
        with self._store.read() as session:
            saved = session.cases(_with_drafts(holders, session), _tenant(source))
        if not saved:
            return []
        examined = self.examine(source)
        return [ToldRerun(one.run_on(examined), Narrator(examined.plan, examined.catalog)) for one in saved]

    def save_case(self, plan: PlanLike, case: CaseLike, name: str = "", *, by: str) -> ToldTrial:
        """Keep a case with the flow, in place of any of that name. What this plan does is expected of later ones."""
        source = self.source(plan)
        who, told = self._actor(by, ("author", "reviewer"), _tenant(source)), self.dry_run(source, case)
        name = " ".join(masked(name or told.trial.case.name).split())
        if not name or len(name) > MAX_NAME or not name.isprintable():
            raise InputError("The case needs a name.", f"Give one of 1 to {MAX_NAME} characters.")
        if told.trial.surprises:
            raise RefusedError("The plan does not do what the case expects, so it was not saved.", told.surprises[0])
        if not (holders := self._holders(source)):
            raise RefusedError(
                "A case is kept with a draft or a flow, and this plan is of neither.", "Submit it first."
            )
        named = replace(told.trial, case=told.trial.case.model_copy(update={"name": name}))
        saved = SavedCase.of(named, told.narrator.plan, who, datetime.now(UTC))
        with self._store.write() as session:
            dropped = session.remove_case(every := _with_drafts(holders, session), _tenant(source), name)
            if len(session.cases(every, _tenant(source))) >= MAX_CASES:
                raise RefusedError(f"The flow has {MAX_CASES} cases, which is the limit.", "Remove one first.")
            hashes = {"hash": session.add_case(holders[0], _tenant(source), saved), "dropped": dropped}
            session.ledger.append("CASE", holders[0], who, {"saved": name, "plan": told.narrator.plan.hash, **hashes})
        return told

    def remove_case(self, plan: PlanLike, name: str, *, by: str) -> None:
        source = self.source(plan)
        who, holders = self._actor(by, ("author", "reviewer"), _tenant(source)), self._holders(source)
        with self._store.write() as session:
            every = _with_drafts(holders, session)
            names = [one.case.name for one in session.cases(every, _tenant(source))]
            if folded(name) not in map(folded, names):
                raise InputError(f"There is no saved case `{name[:MAX_NAME]}`.", suggest(name, names))
            dropped = session.remove_case(every, _tenant(source), name)
            session.ledger.append("CASE", holders[0], who, {"removed": name, "dropped": dropped})

    def _holders(self, source: Source) -> list[str]:
        """The flow that the plan is, or would be a version of, and the draft that it is in."""
        draft = draft_of(source.ref)
        name = source.definition.name if source.definition else self.name_for(source) if draft else ""
        return list(filter(None, [folded(name), draft]))


def _with_drafts(holders: list[str], session: Session) -> list[str]:
    """A case that was saved on a draft goes with its plan into review, and stays when that plan is replaced."""
    review = session.review(holders[0]) if holders else None
    submissions = session.ledger.entries(review.name, kinds=["SUBMITTED"]) if review else []
    return [*holders, *filter(None, (draft_of(entry.body["source"]) for entry in submissions))]


def _tenant(source: Source) -> str:
    return source.tenant or DEFAULT_TENANT
