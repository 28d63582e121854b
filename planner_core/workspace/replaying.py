"""Deriving a bundle's plans again, with the code that first derived them and with no model or workspace."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from planner_core.errors import InputError
from planner_core.findings import errors
from planner_core.language import Shape
from planner_core.plan import Plan
from planner_core.planners import Brief, Decline, Planner, Proposal
from planner_core.planners.chain import run_chain
from planner_core.planners.draft import Draft
from planner_core.planners.planner import Precedent
from planner_core.planners.rules import RulePlanner
from planner_core.render.records import plan_name
from planner_core.render.words import counted, listed
from planner_core.request import Request
from planner_core.settings import Settings
from planner_core.values import Value
from planner_core.workspace.bundles import Bundle

_EXAMPLES: dict[str, Value] = {"string": "", "integer": 1, "boolean": True, "any": None}


@dataclass(frozen=True)
class Replayed:
    id: str
    recorded: str | None
    derived: str | None
    """Each is the plan's text, or None where that side has no such plan."""

    @property
    def same(self) -> bool:
        return self.recorded == self.derived


@dataclass(frozen=True)
class Replay:
    draft: str
    outcome: Literal["same", "different", "impossible"]
    message: str
    plans: tuple[Replayed, ...]
    entry: int
    hash: str
    """Of the draft's summary. A ledger that holds this hash holds this very draft."""

    def __str__(self) -> str:
        return self.message


def replay(bundle: Bundle, settings: Settings, context: Mapping[str, object] | None = None) -> Replay:
    draft, summary = bundle.draft, bundle.summary

    def ending(outcome: Literal["same", "different", "impossible"], message: str, *plans: Replayed) -> Replay:
        return Replay(draft.id, outcome, message, plans, summary.seq, summary.hash)

    brief = _brief(bundle, context)
    try:
        chain, source = _chain(bundle, settings)
    except _ImpossibleError as error:
        return ending("impossible", f"The bundle is intact, but its plans cannot be derived again: {error}")
    plans = _paired(draft, run_chain(chain, brief, None)[0])
    if differing := [plan_name(plan.id) for plan in plans if not plan.same]:
        cause = (
            "The draft had context values, which a bundle never holds and which can sway it: give the same again."
            if draft.context and context is None
            else "The bundle is intact, so this release of Plandesk plans otherwise than the one that made it."
        )
        return ending(
            "different", f"Derived again from {source}, {listed(differing)} came out otherwise. {cause}", *plans
        )
    result = f"the same {counted(len(plans), 'plan')}" if plans else "no plan, as it did then"
    edits = f" Its {counted(len(draft.edits), 'later edit')} cannot be derived." * bool(draft.edits)
    return ending("same", f"Derived again from {source}, the draft {draft.id} has {result}.{edits}", *plans)


class _ImpossibleError(Exception):
    pass


@dataclass(frozen=True)
class _Valueless(Request):
    """A request of which only the context's names and types are known."""

    known: dict[str, Shape] = field(default_factory=dict)

    @property
    def shapes(self) -> dict[str, Shape]:
        return self.known


def _brief(bundle: Bundle, context: Mapping[str, object] | None) -> Brief:
    draft, basis = bundle.draft, bundle.basis
    request: Request = _Valueless(draft.goal, {}, draft.tenant, basis.shapes)
    if context is not None and (request := Request(draft.goal, context, draft.tenant)).context_ref != draft.context_ref:
        raise InputError("The context is not the one that this was drafted with.", "Give the same values, or none.")
    precedents = [Precedent(one.goal, Plan.parse(one.plan)) for one in bundle.precedents]
    return Brief(
        request, bundle.capabilities, basis.count, basis.step_limit, precedents, bundle.policies, answers=draft.answers
    )


def _chain(bundle: Bundle, settings: Settings) -> tuple[list[Planner], str]:
    """The planners that had a part in the plans, and in words what they work from."""
    from planner_core.planners.model.recorded import RecordedModel

    draft, calls = bundle.draft, bundle.calls
    if bundle.flow:
        return [RulePlanner.of([bundle.flow])], f"the approved flow {bundle.flow.ref}"
    answers = f"the model's {counted(len(calls), 'raw answer')}"
    if draft.cached:
        return [_AsCached(RecordedModel(calls))], f"{answers} to the draft {draft.cached_from}, which was cached"
    declined = any(one.planner == "model" for one in draft.declines)
    model: list[Planner] = [RecordedModel(calls)] if calls or declined else []
    if draft.planner == "offline":
        return [*model, _offline(bundle, settings)], f"{answers} and " * bool(calls) + "the offline planner"
    if draft.plans and not (draft.planner == "model" and calls):
        raise _ImpossibleError(f"they were made by the planner “{draft.planner}”, which is not part of Plandesk.")
    return model, answers if calls else "its request"


def _offline(bundle: Bundle, settings: Settings) -> Planner:
    from planner_core.planners.offline import OfflinePlanner

    planner = OfflinePlanner(settings if bundle.basis.encoder else replace(settings, encoder="off"))
    if bundle.basis.encoder and not planner.indexes.meanings().encoder:
        raise _ImpossibleError(
            "the offline planner used its embedding model, which is off or missing here. See the setting `encoder`."
        )
    return _WithStandIns(planner)


@dataclass(frozen=True)
class _AsCached:
    """The cache keeps only an answer's valid plans."""

    model: Planner
    name: str = "model"
    priority: int = 100

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        if not isinstance(answer := self.model.plan(brief), Proposal):
            return answer
        return replace(answer, candidates=[one for one in answer.candidates if not errors(brief.check(one.plan))])


@dataclass(frozen=True)
class _WithStandIns:
    """The offline planner learns the context's types from its values."""

    offline: Planner
    name: str = "offline"
    priority: int = 0

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        if isinstance(request := brief.request, _Valueless):
            values = {name: _stand_in(shape) for name, shape in request.shapes.items()}
            brief = replace(brief, request=replace(request, context=values))
        return self.offline.plan(brief)


def _stand_in(shape: Shape) -> object:
    if shape.type == "object":
        return {field.name: _stand_in(field) for field in shape.fields}
    if shape.type == "array":
        return [_stand_in(shape.items)] if shape.items else []
    return _EXAMPLES.get(shape.type, 0.5)


def _paired(recorded: Draft, derived: Draft) -> list[Replayed]:
    """By text before id, since a context value that does not fit a plan sends it to the back."""
    was, now = (_made(draft) for draft in (recorded, derived))
    new = {id: text for id, text in now.items() if text not in was.values()}
    plans = [Replayed(id, text, text if text in now.values() else new.pop(id, None)) for id, text in was.items()]
    return plans + [Replayed(id, None, text) for id, text in new.items()]


def _made(draft: Draft) -> dict[str, str]:
    """Its plans, and those of the model's that did not pass."""
    invalid = (plan for one in draft.declines if one.planner == "model" for plan in one.invalid)
    return {plan.id: plan.text for plan in (*draft.plans, *invalid)}
