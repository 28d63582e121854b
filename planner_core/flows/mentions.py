"""Where a request's values stand in a plan: as a whole input, in a guard, or inside a text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from planner_core.catalog import Catalog
from planner_core.flows.triggers import spellings
from planner_core.flows.wording import Token, forms, reads_two_ways, tokens
from planner_core.language import ANY, Binary, Expression, ListOf, Literal, ObjectOf, Ref, Shape, Template
from planner_core.language.tree import children
from planner_core.plan import Plan
from planner_core.values import Scalar, number

Subject = int | Decimal | str
"""What mentions of one value share: a number however it is written, else a token's key."""

_LONGEST_CHOICE = 4


@dataclass(frozen=True)
class Use:
    """A number or a text in a plan."""

    step: str
    name: str
    """Of the input that it is given to, or the field that it is compared with."""
    wanted: Shape
    in_guard: bool = False
    value: Scalar = None
    in_text: bool = False
    in_hole: bool = False
    """Between the braces of a text, where no other text with values can stand."""


def uses(plan: Plan, catalog: Catalog) -> Iterator[Use]:
    def shape(ref: Ref) -> Shape:
        step = plan.by_id.get(ref.name) if ref.source == "step" else None
        capability = step and catalog.by_id.get(step.capability)
        return (capability.gives if capability else plan.inputs.get(ref.name, ANY)).at(ref.path)

    def visit(node: Expression, use: Use) -> Iterator[Use]:
        match node:
            case Literal(value) if value is not None and not isinstance(value, bool):
                yield replace(use, value=value)
            case Template(texts, parts):
                yield from (replace(use, value=text, in_text=True) for text in texts)
                for part in parts:
                    yield from visit(part, replace(use, wanted=ANY, in_text=True, in_hole=True))
            case ObjectOf(keys, parts):
                for key, part in zip(keys, parts, strict=True):
                    yield from visit(part, replace(use, name=key, wanted=use.wanted.at([key])))
            case Binary(_, Ref() as ref, other) | Binary(_, other, Ref() as ref) if use.in_guard:
                name = [key for key in (ref.name, *ref.path) if isinstance(key, str)][-1]
                yield from visit(other, replace(use, name=name, wanted=shape(ref)))
            case _:
                wanted = use.wanted.items if isinstance(node, ListOf) and use.wanted.items else use.wanted
                for child in children(node):
                    yield from visit(child, replace(use, wanted=wanted))

    for step in plan.steps:
        takes = capability.takes if (capability := catalog.by_id.get(step.capability)) else ANY
        for name, value in step.bindings:
            yield from visit(value, Use(step.id, name, takes.at([name])))
        if step.loop:
            yield from visit(step.loop.over, Use(step.id, step.loop.item, ANY))
        if step.guard:
            yield from visit(step.guard, Use(step.id, "", ANY, in_guard=True))


def subject_of(token: Token) -> Subject | None:
    """None for words, hyphenated ones too."""
    kinds = forms(token)
    if "number" in kinds or reads_two_ways(token.key):
        return number(token.key.replace(",", ""))
    is_word = all("*" in kind for kind in kinds) and not (token.text.isupper() or "_" in token.key)
    return token.key if kinds and not is_word else None


class Mentions:
    def __init__(self, goal: str, used: Sequence[Use]) -> None:
        chosen = (use.value for use in used if use.wanted.enum and isinstance(use.value, str) and not use.in_text)
        self._choices = {way: choice.casefold() for choice in chosen for way in spellings(choice)}
        self.in_goal: dict[Subject, list[Token]] = defaultdict(list)
        for subject, token in self.in_wording(goal):
            self.in_goal[subject].append(token)
        self.in_goal = dict(self.in_goal)
        self.in_text = cache(self._in_text)
        # Quoted texts come first, so that an id inside one stays as the request has it.
        inside = {
            subject: token
            for subject, (token, *_) in self.in_goal.items()
            if token.quoted or (subject == token.key and re.search("[a-z].*[0-9]", token.key) and "@" not in token.key)
        }
        self._inside = [
            (subject, token.quoted, re.compile(rf"(?<![^\W_]){re.escape(token.text.strip())}(?![^\W_])", re.I))
            for subject, token in sorted(inside.items(), key=lambda pair: (not pair[1].quoted, -len(pair[1].text)))
        ]

    def in_wording(self, text: str) -> Iterator[tuple[Subject, Token]]:
        """In order. A choice of several words is one token, and what stands in braces is left alone."""
        words, end = tokens(text), 0
        for at, token in enumerate(words):
            if token.start < end or text.endswith("{", 0, token.start) or "{" in token.text:
                continue
            runs = (words[at : at + length] for length in range(_LONGEST_CHOICE, 0, -1))
            if run := next((run for run in runs if tuple(one.key for one in run) in self._choices), None):
                end = run[-1].end
                choice = self._choices[tuple(one.key for one in run)]
                yield choice, token._replace(text=text[token.start : end], end=end)
            elif (subject := subject_of(token)) is not None:
                yield subject, token

    def _in_text(self, text: str) -> list[tuple[int, int, Subject]]:
        """The places of the request's values in a plan's text, in order. An id also counts inside a file's name."""
        inside = [(quoted, (*one.span(), key)) for key, quoted, form in self._inside for one in form.finditer(text)]
        # A message's own quotation marks hide nothing.
        bare = re.sub(r"""["“”‘]|(?<!\w)['’]|['’](?!\w)|[{}]""", " ", text)
        whole = [(one.start, one.end, subject) for subject, one in self.in_wording(bare) if subject in self.in_goal]
        found: list[tuple[int, int, Subject]] = []
        for place in (*(one for quoted, one in inside if quoted), *whole, *(one for _, one in inside)):
            if all(place[1] <= start or end <= place[0] for start, end, _ in found):
                found.append(place)
        return sorted(found, key=lambda place: place[0])

    def in_value(self, value: Scalar) -> list[tuple[Subject, bool]]:
        """Each with whether it is all of the value."""
        if isinstance(value, str):
            return [(subject, end - start == len(value)) for start, end, subject in self.in_text(value)]
        return [(value, True)] if value is not None and value in self.in_goal else []

    def without(self, text: str) -> str:
        for start, end, _ in reversed(self.in_text(text)):
            text = f"{text[:start]} {text[end:]}"
        return text
