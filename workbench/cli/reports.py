"""The JSON that commands answer with."""

from collections.abc import Mapping

from planner_core.findings import Finding
from planner_core.flows import Flow, Review
from planner_core.language import show, show_line
from planner_core.plan import Plan, StepState
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render.outcomes import Comparison
from planner_core.render.trials import ToldTrial

type Report = dict[str, object]


def plan_report(plan: Plan) -> Report:
    return {
        "text": plan.text,
        "hash": plan.hash,
        "steps": [{"id": step.id, "capability": step.capability} for step in plan.steps],
        "edges": [
            {"from": source, "to": step.id, "guard": step.guard and show(step.guard)}
            for step in plan.steps
            for source in step.waits_for
        ],
    }


def draft_report(draft: Draft, found: Mapping[str, list[Finding]] = {}, safer: Mapping[str, str] = {}) -> Report:
    """By plan, `found` holds the findings on its paths, and `safer` its text with the guards that policies want."""

    def report(plan: DraftPlan) -> Report:
        about: Report = {
            "id": plan.id,
            "ref": draft.ref(plan),
            "rationale": plan.rationale,
            "findings": [*plan.findings, *found.get(plan.id, ())],
            "safer": safer.get(plan.id),
        }
        about |= {"uncovered": plan.uncovered, "coverage": plan.coverage and plan.coverage.passages}
        return {**about, **plan_report(plan.plan)}

    return {
        **draft.model_dump(include={"id", "planner", "tenant", "context_ref", "capability_map_version"}),
        **draft.model_dump(include={"uncovered", "questions", "recommended", "cached", "notes", "milliseconds"}),
        **draft.model_dump(include={"flow", "slots", "near_misses"}),
        "declines": [{**dict(decline), "invalid": list(map(report, decline.invalid))} for decline in draft.declines],
        "plans": list(map(report, draft.plans)),
    }


def trial_report(told: ToldTrial) -> Report:
    def step_report(id: str, state: StepState) -> Report:
        calls = [turn.call.inputs for turn in state.turns if turn.call]
        return {"id": id, "status": state.status, "reason": state.reason, "calls": calls}

    return {
        "case": told.trial.case.model_dump(exclude_defaults=True),
        "when": told.facts,
        "status": told.trial.progress.status,
        "steps": [step_report(id, state) for id, state in told.trial.progress.steps.items()],
    }


def diff_report(changes: Comparison) -> Report:
    return {
        "changes": [
            {
                "kind": change.kind,
                "name": change.name,
                "message": str(changes.tell(change)),
                "before": change.before and show_line(change.before),
                "after": change.after and show_line(change.after),
            }
            for change in changes.diff.changes
        ],
        "outcomes": [
            {
                "message": str(told),
                "when": told.facts,
                "before": trial_report(ToldTrial(told.difference.before, changes.old)),
                "after": trial_report(ToldTrial(told.difference.after, changes.new)),
            }
            for told in changes.differences
        ],
        "outcomesComplete": bool(changes.outcomes and not changes.outcomes.undecided),
    }


def review_report(review: Review) -> Report:
    return {
        "name": review.name,
        "state": review.state,
        "revision": review.revision,
        **review.definition.model_dump(include={"plan_hash", "triggers", "gaps"}),
        **review.model_dump(include={"source", "authors", "events"}),
    }


def flow_report(flow: Flow) -> Report:
    return {
        "ref": flow.ref,
        "revision": flow.revision,
        **flow.model_dump(include={"name", "version", "tenant", "plan_hash", "triggers", "authors", "approvals"}),
    }
