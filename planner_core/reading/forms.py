"""The grammatical form of a piece of a request, and its verb."""

import itertools
import re
from collections.abc import Sequence
from typing import Literal

from planner_core.reading import english
from planner_core.reading.english import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    NEGATIONS,
    OBJECTS,
    PARTICLES,
    PREPOSITIONS,
    SUBJECTS,
    is_gerund,
    is_participle,
    is_verb,
    lemmas,
    listed,
    verb_of,
)
from planner_core.reading.idioms import LIGHT_VERBS
from planner_core.reading.tokens import NUMERIC, Token

type Form = Literal[
    "command", "wish", "question", "duty", "participle", "present", "hearsay", "fragment", "statement", "courtesy"
]  # fmt: skip
"""`duty` is "it should be closed", `participle` is "grouped by day", `present` is "it goes to billing", and `hearsay`
is "she wants to cancel"."""

_COURTESIES = listed("hi hello hey dear thanks thank thx cheers regards sincerely ta greetings fyi sorry")
_FAREWELLS = re.compile(
    r"good (morning|afternoon|evening)|(morning|afternoon|evening|hiya)( (all|team|everyone|folks|both))?$"
    r"|(folks|team|all)( all| team| everyone)?$|(many|with) thanks|best$"
    r"|(kind|best|warm|kindest) (regards|wishes)|yours( \w+ly)?$|have a (good|great|nice|lovely)|all the best"
    r"|much (appreciated|obliged)|(i )?hope (you|this|all)|apologies\b|mind( you)?$|(would|will|could|can) you$"
)
_QUESTIONS = listed("what what's whats which who who's how how's where where's when when's why")
_ADJECTIVES = listed("wrong last long short best better past even major minor team")
"""The dictionary has these as verbs too, but no request opens with them so."""
_ASIDE = r"(?: (?:not|also|then|still|just|now|all|both|each|hereby|\w+ly))*"
_DUTY = re.compile(
    rf"\b(?:(?:should|must|shall|can|could|may|shouldn't|mustn't)(?: \w+)? (?:be|get)"
    rf"|(?:needs?|has|have|is|are|ought|got)(?: \w+)? to be"
    r"|(?:needs?|wants?|requires?)(?= [\w-]+ing\b)|to be(?= \w+ed\b)"
    rf"|should|must|shouldn't|mustn't|(?:needs?|has|have|ought|got) to){_ASIDE} ([\w-]+)"
)
_ALLOWED = re.compile(rf"(?:\S+ ){{1,4}}(?:can|may){_ASIDE} (\w+) ")
_HEARSAY = re.compile(
    r"\b(?:wants?|wish(?:es)?|(?:would|'d) (?:like|prefer|love)|(?:asked|asks|asking|requested|requests|requesting)"
    r"(?: us)?(?= (?:to|for|an?|that) )|(?:decided|hoping|looking|keen)(?= to )|is after)"
    r"(?: for)?(?: \S+){0,2}?(?: to(?: be)? (\w+)|(?= ))"
)
_PASSIVE = re.compile(rf"\b(?:gets?|is|are|it's|they're|will be){_ASIDE} ([\w-]+)")
_OWED = re.compile(
    r"(?:(?:\S+ ){1,4}(?:should|must|can|is to|are to)(?: also)?|(?:can|could) (?!i |we |you )(?:\S+ ){0,2}\S+) "
    r"(?:get|have|receive) (?:an?|the|\S*\d\S*|two|three|another) "
    r"|(?:\S+ ){1,4}(?:(?:will|'ll|also|still) )*(?:needs?|requires?|deserves?"
    r"|(?:is|are)(?: each| both)? (?:due|owed|entitled to)) "
    r"(?:an?|one|some|new|another|his|her|their|\S*\d\S*) "
)


