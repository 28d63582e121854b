"""Mending the rules' reading of a request where the tagger is sure of another role for some words."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from planner_core.reading.cases import States
from planner_core.reading.clauses import Clause, words_of
from planner_core.reading.conditions import has_comparison, limits
from planner_core.reading.english import AUXILIARIES, NEGATIONS, listed
from planner_core.reading.forms import form_of
from planner_core.reading.tokens import Token

ROLES = ("remark", "do", "then", "if", "else", "so", "no", "more", "again")
"""An action is `then` if it has a condition, else `do`. `else` and `so` point at a case without stating it, `no`
forbids, `more` adds a detail to an action, and `again` only points at one."""

SURE, VERY_SURE = 0.7, 0.9
_OWN_CLAUSE = AUXILIARIES | listed("where it they")
_WITHIN_A_CASE = listed(", and or but no not still")
_PARTICULAR = listed("this whoever whatever whichever")
_ASIDES = listed("even whether irrespective matter instead rather")
_RESULTS = listed("help helps work works fix fixes")
_FILLERS = listed("just simply please")
_CUES = {"else": "else", "so": "same"}


@dataclass(frozen=True)
class Stretch:
    span: range
    chances: Mapping[str, float]
    """Of each role. That of `do` takes in that of `then`."""

    @property
    def role(self) -> str:
        """With `do` for both kinds of action, and nothing where the tagger is not sure."""
        pointer = max(_CUES, key=self.chances.__getitem__)
        if self.chances[pointer] >= 0.5:
            return pointer  # Its only rival is `if`, and a case that states no test could not be tested anyway.
        return next((role for role in ROLES if self.chances[role] >= SURE), "")

    @property
    def is_very_sure(self) -> bool:
        return max(self.chances.values()) >= VERY_SURE


def recast(
    clauses: Sequence[Clause], tokens: Sequence[Token], stretches: Sequence[Stretch], states: States
) -> list[Clause]:
    """The clauses, before any is given its conditions."""
    parts = [part for clause in clauses for part in _parted(clause, tokens, stretches)]
    found: list[Clause] = []
    before: Stretch | None = None
    for clause in parts:
        stretch = max(stretches, key=lambda one: (len(_shared(one.span, clause.span)), one.role != "remark"))
        if found and _is_more_of(found[-1], clause, tokens, stretch, shared=stretch is before):
            found[-1].stop, found[-1].closer = clause.stop, clause.closer
            continue
        clause.roles, before = stretch.chances, stretch
        # "If it shipped" names a state, though that is also the other case.
        is_stated = stretch.role in _CUES and "if" in clause.cues
        is_stated = is_stated and states.are_named(tokens[clause.first : clause.stop])
        is_stated = is_stated or (stretch.role == "else" and "after" in clause.cues)
        is_stated = is_stated or (stretch.role in _CUES and not _RESULTS.isdisjoint(words_of(tokens, clause)))
        is_its_own = 2 * len(_shared(stretch.span, clause.span)) >= len(clause.span)
        if is_its_own and not is_stated and "occasion" not in clause.cues:
            _recast(clause, tokens, stretch)
        found.append(clause)
    for clause in found:
        if clause.head and not (clause.may_ask and clause.head.may_ask and clause.head in found):
            clause.head = None
    _point(found, tokens, stretches)
    return found


def _parted(clause: Clause, tokens: Sequence[Token], stretches: Sequence[Stretch]) -> Iterator[Clause]:
    """A clause cut between a case and what is done in it."""
    near = [one for one in stretches if _shared(one.span, clause.span) and one.span.start >= clause.start]
    own = [one for one in near if one.role in ("do", "if", "else", "no") or one.chances["if"] >= 0.5]
    roles = [one.role or "if" for one in own]
    # A limit within a command is read with that command.
    is_read = clause.form == "command" and roles[:1] in (["do"], ["no"]) and bool(limits(tokens, clause.span))
    is_read = is_read and _OWN_CLAUSE.isdisjoint(words_of(tokens, clause))
    are_two = roles == ["do", "do"] and all(one.is_very_sure for one in own) and tokens[own[0].span.stop].text == ","
    if not are_two and (len({*roles}) < 2 or not {"if", "else"} & {*roles} or is_read):
        yield clause
        return
    cuts = [clause.first, *(one.span.start for one in own[1:]), clause.stop]
    for first, stop in itertools.pairwise(cuts):
        end = next((at + 1 for at in reversed(range(first, stop)) if tokens[at].sort != "mark"), stop)
        opens, start = first == clause.first, first
        first += tokens[first].word in _FILLERS and first + 1 < end
        form, verb = form_of(tokens[first:end], clause.cues if opens else {"outcome"}, joined=False)
        yield replace(
            clause,
            kind="excluded" if opens and clause.kind == "excluded" else "possible",
            form=form,
            verb=verb,
            start=clause.start if opens else start,
            first=first,
            stop=end,
            cues={*clause.cues} if opens else {","} & {tokens[start - 1].text},
            closer=clause.closer if stop == clause.stop else "",
            head=None,
        )


def _is_more_of(last: Clause, clause: Clause, tokens: Sequence[Token], stretch: Stretch, *, shared: bool) -> bool:
    """`shared` says that the two lie in one stretch."""
    if last.kind == "condition":
        leads = {token.word for token in tokens[clause.start : clause.first]}
        is_denial = leads == {"and", "not"} and clause.stop - clause.first < 3  # "Under 30 and not spam."
        return is_denial or (shared and stretch.role == "if" and leads <= _WITHIN_A_CASE)
    is_detail = stretch.role == "more" and clause.kind != "excluded" and not clause.cues & {"else", "same"}
    has_own = clause.head is not None or any(tokens[at].sort in ("code", "email") for at in clause.span[1:])
    return last.may_ask and is_detail and stretch.chances["more"] >= 0.8 and not has_own


def _recast(clause: Clause, tokens: Sequence[Token], stretch: Stretch) -> None:
    role, is_marked = stretch.role, bool(clause.cues & {"if", "unless"})
    if clause.form == "hearsay" and stretch.chances["then"] < SURE:
        return  # Whether a wish is the request or its reason depends on the other clauses, and `settle` has seen them.
    is_doubted = role == "remark" and clause.kind == "instruction" and not is_marked
    is_suspected = clause.kind == "background" and clause.form != "courtesy" and stretch.chances["do"] >= 0.3
    if _is_a_case(clause, tokens, stretch):
        clause.first = max(stretch.span.start, clause.start) if "not" in clause.cues else clause.first
        clause.cues = clause.cues - {"not"}
        clause.kind, clause.form, clause.verb = "condition", "fragment", ""
    elif role in _CUES and not clause.cues & {*_CUES.values()} and not has_comparison(words_of(tokens, clause)):
        if not is_marked or stretch.chances[role] >= SURE:
            clause.kind = "condition" if is_marked else "background"
            clause.cues = clause.cues | {f"says {role}"}
    elif role == "do" and clause.kind in ("background", "possible", "condition") and not is_marked:
        if clause.kind != "possible":
            clause.form, clause.verb = form_of(tokens[clause.first : clause.stop], {"outcome"}, joined=False)
        clause.kind = "instruction" if stretch.is_very_sure else "possible"
    elif role == "no" and clause.kind in ("background", "possible"):
        clause.kind = "excluded"
    elif is_doubted or is_suspected:
        clause.kind = "possible"


def _is_a_case(clause: Clause, tokens: Sequence[Token], stretch: Stretch) -> bool:
    words, leads = words_of(tokens, clause), clause.closer in (":", "?", "->", "=>", "→", "=")
    is_aside = not _ASIDES.isdisjoint(token.word for token in tokens[clause.start : clause.first])
    if clause.kind == "condition" or is_aside or (words[0] in ("less", "minus") and "than" not in words):
        return False
    if stretch.role != "if" and stretch.chances["if"] >= 0.5 and has_comparison(words) and clause.form != "command":
        return True
    if stretch.role != "if":
        # "Not paid: end it" is a case whether the tagger calls it one or calls it the other.
        is_denied = clause.kind == "excluded" and leads and tokens[clause.first - 1].word in NEGATIONS
        is_case = stretch.chances["if"] + stretch.chances["else"] >= 0.5 or (clause.listed and not clause.verb)
        return is_denied and is_case
    is_thing = words[0] in _PARTICULAR or (len(words) == 1 and tokens[clause.first].is_value)
    is_command = clause.form == "command" and clause.first < stretch.span.start
    return not is_command and (leads or (not is_thing and (stretch.is_very_sure or clause.kind != "instruction")))


def _point(clauses: Sequence[Clause], tokens: Sequence[Token], stretches: Sequence[Stretch]) -> None:
    """Gives the cue of "older than that" or "yes" to the action that it leads into, or else stands after."""
    for stretch in (one for one in stretches if one.role in _CUES):
        cue, span = _CUES[stretch.role], stretch.span
        near = [clause for clause in clauses if clause.start <= span.stop + 1 and span.start <= clause.stop]
        if any(cue in clause.cues or (_shared(span, clause.span) and clause.kind == "condition") for clause in near):
            continue
        acts = [clause for clause in near if clause.may_ask or clause.kind == "excluded"]
        for clause in [clause for clause in acts if clause.stop > span.stop][:1] or acts[-1:]:
            clause.cues = clause.cues | {cue}
            if clause.kind == "excluded" and span.stop < clause.first and tokens[span.start].word == "no":
                clause.kind = "instruction"  # "No: book six."


def _shared(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
