"""What a sketch leaves out of the request."""

import re
from collections.abc import Iterator

from planner_core.language import Literal
from planner_core.planners.offline.calls import Call, Calls, sources, spelled_by
from planner_core.planners.offline.leftovers import Leftovers
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Decision, Sketch
from planner_core.planners.offline.several import one_for_all
from planner_core.planners.offline.sums import doubtful_sums
from planner_core.reading import Clause, Reading
from planner_core.reading.conditions import has_comparison
from planner_core.reading.english import acts, listed
from planner_core.reading.idioms import is_vague
from planner_core.reading.restrictions import unkept
from planner_core.reading.roles import VERY_SURE

_ASKED_TO = re.compile(r"\b(ask(s|ed)|want(s|ed)|request(s|ed)|told|would like)( \S+)? to \w")
_CHECKING = listed("check verify confirm ensure")
_COPULAS = listed("is are it's they're has have")
_SURE_ENOUGH = {"write": 0.5, "irreversible": 0.6}


def left_out(scene: Scene, sketch: Sketch) -> list[range]:
    """The tokens of each instruction, condition or repetition that no call carries out."""
    reading, used = scene.reading, spelled_by(sketch.calls)
    # A condition that guards no call must be seen, since it may have been meant for one that now runs unguarded.
    bans = {condition for clause in reading.clauses if clause.kind == "excluded" for condition, _ in clause.provisos}
    idle = (c for c in reading.clauses if c.kind == "condition" and c not in sketch.guards and c not in bans)
    spans = [reading.shown(condition) for condition in (*sketch.unplaced, *idle)]
    spans += (*_untested(scene, sketch), *_lone_branches(reading))
    spans += (*doubtful_sums(reading, sketch.calls), *one_for_all(scene, sketch))
    spans += (reading.shown(clause) for clause in reading.clauses if reading.is_foreign(clause))
    for clause in reading.tasks:
        decision = sketch.decisions.get(clause)
        if not decision or not decision.calls:
            unused = scene.reading.values_in(clause.span) - used
            if reading.must_be_covered(clause, unused) and (unused or not _only_gives_values(scene, sketch, clause)):
                spans.append(reading.shown(clause))
            continue
        spans += [reading.shown(clause)] if any(_is_a_guess(scene, decision, call) for call in decision.calls) else []
        spans += unkept(reading, scene.index, clause, scene.action(decision.calls[0]))
        spans += _passed_over(scene, sketch, clause, decision.calls)
        spans += [reading.shown(clause)] * (_is_unsent(scene, sketch, clause) or _may_be_speech(scene, sketch, clause))
        spans += [reading.shown(clause)] * _is_unheeded(scene, sketch, clause)
        spans += _second_action(scene, sketch, clause, decision.calls[0])
        if all(call.profile.capability.effect != "unknown" for call in decision.calls):
            # An address or a sum that no step takes is likely to be a part of the instruction that was not understood.
            sorts = ("email", "channel", "phone") + ("money", "percent") * (not decision.calls[0].profile.message)
            held = {source.value for source in sources(sketch.calls)}
            limits = {at for limit in reading.limits_in(clause) for at in limit.span}
            lost = [at for at in clause.span if reading.tokens[at].sort in sorts and at not in used | limits]
            if any(slot.sort == "channel" for call in decision.calls for slot in call.profile.inputs):
                # "The incident channel" may describe one that the context gives.
                lost = [at for at in lost if reading.tokens[at].sort != "channel" or reading.tokens[at].text[0] in "#@"]
            spans += [range(at, at + 1) for at in lost if Literal(reading.tokens[at].value) not in held]
        if clause.each and not used.intersection(clause.each) and not any(call.loop for call in sketch.calls):
            given = (source.slot for call in decision.calls for source in call.bound.values())
            spans += [] if any(slot and slot.shape.type == "array" for slot in given) else [clause.each]
    spans += [span for span in Leftovers(scene, sketch).spans() if not any(span.start in other for other in spans)]
    return sorted(set(spans), key=lambda span: (span.start, span.stop))


def _is_a_guess(scene: Scene, decision: Decision, call: Call) -> bool:
    """Whether a change, or a value of one that cannot be undone, is too unsure to pass without a person's word."""
    effect = call.profile.capability.effect
    if effect not in _SURE_ENOUGH or decision.outcome != "planned":
        return False
    lacks_its_condition = call.clause.chance("then") >= VERY_SURE and not (call.guard or scene.reading.occasion)
    amounts = (s.slot for s in call.bound.values() if s.call and s.call.implied and s.slot and s.slot.sort == "number")
    # "Add a month" does not mean as many months as some look-up happens to count.
    is_borrowed = any(scene.meanings.overlap(slot.name, scene.terms[:150]) < 0.7 for slot in amounts)
    values = (source.chance for source in call.bound.values() if effect == "irreversible" and not call.profile.message)
    is_astray = lacks_its_condition or is_borrowed or _ends_another_thing(scene, call)
    return is_astray or min((decision.chance, *values)) < _SURE_ENOUGH[effect]


def _ends_another_thing(scene: Scene, call: Call) -> bool:
    """Whether it takes "cancel TCK-1" for cancelling the order that the ticket is about."""
    span, tokens = call.clause.span, scene.reading.tokens
    is_bare = len(span) == 2 and tokens[span[1]].sort == "code" and acts(call.clause.verb) & {"cancel", "delete"}
    return bool(is_bare) and span[1] in spelled_by(call.suppliers) - spelled_by([call])