def form_of(tokens: Sequence[Token], cues: set[str], *, joined: bool) -> tuple[Form, str]:
    """`joined` is set after "and" or a comma, where a word that can be a noun often is one.

    The cue `duty` says that it may lean on a duty before it: "it must be cancelled and its payment returned".
    `outcome` says that it follows a condition, where "it is closed" asks for that, and `question` that it ends in "?".
    """
    words = [token.word for token in tokens]
    if words[0].endswith("ly") and len(words) > 1 and "ADV" in lemmas(words[0]) and is_verb(words[1]):
        return form_of(tokens[1:], cues, joined=joined)
    first, text = words[0], " ".join(words)
    if tokens[0].sort == "cited":
        return "courtesy", ""
    if (first in _COURTESIES and not {"him", "her", "them"} & set(words[1:2])) or _FAREWELLS.match(text):
        return "courtesy", ""
    if _is_owed(words) and not cues & {"if", "unless", "because", "rule"}:
        return "present", ""
    if (first in AUXILIARIES or first == "do") and "'" not in first and "question" in cues and not joined:
        duty = _DUTY.search(f"can {text.partition(' be ')[1].strip()} {text.partition(' be ')[2]}")
        if first in ("can", "could") and duty and is_participle(duty[1]):
            return "duty", phrasal(verb_of(duty[1]), words[words.index(duty[1]) + 1 :] if duty[1] in words else [])
        return "question", "check"
    if cues & {"rule", "outcome"} and first in ("we", "you", "i") and len(words) > 2 and is_verb(words[1]):
        return "duty", phrasal(words[1], words[2:])
    if "rule" in cues and not _DUTY.search(text) and not _passive(text):
        return "present", "tell" if words[-2:] == ["to", "know"] else verb_of(first).replace("need", "request")
    if words[:2] == ["we", "will"] and "then" in cues and (verb := next(filter(is_verb, words[2:4]), "")):
        return "duty", verb
    if first == "have" and words[1:3] in (["a", "look"], ["a", "check"], ["a", "quick"]):
        return "command", "look"
    if first == "have" and len(words) > 2 and words[1] in OBJECTS and is_verb(words[2]):
        return "command", phrasal(words[2], words[3:])
    if (
        first == "have"
        and len(words) > 3
        and words[1] in ("a", "an", "the")
        and is_verb(words[3])
        and "question" not in cues
    ):
        return "command", "get"
    if first in ("start", "stop", "begin", "resume") and len(words) > 2 and is_gerund(words[1]) and "wish" not in cues:
        return "command", first if first == "stop" else verb_of(words[1])
    if first in ("have", "get") and (done := _wanted_done(words, known=first == "have" and "question" in cues)):
        return "duty", done
    if _commands(tokens, asked=bool(cues & {"asks", "to"}) or ("not" in cues and is_verb(first)), joined=joined):
        return "command", phrasal(first, words[1:])
    if "asks" in cues and len(words) > 1 and first not in FUNCTION_WORDS and english.acts(words[1]):
        return "command", words[1]
    if "wish" in cues and not _has_auxiliary(words[:1]) and _has_auxiliary(words) and (done := _passive(text)):
        return "duty", done
    if "wish" in cues and first == "be":
        return "statement", ""
    if "after" in cues and is_participle(first) and len(words) > 1 and _is_object(tokens[1]):
        return "command", verb_of(first)  # "Having first emailed the officer."
    if is_gerund(first) and cues & {"asks", "wish", "not", "before", "after", "without"}:
        return "command", phrasal(verb_of(first), words[1:])
    if "wish" in cues or ("asks" in cues and not _has_auxiliary(words)):
        return ("duty", done) if (done := _wanted_done(words)) else ("wish", "")
    if (duty := _DUTY.search(text)) and _is_done(duty[1]) and not _only_seems(text[: duty.end()]):
        verb = phrasal(verb_of(duty[1]), text[duty.end() :].split())
        return "duty", {"know": "tell", "hear": "tell", "see": "review"}.get(verb, verb)
    if (cues & {"outcome", "rule"} or {"gets", "get", "hereby"}.intersection(words[1:])) and (done := _passive(text)):
        return "duty", done
    if "duty" in cues and not _has_auxiliary(words) and (done := next(filter(is_participle, words), "")):
        return "duty", phrasal(verb_of(done), words[words.index(done) + 1 :])
    if first in _QUESTIONS and not (
        cues & {",", "and"} and first in ("who", "which", "where") and "question" not in cues
    ):
        return "question", "find"
    if is_participle(first) and (len(words) == 1 or words[1] in PREPOSITIONS - {"of"}):
        return "participle", phrasal(verb_of(first), words[1:])
    return _wished(text) or _declarative(words)


