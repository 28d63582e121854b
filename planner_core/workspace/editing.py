"""New revisions of a draft's plan, typed by hand or asked of the model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from planner_core.analysis.inputs import declared
from planner_core.errors import RefusedError
from planner_core.flows.contracts import contracts
from planner_core.flows.names import people, plan_of
from planner_core.plan import Plan
from planner_core.planners import Decline
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render.records import plan_name
from planner_core.request import Request
from planner_core.workspace.drafting import Drafting
from planner_core.workspace.sources import Source, find_draft


class Editing(Drafting):
    def edit(self, ref: str, text: str, *, by: str) -> Source:
        """Store `text` as a new revision of a draft's plan, valid or not. The plan that it came from stays."""
        draft, original = self._drafted(ref)
        return self._add_revision(draft, original, Plan.parse(text), self._actor(by, "author", draft.tenant))

    def undo(self, ref: str, *, by: str) -> Source:
        """Go back to before the edit that made this plan. That is a new revision too, and no revision is lost."""
        draft, plan = self._drafted(ref)
        if not (earlier := before_edit(draft, plan)):
            raise RefusedError("This is the plan as it was drafted, so there is no edit to undo.")
        return self._add_revision(draft, earlier, earlier.plan, self._actor(by, "author", draft.tenant))

    def revise(
        self, ref: str, instruction: str, *, by: str, progress: Callable[[str], None] = lambda _: None
    ) -> Source:
        """Have the model change a draft's plan as `instruction` says. The other steps stay as they are."""
        draft, original = self._drafted(ref)
        editor, instruction = self._actor(by, "author", draft.tenant), Request(instruction).goal
        brief = replace(self._brief(Request(draft.goal, tenant=draft.tenant)), progress=progress)
        answer = self._model.revise(brief, original.plan, instruction)
        with self._store.write() as session:
            session.add_calls(draft, answer.calls, editor, "revision")
        if isinstance(answer, Decline):
            raise RefusedError(f"The plan was not revised ({answer.reason}).", answer.detail)
        undone = [f"The model could not do “{text}”." for text in answer.uncovered]
        remarks = [f"The instruction: “{instruction}”", *undone, *answer.notes]
        return self._add_revision(draft, original, answer.candidates[0].plan, editor, remarks)

    def _drafted(self, ref: str) -> tuple[Draft, DraftPlan]:
        draft = self.get_draft(ref)
        return draft, draft[plan_of(ref)]

    def _add_revision(
        self, draft: Draft, original: DraftPlan, plan: Plan, editor: str, remarks: Sequence[str] = ()
    ) -> Source:
        catalog = self.catalog
        plan = Plan.parse(declared(plan, draft.context, catalog).text)
        edited = self.revised(Source.of_draft(draft, original), plan)
        findings = self.validate(edited)
        with self._store.write() as session:
            draft = find_draft(session, draft.id)
            edit = DraftPlan(
                id=draft.edit_id(original),
                text=plan.text,
                rationale=" ".join([f"Edited by {editor}, from {plan_name(original.id)}.", *remarks]),
                findings=tuple(findings),
                uncovered=tuple(gap.instruction for gap in edited.gaps),
                coverage=edited.coverage,
                edited_from=original.id,
                capabilities=contracts(plan, catalog),
                editors=people([*original.editors, editor]),
            )
            session.update_draft(draft.model_copy(update={"edits": (*draft.edits, edit)}))
            session.ledger.append("EDIT", draft.id, editor, {"plan": edit.id, "from": original.id, "hash": plan.hash})
        return Source.of_draft(draft, edit)


def before_edit(draft: Draft, plan: DraftPlan) -> DraftPlan | None:
    """The nearest revision behind `plan` that reads otherwise. An undo reads as the one that it went back to."""
    earlier = plan
    while earlier.edited_from and earlier.text == plan.text:
        earlier = draft[earlier.edited_from]
    return None if earlier.text == plan.text else earlier
