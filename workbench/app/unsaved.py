"""Edits to a plan that are not saved yet. The server holds them, so that they outlive a change of step or a reload."""

from dataclasses import dataclass
from functools import lru_cache

from planner_core import Plan
from workbench.app import session


@dataclass
class Unsaved:
    start: Plan
    """What the form on screen began from."""
    latest: Plan
    step: str | None = None
    turn: int = 0
    """In the keys of the form's fields, so that a new turn gives new fields."""

    def settle(self, step: str | None = None) -> None:
        self.start, self.step, self.turn = self.latest, self.step if step is None else step, self.turn + 1

    def reset(self, plan: Plan) -> None:
        self.latest = plan
        self.settle()


def unsaved(ref: str, plan: Plan) -> Unsaved:
    person = session.workspace().person
    return _held(person.name if person else None, ref, plan)


@lru_cache(maxsize=500)
def _held(_who: str | None, _ref: str, plan: Plan) -> Unsaved:
    return Unsaved(plan, plan)