def _passive(text: str) -> str:
    """The verb of "it is closed"."""
    found = next((found for found in _PASSIVE.finditer(text) if is_participle(found[1])), None)
    return phrasal(verb_of(found[1]), text[found.end() :].split()) if found else ""


def _wished(text: str) -> tuple[Form, str] | None:
    """What someone is said to want, or to be allowed."""
    found = _HEARSAY.search(text) or _ALLOWED.match(text)
    if not found or {*NEGATIONS, "don't"}.intersection(text[: found.end()].split()):
        return None
    rest = text[found.end() :].split()
    verb = phrasal(verb_of(found[1]), rest) if found[1] and "VERB" in lemmas(found[1]) else ""
    return "hearsay", verb or _wanted_done(["", *rest])


def _is_done(word: str) -> bool:
    return ("VERB" in lemmas(word) or ("-" in word and word.endswith(("ed", "ing")))) and word not in FUNCTION_WORDS


def _only_seems(text: str) -> bool:
    """As "it seems to be broken" does, which asks for nothing."""
    return bool(re.search(r"\b(seem|appear|out|used|supposed|meant|claim|said|happen|prove|thought)\w* to be ", text))


def _is_owed(words: Sequence[str]) -> bool:
    """Whether someone is to get a thing: "she should get a voucher", "can he have a refund?"."""
    return bool(_OWED.match(" ".join(words))) and not NEGATIONS.intersection(words)


def phrasal(verb: str, rest: Sequence[str]) -> str:
    """The verb with its particle, which may stand apart from it: "switch it off"."""
    for at, word in enumerate(rest[:7]):
        last = at + 1 == len(rest) or rest[at + 1] in PREPOSITIONS or not rest[at + 1].isalnum()
        if word in PARTICLES and english.acts(f"{verb} {word}") and (at == 0 or last or word not in ("on", "in")):
            return f"{verb} {word}"
    return verb


def starts_command(tokens: Sequence[Token]) -> bool:
    """Whether these are surely a verb and its object, with no mark before them to say so."""
    return len(tokens) > 1 and is_verb(tokens[0].word) and _is_object(tokens[1])


def _is_object(token: Token) -> bool:
    return token.is_value or token.word in DETERMINERS or token.word in OBJECTS


def _commands(tokens: Sequence[Token], *, asked: bool, joined: bool) -> bool:
    first, rest = tokens[0], tokens[1:]
    if first.sort != "word" or (
        first.word in FUNCTION_WORDS and not (first.word == "do" and rest and _is_object(rest[0]))
    ):
        return False
    if first.word == "do":
        return True
    parts = lemmas(first.word)
    has_object = bool(rest) and _is_object(rest[0])
    if not is_verb(first.word):
        # New verbs are coined all the time, and nouns are used as verbs: "Offboard her", "Slack the team".
        coined = not parts and not first.text.isupper() and not first.word.endswith(("s", "ed", "ing"))
        verbed = (
            parts.get("NOUN") == first.word
            and not is_gerund(first.word)
            and bool(rest)
            and has_object
            and not rest[0].is_value
        )
        if not (verbed or (coined and (has_object or asked or first.word.startswith(("re", "un", "de"))))):
            return False
    if asked and first.word not in _ADJECTIVES:
        return True
    if rest and english.acts(f"{first.word} {rest[0].word}"):
        return True
    if not english.acts(first.word) and len(rest) > 2 and rest[0].terms and _is_reported(rest[1].word, rest[2].word):
        return False
    for at, token in enumerate(rest[:4]):
        if at and "'" in token.word and token.word.partition("'")[0] in SUBJECTS:
            break  # "Tell Ann we've paid."
        if token.word in ("what's", "whatever"):
            return True
        if token.word in AUXILIARIES or token.word in ("needs", "need") or (at == 0 and _only_finite(token.word)):
            return False
        if token.word in FUNCTION_WORDS:
            break
    if rest and _is_noun_phrase(first, rest):
        return False
    if joined and len(rest) == 2 and rest[0].word == "to" and rest[1].sort in NUMERIC:
        return False  # "Scale checkout to 40 and search to 6."
    if has_object or not parts.keys() & {"NOUN", "ADJ"}:
        return not (joined and first.text[0].isupper() and rest and rest[0].is_value)
    if rest and (
        rest[0].word == "of"
        or (
            rest[0].word in PREPOSITIONS - PARTICLES | {"in"}
            and not english.acts(first.word)
            and first.word not in LIGHT_VERBS
            and "NOUN" in parts
        )
    ):
        return False
    if (
        "ADJ" in parts
        and not english.acts(first.word)
        and rest
        and rest[0].word in ("one", "question", "q", "thing", "note")
    ):
        return False
    return not joined or (bool(english.acts(first.word)) and bool(rest) and first.text.islower())