def _untested(scene: Scene, sketch: Sketch) -> Iterator[range]:
    """A clause that sets a limit or names a flag of the context, where no guard or input takes account of that."""
    reading, read = scene.reading, {source.value for source in sources(sketch.calls)}
    if not any(call.profile.capability.effect in ("write", "irreversible") for call in sketch.calls):
        return
    flags = [s.slot.name for s in scene.context if s.slot and s.slot.shape.type == "boolean" and s.value not in read]
    tested = {at for condition in sketch.guards for at in condition.span} | spelled_by(sketch.calls)
    for clause in reading.clauses:
        if clause.form == "courtesy" or "because" in clause.cues or clause in sketch.guards:
            continue
        said = reading.terms(tuple(at for at in reading.addressing(clause) if at not in tested))
        is_rule = clause.kind == "excluded" or (clause.kind == "background" and clause.form != "statement")
        has_limit = (
            is_rule
            and not clause.provisos
            and tested.isdisjoint(clause.span)
            and has_comparison(reading.words(clause.span))
        )
        if has_limit or (
            clause.kind != "excluded" and any(scene.meanings.overlap(flag, said) >= 0.85 for flag in flags)
        ):
            yield reading.shown(clause)


def _lone_branches(reading: Reading) -> Iterator[range]:
    """What comes before an "otherwise" that follows no condition or question, since its first branch was missed."""
    for task in (task for task in reading.tasks if "else" in task.cues):
        for condition, _ in task.provisos:
            home = reading.clause_at[condition.first]
            if home and home.kind != "condition" and home.form != "question" and home.first == condition.first:
                yield reading.shown(home)


def _passed_over(scene: Scene, sketch: Sketch, clause: Clause, calls: Calls) -> list[range]:
    """The whole of "quarantine it with a major report", where its verb names a change that the plan does not make."""
    verb, planned = scene.queries[clause].verb, {call.profile for call in sketch.calls}
    if is_vague(verb) or clause.head or any(call.profile.message or not call.profile.changes for call in calls):
        return []
    fits = (match.signs["same verb"] for match in scene.matches[clause] if match.profile is calls[-1].profile)
    others = (m.profile for m in scene.matches[clause][:8] if m.profile not in planned and m.signs["same verb"] == 1)
    is_another = any(other.changes and other.thing and other.thing == calls[-1].profile.thing for other in others)
    return [scene.reading.shown(clause)] if is_another and max(fits, default=1) < 0.7 else []


def _is_unsent(scene: Scene, sketch: Sketch, clause: Clause) -> bool:
    """Whether it says to send a file, and the plan only makes that."""
    call, verb = sketch.decisions[clause].calls[-1], scene.queries[clause].verb
    is_made = call.profile.gives_a_file and call.profile.capability.effect != "unknown" and not call.profile.message
    is_used = any(source.call and source.call.id == call.id for source in sources(sketch.calls))
    return is_made and not is_used and verb in ("send", "email") and verb not in call.profile.wording.verbs


def _is_unheeded(scene: Scene, sketch: Sketch, clause: Clause) -> bool:
    """Whether it is "check that it is valid", and a change follows whatever the check finds."""
    words, call = scene.reading.words(clause.span), sketch.decisions[clause].calls[-1]
    claims = call.only_reads and words[0] in _CHECKING and not _COPULAS.isdisjoint(words)
    is_read = any(
        source.call and source.call.id == call.id for guard in sketch.guards.values() for source in guard.reads
    )
    later = (other for other in sketch.calls if other.profile.changes and not other.profile.message)
    return claims and not is_read and any(clause in other.clause.follows for other in later)


def _may_be_speech(scene: Scene, sketch: Sketch, clause: Clause) -> bool:
    """Whether it is the last words of "note that she asked us to cancel it and refund it"."""
    reading, call = scene.reading, sketch.decisions[clause].calls[0]
    told = (one.clause for one in sketch.calls if one.profile.message and one.clause.stop == clause.start)
    said = (" ".join(reading.words(one.span[len(reading.addressing(one)) :])) for one in told)
    return clause.cues == {"and"} and call.profile.changes and any(map(_ASKED_TO.search, said))


def _second_action(scene: Scene, sketch: Sketch, clause: Clause, call: Call) -> list[range]:
    """The end of "suspend it with a refund", where that names a change that the plan does not make."""
    reading, profile = scene.reading, call.profile
    if profile.message or profile.capability.effect not in ("write", "irreversible"):
        return []
    used, planned = spelled_by(sketch.calls), {other.profile for other in sketch.calls}
    others = (match.profile for match in scene.matches[clause] if match.profile not in planned)
    acts = tuple(word for other in others if other.changes and not other.message for word in other.act_terms)
    for at in clause.span[:-2]:
        if reading.words(range(at, at + 2)) in (["with", "a"], ["with", "an"]):
            said = reading.terms(tuple(place for place in range(at + 2, min(at + 4, clause.stop)) if place not in used))
            if scene.meanings.best(said, profile.vocabulary) < 0.7 and scene.meanings.best(said, acts) == 1:
                return [range(at, clause.stop)]
    return []


def _only_gives_values(scene: Scene, sketch: Sketch, clause: Clause) -> bool:
    """Whether all that it says is taken up by another call, as with "cc accounts@example.com"."""
    users = [
        call for call in sketch.calls if call.clause is clause.head or spelled_by([call]).intersection(clause.span)
    ]
    known = tuple(word for call in users for word in call.profile.vocabulary)
    used = spelled_by(users)
    rest = scene.reading.terms(tuple(at for at in clause.span if at not in used))
    return bool(users) and all(scene.meanings.nearest(term, known) >= 0.7 for term in rest)
