"""What a capability and its fields say of themselves, in the terms that requests are compared with."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from planner_core.catalog import Capability
from planner_core.language import Field, Shape
from planner_core.reading.english import (
    PARTICLES,
    SUCCESSES,
    Words,
    acts,
    is_verb,
    listed,
    split_words,
    stem,
    terms,
    verb_of,
)
from planner_core.reading.tokens import prefix_of, tokenize

Path = tuple[str | int, ...]

# The first that fits a field's name wins; a description decides only where the name does not.
_SORTS = {
    "email": (r"\be ?mail( address)?$|^(cc|bcc)$", r"^(\w+ ){0,2}e-?mail\b(?! (body|subject|text))|^(recipient )?address (to|that|of the recipient)|^recipient address"),
    "url": (r"\b(url|uri|link|permalink)$", r"^(the )?(url|link)\b"),
    "phone": (r"\b(phone|mobile|telephone)( number)?$", r"\b(phone|mobile) number"),
    "channel": (r"\bchannel$", r"\bchannel name"),
    "date": (r"\b(date|birthdate|deadline|dob)\b", r"^(\w+ ){0,2}date\b|yyyy"),
    "time": (r"\btime$|\bat$", r"hh:mm"),
    "path": (r"\b(path|file|filename|directory)\b", r"^(the )?(file )?path\b"),
    "code": (r"\b(id|ids|number|no|code|key|tag|sku|ref|reference|token)$", r"\b(id|identifier)\b"),
    "prose": (r"\b(body|text|message|note|notes|comment|content|reason|summary|description)$", r"\b(message|note) text"),
}  # fmt: skip
_MEASURES = {
    "percent": r"percent|%|\brate\b",
    "money": r"dollar|\busd\b|euro|\beur\b|\bcents?\b|\b(amount|price|cost|budget|salary|income|fee|revenue|spend)\b",
}
_TARGETS = listed("to new target destination recipient receiver end assignee receives receive")
_ORIGINS = listed("from current source old present start origin sender original previous")
_DEEPEST = 3


@dataclass(frozen=True, eq=False)
class Slot:
    """An input, an output, a part of an output or a context value."""

    shape: Shape
    path: Path
    required: bool = False

    @cached_property
    def label(self) -> str:
        return next((key for key in reversed(self.path) if isinstance(key, str)), "")

    @cached_property
    def name(self) -> Words:
        return terms(" ".join(key for key in self.path if isinstance(key, str))) or split_words(self.label)

    @cached_property
    def about(self) -> Words:
        """The terms of its name and description, without the examples."""
        return tuple(dict.fromkeys(self.name + terms(self._parts[0])[:12]))

    @cached_property
    def examples(self) -> Words:
        return terms(self._parts[1])

    @cached_property
    def prefix(self) -> str:
        """What its ids start with, where an example shows that."""
        return next((found for token in tokenize(self._parts[1]) if (found := prefix_of(token.text))), "")

    @cached_property
    def sort(self) -> str:
        """The sort of token that it holds, or `prose`, or nothing where that is not known."""
        name, description = " ".join(split_words(self.label)), self.shape.description.lower()
        if self.shape.type in ("number", "integer"):
            said = f"{name} {self.shape.unit.lower()} {description}"
            return next((sort for sort, pattern in _MEASURES.items() if re.search(pattern, said)), "number")
        if self.shape.enum or self.shape.type not in ("string", "any"):
            return ""
        by_name = (sort for sort, (pattern, _) in _SORTS.items() if re.search(pattern, name))
        by_description = (sort for sort, (_, pattern) in _SORTS.items() if re.search(pattern, description))
        return next(by_name, "") or next(by_description, "")

    @cached_property
    def role(self) -> int:
        """1 where things go to it, -1 where they come from it."""
        words = {*split_words(self.label), *terms(self._parts[0])[:3]}
        return bool(words & _TARGETS) - bool(words & _ORIGINS)

    @cached_property
    def _parts(self) -> tuple[str, str]:
        said, *examples = re.split(
            r"e\.g\.?|such as|for example|\blike\b|options?:", self.shape.description, maxsplit=1
        )
        return said.partition(";")[0], "".join(examples)[:300]


def slots(fields: tuple[Field, ...], path: Path = ()) -> Iterator[Slot]:
    """Each field, and the fields of those that are objects."""
    for field in fields:
        yield Slot(field, (*path, field.name), field.required)
        if len(path) < _DEEPEST - 1:
            yield from slots(field.fields, (*path, field.name))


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

    @property
    def id(self) -> str:
        return self.capability.id

    @cached_property
    def wording(self) -> Wording:
        words, description = split_words(self.id), self.capability.description[:400]
        verb = next((word for word in words if acts(word)), words[0] if words and is_verb(words[0]) else "")
        verbs = tuple(dict.fromkeys(filter(None, (verb, *_verbs(split_words(description))))))
        # What follows "does not" is what it must not be chosen for.
        claimed = re.sub(r"\b(does not|doesn't|without|never)\b[^.;]*", "", description)
        name = terms(self.id)
        title = " ".join(dict.fromkeys(word for word in words if not word.isdigit()))
        takes, gives = (
            ", ".join(" ".join(split_words(field.name)) for field in fields[:6])
            for fields in (self.capability.inputs, self.capability.outputs)
        )
        text = f"{title}: {claimed}"
        full = f"{text} ({takes}; {gives})" if takes or gives else text
        return Wording(verbs, name, tuple(dict.fromkeys(name + terms(claimed))), title, text, full)

    @cached_property
    def inputs(self) -> tuple[Slot, ...]:
        return tuple(Slot(field, (field.name,), field.required) for field in self.capability.inputs)

    @cached_property
    def outputs(self) -> tuple[Slot, ...]:
        return tuple(slots(self.capability.outputs))[:60]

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
    def act_terms(self) -> Words:
        """The terms that say what it does, without those that only say what it is done to."""
        things = {stem(term) for slot in self.inputs if slot.sort == "code" for term in slot.name}
        choices = (term for slot in self.inputs for choice in slot.shape.enum[:30] for term in terms(str(choice)))
        own = (*self.wording.verbs, *self.wording.about[:14], *choices, *self.input_terms)
        return tuple(term for term in dict.fromkeys(own) if stem(term) not in things or term in self.wording.verbs)

    @cached_property
    def field_terms(self) -> Words:
        """The names of its fields, and the choices of its inputs."""
        fields = (*self.capability.inputs[:40], *self.capability.outputs[:40])
        choices = (str(choice) for field in self.capability.inputs[:40] for choice in field.enum[:30])
        return tuple(dict.fromkeys(term for text in (*(f.name for f in fields), *choices) for term in terms(text)))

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
        return next((slot for slot in truths if verb_of(slot.name[0]) in SUCCESSES), None)

    @property
    def asks_approval(self) -> bool:
        return bool(
            {"approval", "authorisation", "authorization", "signoff", "consent"}.intersection(self.wording.name)
        )

    @cached_property
    def product(self) -> Words:
        """What it gives, as its name has it: the `report` of `render_report`, and the formats that it comes in."""
        formats = (str(choice).lower() for slot in self.inputs if "format" in slot.name for choice in slot.shape.enum)
        return (*self.wording.name[-1:], *formats)

    def takes_choice(self, name: str) -> bool:
        return any(slot.label == name and slot.shape.enum for slot in self.inputs)

    @property
    def gives_a_file(self) -> bool:
        return any(slot.sort == "url" for slot in self.outputs)

    @cached_property
    def message(self) -> Slot | None:
        """The input that holds its text, if it sends or records a message."""
        tells = self.acts & {"tell", "note"} or {"note", "comment", "message"} & set(self.wording.name)
        texts = [slot for slot in self.inputs if slot.sort == "prose" and slot.required]
        return texts[0] if tells and texts and self.capability.effect != "read" else None


def _verbs(words: Words) -> Words:
    """The verb that opens a sentence, with each particle that it takes: "Turns a flag on or off" has two."""
    if not words or not is_verb(verb := verb_of(words[0])):
        return ()
    return tuple(f"{verb} {word}" for word in words[1:9] if word in PARTICLES and acts(f"{verb} {word}")) or (verb,)
