"""What a clause is, where only the clauses after it can tell: headings, signatures, cases and hearsay."""

import itertools
from collections.abc import Sequence

from planner_core.reading.clauses import DETAILS, FORMATS, Clause, words_of
from planner_core.reading.conditions import has_comparison
from planner_core.reading.english import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    SUBJECTS,
    is_gerund,
    stem,
)
from planner_core.reading.idioms import PRO_VERBS, act_of, may_look, tells
from planner_core.reading.tokens import Token


def settle(found: list[Clause], tokens: Sequence[Token]) -> None:
    for clause in found:
        if clause.head and clause.head.kind == "background":
            clause.kind, clause.head = "background", None
        words = words_of(tokens, clause)
        if clause.head and words[:2] in FORMATS:
            clause.kind, clause.head, clause.verb = "instruction", None, "render"
        if clause.kind == "possible" and len(words) == 2 and words[1] in ("it", "them"):
            clause.kind = "instruction"  # Anything can be made a verb: "SEV1 it".
        # "WO-1 onto L3" asks for something with no word that says what.
        moves = len(words) > 2 and words[1] in ("to", "onto", "into") and tokens[clause.first].is_value
        clause.kind = "instruction" if moves and clause.kind == "possible" and not clause.head else clause.kind
        bare = not any(tokens[at].terms and tokens[at].sort == "word" for at in clause.span)
        if clause.kind == "possible" and bare and not clause.verb:
            clause.kind = "background"
    _settle_leads(found, tokens)
    _settle_signature(found, tokens)
    _settle_hearsay(found, tokens)
    if not any(clause.kind == "instruction" for clause in found):
        # A request asks for something, however tersely.
        for clause in [clause for clause in found if clause.kind == "possible" and clause.closer != ":"][:1]:
            clause.kind = "instruction"


def _is_asked_case(clause: Clause, rest: list[Clause], words: list[str], earlier: list[Clause]) -> bool:
    """Whether it opens one case of a choice, as in "Found one? Refer it. No duplicates, pay it."."""
    if not rest or rest[0].kind != "instruction" or rest[0].cues & {"same", "else"} or len(words) > 4:
        return False
    is_branch = (
        clause.kind in ("possible", "background")
        and clause.form in ("fragment", "participle", "statement")
        and not clause.cues & {",", "and", "else", "because", "after", "before", "also"}
        and not clause.head
        and words[0] not in PREPOSITIONS | SUBJECTS | DETERMINERS | AUXILIARIES
        and any("else" in other.cues or (other.closer == ":" and other.stop - other.first < 4) for other in rest[1:])
    ) or (
        clause.closer == ":"
        and clause.kind == "possible"
        and any(o.closer == ":" and o.kind == "condition" for o in earlier[-3:])
    )
    asked_before = any(other.kind in ("instruction", "condition") for other in earlier)
    if clause.closer in (":", ",") and asked_before and rest[0].sentence == clause.sentence and is_branch:
        return True  # "Check its plan. Premium: renew it. Anything else: call them."
    if clause.closer == "?":
        return clause.form in ("fragment", "participle", "statement") and not clause.cues & {"asks", "wish", ",", "and"}
    follows_a_case = any(other.kind == "condition" for other in earlier[-3:])
    return clause.kind == "excluded" and clause.form == "fragment" and clause.closer == "," and follows_a_case


def _settle_leads(found: list[Clause], tokens: Sequence[Token]) -> None:
    """Headings, and phrases that lead into an instruction."""
    for at, clause in enumerate(found):
        rest, words = found[at + 1 : at + 4], words_of(tokens, clause)
        beside = [other for other in rest if other.sentence == clause.sentence]
        leads_on = bool(beside) and beside[0].kind == "instruction" and clause.closer == ","
        if clause.form == "fragment" and words[1:2] in (["each"], ["every"]) and words[0] in PREPOSITIONS:
            # "For each open ticket" asks for the tickets, unless they were spoken of before.
            things = {stem(term) for token in tokens[: clause.first] for term in token.terms}
            noun = next((a for a, b in itertools.pairwise([*words[2:], "of"]) if b in FUNCTION_WORDS), "")
            clause.kind, clause.verb = (
                ("background", "") if stem(noun) in things or noun in FUNCTION_WORDS else ("possible", "retrieve")
            )
        elif _is_asked_case(clause, rest, words, found[:at]):
            clause.kind, clause.first = "condition", clause.start if "not" in clause.cues else clause.first
        elif clause.may_ask and clause.form == "fragment" and not clause.head and leads_on:
            # "For production, page the on-call instead" sets a condition; "For this order, ..." does not.
            contrasts = "instead" in words_of(tokens, beside[0]) or has_comparison(words)
            if (
                words[0] in ("for", "on", "with", "above", "over", "under", "below")
                and contrasts
                and words[1:2] not in (["each"], ["every"])
            ):
                clause.kind, clause.first = "condition", clause.first + (words[0] == "for" and len(words) > 1)
            elif words[0] in PREPOSITIONS or words[0] in DETAILS or is_gerund(words[0]):
                clause.kind = "background"
        elif clause.may_ask and clause.closer in (":", "-") and sum(other.may_ask for other in rest) > 1:
            clause.kind = "background" if len(words) == 1 else "possible"
        elif clause.kind == "possible" and at and found[at - 1].form == "courtesy" and len(words) < 3:
            clause.kind = "background"


def _settle_signature(found: list[Clause], tokens: Sequence[Token]) -> None:
    """A name on the last line."""
    if (
        len(found) > 1
        and found[-1].kind == "possible"
        and found[-1].cues & {"\n", "!", "-", "—"}
        and not found[-1].listed
    ):
        last = found[-1]
        if len(last.span) < 4 and all(tokens[at].sort == "word" and tokens[at].text.istitle() for at in last.span):
            last.kind, last.form, last.head = "background", "courtesy", None


def _settle_hearsay(found: list[Clause], tokens: Sequence[Token]) -> None:
    """What someone is said to want is the request where no change is asked for, and else the reason for it."""
    asked = [clause for clause in found if clause.kind == "instruction" and clause.form != "hearsay"]
    passive = [c for c in asked if (may_look(c.verb) and c.verb) or tells(act_of(c.verb, tokens[c.first : c.stop]))]
    handed = [clause for clause in asked if clause.verb in PRO_VERBS and len(clause.span) < 5]
    wishes = [clause for clause in found if clause.form == "hearsay" and clause.kind == "possible"]
    for wish in wishes:
        near = (
            o for o in found if o.sentence == wish.sentence or (o.sentence == wish.sentence + 1 and "only" in o.cues)
        )
        is_conditional = any(
            o.kind == "condition" or (o.stop < wish.first and tokens[o.first].word == "with") for o in near
        )
        words = words_of(tokens, wish)
        is_allowed = (wish.listed or tokens[wish.first].sort == "code") and bool({"can", "may"}.intersection(words))
        is_allowed = is_allowed or (not wish.verb and tells(act_of("", tokens[wish.first : wish.stop])))
        if handed or not asked or is_conditional or is_allowed:
            wish.kind = "instruction" if wish is wishes[-1] or wish.verb else "background"
        elif len(passive) < len(asked) or (wish.verb and may_look(wish.verb)) or not wish.verb:
            wish.kind = "background"
