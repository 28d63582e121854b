"""A condition that is somebody's answer, as a guard on the step that asks them."""

from planner_core.language import Unary
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, Guard
from planner_core.reading.approvals import answer_in, awaits_approval
from planner_core.reading.conditions import Test
from planner_core.reading.english import listed

_PLAIN = listed("say says said come comes back answer decision get gets got give gives given first request")


def on_the_answer(binder: Binder, setting: Setting, test: Test) -> Guard | None:
    """The asking is added where the request only says "if the manager agrees"."""
    reading = binder.scene.reading
    words = reading.words(range(min(test.subject), max(test.subject) + 1)) if test.subject else []
    words += ["no"] * (test.negated and reading.words(setting.clause.span[-1:]) == ["no"])
    # "If so" after "ask whether we may" is about the answer.
    asked = (c for c in setting.calls if c.profile.asks_approval and setting.clause.first in c.clause.span)
    if (call := next(asked, None)) and call.clause.kind != "condition" and call.profile.verdict:
        verdict = call.output(call.profile.verdict)
        return Guard(verdict.value, (verdict,))
    if test.operator or test.numbers or not (answer := answer_in(words)):
        return None
    rest = tuple(at for at in test.subject if reading.tokens[at].word not in (*answer[1], *_PLAIN))
    asking = next((call for call in reversed(setting.calls) if _is_asked(binder, call, rest)), None)
    if not asking and answer[0] and awaits_approval(words):
        askers = (profile for profile in binder.scene.index.profiles.values() if profile.asks_approval)
        said = binder.scene.terms[:150]
        best = max(askers, key=lambda one: binder.scene.meanings.overlap(one.wording.about, said), default=None)
        asking = binder.bind(setting, best) if best else None
        # Asking a manager is no answer to "once legal agrees".
        asking = asking if asking and (asking.missing or _is_asked(binder, asking, rest)) else None
    if not asking or not asking.profile.verdict:
        return None
    verdict = asking.output(asking.profile.verdict)
    # "Says no" holds its own negation.
    is_yes = answer[0] != (test.negated and "no" not in answer[1])
    return Guard(verdict.value if is_yes else Unary("not", verdict.value), (verdict,))


def _is_asked(binder: Binder, call: Call, rest: tuple[int, ...]) -> bool:
    """Whether the other words of the condition speak only of this approval, as "the card is declined" does not."""
    scene = binder.scene
    known = scene.action(call).words + call.profile.vocabulary
    known += scene.reading.terms(call.clause.span) if call.clause.may_ask else ()
    return call.profile.asks_approval and all(
        scene.meanings.nearest(t, known) >= 0.7 for t in scene.reading.terms(rest)
    )
