"""Which steps wait for which, beyond those whose values they read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from planner_core.language import Expression, Step
from planner_core.plan import Plan
from planner_core.planners.offline.calls import Call, Calls, joined

type Order = Literal["free", "careful", "written"]
"""Steps wait only where they must; or irreversible ones also wait for the rest; or each waits for the one before."""


def approvals_first(calls: Calls) -> Calls:
    """In "Refund it. Anything over $500 needs approval", the approval is named last and meant to come first."""
    changes = {call.id for call in calls if call.profile.changes and not call.profile.asks_approval}
    last = max((at for at, call in enumerate(calls) if call.id in changes and not call.profile.message), default=0)
    is_final = last < len(calls) and calls[last].profile.capability.effect == "irreversible"
    approvals = (
        call
        for at, call in enumerate(calls)
        # Even as a command, one that comes after the last irreversible change would hold nothing back.
        if call.profile.asks_approval and (call.clause.form != "command" or (at > last and is_final))
    )
    return joined(joined((), (call for call in approvals if changes.isdisjoint(s.id for s in call.suppliers))), calls)


def actions_before(message: Call, calls: Calls) -> list[Call]:
    """The changes that a message could be reporting. Making the file that it encloses is not one."""
    given = message.bound.values()
    files = {source.call.id for source in given if source.call and source.slot and source.slot.sort == "url"}
    return [
        call
        for call in calls[: calls.index(message)]
        if call.profile.changes and not (call.profile.message or call.profile.asks_approval or call.implied)
        if call.id not in files and not call.clause.is_apart(message.clause)
    ]


def ordered(calls: Calls, steps: Sequence[Step], order: Order) -> list[Step]:
    """`steps`, which stand for `calls` one by one, each with its `after`."""
    ids = {call: step.id for call, step in zip(calls, steps, strict=True)}
    waiting = [
        replace(step, after=tuple(ids[other] for other in _awaited(call, calls, order) if ids[other] not in step.reads))
        for call, step in zip(calls, steps, strict=True)
    ]
    return Plan(tuple(_careful(calls, waiting) if order == "careful" else waiting)).graph.essences


def _awaited(call: Call, calls: Calls, order: Order) -> list[Call]:
    reported = actions_before(call, calls) if call.profile.message else []

    def waits(other: Call) -> bool:
        if other.clause in call.clause.follows and not (call.implied and call.only_reads):
            return True
        # Of steps whose effect is not declared, nobody can say that their order does not matter.
        unknown = "unknown" in (call.profile.capability.effect, other.profile.capability.effect)
        in_turn = order == "written" or unknown or other in reported or bool(_changed(call) & _changed(other))
        return in_turn and "together" not in call.clause.cues

    return [other for other in calls[: calls.index(call)] if not other.clause.is_apart(call.clause) and waits(other)]


def _changed(call: Call) -> set[Expression]:
    """The ids of the records that it changes. Two changes to one record keep the order in which they were asked for."""
    ids = (call.bound.get(slot.label) for slot in call.profile.inputs if slot.sort == "code" and not call.only_reads)
    return {source.value for source in ids if source}


def _careful(calls: Calls, steps: list[Step]) -> list[Step]:
    for at, call in enumerate(calls):
        if call.profile.capability.effect == "irreversible":
            ancestors = Plan(tuple(steps)).graph.ancestors
            others = [
                steps[place].id
                for place, other in enumerate(calls)
                if not other.profile.capability.may_be_irreversible and not other.clause.is_apart(call.clause)
                if at not in ancestors[place] and place not in ancestors[at]
            ]
            steps[at] = replace(steps[at], after=(*steps[at].after, *others))
    return Plan(tuple(steps)).graph.order
