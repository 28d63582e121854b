"""What became of a call, and its form as text, in which numbers stay exact."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import simplejson

from planner_core.plan import Call, Done, Failed, Result
from planner_core.plan.interpreter import CallKey


@dataclass(frozen=True)
class Unanswered:
    """The call was made, and nobody knows whether it took effect. The interpreter is told nothing of it."""

    reason: str


type Outcome = Result | Unanswered
type Outcomes = dict[CallKey, Outcome]


def label(key: CallKey) -> str:
    """As in `refund`, or `refund[2]` for the third item of a loop."""
    step, item = key
    return step if item is None else f"{step}[{item}]"


def unusable(call: Call, why: str) -> Outcome:
    """Of a call whose output is lost. It has acted, so to call that a failure would invite doing it twice."""
    return (Failed if call.may_retry else Unanswered)(f"It was called, but {why}")


def results_of(outcomes: Outcomes) -> dict[CallKey, Result]:
    return {key: outcome for key, outcome in outcomes.items() if not isinstance(outcome, Unanswered)}


def entry(key: CallKey, outcome: Outcome | None) -> dict[str, Any]:
    """With no outcome, the call is as if it had never been made."""
    found: dict[str, Any] = {"step": key[0], "item": key[1]}
    match outcome:
        case Done(output):
            found["done"] = output
        case Failed(error):
            found["failed"] = error
        case Unanswered(reason):
            found["unanswered"] = reason
    return found


def read_entry(found: dict[str, Any]) -> tuple[CallKey, Outcome | None]:
    kinds: dict[str, Callable[[Any], Outcome]] = {"done": Done, "failed": Failed, "unanswered": Unanswered}
    return (found["step"], found["item"]), next((kinds[kind](found[kind]) for kind in kinds if kind in found), None)


def read_entries(entries: list[dict[str, Any]]) -> Outcomes:
    """A call's last entry holds."""
    return {key: outcome for key, outcome in dict(map(read_entry, entries)).items() if outcome}


def dumps(data: object) -> str:
    """One line of ASCII, whatever text a handler gave."""
    return simplejson.dumps(data, separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    return simplejson.loads(text, use_decimal=True)
