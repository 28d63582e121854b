"""A request as clauses: what is asked for, what is forbidden, the conditions, and the rest."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from planner_core.reading.chunks import Chunk, chunks
from planner_core.reading.conditions import has_comparison, is_range
from planner_core.reading.english import (
    DETERMINERS,
    FUNCTION_WORDS,
    NEGATIONS,
    OBJECTS,
    PREPOSITIONS,
    is_gerund,
    is_participle,
    listed,
    stem,
)
from planner_core.reading.forms import Form, form_of
from planner_core.reading.runons import parted
from planner_core.reading.tokens import Token

Kind = Literal["instruction", "possible", "condition", "excluded", "background"]
"""A `possible` clause may or may not ask for something: a heading, a terse note, a second object of a verb."""

_HARD = {";", ":", "->", "=>", "→", "—", "–", "--", "-", "="}
_DETAILS = listed("including with between like such using based both given regarding considering")
_SPEECH = listed("that saying say says explaining stating")
_FINISHED = listed("done complete completed finished ready that this successful successfully obtained found")
_NO_CASE = listed("example instance now reference context info information today safety background starters once good")
_FORMATS = (["as", "a"], ["as", "an"])
_VERDICTS = listed("approved approves passes passed clears cleared valid verified accepted accepts")
_LEFT_ALONE = re.compile(
    r"(leave|keep) .*\b(alone|be$|as (it is|they are|is)|where (it is|they are)|untouched|unchanged|intact|open|active"
    r"|un\w+(ed|en)|running|in place|enabled|for now|for later)\b"
    r"|leave (the|his|her|their|its) (?!.*\b(note|comment|message)\b)"
)


@dataclass(eq=False)
class Clause:
    kind: Kind
    form: Form
    verb: str
    sentence: int
    start: int
    """Its first token, with the words that lead into it."""
    first: int
    stop: int
    cues: set[str] = field(default_factory=set)
    listed: bool = False
    closer: str = ""
    head: Clause | None = None
    """The clause whose verb it shares, as "and her badge" does."""
    provisos: tuple[tuple[Clause, bool], ...] = ()
    """The conditions that govern it, each with whether it must hold or fail."""
    each: range | None = None
    """The words for what it is repeated over."""
    follows: tuple[Clause, ...] = ()
    """The clauses that are said to come before it."""

    @property
    def span(self) -> range:
        return range(self.first, self.stop)

    @property
    def may_ask(self) -> bool:
        return self.kind in ("instruction", "possible")

    def is_apart(self, other: Clause) -> bool:
        """Whether they stand on opposite branches of a condition."""
        return any((condition, not holds) in other.provisos for condition, holds in self.provisos)


def clauses(tokens: Sequence[Token]) -> list[Clause]:
    found: list[Clause] = []
    for whole in chunks(tokens):
        for chunk in parted(whole, tokens):
            last = found[-1] if found and found[-1].sentence == chunk.sentence else None
            clause = _clause(chunk, tokens, last, found)
            if last and _continues(last, clause, tokens):
                if _opens_the_subject(last, clause, tokens) or _opens_the_case(last, clause):
                    last.kind, last.form, last.verb = clause.kind, clause.form, clause.verb
                last.stop, last.closer = clause.stop, clause.closer
            else:
                found.append(clause)
    _settle(found, tokens)
    return found


def _words(tokens: Sequence[Token], part: Chunk | Clause) -> list[str]:
    return [token.word for token in tokens[part.first : part.stop]]


def _clause(chunk: Chunk, tokens: Sequence[Token], last: Clause | None, earlier: list[Clause]) -> Clause:
    cues, words = chunk.cues, _words(tokens, chunk)
    joined = bool(last and not cues & (_HARD | {"then", "else", "same"}) and last.kind != "condition")
    joined = joined or bool(last and last.kind == "condition" and "and" in cues)
    leans = {"duty"} if last and last.form == "duty" and last.may_ask and "and" in cues else set()
    if cues & {"else", "same"} or (last and last.kind == "condition" and not cues & {"and", "or", "but"}):
        leans |= {"outcome"} if not cues & {"if", "unless", "because"} else set()
    if last and last.kind == "condition" and not last.cues & {"if", "unless", "after"} and words[1:2] == ["gets"]:
        leans |= {"outcome"}  # "Over 3% and it gets scrapped."
    leans |= {"question"} if chunk.closer == "?" else set()
    joined = joined and bool((last and last.verb) or "and" in cues)
    form, verb = form_of(tokens[chunk.first : chunk.stop], cues | leans, joined=joined)
    clause = Clause("background", form, verb, chunk.sentence, chunk.start, chunk.first, chunk.stop, cues, chunk.listed)
    clause.closer = chunk.closer
    if "closing" in cues or (last and "closing" in last.cues):
        clause.form, clause.cues = "courtesy", {"closing"}
    elif "if" in cues and tokens[chunk.first - 1].word == "when" and _only_waits(words, cues, earlier):
        clause.kind, clause.cues = "background", cues - {"if"} | {"after"}
    elif cues & {"if", "unless"} or ("until" in cues and last and last.kind == "excluded"):
        clause.kind = "condition"
    elif "after" in cues and form != "command":
        is_clause = form in ("statement", "present") or "approval" in words or has_comparison(words)
        waits = _looks_back(words, earlier, tokens) or _only_waits(words, cues, earlier)
        clause.kind = "condition" if is_clause and not waits else "background"
    elif _is_case(clause, tokens, last):
        clause.kind = "condition"
    elif cues & {"because", "until"} or form == "courtesy" or _is_purpose(clause, words, earlier):
        clause.kind = "background"
    elif _forbids(clause, words, last):
        clause.kind = "excluded"
    elif "before" in cues:
        _read_before(clause, tokens, earlier)
    elif form in ("command", "wish", "question", "duty"):
        clause.kind = "possible" if "after" in cues else "instruction"
    elif form != "statement" or ("outcome" in leans and not cues & {"so", "-", "—"}):
        _read_elliptical(clause, last, earlier)
    return clause


def _is_purpose(clause: Clause, words: list[str], earlier: list[Clause]) -> bool:
    """After an instruction "so" says what it is for. After a remark it draws the conclusion: "so it needs a refund"."""
    concludes = bool(earlier) and earlier[-1].form == "statement" and earlier[-1].kind == "background"
    asks = concludes and (clause.form == "fragment" or bool({"need", "needs"}.intersection(words)))
    return "so" in clause.cues and clause.form in ("present", "fragment") and not asks


def _is_case(clause: Clause, tokens: Sequence[Token], last: Clause | None) -> bool:
    """Whether it sets a condition with no "if": "over 70: refer it", "for new customers, waive the fee"."""
    words = _words(tokens, clause)
    if clause.closer == "=":
        return True
    if clause.form not in ("fragment", "statement", "participle", "present") or clause.cues & {"else", "because"}:
        return False
    opens = not last or bool(clause.cues & (_HARD | {"but"}))
    if opens and is_range(words) and clause.closer in (",", ":", "->", "=>", "→"):
        return True
    if clause.closer in (":", "->", "=>", "→"):
        return has_comparison(words) or (
            clause.closer != ":" and not any(t.is_value for t in tokens[clause.first : clause.stop])
        )
    if opens and clause.form == "fragment" and clause.closer in (",", "") and words[0] != "before":
        kind_of_thing = words[0] == "for" and len(words) > 1 and words[1] not in DETERMINERS | OBJECTS | _NO_CASE
        kind_of_thing = kind_of_thing or (words[:2] in (["for", "a"], ["for", "an"]) and len(words) < 5)
        plain = not any(token.is_value for token in tokens[clause.first : clause.stop])
        return (kind_of_thing and plain and tokens[clause.first + 1].text.islower()) or (
            has_comparison(words)
            and (words[0] in PREPOSITIONS or clause.closer == "," or _is_followed_up(clause, tokens))
        )
    return False


def _is_followed_up(clause: Clause, tokens: Sequence[Token]) -> bool:
    return [token.word for token in tokens[clause.stop : clause.stop + 3]] == ["and", "it", "gets"]


def _looks_back(words: list[str], earlier: list[Clause], tokens: Sequence[Token]) -> bool:
    """Whether "once it is sent" only waits for an earlier instruction, and sets no condition."""
    asked = [clause for clause in earlier[-8:] if clause.may_ask]
    verbs = {stem(tokens[clause.first].word) for clause in asked}
    finished = words[-1] in _FINISHED or any(stem(word) in verbs for word in words) or "you" in words
    if words[0] in ("you", "you've") and {"checked", "looked"}.intersection(words[1:3]) and not has_comparison(words):
        return not {"that", "it's", "is", "are", "they're", "has"}.intersection(words)
    return bool(asked) and finished and not has_comparison(words) and not _VERDICTS.intersection(words)


def _only_waits(words: list[str], cues: set[str], earlier: list[Clause]) -> bool:
    """Whether it says no more than "that is done" or "it has been raised"."""
    rest = [word for word in words if word not in FUNCTION_WORDS - NEGATIONS]
    done = len(rest) == 1 and (rest[0] in ("done", "finished", "raised", "created", "made", "sorted"))
    # In "refund it when it is finished", the only instruction is the one that waits.
    trails = not cues & {".", ",", ";", "and", "\n"}
    return done and sum(clause.may_ask for clause in earlier) > trails


def _forbids(clause: Clause, words: list[str], last: Clause | None) -> bool:
    if clause.cues & {"not", "without"} or _LEFT_ALONE.match(" ".join(words)):
        return True
    if clause.form == "duty":
        until = next((at for at, word in enumerate(words) if is_participle(word) or word in _SPEECH), len(words))
        return bool(NEGATIONS.intersection(words[:until]))
    if not last or last.kind != "excluded" or last.cues & {"without"} or clause.form == "statement":
        return False
    # "Do not email, text or call them" forbids all three. "Do not wipe it, just lock it" does not.
    turns = clause.cues & (_HARD | {"but", "then", "filler", "also", "asks", "so"})
    return not turns and ("or" in clause.cues or "or" in words[:3] or "," not in clause.cues or len(words) == 1)


def _read_before(clause: Clause, tokens: Sequence[Token], earlier: list[Clause]) -> None:
    """A clause like "before you ship it" asks for the shipping too, unless it only points back."""
    if tokens[clause.first].word in ("you", "we") and clause.first + 1 < clause.stop:
        clause.first += 1
        clause.form, clause.verb = form_of(tokens[clause.first : clause.stop], {"asks"}, joined=False)
    if clause.form == "command":
        points_back = tokens[clause.stop - 1].word in ("it", "them", "that") and "but" in clause.cues
        clause.kind = "background" if points_back and any(other.may_ask for other in earlier) else "possible"


def _read_elliptical(clause: Clause, last: Clause | None, earlier: list[Clause]) -> None:
    governed = bool(clause.cues & {"else", "same"}) or bool(last and last.kind == "condition")
    asked = next((other for other in reversed(earlier) if other.may_ask and other.verb), None)
    clause.kind = (
        "instruction"
        if governed or (clause.listed and "and" not in clause.cues) or "then" in clause.cues
        else "possible"
    )
    if clause.form == "participle" and last and last.form in ("duty", "participle"):
        clause.kind = last.kind
    elif last and last.kind == "excluded" and clause.cues == {","} and clause.verb in ("", "want"):
        clause.kind = "background"  # It gives the reason.
    elif (
        last and last.form == "statement" and not (governed or clause.cues & {*_HARD, "so"} or clause.form == "present")
    ):
        clause.kind = "background"
    elif clause.form == "fragment" and not clause.verb and asked:
        beside = last and last.may_ask and last.verb and not clause.cues & _HARD
        under = clause.listed and asked.stop - asked.first == 1
        if beside or under or governed or "or" in clause.cues or (clause.listed and asked.head):
            clause.head = (last.head or last) if last and beside else (asked.head or asked)
            clause.verb = clause.head.verb


def _continues(last: Clause, clause: Clause, tokens: Sequence[Token]) -> bool:
    """Whether `clause` is only more of the one before it."""
    cues, before, words = clause.cues, _words(tokens, last), _words(tokens, clause)
    if last.kind == "condition":
        opens = clause.kind == "condition" and cues & {"and", "or"} and not cues & {",", ";", "unless"}
        more = cues & {"and", "or"} and clause.form not in ("command", "duty", "wish") and clause.kind != "condition"
        choice = cues == {","} and clause.form == "fragment" and (len(words) == 1 or words[1] == "or")
        return bool(opens or more or choice) and not cues & {"else", "then"}
    if _opens_the_subject(last, clause, tokens) or _opens_the_case(last, clause):
        return True
    if (
        not last.may_ask
        or clause.kind == "condition"
        or "or" in cues
        or cues & (_HARD | {"then", "else", "same", "not", "without"})
    ):
        return False
    if words[0] in ("cc", "bcc", "copying") or words[:2] == ["copy", "in"]:
        return True
    if cues & {"before", "after", "until"}:
        return clause.form == "fragment" and "," not in cues and not cues & {"and", "but"}
    if clause.form in ("command", "wish", "question", "duty") or "because" in cues:
        reported = "and" in cues and bool(_SPEECH.intersection(before[1:]))
        return clause.form == "duty" and reported and words[0] not in ("have", "get") and last.form != "duty"
    if clause.form in ("statement", "present"):
        return words[0] in ("which", "who") or ("and" in cues and bool(_SPEECH.intersection(before[1:])))
    if clause.form == "participle" and last.form in ("duty", "participle"):
        return False
    if "," in cues and ((last.form == "fragment" and not last.head) or words[:2] in _FORMATS):
        return False
    modifies = is_gerund(words[0]) or words[0] in _DETAILS or words[0] in PREPOSITIONS
    return (modifies and "and" not in cues) or (bool(_DETAILS.intersection(before)) and bool(last.verb))


def _opens_the_subject(last: Clause, clause: Clause, tokens: Sequence[Token]) -> bool:
    """Whether they are "A" and "B are late", which is one subject in two parts."""
    short = last.form == "fragment" and last.kind != "condition" and not last.head and last.stop - last.first <= 2
    values = tokens[last.stop - 1].is_value and any(t.is_value for t in tokens[clause.first : clause.first + 2])
    return short and values and clause.cues in ({"and"}, {","}) and clause.form in ("statement", "duty")


def _opens_the_case(last: Clause, clause: Clause) -> bool:
    """Whether they are the two tests of "lapsed and owing over $150: cancel it"."""
    terse = last.form in ("fragment", "participle") and not last.head and not last.cues & {"and", ",", "else", "not"}
    joined = bool(clause.cues & {"and", "or"}) and clause.cues <= {"and", "or", ","}
    return terse and joined and last.may_ask and clause.kind == "condition" and clause.closer != ","


def _settle(found: list[Clause], tokens: Sequence[Token]) -> None:
    """What can only be told from the clauses that come after."""
    for clause in found:
        if clause.head and clause.head.kind == "background":
            clause.kind, clause.head = "background", None
        words = _words(tokens, clause)
        if clause.head and words[:2] in _FORMATS:
            clause.kind, clause.head, clause.verb = "instruction", None, "render"
        if clause.kind == "possible" and len(words) == 2 and words[1] in ("it", "them"):
            clause.kind = "instruction"  # Anything can be made a verb: "SEV1 it".
        bare = not any(tokens[at].terms and tokens[at].sort == "word" for at in clause.span)
        if clause.kind == "possible" and bare and not clause.verb:
            clause.kind = "background"
    _settle_leads(found, tokens)
    if not any(clause.kind == "instruction" for clause in found):
        # A request asks for something, however tersely.
        for clause in [clause for clause in found if clause.kind == "possible" and clause.closer != ":"][:1]:
            clause.kind = "instruction"


def _is_asked_case(clause: Clause, rest: list[Clause], words: list[str], earlier: list[Clause]) -> bool:
    """Whether it opens one case of a choice, as in "Found one? Refer it. No duplicates, pay it."."""
    if not rest or rest[0].kind != "instruction" or rest[0].cues & {"same", "else"} or len(words) > 4:
        return False
    if clause.closer == "?":
        return clause.form in ("fragment", "participle", "statement") and not clause.cues & {"asks", "wish", ",", "and"}
    follows_a_case = any(other.kind == "condition" for other in earlier[-3:])
    return clause.kind == "excluded" and clause.form == "fragment" and clause.closer == "," and follows_a_case


def _settle_leads(found: list[Clause], tokens: Sequence[Token]) -> None:
    """Headings, and phrases that lead into an instruction."""
    for at, clause in enumerate(found):
        rest, words = found[at + 1 : at + 4], _words(tokens, clause)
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
            contrasts = "instead" in _words(tokens, beside[0]) or has_comparison(words)
            if (
                words[0] in ("for", "on", "with", "above", "over", "under", "below")
                and contrasts
                and words[1:2] not in (["each"], ["every"])
            ):
                clause.kind, clause.first = "condition", clause.first + (words[0] == "for" and len(words) > 1)
            elif words[0] in PREPOSITIONS or words[0] in _DETAILS or is_gerund(words[0]):
                clause.kind = "background"
        elif clause.may_ask and clause.closer in (":", "-") and sum(other.may_ask for other in rest) > 1:
            clause.kind = "background" if len(words) == 1 else "possible"
        elif clause.kind == "possible" and at and found[at - 1].form == "courtesy" and len(words) < 3:
            clause.kind = "background"
