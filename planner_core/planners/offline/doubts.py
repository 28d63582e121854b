"""Turns of phrase that change what an action means, and that the search does not follow. Each is reported as a gap."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal

from planner_core.catalog import Capability, Catalog
from planner_core.language import Binary, Literal, Step, walk
from planner_core.plan import Plan
from planner_core.planners.offline.logic import conjuncts, excludes
from planner_core.reading import Reading
from planner_core.reading.conditions import tests
from planner_core.reading.english import FUNCTION_WORDS, split_words, stem
from planner_core.reading.slots import Slot

_AFTERTHOUGHT = re.compile(
    r"\b(?:actually|wait|oops|no|sorry),? (?:no\b|make (?:that|it)|I meant?\b|it(?:'s| is| should be) )"
    r"|\bmake that\b(?= \W?\d)|\b(?:that|this)(?:['’]s| is) (?:assuming|provided|only if|unless)\b"
    r"|\btypo\b|\b(?:scratch|strike|ignore|disregard|forget) (?:that|the above)\b|\bI meant\b|\bcorrection:"
    r"|\bon second thoughts?\b|\b(?:hmm+|no|oh),? wait\b|\bor rather\b|\brespectively\b"
    r"|\b(?:if|when) (?:only|just|exactly) one(?: of (?:those|these|them))? (?:is|applies|holds)\b"
    r"|\bwhichever (?:is|of)\b|\bcombined (?:total|value|amount)\b|\bbefore the (?:latest|last) one\b",
    re.I,
)
_RULE = re.compile(r"\b(?:exceptions?|except|exempt|only ever|assuming|provided|unless|as long as)\b", re.I)
_UNDOING = re.compile(
    r"\b(?:reverse|undo|revert|cancel|void|retract|take back|lift) (?:the|that|this|a|our|her|his|their) (\w+)", re.I
)
_RESTORING = re.compile(r"\b(?:re-?(?:en)?|un-?)(\w{4,})", re.I)
_REMAINDER = re.compile(
    r"\bthe (?:rest|remainder|difference|overcharge|excess)\b(?! of the (?:day|week|month|year|team))", re.I
)
_SUBJECT_TO = re.compile(
    r"\b(?:with|on|after|pending|subject to) (?:[\w'’]+ ){0,2}(?:approval|sign-?off|consent|authori[sz]ation)\b", re.I
)
_REPEATED = re.compile(r"\b(?:twice|thrice|(?:two|three|four|five|\d+) times)\b", re.I)
_ONE_SIDE = re.compile(
    r"\b(?:(?:above|over|beyond|below|under) that|higher|lower|more than that|less than that)\b", re.I
)
_ADDS = re.compile(r"\b(?:also|too|as well|on top|in addition)\b", re.I)
_CLAUSE_END = re.compile(r"[;!?\n]|\.(?:\s|$)|$")


def doubts(reading: Reading, plan: Plan, catalog: Catalog) -> list[str]:
    """Only a plan that changes something can do harm by them."""
    every = [(step, catalog.by_id[step.capability]) for step in plan.steps]
    changes = [(step, capability) for step, capability in every if capability.effect in ("write", "irreversible")]
    if not changes:
        return []
    own = _unquoted(reading)
    found = (
        *(_from(reading.text, match.start()) for match in _AFTERTHOUGHT.finditer(own)),
        *_rules(reading, own),
        *_repeats(reading, own),
        *(match[0] for match in _SUBJECT_TO.finditer(own) if not any(s.guard for s in plan.steps)),
        *_reversals(own, [capability for _, capability in changes]),
        *_sums(reading, own, plan, changes),
        *_overlapping(reading, own, changes),
        *_impossible(reading, changes),
        *_one_sided(reading, own),
        *_strays(every),
        *_doubled(reading, changes),
    )
    texts = list(dict.fromkeys(found))
    return [text for text in texts if not any(text in other for other in texts if other != text)]


def _unquoted(reading: Reading) -> str:
    """The request with its quotations blanked, since they are someone else's words."""
    text = reading.text
    for token in reading.tokens:
        if token.sort == "quoted":
            text = text[: token.start] + " " * (token.end - token.start) + text[token.end :]
    return text


def _from(text: str, start: int) -> str:
    end = _CLAUSE_END.search(text, start)
    return text[start : end.start() if end else None].strip()


def _rules(reading: Reading, text: str) -> Iterator[str]:
    """An exception or a proviso in what was taken for background."""
    for clause in reading.clauses:
        if clause.kind in ("background", "possible") and clause.form != "courtesy" and not clause.provisos:
            start, end = reading.place(reading.shown(clause))
            if (rule := _RULE.search(text, start, end)) and (
                clause.kind == "background" or "exception" in rule[0].lower()
            ):
                yield _from(reading.text, start)


def _repeats(reading: Reading, text: str) -> Iterator[str]:
    """An instruction that ends in "twice" is planned once. In "it was charged twice" that is only background."""
    for clause in reading.tasks:
        start, end = reading.place(clause.span)
        if clause.form == "command" and (found := _REPEATED.search(text, start, end)) and found.end() == end:
            yield found[0]


