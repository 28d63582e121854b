"""Conditions that have no "if", and are known by a limit or by naming a state that the catalog can test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from planner_core.reading.clauses import Clause
from planner_core.reading.conditions import has_comparison
from planner_core.reading.english import (
    AUXILIARIES,
    NEGATIONS,
    PREPOSITIONS,
    SUBJECTS,
    Words,
    is_noun,
    is_plural,
    listed,
    stem,
)
from planner_core.reading.tokens import Token

_ANYONE = listed("a an any someone somebody anyone new")
_DEFINITE = listed("the this that these those his her their its our my your")
_PREDICATES = AUXILIARIES | listed("get gets go goes need needs require requires belong belongs")
_STATE_FILLERS = listed("has is flag status")


@dataclass(frozen=True)
class States:
    """The terms of each choice and each true-or-false value that a plan could test."""

    names: frozenset[Words] = frozenset()

    def plus(self, more: Iterable[Words]) -> States:
        return States(self.names | {*more})

    @cached_property
    def _stems(self) -> list[frozenset[str]]:
        own = (frozenset(stem(word) for word in name if word not in _STATE_FILLERS) for name in self.names)
        return [stems for stems in own if stems]

    def are_named(self, tokens: Iterable[Token]) -> bool:
        """A name of several words may lack one: "subscribers" names `gardenSubscriber`."""
        said = {stem(term.removeprefix(no)) for token in tokens for term in token.terms for no in ("", "un")}
        return any(own <= said or (len(own) > 2 and len(own - said) == 1) for own in self._stems)


def settle_cases(clauses: Sequence[Clause], tokens: Sequence[Token], states: States) -> None:
    """Turns into conditions the phrases that lead into an instruction with a limit or a state."""
    for at, clause in enumerate(clauses[:-1]):
        following, own = clauses[at + 1], tokens[clause.first : clause.stop]
        words = [token.word for token in own]
        leads = clause.closer == "?" or following.sentence == clause.sentence
        leads = leads and (following.may_ask or following.kind in ("condition", "excluded"))
        if clause.closer == "?" and clause.form == "command" and is_noun(words[0]) and has_comparison(words[:4]):
            clause.kind, clause.form, clause.verb = "possible", "fragment", ""  # "Total over 500?"
        if (
            not leads
            or clause.kind not in ("possible", "background")
            or clause.head
            or clause.cues & {"else", "because"}
        ):
            continue
        if clause.form not in ("fragment", "participle", "present", "statement") or clause.cues & {"after", "before"}:
            continue
        is_phrase = clause.form in ("fragment", "participle") and not clause.cues & {"and", "so"}
        opens_so = words[0] in PREPOSITIONS or has_comparison(words[:4])
        if has_comparison(words) and (is_phrase or (opens_so and words[0] not in SUBJECTS | _DEFINITE)):
            clause.kind = "condition"
        elif is_phrase and clause.closer in (",", ":", "?") and len(words) < 7 and states.are_named(own):
            # "Urgent: refund it" is no condition, unless something was looked up first.
            is_set = words[0] in ("with", "without") or any(other.may_ask for other in clauses[:at])
            if is_set and not any(token.is_value for token in own) and "," not in clause.cues:
                clause.kind = "condition"


def case_in(clause: Clause, tokens: Sequence[Token], states: States) -> range | None:
    """The state that an instruction is said of: "an organic crop gets neem", "refuse on high"."""
    words = [tokens[at].word for at in clause.span]
    if clause.form in ("duty", "present"):
        stop = next((at for at, word in enumerate(words[:5]) if word in _PREDICATES), 0)
        span = clause.span[:stop]
        is_general = stop > 0 and words[0] not in _DEFINITE | SUBJECTS and (stop > 1 or is_plural(words[0]))
    elif clause.form == "command" and words[1:2] in (["on"], ["for"]) and len(words) > 2:
        span, is_general = clause.span[2:], words[2] not in _DEFINITE and not clause.provisos
    else:
        return None
    own = [tokens[at] for at in span]
    return span if is_general and not any(token.is_value for token in own) and states.are_named(own) else None


def occasion(clauses: Sequence[Clause], tokens: Sequence[Token], states: States) -> Clause | None:
    """An opening "When a ..." that tells of an event, with no limit, state or other branch."""
    said = [clause for clause in clauses if clause.form != "courtesy"]
    first, rest = next(iter(said), None), said[1:]
    if not first or first.kind != "condition" or tokens[first.first - 1].word not in ("when", "whenever", "time"):
        return None
    own = tokens[first.first : first.stop]
    words = [token.word for token in own]
    is_event = words[0] in _ANYONE or is_plural(words[0]) or words[:2] in (["we", "get"], ["we", "receive"])
    is_plain = not any(token.is_value for token in own) and not {*NEGATIONS, "and", "but"}.intersection(words)
    branches = next((other for other in rest if other.kind == "condition" or "else" in other.cues), None)
    is_one_case = branches is not None and "else" in branches.cues
    return first if is_event and is_plain and not is_one_case and not states.are_named(own) else None
