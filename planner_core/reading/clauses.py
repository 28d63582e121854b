"""A request as clauses: what is asked for, what is forbidden, the conditions, and the rest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from planner_core.reading.approvals import awaits_approval
from planner_core.reading.chunks import Chunk, chunks
from planner_core.reading.conditions import has_comparison, is_range
from planner_core.reading.english import (
    DENIALS,
    DETERMINERS,
    FUNCTION_WORDS,
    NEGATIONS,
    OBJECTS,
    PREPOSITIONS,
    acts,
    is_gerund,
    is_participle,
    listed,
    stem,
    verb_of,
)
from planner_core.reading.forms import Form, form_of
from planner_core.reading.idioms import is_vague
from planner_core.reading.runons import parted
from planner_core.reading.tokens import Token

type Kind = Literal["instruction", "possible", "condition", "excluded", "background"]
"""A `possible` clause may or may not ask for something: a heading, a terse note, a second object of a verb."""

_HARD = {";", ":", "->", "=>", "→", "—", "–", "--", "-", "="}
DETAILS = listed("including with between like such using based both given regarding considering")
_SPEECH = listed("that saying say says explaining stating")
_FINISHED = listed(
    "done complete completed finished ready that this successful successfully obtained found sorted hand place"
)
_NO_CASE = listed("example instance now reference context info information today safety background starters once good")
_OPENS_A_CASE = listed("if when whenever while where once after unless without")
FORMATS = (["as", "a"], ["as", "an"])
_VERDICTS = listed("approved approves passes passed clears cleared valid verified accepted accepts")
STOPS = re.compile(r"((stop|abort|halt)( there| here| right there)?|go no further)$")
_LEFT_ALONE = re.compile(
    r"(leave|keep) .*\b(alone|be$|as (it is|they are|is)|where (it is|they are)|untouched|unchanged|intact|open|active"
    r"|un\w+(ed|en)|running|in place|enabled|for now|for later)\b"
    rf"|{STOPS.pattern}"
    r"|leave (it|them|him|her)( there| at that)?$|\S+ nothing( else| more| further)?$"
    r"|(there is |there's )?nothing($| (to \w+|more|else|further|happens|needed|in|on|by|for)\b)"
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
    heading: Clause | None = None
    """What says which act its values are for, as in "Late fees: over 7 days, £120"."""
    roles: Mapping[str, float] = field(default_factory=dict)
    """The chance of each role, where the tagger has read it."""

    def chance(self, role: str) -> float:
        return self.roles.get(role, 0)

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
    return found


def words_of(tokens: Sequence[Token], part: Chunk | Clause) -> list[str]:
    return [token.word for token in tokens[part.first : part.stop]]


def _clause(chunk: Chunk, tokens: Sequence[Token], last: Clause | None, earlier: list[Clause]) -> Clause:
    cues, words = chunk.cues, words_of(tokens, chunk)
    joined = bool(last and not cues & (_HARD | {"then", "else", "same"}) and last.kind != "condition")
    joined = joined or bool(last and last.kind == "condition" and "and" in cues)
    leans = {"duty"} if last and last.form == "duty" and last.may_ask and "and" in cues else set()
    if cues & {"else", "same"} or (last and last.kind == "condition" and not cues & {"and", "or", "but"}):
        leans |= {"outcome"} if not cues & {"if", "unless", "because"} else set()
    if last and _is_followed_up(last, chunk, words):
        leans |= {"outcome"}
        chunk.cues = cues = cues - {"and"} | {","}
        joined = False
    leans |= {"question"} if chunk.closer == "?" else set()
    joined = joined and bool((last and last.verb) or "and" in cues)
    # "Would you mind paying it and sending the receipt" asks for both.
    leans |= (
        {"asks"} if last and last.form == "command" and is_gerund(tokens[last.first].word) and "and" in cues else set()
    )
    form, verb = form_of(tokens[chunk.first : chunk.stop], cues | leans, joined=joined)
    clause = Clause("background", form, verb, chunk.sentence, chunk.start, chunk.first, chunk.stop, cues, chunk.listed)
    clause.closer = chunk.closer
    if "closing" in cues or (last and "closing" in last.cues):
        clause.form, clause.cues = "courtesy", {"closing"}
    elif tokens[chunk.first - 1].word in ("after", "once", "before") and (
        done := _to_be_done(words, cues, earlier, tokens)
    ):
        clause.kind, clause.form, clause.verb, clause.cues = "possible", "duty", done, cues - {"if", "only"}
        clause.cues |= set() if "before" in cues else {"after"}
    elif "if" in cues and tokens[chunk.first - 1].word == "when" and _only_waits(words, cues, earlier):
        clause.kind, clause.cues = "background", cues - {"if"} | {"after"}
    elif cues & {"if", "unless"} or ("until" in cues and last and last.kind == "excluded"):
        clause.kind = "condition"
    elif "after" in cues and (form != "command" or (awaits_approval(words) and not is_gerund(words[0]))):
        is_clause = form in ("statement", "present") or awaits_approval(words) or has_comparison(words)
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
    elif form == "hearsay" and "outcome" not in leans:
        clause.kind = "possible"
    elif form != "statement" or ("outcome" in leans and not cues & {"so", "-", "—"} and not _is_pointless(words)):
        _read_elliptical(clause, last, earlier, tokens)
    return clause


def keep_denial(condition: Clause, tokens: Sequence[Token]) -> None:
    """A "not" that leads into a condition is a part of it ("not under $50: ..."), or of its "if" ("never while")."""
    leads = (at for at in range(condition.start, condition.first) if tokens[at].word in DENIALS)
    if "not" not in condition.cues or (denial := max(leads, default=None)) is None:
        return
    condition.cues = condition.cues - {"not"}
    if _OPENS_A_CASE.isdisjoint(token.word for token in tokens[denial : condition.first]):
        condition.first = denial
    elif "unless" in condition.cues:
        condition.cues = condition.cues - {"unless"} | {"if", "only"}
    else:
        condition.cues = condition.cues - {"if"} | {"unless", "only"}


def _to_be_done(words: list[str], cues: set[str], earlier: list[Clause], tokens: Sequence[Token]) -> str:
    """The verb of "once you have moved it" or "before it is archived", unless that was asked for already."""
    yours = words[0] in ("you", "you've") and "before" not in cues
    if not yours and not ("before" in cues and {"is", "are"}.intersection(words) and not earlier[-1:]):
        return ""
    verb = next((verb_of(word) for word in words[1:5] if is_participle(word)), "")
    is_plain = yours and not verb and len(words) > 2 and not is_vague(words[1])  # "After you ship it."
    verb = words[1] if is_plain else verb
    asked = {stem(tokens[clause.first].word) for clause in earlier if clause.may_ask}
    is_new = acts(verb) and not acts(verb) & {"read", "verify"} and stem(verb) not in asked
    return verb if is_new and (is_plain or words[-1] not in ("it", "that", "them")) else ""


def _is_pointless(words: list[str]) -> bool:
    """Whether it only says that something is not worth doing."""
    return bool(NEGATIONS.intersection(words) and {"worth", "point", "need"}.intersection(words))


def _is_purpose(clause: Clause, words: list[str], earlier: list[Clause]) -> bool:
    """After an instruction "so" says what it is for. After a remark it draws the conclusion: "so it needs a refund"."""
    concludes = bool(earlier) and earlier[-1].form == "statement" and earlier[-1].kind == "background"
    asks = concludes and (clause.form == "fragment" or bool({"need", "needs", "goes", "gets"}.intersection(words)))
    return "so" in clause.cues and clause.form in ("present", "fragment") and not asks


def _is_case(clause: Clause, tokens: Sequence[Token], last: Clause | None) -> bool:
    """Whether it sets a condition with no "if": "over 70: refer it", "for new customers, waive the fee"."""
    words = words_of(tokens, clause)
    if clause.closer == "=":
        return True
    if clause.form not in ("fragment", "statement", "participle", "present") or clause.cues & {"else", "because"}:
        return False
    opens = not last or bool(clause.cues & (_HARD | {"but"}))
    if words[0] in ("with", "at") and clause.cues >= {"and", ","} and clause.closer == ",":
        return has_comparison(words)  # "Look it up and, with 50 or more seats, upgrade it."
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
            and (
                words[0] in PREPOSITIONS or clause.closer == "," or "and" in [t.word for t in tokens[clause.stop :][:1]]
            )
        )
    return False


def _is_followed_up(last: Clause, chunk: Chunk, words: list[str]) -> bool:
    """Whether "and" leads from a case to what is done in it: "over 3% and it gets scrapped"."""
    is_case = last.kind == "condition" and not last.cues & {"if", "unless", "after"}
    return is_case and chunk.cues == {"and"} and not chunk.closer.strip(".;!\n") and not has_comparison(words)


def _looks_back(words: list[str], earlier: list[Clause], tokens: Sequence[Token]) -> bool:
    """Whether "once it is sent" only waits for an earlier instruction, and sets no condition."""
    asked = [clause for clause in earlier[-8:] if clause.may_ask]
    verbs = {stem(tokens[clause.first].word) for clause in asked}
    finished = words[-1] in _FINISHED or any(stem(word) in verbs for word in words) or "you" in words
    finished = finished or (words[0] in ("both", "all") and is_participle(words[-1]))
    if words[0] in ("you", "you've") and {"checked", "looked"}.intersection(words[1:3]) and not has_comparison(words):
        return not {"that", "it's", "is", "are", "they're", "has"}.intersection(words)
    return bool(asked) and finished and not has_comparison(words) and not _VERDICTS.intersection(words)


def _only_waits(words: list[str], cues: set[str], earlier: list[Clause]) -> bool:
    """Whether it says no more than "that is done" or "it has been raised"."""
    rest = [word for word in words if word not in FUNCTION_WORDS - NEGATIONS]
    done = len(rest) == 1 and (rest[0] in ("done", "finished", "raised", "created", "made", "sorted", "ready"))
    done = done or (len(rest) == 1 and words[0] in ("both", "all") and rest[0] not in _VERDICTS)
    # In "refund it when it is finished", the only instruction is the one that waits.
    trails = not cues & {".", ",", ";", "and", "\n"}
    return done and sum(clause.may_ask for clause in earlier) > trails


def _forbids(clause: Clause, words: list[str], last: Clause | None) -> bool:
    if "not" in clause.cues and words[0] == "more" and last and last.kind == "condition":
        return False  # "Over $30 means no more borrowing" asks for a stop.
    if clause.cues & {"not", "without"} or _LEFT_ALONE.match(" ".join(words)):
        return True
    if clause.form == "duty":
        until = next((at for at, word in enumerate(words) if is_participle(word) or word in _SPEECH), len(words))
        return bool(NEGATIONS.intersection(words[:until]))
    if (
        not last
        or last.kind != "excluded"
        or "without" in last.cues
        or last.verb in ("leave", "keep", "do")
        or clause.form == "statement"
    ):
        return False
    # "Do not email, text or call them" forbids all three. "Do not wipe it, just lock it" does not.
    turns = bool(clause.cues & (_HARD | {"but", "then", "filler", "also", "asks", "so"})) or "instead" in words
    turns = turns or (last.form == "fragment" and "and" in clause.cues and clause.form == "command")
    return not turns and ("or" in clause.cues or "or" in words[:3] or "," not in clause.cues or len(words) == 1)


def _read_before(clause: Clause, tokens: Sequence[Token], earlier: list[Clause]) -> None:
    """A clause like "before you ship it" asks for the shipping too, unless it only points back."""
    if tokens[clause.first].word in ("you", "we") and clause.first + 1 < clause.stop:
        clause.first += 1
        clause.form, clause.verb = form_of(tokens[clause.first : clause.stop], {"asks"}, joined=False)
    if clause.form == "command":
        points_back = tokens[clause.stop - 1].word in ("it", "them", "that") and "but" in clause.cues
        clause.kind = "background" if points_back and any(other.may_ask for other in earlier) else "possible"


def _gives_a_reason(clause: Clause, tokens: Sequence[Token]) -> bool:
    return clause.verb in ("", "want") and tokens[clause.first].word != "only" and "filler" not in clause.cues


def _read_elliptical(clause: Clause, last: Clause | None, earlier: list[Clause], tokens: Sequence[Token]) -> None:
    governed = bool(clause.cues & {"else", "same"}) or bool(last and last.kind == "condition")
    asked = next((other for other in reversed(earlier) if other.may_ask and other.verb), None)
    clause.kind = (
        "instruction"
        if governed or (clause.listed and "and" not in clause.cues) or "then" in clause.cues
        else "possible"
    )
    if clause.form == "participle" and last and last.form in ("duty", "participle"):
        clause.kind = last.kind
    elif last and last.kind == "excluded" and clause.cues == {","} and _gives_a_reason(clause, tokens):
        clause.kind = "background"  # It gives the reason.
    elif (
        last and last.form == "statement" and not (governed or clause.cues & {*_HARD, "so"} or clause.form == "present")
    ):
        clause.kind = "background"
    elif clause.form == "fragment" and not clause.verb and asked:
        beside = last and last.may_ask and last.verb and not clause.cues & _HARD
        under = clause.listed and asked.stop - asked.first == 1
        is_another = governed and not any(token.is_value for token in tokens[clause.first : clause.stop])
        if is_another and tokens[clause.first].word in ("gets", "get", "needs", "need"):
            return  # "Everything else gets a locker" names its own act.
        if beside or under or governed or "or" in clause.cues or (clause.listed and asked.head):
            clause.head = (last.head or last) if last and beside else (asked.head or asked)
            clause.verb = clause.head.verb


def _continues(last: Clause, clause: Clause, tokens: Sequence[Token]) -> bool:
    """Whether `clause` is only more of the one before it."""
    cues, before, words = clause.cues, words_of(tokens, last), words_of(tokens, clause)
    if last.kind == "condition":
        opens = clause.kind == "condition" and cues & {"and", "or"} and not cues & {";", "unless"}
        opens = opens and ("," not in cues or "if" not in cues)
        more = cues & {"and", "or"} and clause.form not in ("command", "duty", "wish") and clause.kind != "condition"
        # In "unless she is a member, and members get it free", a new sentence begins.
        more = more and not ("," in cues and "unless" in last.cues)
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
    if "and" in cues and clause.form == "fragment" and len(words) == 1 and _SPEECH & {*before}:
        return True  # "Note that it is full and final."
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
    if "," in cues and ((last.form == "fragment" and not last.head) or words[:2] in FORMATS):
        return False
    modifies = is_gerund(words[0]) or words[0] in DETAILS or words[0] in PREPOSITIONS
    return (modifies and "and" not in cues) or (bool(DETAILS.intersection(before)) and bool(last.verb))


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