def _is_noun_phrase(first: Token, rest: Sequence[Token]) -> bool:
    """Whether a word that can be a verb is none here: "water coming through", "wrong flat", "last month's"."""
    if first.word in _ADJECTIVES:
        return True
    if "NOUN" not in lemmas(first.word) or rest[0].word in DETERMINERS | OBJECTS:
        return False
    words = [token.word for token in rest[:5]]
    for at, (word, after) in enumerate(itertools.pairwise([*words, ""])):
        ends = after in PREPOSITIONS | PARTICLES
        if is_gerund(word) and ends and (words[0] in PREPOSITIONS or not english.acts(first.word)):
            return True
        if english.acts(first.word) or word in DETERMINERS or (at and words[at - 1] in PREPOSITIONS):
            continue
        is_said_of_it = (at > 0 and is_participle(word) and (ends or words[at - 1] == "not")) or word == "want"
        if is_said_of_it or (word.endswith("'s") and after in FUNCTION_WORDS):
            return True
    return False


def _is_reported(word: str, after: str) -> bool:
    """As "found in" is in "metal shavings found in the batch"."""
    return word in ("found", "spotted", "seen", "detected", "noticed") and after in PREPOSITIONS


def _only_finite(word: str) -> bool:
    return word in ("goes", "gets", "got", "came", "went", "says", "wants") or (
        word.endswith("s") and lemmas(word).keys() == {"VERB"} and not is_verb(word)
    )


def _has_auxiliary(words: Sequence[str]) -> bool:
    return any(word in AUXILIARIES for word in words)


def _wanted_done(words: Sequence[str], *, known: bool = True) -> str:
    """The verb of "I need it closed" or "have it sent to her"."""
    for at, word in enumerate(words[1:], 1):
        if word in ("that", "which", "who"):
            break
        ends = at + 1 == len(words) or words[at + 1] in PREPOSITIONS | PARTICLES
        verb = phrasal(verb_of(word), words[at + 1 :])
        acts = english.acts(verb) - {"read"} or (
            not known and (at + 1 == len(words) or words[at - 1] in OBJECTS or words[at + 1] in PARTICLES | {"to"})
        )
        if is_participle(word) and ends and acts and words[at - 1] not in DETERMINERS:
            return verb
    return ""


def _declarative(words: Sequence[str]) -> tuple[Form, str]:
    for at, word in enumerate(words):
        if word in ("that", "which", "who", "what", "what's", "whatever", "whoever") and at:
            break
        if word in AUXILIARIES or word.endswith(("'ll", "'ve", "'re", "'d")) or (at == 0 and word in SUBJECTS - {"it"}):
            return "statement", ""
        if at and list(words[at : at + 2]) == ["no", "longer"]:
            return "statement", ""
        if word.endswith("'s") and at + 1 < len(words) and words[at + 1] in FUNCTION_WORDS:
            return "statement", ""
        if at and words[at - 1] not in DETERMINERS | PREPOSITIONS:
            follows = "".join(words[at + 1 : at + 2])
            if word in ("says", "reports", "thinks", "keeps", "seems", "looks"):
                return "statement", ""
            if is_participle(word):
                # "badge deactivated" asks for it; "she left her laptop" tells of it.
                terse = not follows and english.acts(verb_of(word)) and words[0] not in DETERMINERS
                return ("fragment", verb_of(word)) if terse else ("statement", "")
            if word in ("need", "needs") and follows in ("a", "an"):
                return "present", ""
            if word == "go" and follows == "to":
                return "present", word
            if word.endswith("s") and verb_of(word) != word and (_only_finite(word) or follows in DETERMINERS | {"to"}):
                return "present", phrasal(verb_of(word), words[at + 1 :])
    if words[0] in ("looks", "seems", "sounds"):
        return "statement", ""
    return "fragment", f"turn {words[-1]}" if words[-1] in ("on", "off") else ""
