"""What a capability says of itself, in the terms that requests are compared with."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from planner_core.catalog import Capability
from planner_core.reading.approvals import is_an_answer, seeks_approval
from planner_core.reading.english import (
    PARTICLES,
    SUCCESSES,
    Words,
    acts,
    is_participle,
    is_verb,
    lemmas,
    listed,
    name_terms,
    split_words,
    stem,
    terms,
    verb_behind,
    verb_of,
)
from planner_core.reading.slots import Slot, slots
from planner_core.reading.tokens import tokenize

_MEDIA = {
    "email": listed("email emails mail"),
    "phone": listed("sms whatsapp texts"),
    "channel": listed("channel chat slack discord"),
}
_MAKES_A_DEED = listed(
    "open create issue place apply make raise file submit start run grant process request post book schedule"
)
_APPROVALS = listed("approval approvals authorisation authorization signoff consent")
_NOTES = listed("note comment remark memo")
_MESSAGES = listed("message letter notification fax")
_PREAMBLE = re.compile(r"^This (endpoint|operation|method) ")
_MEDIUM_VERBS = {"email": "email", "phone": "text", "channel": "post"}


@dataclass(frozen=True)
class Wording:
    """One way of naming a capability: its own id and description, or a phrase that people ask for it with."""

    verbs: Words
    name: Words
    about: Words
    title: str
    text: str
    full: str
    """The text, with the names of its inputs and outputs."""

    @classmethod
    def of_phrase(cls, phrase: str) -> Wording:
        plain = " ".join(token.text for token in tokenize(phrase[:300]) if token.sort == "word")
        return cls(_verbs(split_words(plain)), terms(plain), terms(plain), plain, plain, plain)


@dataclass(frozen=True, eq=False)
class Profile:
    capability: Capability
    prefixes: Mapping[Words, str] = field(default_factory=dict)
    """What ids start with, by the name of the inputs that show that, anywhere in the catalog."""

    @property
    def id(self) -> str:
        return self.capability.id

    @cached_property
    def wording(self) -> Wording:
        words, description = split_words(self.id), _PREAMBLE.sub("", self.capability.description[:400])
        verb = self._own_verb(words, split_words(description))
        # A terse description may open with a noun: "Work order header."
        is_noun_phrase = (
            "." in self.id
            and self.capability.effect == "read"
            and not acts(verb_of((*split_words(description), "")[0]))
        )
        described = (
            ()
            if is_noun_phrase
            else (
                ("get",)
                if description.startswith("Return") and not self._returns(verb)
                else _verbs(split_words(description))
            )
        )
        verbs = tuple(dict.fromkeys(filter(None, (_MEDIUM_VERBS.get(self.medium), verb, *described))))
        # What follows "does not" is what it must not be chosen for.
        claimed = re.sub(r"\b(does not|doesn't|without|never)\b[^.;]*", "", description)
        name = name_terms(self.id)
        title = " ".join(dict.fromkeys(word for word in words if not word.isdigit()))
        takes, gives = (
            ", ".join(" ".join(split_words(one.name)) for one in fields[:6])
            for fields in (self.capability.inputs, self.capability.outputs)
        )
        text = f"{title}: {claimed}"
        full = f"{text} ({takes}; {gives})" if takes or gives else text
        return Wording(verbs, name, tuple(dict.fromkeys(name + terms(claimed))), title, text, full)

    def _own_verb(self, id: Words, description: Words) -> str:
        """The verb of its id, which may come last or be made a noun: `refund_charge`, `claims.pay`, `loan_renewal`."""
        first = next((word for word in id if acts(word)), id[0] if id and is_verb(id[0]) else "")
        if self.capability.effect == "unknown" or not id:
            return first
        opening = [*map(verb_of, description[:1])]
        if same := next((word for word in id if [word] == opening), ""):
            return same
        # What the description uses as a noun is no verb in the id.
        nouns = {stem(word) for word in description[1:] if not is_participle(word)}
        if "." in self.id and is_verb(last := (split_words(self.id.rpartition(".")[2]) or ("",))[0]):
            return last
        verbs = [word for word in (id[0], id[-1], *id) if is_verb(word) and stem(word) not in nouns]
        return next((word for word in verbs if acts(word)), "") or verb_behind(id[-1]) or next(iter(verbs), "")

    def _returns(self, verb: str) -> bool:
        """Whether "Returns ..." gives a thing back, and does not only give a value."""
        return verb == "return" or self.capability.effect in ("write", "irreversible")

    @cached_property
    def inputs(self) -> tuple[Slot, ...]:
        own = [self._prefixed(Slot(one, (one.name,), one.required)) for one in self.capability.inputs]
        unknown = [slot for slot in own if slot.required and slot.shape.type == "string" and not slot.shape.enum]
        unknown = [slot for slot in unknown if slot.sort != "prose" and not slot.prefix]
        if self.medium and unknown and all(slot.sort != self.medium for slot in own if slot.required):
            own[own.index(unknown[0])] = replace(unknown[0], implied_sort=self.medium)
        return tuple(own)

    @cached_property
    def outputs(self) -> tuple[Slot, ...]:
        return tuple(map(self._prefixed, itertools.islice(slots(self.capability.outputs), 60)))

    def _prefixed(self, slot: Slot) -> Slot:
        """`nextOrderId` holds what `orderId` does."""
        words = split_words(slot.label)
        known = self.prefixes.get(words) or self.prefixes.get(words[-2:])
        return replace(slot, implied_prefix=known) if known and slot.shape.type == "string" else slot

    @cached_property
    def input_terms(self) -> Words:
        return tuple(dict.fromkeys(term for slot in self.inputs[:12] for term in slot.name))

    @cached_property
    def output_terms(self) -> Words:
        return tuple(dict.fromkeys(term for slot in self.outputs[:12] for term in slot.name))

    @cached_property
    def output_choices(self) -> Words:
        return tuple(term for slot in self.outputs for choice in slot.shape.enum[:12] for term in terms(str(choice)))

    @cached_property
    def thing(self) -> Words:
        """What it is done to, where it takes that by its id and its effect is declared."""
        ids = (slot for slot in self.inputs if slot.sort == "code" and slot.required)
        words = (word for slot in ids for word in slot.thing if lemmas(word))
        return tuple(words)[:1] if self.capability.effect != "unknown" else ()

    @cached_property
    def deed(self) -> str:
        """The stem of the noun that says what it does, where its verb says little: `open_dispute` disputes."""
        name = self.wording.name
        light = self.capability.effect in ("write", "irreversible") and len(name) > 1 and name[0] in _MAKES_A_DEED
        return stem(verb_behind(name[-1]) or name[-1]) if light else ""

    @cached_property
    def act_terms(self) -> Words:
        """The terms that say what it does, without those that only say what it is done to."""
        things = {stem(term) for slot in self.inputs if slot.sort == "code" for term in (*slot.name, *slot.thing[:1])}
        choices = (term for slot in self.inputs for choice in slot.shape.enum[:30] for term in terms(str(choice)))
        own = (*self.wording.verbs, *self.wording.about[:14], *choices, *self.input_terms)
        return tuple(term for term in dict.fromkeys(own) if stem(term) not in things or term in self.wording.verbs)

    @cached_property
    def field_terms(self) -> Words:
        """The names of its fields, and the choices of its inputs."""
        fields = (*self.capability.inputs[:40], *self.capability.outputs[:40])
        choices = (str(choice) for one in self.capability.inputs[:40] for choice in one.enum[:30])
        return tuple(dict.fromkeys(term for text in (*(f.name for f in fields), *choices) for term in name_terms(text)))

    @cached_property
    def vocabulary(self) -> Words:
        described = (term for slot in (*self.inputs, *self.outputs) for term in slot.about)
        return tuple(dict.fromkeys((*self.wording.about, *self.wording.verbs, *self.field_terms, *described)))[:200]

    @cached_property
    def acts(self) -> frozenset[str]:
        return frozenset(act for verb in self.wording.verbs for act in acts(verb))

    @property
    def changes(self) -> bool:
        """Whether it has an effect, going by its verb where none is declared."""
        effect = self.capability.effect
        return not self.acts & {"read", "compute", "verify"} if effect == "unknown" else effect != "read"

    @cached_property
    def verdict(self) -> Slot | None:
        """The output that says whether it went well, such as `approved` or `valid`."""
        truths = (slot for slot in self.outputs if slot.shape.type == "boolean" and len(slot.name) == 1)
        return next((slot for slot in truths if verb_of(slot.name[0]) in SUCCESSES or is_an_answer(slot.name)), None)

    @cached_property
    def asks_approval(self) -> bool:
        described = [word.removesuffix("s") for word in split_words(self.capability.description[:100])]
        is_named = bool(_APPROVALS.intersection(self.wording.name)) and "approve" not in self.acts
        return self.capability.effect != "read" and (is_named or (bool(self.verdict) and seeks_approval(described)))

    @cached_property
    def product(self) -> Words:
        """What it gives, as its name has it: the `report` of `render_report`, and the formats that it comes in."""
        formats = (str(choice).lower() for slot in self.inputs if "format" in slot.name for choice in slot.shape.enum)
        return (*self.wording.name[-1:], *formats)

    def is_free_text(self, slot: Slot) -> bool:
        """Whether an input is a message, a reason or the like, for people to read."""
        return slot is self.message or (slot.sort == "prose" and self.capability.effect in ("write", "irreversible"))

    @cached_property
    def takes_notes(self) -> bool:
        """Whether its message is kept on a record, and sent to nobody."""
        addressed = any(slot.sort in ("email", "phone", "channel") for slot in self.inputs)
        return not addressed and bool("note" in self.acts or _NOTES.intersection(self.wording.name))

    def takes_choice(self, name: str) -> bool:
        return any(slot.label == name and slot.shape.enum for slot in self.inputs)

    @property
    def has_many_options(self) -> bool:
        """Whether it has more optional inputs than a request could mean, as those of an imported API do."""
        return sum(not slot.required for slot in self.inputs) > 4

    @property
    def gives_a_file(self) -> bool:
        return any(slot.sort == "url" for slot in self.outputs)

    @cached_property
    def message(self) -> Slot | None:
        """The input that holds its text, if it sends or records a message."""
        texts = [slot for slot in self.inputs if slot.sort == "prose" and slot.required and "reason" not in slot.name]
        tells = self.medium or self.acts & {"tell", "note"} or {*_NOTES, *_MESSAGES} & set(self.wording.name)
        return texts[0] if tells and texts and self.capability.effect != "read" else None

    @cached_property
    def medium(self) -> str:
        """The sort of address that it sends a text to, if it does."""
        own = [Slot(one, (one.name,), required=True) for one in self.capability.inputs if one.required]
        if self.capability.effect in ("read", "unknown") or not any(slot.sort == "prose" for slot in own):
            return ""
        words = split_words(f"{self.id} {self.capability.description[:60].replace('text message', 'sms')}")
        return next((sort for word in words for sort, signs in _MEDIA.items() if word in signs), "")


def id_prefixes(capabilities: Iterable[Capability]) -> dict[Words, str]:
    """For each name of an input, what the catalog's examples of it start with, where they agree."""
    seen: dict[Words, set[str]] = {}
    for slot in (slot for capability in capabilities for slot in slots(capability.inputs)):
        if len(words := split_words(slot.label)) > 1 and slot.prefix:
            seen.setdefault(words, set()).add(slot.prefix)
    return {words: min(prefixes) for words, prefixes in seen.items() if len(prefixes) == 1}


def _verbs(words: Words) -> Words:
    """The verb that opens a sentence, with each particle that it takes: "Turns a flag on or off" has two."""
    words = words[1:] if words and words[0].endswith("ly") and not is_verb(words[0]) else words
    if words[:1] == ("has",):
        return tuple(verb_of(word) for word in words[1:6] if is_participle(word))[:1]  # "Has a vehicle towed."
    if not words or not is_verb(verb := verb_of(words[0])):
        return ()
    phrasal = tuple(f"{verb} {word}" for word in words[1:9] if word in PARTICLES and acts(f"{verb} {word}"))
    return (*(phrasal or (verb,)), *(_verbs(words[2:]) if words[1:2] == ("or",) else ()))
