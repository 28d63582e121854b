"""What holds an action back with no "if": a ban that an approval lifts, or a check that comes first."""

import itertools
from collections.abc import Sequence

from planner_core.reading.approvals import awaits_approval
from planner_core.reading.cases import States, case_in
from planner_core.reading.clauses import Clause, words_of
from planner_core.reading.conditions import limits
from planner_core.reading.english import DENIALS, NEGATIONS, listed, verb_of
from planner_core.reading.idioms import only_looks
from planner_core.reading.tokens import Token

_CHECKING = listed("check verify confirm")
_HOLDING = listed("is are was were has have isn't hasn't it's they're")


def gate(clauses: list[Clause], tokens: Sequence[Token], states: States) -> None:
    """Reads "never refund over $500 without approval" as "over $500 needs approval"."""
    for ban, approval in list(itertools.pairwise(clauses)):
        if not _lifts(approval, ban, tokens):
            continue
        first = ban.first + (tokens[ban.first].word in NEGATIONS)
        verb = ban.verb or verb_of(tokens[first].word)
        others = [clause for clause in clauses if clause.may_ask and clause is not ban]
        is_asked = any(clause.verb == verb for clause in others) or (bool(others) and not ban.verb)
        cases = [proviso for proviso in ban.provisos if proviso[0] is not approval]
        named = [*limits(tokens, ban.span), *filter(None, [case_in(ban, tokens, states)])]
        things = tokens[first + 1 : ban.stop]
        if ban.form == "command" and not any(token.is_value for token in things) and states.are_named(things):
            named.append(range(first + 1, ban.stop))
        if not (cases or named or is_asked):
            continue  # "Do not refund it without approval" asks for the refund, on a yes.
        for clause in clauses:
            clause.provisos = tuple(proviso for proviso in clause.provisos if proviso[0] not in (ban, approval))
        ban.kind, ban.provisos = "background" if is_asked else "instruction", ()
        if named:
            start = min(span.start for span in named)
            case = Clause("condition", "fragment", "", ban.sentence, start, start, ban.stop)
            cases.append((case, True))
            at, ban.first, ban.stop = clauses.index(ban), min(ban.first, start - 1), start
            clauses.insert(at + 1, case)
        approval.kind, approval.form, approval.verb = "instruction", "present", "request"
        approval.cues, approval.provisos = {"rule", "gate"}, tuple(cases)


def _lifts(approval: Clause, ban: Clause, tokens: Sequence[Token]) -> bool:
    opening = tokens[ban.start : ban.stop if ban.form == "duty" else ban.first + 1]
    is_ban = any(token.word in DENIALS for token in opening)
    is_exception = approval.kind == "condition" and bool(approval.cues & {"unless", "until"})
    return is_ban and is_exception and ban.sentence == approval.sentence and awaits_approval(words_of(tokens, approval))


def require(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """Reads "make sure it is paid before you ship it" as "ship it if it is paid", where no branch is spelled out."""
    if any(clause.kind == "condition" or clause.provisos for clause in clauses):
        return
    for check in clauses:
        words, lead = words_of(tokens, check), {token.word for token in tokens[check.start : check.first]}
        first = (words[0] in _CHECKING) + (words[1:2] == ["that"])
        is_a_check = words[0] in _CHECKING or bool(lead & {"sure", "ensure"})
        if not is_a_check or _HOLDING.isdisjoint(words[first:]) or {"if", "whether", "what", "who", "how"} & {*words}:
            continue
        same = [other for other in clauses if other.sentence == check.sentence and other.may_ask and other is not check]
        after = [other for other in same if other.first > check.first]
        held = after if after and after[0].cues & {"before", "then"} else [c for c in same if "before" in c.cues]
        if held and not any(only_looks(other.verb) for other in held):
            check.kind, check.form, check.verb, check.first = "condition", "statement", "", check.first + first
            for other in held:
                other.kind, other.provisos = "instruction", ((check, True),)
