"""The text of a message, made only of what the request says, and the actions that it reports."""

import itertools
import re
from collections.abc import Sequence

from planner_core.language import Expression, Literal, Ref, Template
from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.scene import Scene
from planner_core.reading import Clause
from planner_core.reading.dictionary import participle
from planner_core.reading.english import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PARTICLES,
    PREPOSITIONS,
    SUBJECTS,
    is_gerund,
    is_participle,
    is_plural,
    is_verb,
    listed,
    split_words,
    stem,
    verb_of,
)
from planner_core.reading.idioms import LIGHT_VERBS, TELLING
from planner_core.reading.slots import ADDRESSES
from planner_core.reading.tokens import NUMERIC
from planner_core.render.sentences import title

_SAYS = listed("that saying say says explaining explain stating noting confirming")
_VAGUE = re.compile(r"(it|this|that)('s| is| has|s)?( been| all)? (done|there|sorted|complete|finished|handled)$")
_ASIDES = re.compile(
    r"\b(please|pls|asap|(right )?now|too|as well|instead|first|just|straight away|right away|immediately|both)\b ?"
)
_REPORTING = listed("confirm confirmation done know update about apology apologise apologize sorry receipt")
_APOLOGY = listed("apology apologies apologise apologize apologising apologizing")
_ENDS_A_THING = PREPOSITIONS | PARTICLES | listed("and so that which where")
_LEANING = AUXILIARIES | listed("it that either both")
"""A condition that opens with one of these does not stand as a sentence by itself."""
_NO_SUBJECT = listed("that is are was were has have had does did")
_KINDS = {
    word: kind
    for kind, words in {
        "a reminder": "reminder remind nudge chase",
        "a warning": "warning warn",
        "an alert": "alert",
    }.items()
    for word in words.split()
}
_PERSONS = listed("them him her customer buyer client")
_YOU = {"their": "your", "his": "your", "her": "your", "they": "you", "them": "you", "they're": "you're"}


def reports(scene: Scene, message: Call, action: Call) -> bool:
    """Whether a message tells of an action, so that it would be false without it."""
    ours, theirs = set(message.clause.provisos), set(action.clause.provisos)
    if "always" in message.clause.cues or (ours and not theirs <= ours):
        return False
    reading = scene.reading
    said = _statement(scene, message.clause)
    words = reading.words(message.clause.span)
    beside = theirs <= ours or message.clause.sentence == action.clause.sentence
    if (not said and beside) or _REPORTING.intersection(words[1:]) or _VAGUE.match(reading.quote(said).lower()):
        return True
    done = reading.terms(action.clause.span) + action.profile.wording.name
    return bool(said) and ("it" in words or "it's" in words or scene.meanings.best(reading.terms(said), done) >= 0.7)


def compose(scene: Scene, message: Call, reported: Sequence[Call]) -> Expression | None:
    """None where the request gives nothing to say. `reported` holds the actions that are sure to have been done."""
    reading, clause = scene.reading, message.clause
    words = reading.words(clause.span)
    # A step that answers yes or no may have run and been refused, as a card's charge can be.
    reported = [action for action in reported if not action.profile.verdict]
    said = reading.quote(_statement(scene, clause))
    if said and not (_VAGUE.match(said.lower()) and reported):
        sentences = [said]
    else:
        done = [*dict.fromkeys(_done(scene, action) for action in reported)]
        sentences = _attached(message) or done or _reasons(scene, clause) or _topic(scene, message)
        sentences = ["We are sorry"] * bool(_APOLOGY.intersection(words)) + sentences
    if not sentences:
        return None
    personal = _is_personal(scene, message)
    text = " ".join(_sentence(_to_the_reader(sentence) if personal else sentence) for sentence in sentences)
    # Someone who was not in the conversation needs to be told which order, or whose account.
    sorts = ("code",) if personal else ("code", "email")
    found = dict.fromkeys(
        _subject(scene, action, sorts) for action in reported or [message][: not (said or message.profile.takes_notes)]
    )
    subjects = [subject for subject in found if subject and not _goes_to(message, subject)]
    if named := [str(s.value) for s in subjects if isinstance(s, Literal) and str(s.value) not in text]:
        return Literal(f"{text} This {'also ' * (len(named) < len(subjects))}concerns {' and '.join(named)}.")
    if given := [subject for subject in subjects if isinstance(subject, Ref)]:
        return Template((f"{text} This concerns ", "."), (given[0],))
    return Literal(text)


