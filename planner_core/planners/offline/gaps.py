"""What a sketch leaves out of the request."""

from __future__ import annotations

from planner_core.planners.offline.options import exact_values, spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch
from planner_core.reading import Clause
from planner_core.reading.conditions import limits


def left_out(scene: Scene, sketch: Sketch) -> list[range]:
    """The tokens of each instruction, condition, limit or repetition that no call carries out."""
    reading, used = scene.reading, spelled_by(sketch.calls)
    spans = [condition.span for condition in sketch.unplaced]
    for clause in reading.tasks:
        decision = sketch.decisions.get(clause)
        if not decision or not decision.calls:
            spans += [clause.span] * _is_missed(scene, sketch, clause, used)
            continue
        if not any(call.profile.message for call in decision.calls):
            spans += [span for span in limits(reading.tokens, clause.span) if not used.intersection(span)]
        takes_all = any(s.slot and s.slot.shape.type == "array" for call in decision.calls for s in call.bound.values())
        if (
            clause.each
            and not takes_all
            and not used.intersection(clause.each)
            and not any(c.loop for c in sketch.calls)
        ):
            spans.append(clause.each)
    # A condition that governs nothing was misread, and so whatever it was meant for runs unguarded.
    governing = {condition for clause in reading.clauses for condition, _ in clause.provisos}
    spans += [clause.span for clause in reading.clauses if clause.kind == "condition" and clause not in governing]
    return sorted(set(spans), key=lambda span: (span.start, span.stop))


def _is_missed(scene: Scene, sketch: Sketch, clause: Clause, used: set[int]) -> bool:
    reading = scene.reading
    values = exact_values(scene, clause.span)
    users = [
        call for call in sketch.calls if call.clause is clause.head or spelled_by([call]).intersection(clause.span)
    ]
    known = tuple(word for call in users for word in call.profile.vocabulary)
    rest = reading.terms(tuple(at for at in clause.span if at not in used))
    if users and values <= used and all(scene.meanings.nearest(term, known) >= 0.7 for term in rest):
        return False  # It only gives another call its values, as "cc accounts@example.com" does.
    if clause.kind == "instruction" or clause not in sketch.decisions:
        return True
    if clause.closer == ":":
        return False
    asks = clause.head is not None or (bool(clause.verb) and clause.form != "present")
    return asks or not sketch.calls or (bool(values - used) and clause.form == "fragment")