def _reversals(text: str, capabilities: list[Capability]) -> Iterator[str]:
    """Asking to undo an act is near to it in every way but meaning: "reverse the refund", "re-enable"."""
    names = [split_words(capability.id) for capability in capabilities]
    acts, named = {stem(name[0]) for name in names if name}, {stem(word) for name in names for word in name}
    for match in _UNDOING.finditer(text):
        if stem(match[1].lower()) in acts and stem(match[0].split()[0].lower()) not in named:
            yield match[0]
    given = {word for one in capabilities for field in one.outputs for word in split_words(field.name)}
    for match in _RESTORING.finditer(text):
        root, undoes = match[1].lower(), match[0][:2].lower() == "un"
        opposites = {stem(root)} if undoes else {stem(f"dis{root}"), stem(f"de{root}")}
        is_given = match[0].lower() in given and text[: match.start()].endswith("the ")  # "The unlock PIN."
        if opposites & acts and stem(match[0].lower()) not in named and not is_given and not root.endswith("ed"):
            yield match[0]


def _sums(reading: Reading, text: str, plan: Plan, changes: list[tuple[Step, Capability]]) -> Iterator[str]:
    """Where one of several sums was picked, or a sum is to be worked out, the step may have the wrong one."""
    takes_sum = [(step, field) for step, capability in changes for field in capability.inputs if field.type == "number"]
    if not takes_sum:
        return
    yield from (match[0] for match in _REMAINDER.finditer(text))
    if any(isinstance(step.inputs.get(field.name), Literal) for step, field in takes_sum):
        held = {
            node.value
            for step in plan.steps
            for part in step.expressions
            for node in walk(part)
            if isinstance(node, Literal)
        }
        sums = (token for token in reading.tokens if token.sort == "money" and isinstance(token.value, int | Decimal))
        yield from (token.text for token in sums if token.value not in held)


def _overlapping(reading: Reading, text: str, changes: list[tuple[Step, Capability]]) -> Iterator[str]:
    """In "under 50 refund it, under 500 hold it, else escalate", the second branch may leave out the first or not."""
    if _ADDS.search(text):
        return
    has_else = any("else" in clause.cues for clause in reading.clauses)
    tiers = [
        (step.capability, (step.guard.left, step.guard.operator[0]), step.guard.right)
        for step, _ in changes
        if isinstance(step.guard, Binary) and step.guard.operator[0] in "<>"
    ]
    for (ours, way, limit), (theirs, other_way, other_limit) in itertools.combinations(tiers, 2):
        if way == other_way and limit != other_limit and (has_else or ours == theirs):
            yield from (reading.quote(reading.shown(c)) for c in reading.clauses[1:] if c.kind == "condition")


def _one_sided(reading: Reading, text: str) -> Iterator[str]:
    """After a range, "above that" is not all the other cases, which is how it is planned."""
    for clause in (clause for clause in reading.tasks if "else" in clause.cues and len(clause.provisos) == 1):
        compared = tests(reading.tokens, clause.provisos[0][0].span)
        if any(test.operator == "between" for group in compared for test in group):
            yield from _ONE_SIDE.findall(text, *reading.place(range(max(clause.start - 3, 0), clause.stop)))


def _impossible(reading: Reading, changes: list[tuple[Step, Capability]]) -> Iterator[str]:
    """A change whose guard can never hold shows that some condition was misread."""
    guards = (conjuncts(step.guard) for step, _ in changes if step.guard)
    if any(excludes(*pair) for parts in guards for pair in itertools.permutations(parts, 2)):
        yield from (reading.quote(reading.shown(c)) for c in reading.clauses if c.kind == "condition")


def _doubled(reading: Reading, changes: list[tuple[Step, Capability]]) -> Iterator[str]:
    """Two sentences about one refund must not make two, nor the tiers of one sum a step each that all run."""
    for (one, capability), (other, theirs) in itertools.combinations(changes, 2):
        if capability is not theirs or (one.guard and other.guard and one.guard != other.guard):
            continue
        differing = [Slot(capability.takes.at([name]), (name,)) for name, _ in {*one.bindings} ^ {*other.bindings}]
        are_amounts = all(slot.shape.type in ("number", "integer") for slot in differing)
        are_choices = one.guard != other.guard and all(slot.shape.enum for slot in differing)
        # What was handed to one person for good cannot be handed to another.
        is_a_move = capability.effect == "irreversible" and any(Slot(f, (f.name,)).role < 0 for f in capability.inputs)
        if are_amounts or are_choices or (is_a_move and all(slot.role > 0 for slot in differing)):
            yield reading.quote(reading.tasks[-1].span)


def _strays(steps: list[tuple[Step, Capability]]) -> Iterator[str]:
    """A sentence given as an id, or a stray word as an address, shows that the request was misread."""
    for step, capability in steps:
        for name, value in step.bindings:
            if (
                isinstance(value, Literal)
                and isinstance(text := value.value, str)
                and not capability.takes.at([name]).enum
            ):
                is_id = "id" in split_words(name)[-1:]
                if (is_id and len(text.split()) > 3) or text in FUNCTION_WORDS or text == "back":
                    yield text
