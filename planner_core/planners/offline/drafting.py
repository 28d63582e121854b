"""One draft: the plans that the search found, why each is offered, what they leave out, and what to ask."""

from collections.abc import Iterator, Sequence

from planner_core.analysis.gaps import instruction_id
from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.doubts import doubts
from planner_core.planners.offline.gaps import left_out
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Decision, Search, Sketch
from planner_core.planners.offline.writing import Writer
from planner_core.planners.planner import Brief, Candidate, Decline, Proposal, Question, Suggestion
from planner_core.reading import Clause
from planner_core.reading.idioms import LIGHT_VERBS
from planner_core.reading.profiles import Profile
from planner_core.render.sentences import title
from planner_core.render.words import words

_SURE = 0.7


def draft(scene: Scene, brief: Brief, notes: Sequence[str]) -> Proposal | Decline:
    reading = scene.reading
    letters = [character for character in reading.text if character.isalpha()]
    if sum(character.isascii() for character in letters) < len(letters) * 0.7:
        notes = [*notes, "Without a language model, only English is read."]
    asked = {_question_id(scene, clause): clause for clause in scene.queries if clause.may_ask}
    picks = {
        asked[id]: answer or None
        for id, answer in brief.answers.items()
        if id in asked and (not answer or answer in scene.index.profiles)
    }
    best, *others = Search(scene, picks).sketches()
    missed = left_out(scene, best)
    uncovered = [reading.quote(span) for span in missed]
    questions = [
        question
        for clause in reading.tasks
        if clause not in picks and (question := _unsure(scene, best, clause, missed))
    ]
    if not best.calls:
        detail = " ".join([_nearest(scene), *notes])
        return Decline("NOT_COVERED", detail, uncovered or [reading.text.strip()], questions=questions)
    writer = Writer(scene, best, brief.answers)
    doubted = doubts(reading, writer.plan("free"), brief.catalog)
    uncovered += [text for text in doubted if not any(text in gap for gap in uncovered)]
    rivals = [other for other in others if left_out(scene, other) == missed]
    candidates: dict[str, Candidate] = {}
    for candidate in _candidates(writer, rivals, brief, whole=not uncovered):
        candidates.setdefault(candidate.plan.hash, candidate)
        if len(candidates) >= brief.count:
            break
    return Proposal(list(candidates.values()), uncovered, notes, questions=[*questions, *_values(writer)])


def _candidates(writer: Writer, others: Sequence[Sketch], brief: Brief, *, whole: bool) -> Iterator[Candidate]:
    """A second reading is offered only if it covers just as much, since a draft has one list of what is uncovered."""
    scene, best = writer.scene, writer.sketch
    yield Candidate(writer.plan("free"), _rationale(writer, whole=whole))
    for other in others:
        differing = (
            c for c, decision in other.decisions.items() if _ids(decision.calls) != _ids(best.decisions[c].calls)
        )
        if (clause := next(differing, None)) and (ids := _ids(other.decisions[clause].calls)):
            said = scene.reading.quote(clause.span)
            why = f"A close second reading: it takes “{said}” to mean {_titled(scene.index.profiles[ids[0]])}."
            yield Candidate(Writer(scene, other, brief.answers).plan("free"), why)
    why = "The careful order: what cannot be undone waits until the other steps have succeeded."
    yield Candidate(writer.plan("careful"), why)
    why = "The checked way: where a step answers yes or no, the changes after it are made only on a yes."
    yield Candidate(Writer(scene, best, brief.answers, checked=True).plan("free"), why)
    why = "The order as written: each step waits for the one before, so a failure stops all the rest."
    yield Candidate(writer.plan("written"), why)


def _ids(calls: Sequence[Call]) -> list[str]:
    return [call.profile.id for call in calls]


def _rationale(writer: Writer, *, whole: bool) -> str:
    calls = writer.calls
    does = "Does what the request asks" if whole else "Does only part of what the request asks"
    first = does + (", and each step starts as soon as it can." if len(calls) > 1 else ".")
    if occasion := (reading := writer.scene.reading).occasion:
        first += f" “{reading.quote(reading.shown(occasion))}” is taken as the occasion to run it: no step checks that."
    added = dict.fromkeys(_titled(call.profile) for call in calls if call.implied)
    if writer.sketch.unplaced:
        return f"{first} A condition that no step can test is left as an input, to be answered for each run."
    return f"{first} It adds {' and '.join(added)} to supply what the request does not give." if added else first


def _titled(profile: Profile) -> str:
    return f"“{title(profile.capability)}”"


def _question_id(scene: Scene, clause: Clause) -> str:
    return instruction_id(*scene.reading.place(clause.span))


def _unsure(scene: Scene, sketch: Sketch, clause: Clause, missed: Sequence[range]) -> Question | None:
    decision = sketch.decisions.get(clause)
    if not decision or (_is_sure(scene, clause, decision) if decision.calls else clause.span not in missed):
        return None
    ids = list(dict.fromkeys([*decision.ranked, *(match.profile.id for match in scene.matches[clause])]))[:3]
    start, end = scene.reading.place(clause.span)
    return Question(
        id=_question_id(scene, clause),
        kind="instruction",
        text=f"Which of these does “{scene.reading.quote(clause.span)}” ask for?",
        start=start,
        end=end,
        suggestions=tuple(
            Suggestion(answer=id, description=scene.index.profiles[id].capability.description) for id in ids
        ),
        chosen=next(iter(_ids(decision.calls)), None),
    )


def _is_sure(scene: Scene, clause: Clause, decision: Decision) -> bool:
    """A change whose verb is not the capability's is always asked about: the catalog may simply lack the act."""
    profile, verb = decision.calls[-1].profile, scene.queries[clause].verb
    if not decision.ranked or not verb or profile.message or profile.capability.effect in ("read", "unknown"):
        return decision.chance >= _SURE
    signs = scene.index.compare(scene.queries[clause], profile).signs
    said = signs["act said"] if verb in LIGHT_VERBS else signs["verb described"]
    return decision.chance >= _SURE and max(signs["same verb"], said) >= 0.7


def _values(writer: Writer) -> Iterator[Question]:
    reading = writer.scene.reading
    for blank in writer.blanks.open:
        start, end = reading.place(blank.call.clause.span)
        about = blank.slot.shape.description.rstrip(".")
        yield Question(
            id=blank.question,
            kind="value",
            text=f"What should “{words(blank.slot.label)}” be for “{reading.quote(blank.call.clause.span)}”?"
            + (f" ({about})" if about else ""),
            start=start,
            end=end,
            suggestions=tuple(Suggestion(answer=str(choice)) for choice in blank.slot.shape.enum),
            input=blank.name,
        )


def _nearest(scene: Scene) -> str:
    ids = scene.index.shortlist(scene.reading.text[:600], 3)
    nearest = f" The nearest capabilities are {', '.join(f'`{id}`' for id in ids)}." if ids else ""
    return f"Nothing in the catalog does what is asked.{nearest} Reword the request, or add a capability."