def with_results(scene: Scene, message: Call, earlier: Sequence[Call], text: Expression | None) -> Expression | None:
    """The text, and after it each output that the message's clause names: "text her the tracking number"."""
    said = {*map(stem, scene.reading.terms(scene.reading.addressing(message.clause)))}
    givers = (call for call in earlier if not (call.implied or call.loop or call.clause.is_apart(message.clause)))
    named = [
        (" ".join(split_words(slot.label)).capitalize(), call.output(slot).value)
        for call in givers
        for slot in call.profile.outputs
        if slot.shape.type in ("string", "number", "integer") and slot.sort not in ADDRESSES and len(slot.path) == 1
        if {*map(stem, slot.name)} <= said
        and len(split_words(slot.label)) > 1
        and (slot.name[1:] or slot.sort != "code")
    ]
    if not named:
        return text
    own = text if isinstance(text, Template) else Template((str(text.value) if isinstance(text, Literal) else "",), ())
    *texts, last = own.texts
    for label, _ in named:
        texts, last = [*texts, f"{last} {label}: ".lstrip()], "."
    return Template((*texts, last), (*own.parts, *(value for _, value in named)))


def _is_personal(scene: Scene, message: Call) -> bool:
    """Whether it goes to the person whom the request speaks of, as in "email her", and not as in "email her boss"."""
    tokens = scene.reading.tokens[message.clause.first : message.clause.stop]
    owns = (token.word == "her" and bool(following.terms) for token, following in itertools.pairwise(tokens[:3]))
    return not message.profile.takes_notes and not any(owns) and any(token.word in _PERSONS for token in tokens[:5])


def reason_for(scene: Scene, call: Call) -> Expression | None:
    """The reason that a capability may ask for: the words after "because", "citing" or "on the grounds that"."""
    said = scene.reading.quote(call.clause.span)
    if given := re.search(
        r"\b(?:citing|due to|on the grounds (?:that|of)|with the reason|reason:?|saying|noting) (.+)", said
    ):
        return Literal(_sentence(given[1]))
    clauses = scene.reading.clauses
    beside = (other for other in clauses if other.sentence == call.clause.sentence and "because" in other.cues)
    return next((Literal(_sentence(scene.reading.quote(other.span))) for other in beside), None)


def _statement(scene: Scene, clause: Clause) -> range:
    """What the message is to say, as in "tell them that it has shipped"."""
    words = scene.reading.words(clause.span)
    for at in range(1, len(words) - 2):
        rest = words[at + 1 :]
        opens = rest[0] in SUBJECTS | DETERMINERS | AUXILIARIES
        has_verb = any(word in AUXILIARIES or is_participle(word) for word in rest)
        if (
            (words[at] in _SAYS or (words[at] in ("know", "them", "him") and opens))
            and has_verb
            and rest[0] not in _NO_SUBJECT
        ):
            return range(clause.first + at + 1, clause.stop)
    # "Text the crew: the gate code has changed."
    following = (other for other in scene.reading.clauses if clause.closer == ":" and other.start == clause.stop + 1)
    return next((other.span for other in following if other.form == "statement"), range(0))


def _done(scene: Scene, action: Call) -> str:
    """A command as a report: "refund the second charge" becomes "the second charge has been refunded"."""
    reading, clause = scene.reading, action.clause
    verb, *particle = scene.queries[clause].verb.split() or [""]
    tokens = [reading.tokens[at] for at in clause.span[1:] if reading.tokens[at].word not in particle]
    cut = next((at for at, token in enumerate(tokens) if token.word in PREPOSITIONS - {"of"} | PARTICLES), len(tokens))
    thing, rest = tokens[:cut], tokens[cut:]
    plain = thing and not any(token.word in FUNCTION_WORDS - {"of", "the", "this"} for token in thing[1:])
    plain = plain and not any(is_gerund(token.word) or token.sort in NUMERIC for token in thing)
    plain = plain and ((thing[0].word in DETERMINERS and len(thing) > 1) or thing[0].word not in FUNCTION_WORDS)
    if (
        clause.form != "command"
        or clause.head
        or not plain
        or verb in LIGHT_VERBS
        or verb == "kill"
        or verb != clause.verb.partition(" ")[0]
    ):
        return _done_by_name(action)
    subject = _ASIDES.sub("", reading.text[thing[0].start : thing[-1].end]).strip()
    where = _ASIDES.sub("", " ".join(token.text for token in rest if token.sort != "mark")).strip()
    last = subject.partition(" of ")[0].rpartition(" ")[2].lower()
    has = "have" if is_plural(last) else "has"
    subject = re.sub(r"^(this|that)\b", "the", subject)
    return " ".join(filter(None, [subject, has, "been", participle(verb), *particle, where]))


