"""What the examples are too few to teach about capabilities whose effects are declared, as changes to log odds."""

import itertools

from planner_core.planners.offline.calls import Source
from planner_core.planners.offline.named import marks_of
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.spelled import lead_of
from planner_core.reading import Clause
from planner_core.reading.english import AUXILIARIES, DETERMINERS, PEOPLE, Words, is_verb, listed, terms
from planner_core.reading.idioms import MEDIA, TELLING, tells
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import ADDRESSES, Slot
from planner_core.reading.tokens import NUMERIC, prefix_of

_STRONG = 4.0
RULED_OUT = -2 * _STRONG
"""No fitted score makes up for a prior this low."""
_COPYING = listed("cc bcc copying copied cc'd cc'ing ccing")
_TEXTS = listed("text body message content")
_HEADS = listed("manager supervisor boss")
_OWED = listed("get gets need needs")
_SENDING = listed("send email forward share attach mail go")
_ADDRESSING = listed("email text tell notify inform ping message warn remind alert let ask keep nudge chase loop_in")
"""Verbs whose object is the person addressed."""


def prior(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> float:
    """What to add to the fitted score of `source` as the value of `slot`."""
    if part := _as_part_of_a_path(scene, profile, slot, source):
        return 2 * _STRONG * part
    if named := _as_named_by_the_input(scene, profile, slot, source):
        return _STRONG * named
    if profile.capability.effect == "unknown":
        if slot.sort != "money" or not profile.changes:
            return 0
        sums = [at for at in clause.span if scene.reading.tokens[at].sort == "money"]
        is_the_sum = len(sums) == 1 and [one for one in profile.inputs if one.sort == "money"] == [slot]
        # "Refund $20 of it" is not to refund whatever sum an earlier step gave.
        return _STRONG * (0.5 if sums[0] in source.span else -2) if is_the_sum else 0
    if slot.sort == "url" and profile.message:
        return _STRONG * _as_attachment(scene, clause, source)
    if slot.sort == "email" and profile.message:
        is_copied = _is_copied(scene, clause, source)
        if is_copied or not slot.required:
            return 2 * _STRONG * (1 if is_copied and not slot.required else -1)
    if slot.sort in ADDRESSES and source.call and source.call.profile.asks_approval and not profile.message:
        return RULED_OUT  # The approver is not the customer.
    if slot.sort == "email" and slot.required and _is_someone_else(scene, clause, profile, slot, source):
        return RULED_OUT
    if slot.role and not profile.message and _is_an_owner(scene, source):
        return -2 * _STRONG * slot.role  # "Give Ann Bob's files" takes them from Bob.
    if slot.sort in ADDRESSES:
        return _STRONG * (_as_spelled_address if source.span else _as_address)(scene, clause, profile, slot, source)
    if slot.shape.type in ("number", "integer"):
        return _STRONG * _as_amount(scene, clause, slot, source)
    if slot.sort == "code" and slot.required:
        return _STRONG * _as_id(scene, slot, source)
    if slot.sort == "street":
        return _STRONG * 0.8 * bool(source.span)
    return 0


def _as_part_of_a_path(scene: Scene, profile: Profile, slot: Slot, source: Source) -> int:
    """The two names of "acme/web" go to the two required names of a capability, in their order."""
    tokens, span = scene.reading.tokens, source.span
    if len(span) != 1 or tokens[span.start].sort != "word":
        return 0
    before, after = (
        scene.reading.text[tokens[span.start].start - 1 :][:1],
        scene.reading.text[tokens[span.start].end :][:1],
    )
    if "/" not in (before, after):
        return 0
    names = [s for s in profile.inputs if s.required and s.shape.type == "string" and not s.shape.enum and not s.sort]
    return 0 if len(names) < 2 or slot not in names else 1 if names.index(slot) == (before == "/") else -1


def _as_named_by_the_input(scene: Scene, profile: Profile, slot: Slot, source: Source) -> int:
    """A web API's `customer` takes the `id` of a customer, and its `owner` the "acme" of "owner acme"."""
    reading, span, name = scene.reading, source.span, slot.name
    if source.call and source.slot and source.call.profile.has_many_options:
        is_its_id = source.slot.path == ("id",) and scene.meanings.best(name[:1], source.call.profile.wording.name) == 1
        return 1 if is_its_id else -(len(source.slot.path) > 1)
    if not span or not profile.has_many_options:
        return 0
    before = reading.terms(range(max(span.start - 1, 0), span.start))
    is_led = scene.meanings.best(before, name) == 1 or reading.words(range(span.start))[-1:] == [f"{slot.label}d"]
    is_the_object = reading.tokens[span.start].sort == "quoted" and (tells("".join(before)) or before == ("saying",))
    if is_the_object and (texts := [one for one in profile.inputs if one.label in _TEXTS]):
        return 2 if slot is texts[0] else -2  # What is posted is the text.
    return -2 if len(span) > 1 and scene.meanings.best(reading.terms(span[:1]), name) == 1 else is_led


def _is_someone_else(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> bool:
    """Whether an address is plainly not that of the person who is written to, or acted on."""
    reading, meanings = scene.reading, scene.meanings
    if profile.message:
        # "Email legal" is not to whoever was last spoken of, nor "email Ann's manager" to Ann.
        words = reading.tokens[clause.first + 1 : _addressing(scene, clause).stop]
        is_team = clause.verb == "email" and len(words) == 1 and words[0].sort == "word" and words[0].text.islower()
        team = tuple(term for term in words[0].terms if term not in PEOPLE) if is_team else ()
        known = source.slot.name if source.slot else terms(str(scene.value_of(source)).replace("@", " "))
        return _is_an_owner(scene, source) or bool(team and meanings.best(team, known) < 0.75)
    if _is_an_owner(scene, source) and _HEADS & {token.word for token in reading.tokens[source.span.stop :][:3]}:
        # "The laptop of Ann's manager" is not Ann's. Her address only serves to look that person up.
        return "of" in reading.words(range(clause.first, source.span.start)) and _HEADS.isdisjoint(profile.vocabulary)
    if slot.role < 0 and source.span and lead_of(reading, source.span.start) == "to":
        return True
    others = [token for token in reading.tokens if token.sort == "email" and token.value != scene.value_of(source)]
    if slot.role > 0 or not others:
        return False
    if source.call and source.slot:
        # "Disable her SSO" is not about her manager, though that address is at hand.
        marks = marks_of(scene, source.slot, slot)
        return bool(marks) and meanings.best(marks, (*reading.terms(clause.span), *profile.wording.about)) < 0.7
    # In "transfer his files to Ann", Ann is not the one whose they are.
    before = reading.words(range(clause.first, source.span.start)) if source.span.start in clause.span else []
    return before[-1:] == ["to"] and not {"his", "her", "their"}.isdisjoint(before)


def _is_an_owner(scene: Scene, source: Source) -> bool:
    reading = scene.reading
    if len(source.span) != 1 or (token := reading.tokens[source.span.start]).sort != "email":
        return False
    return reading.text[token.end :].startswith(("'s", "’s")) and lead_of(reading, source.span.start) != "to"


def _is_copied(scene: Scene, clause: Clause, source: Source) -> bool:
    """Whether the address is the one after "cc" or "copying in"."""
    reading = scene.reading
    words = reading.words(reading.whole(clause))
    if source.span:
        before = reading.words(range(max(0, source.span.start - 4), source.span.start))
        after = reading.words(range(source.span.stop, min(source.span.stop + 2, len(reading.tokens))))
        return bool(
            _COPYING.intersection(before)
            or after in (["in", "copy"], ["on", "cc"], ["in", "cc"], ["copied"], ["copied", "in"])
        ) or ("copy" in before and "a" not in before)
    at = next((at for at, word in enumerate(words) if word in _COPYING or word == "copy"), None)
    if at is None or not source.slot:
        return False
    whose = source.slot.name[:-1] or source.slot.name
    copied = terms(" ".join(words[at + 1 : at + 4]))
    is_me = "me" in words[max(0, at - 1) : at + 3] and not source.call
    return (is_me or scene.meanings.best(copied, whose) >= 0.75) and words[at - 1 : at] != ["a"]


def _as_id(scene: Scene, slot: Slot, source: Source) -> float:
    """An id with the right prefix or the right name is the one, however far away it stands."""
    if source.slot:
        return 0.5 * (source.slot.label == slot.label or (bool(slot.prefix) and scene.form(source)[1] == slot.prefix))
    return 0.8 * (bool(slot.prefix) and prefix_of(str(scene.value_of(source))) == slot.prefix)


def _as_amount(scene: Scene, clause: Clause, slot: Slot, source: Source) -> float:
    """The clause's own amount comes first, and one is taken from elsewhere only if the clause says which."""
    tokens = scene.reading.tokens
    if source.span:
        home, token = scene.reading.clause_at[source.span.start], tokens[source.span.start]
        own = home is clause or (home is not None and home.head is clause and not home.provisos[len(clause.provisos) :])
        if home is not clause and "full" in scene.reading.words(clause.span):
            return -2
        after = scene.reading.terms(range(source.span.stop, min(source.span.stop + 3, len(tokens))))
        fits = token.sort == slot.sort != "number" or scene.meanings.best(after, slot.about) == 1
        if not (own or fits or slot.required) and home is not None and home.kind == "instruction":
            return -2  # The 4 of "scale it to 4 if errors are low" is no window to measure them over.
        return 0.6 * (own and fits) - (home is not None and not own and home.kind == "instruction")
    spelled = any(tokens[at].sort in NUMERIC for at in clause.span)
    named = source.slot is not None and scene.meanings.best(source.slot.name, scene.reading.terms(clause.span)) >= 0.7
    return -1 if source.call and (spelled or not named) else 0.4 * (named and not spelled)


def _as_attachment(scene: Scene, clause: Clause, source: Source) -> float:
    """A file goes with a message if the clause names it or points at it."""
    if not source.call or not source.slot:
        return 0
    if source.call.profile.message:
        return -3  # The link to a post is no file.
    reading = scene.reading
    words = reading.words((clause.head or clause).span)
    said = reading.terms(_addressing(scene, clause))
    own = tuple(word for word in source.slot.name if word not in ("url", "link"))
    named = scene.meanings.best(source.call.profile.product + own, said)
    pointed = words[1:2] == ["it"] or words[1:3] in (["them", "to"], ["that", "to"]) or clause.form == "participle"
    pointed = pointed or words[:2] in (["it", "goes"], ["get", "that"]) or source.call.clause is clause
    pointed = pointed or words[2:3] == ["it"] or bool({"link", "copy", "attached", "pdf"}.intersection(words))
    # A file that was just made is what "send the paperwork" sends.
    sends = scene.queries[clause].verb in _SENDING and (words[1:2] == ["that"] or {"the", "a"}.intersection(words[1:4]))
    sends = sends and not TELLING.intersection(words) and len(_addressing(scene, clause)) + 1 >= len(clause.span)
    if source.call.implied:
        return 1.2 if named >= 0.75 else -3
    return 1.2 if named >= 0.75 or pointed or (sends and _has_object(scene, clause)) else -1


def _has_object(scene: Scene, clause: Clause) -> bool:
    """Whether a message's clause names a thing beside its addressee."""
    return bool(set(scene.reading.terms(_addressing(scene, clause))) - {*_addressee(scene, clause), *MEDIA})


def _as_spelled_address(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> float:
    reading = scene.reading
    home = reading.clause_at[source.span.start]
    if home is clause:
        return 0.8 * (slot.required and profile.message is not None)
    if home in scene.queries and home and "tell" in scene.acts(home) and not (home.head or clause.head):
        return -1 * slot.required  # It is where another message goes.
    return 0.4 * (slot.required and slot.role <= 0 and not profile.message)


def _as_address(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> float:
    """1 for the address of the person whom the clause names for this input, and less than 0 for someone else's."""
    reading, given, giver = scene.reading, source.slot, source.call
    if not given or not slot.required:
        return 0
    receives = slot.role > 0 or profile.message is not None
    marks = marks_of(scene, given, slot)
    # A record's plain `email` is that of whoever the record is about.
    whose = marks or (giver.profile.product if giver else ())
    for at in _addressing(scene, clause) if profile.message else clause.span:
        if reading.tokens[at].word == "whoever" and giver:
            described = scene.meanings.best(reading.terms(range(at, min(at + 3, clause.stop))), given.about)
            return receives * (0.7 + 0.5 * described)
        if scene.meanings.best(reading.tokens[at].terms, whose) >= 0.75:
            after_to = "to" in (lead_of(reading, at), lead_of(reading, at - 1))
            if profile.message or sum(other.sort == slot.sort for other in profile.inputs) > 1:
                return 1 if profile.message or after_to == receives else -1
    via = scene.action(giver).words if giver else ()
    addressee = _addressee(scene, clause) if profile.message else ()
    if (
        addressee
        and (giver or marks)
        and scene.meanings.best(addressee, (*given.about, *whose, *via, "customer")) < 0.5
    ):
        return -2  # "Email the warehouse" is not to go to the customer for want of another address.
    if giver and marks:
        # "Them" is the person whom a record is about, and a record lists that address first.
        first = next(
            output for output in (*giver.profile.outputs, given) if output.sort in ("email", "phone", given.sort)
        )
        is_first = first is given or marks_of(scene, first, slot) == marks
        before = reading.terms(range(clause.first))[-40:]
        if not addressee and profile.message and scene.meanings.best(marks, before) >= 0.75:
            return 0.5  # They were spoken of before.
        return 0.25 if giver.only_reads and is_first and profile.message else -0.75
    return 0


def _addressee(scene: Scene, clause: Clause) -> Words:
    """The terms for whom a message goes to, where that is said in words and not by a pronoun."""
    tokens, span = scene.reading.tokens, _addressing(scene, clause)
    named = any(
        tokens[at].word == "to" and not is_verb(tokens[at + 1].word) and tokens[at + 1].word != "be" for at in span[:-1]
    )
    if clause.form in ("duty", "present") and not named:
        # "The landlord should get an email."
        subject = itertools.takewhile(lambda at: tokens[at].word not in AUXILIARIES | _OWED, span[:4])
        return tuple(term for term in scene.reading.terms(tuple(subject)) if term not in {*TELLING, *MEDIA})[:1]
    leads = [at for at in span[:-1] if tokens[at].word == "to" and not is_verb(tokens[at + 1].word)]
    direct = clause.form == "command" and clause.verb in _ADDRESSING
    # "Send the tenant a copy."
    direct = direct or (clause.verb == "send" and bool({"a", "an"}.intersection(scene.reading.words(span[2:4]))))
    rest = range(leads[0] + 1 if leads else span.start if direct else span.stop, span.stop)
    places = (
        itertools.takewhile(lambda at: tokens[at].terms, rest[tokens[rest[0]].word in DETERMINERS :]) if rest else ()
    )
    return (
        tuple(term for term in scene.reading.terms(tuple(places)) if term not in TELLING)
        if rest and tokens[rest[0]].word not in ("a", "an")
        else ()
    )


def _addressing(scene: Scene, clause: Clause) -> range:
    """The tokens of a message's clause that say what is sent to whom, and not what it says."""
    return scene.reading.addressing(clause)[clause.form == "command" :]