def _done_by_name(action: Call) -> str:
    """From its description: "Takes a van off the road" gives "the van has been taken off the road"."""
    first, *rest = re.split(r"[,;.(]", action.profile.capability.description)[0].split() or [""]
    verb, opens = verb_of(first.lower()), bool(rest) and rest[0] in PARTICLES
    if verb == "have" and (done := next(filter(is_participle, rest), "")):
        verb, rest = verb_of(done), rest[: rest.index(done)]
    thing = list(itertools.takewhile(lambda word: word not in _ENDS_A_THING, rest[opens:]))
    after = rest[opens + len(thing) :]
    particle = rest[:1] if opens else after[:3] if after[:1] in (["off"], ["out"], ["on"], ["back"]) else []
    if len(particle) < len(after) and not opens:
        particle = after[:2] if verb == "put" else after[:1] * (after[:1] == ["back"])
    named = [word for word in thing if word not in ("a", "an", "the", "one")]
    if (
        not is_verb(verb)
        or not named
        or named[0] in ("more", "or")
        or (after[:1] == ["from"] and is_gerund("".join(after[1:2])))
    ):
        return f"the step “{title(action.profile.capability)}” has been carried out"
    has = "have" if is_plural(named[-1]) else "has"
    return " ".join(["the", *named, has, "been", participle(verb), *particle])


def _attached(message: Call) -> list[str]:
    files = (s.slot for s in message.bound.values() if s.slot and s.slot.sort == "url" and s.call)
    named = (re.search(r"\b(?:of|to) the ([\w -]+?)(?: file)?$", slot.shape.description.rstrip(".")) for slot in files)
    return [f"Here is the {found[1] if found else 'file'}" for found in named]


def _reasons(scene: Scene, clause: Clause) -> list[str]:
    """The conditions under which alone it is sent, which are true when it is, or else the occasion of the flow."""
    reading = scene.reading
    held = [condition for condition, holds in clause.provisos if holds and condition.form == "statement"]
    spans = [condition.span for condition in held or filter(None, [reading.occasion])]
    return [
        reading.quote(span)
        for span in spans
        if reading.tokens[span.start].word not in _LEANING and len(reading.terms(span)) > 1
    ]


def _topic(scene: Scene, message: Call) -> list[str]:
    """What kind of message it is, and what it is about: "a reminder", "about the delay". Else why it is wanted."""
    reading = scene.reading
    said = reading.quote(message.clause.span)
    kind = next((kind for word in reading.words(message.clause.span) if (kind := _KINDS.get(word))), "")
    about = re.search(r"\b(?:about|regarding) (?!it\b|this\b|that\b)(.+)", said)
    if kind or about:
        return [" ".join(filter(None, ["this is", kind, about and f"about {about[1]}"]))]
    is_bare = len(set(reading.terms(message.clause.span[1:])) - TELLING) < 2
    if is_bare and any(task.first < message.clause.first for task in reading.tasks if task.provisos):
        return ["we have looked into this"]  # It is true whichever way the conditions before it went.
    # What a colleague wrote about a case may go to other colleagues, and not to the customer.
    if message.profile.takes_notes or message.profile.medium == "channel":
        remarks = [
            c for c in reading.clauses if c.kind == "background" and c.form == "statement" and not c.cues - {".", "\n"}
        ]
        return [reading.quote(c.span) for c in remarks[:1] if reading.tokens[c.first].word not in _LEANING | SUBJECTS]
    return []


def request_for(scene: Scene, held: Sequence[Call]) -> Expression | None:
    """What an approval is asked for. `held` holds the changes that wait for it."""
    reading = scene.reading
    acts = dict.fromkeys(
        reading.quote(call.clause.span) if _is_told_whole(scene, call) else title(call.profile.capability)
        for call in held
    )
    asked = " and ".join(act[0].lower() + act[1:] for act in acts)
    return Literal(_sentence(f"approval is needed for this: {asked}")) if asked else None


def _is_told_whole(scene: Scene, call: Call) -> bool:
    """Whether its clause says what is done to what, as "refund it" does not."""
    tokens = scene.reading.tokens[call.clause.first : call.clause.stop]
    return call.clause.form == "command" and any(token.is_value or token.terms for token in tokens[1:])


def _subject(scene: Scene, action: Call, sorts: tuple[str, ...]) -> Expression | None:
    """The id or address that an action, or the look-up behind it, was given."""
    given = (source for call in (action, *action.suppliers) for source in call.bound.values() if not source.call)
    plain = (s for s in given if not any(ref.source == "item" or ref.name in scene.assumed for ref in s.refs))
    ids = (source for source in plain if not source.span or scene.reading.tokens[source.span.start].is_value)
    return next((source.value for source in ids if scene.form(source)[0] in sorts), None)


def _goes_to(message: Call, value: Expression) -> bool:
    return any(source.value == value for source in message.bound.values())


def _to_the_reader(sentence: str) -> str:
    return re.sub(r"[\w']+", lambda word: _YOU.get(word[0].lower(), word[0]), sentence)


def _sentence(text: str) -> str:
    first = text.partition(" ")[0]
    return (text[0].upper() + text[1:] if first.replace("'", "").isalpha() else text).rstrip(".") + "."
