"""The act behind a verb that says little: "give them a shout" tells, and "mark it solved" solves."""

import itertools
import re
from collections.abc import Sequence

from planner_core.reading.english import (
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    acts,
    is_participle,
    listed,
    verb_behind,
    verb_of,
)
from planner_core.reading.tokens import Token

LIGHT_VERBS = listed("do run perform make take give put get have set mark leave drop send issue place carry conduct go")
"""Verbs whose object says what is done."""

PRO_VERBS = ("sort", "handle", "do", "help", "deal", "advise", "action", "act", "apply", "proceed")
"""Verbs that stand for whatever was spoken of: "please sort it out"."""

TELLING = listed(
    """shout heads heads-up line know nudge word ping posted loop informed message notice notification reminder warning
    apology confirmation update alert announcement fyi buzz note"""
)
"""What is given, dropped or sent when someone is told something."""

MEDIA = {"email": "email", "mail": "email", "text": "phone", "txt": "phone", "sms": "phone"}
"""The sort of address that a verb sends to."""

_NOUN_ACTS = listed("look note comment hold refund stop")
_DIRECT = listed(
    """email mail text txt sms message dm notify tell inform ping alert warn remind announce post reply mention shout
    loop loop_in brief e-mail"""
)
_LOOKING = listed("check see show list find find_out look look_up view fetch retrieve")
_PERHAPS_LOOKING = listed("do perform need want learn ask scan monitor examine track open") | {""}
_DOCUMENTS = listed("copy pdf notice letter receipt certificate report link statement confirmation paperwork file")
_SPEECH = listed("that saying explaining say stating noting")
_OPENS_SPEECH = listed("it's we're we we've they're about")
_LOOSE_ACTS = listed("tell read create move note delete mark assign award resize update cancel request")
"""The acts of verbs that may only mean telling, next to a channel: "drop it in #sales", "raise it in #ops"."""
_CHANNEL_VERBS = listed("create delete remove add move list find read rename cancel")
"""Verbs that do something to the channel itself."""
_GIVING = listed("put add give grant place apply credit stick award")
_TAKING = listed("lift remove revoke deduct withdraw")
_PHRASES = {
    r"(get|put|bring|turn|switch) .*\b(back (on|up|online)|(running|going|working|on) again)$": "restore",
    r"(put|place) .*\bon ice\b": "freeze",
    r"(go|make .*|set .*|put .*|take .*) live\b": "launch",
    r"get (it|them|that|this) (over|across|off) to ": "send",
    r"get (him|her|them|it) (on|onto|into) (?!its way)": "put",
    r"(sign|make) .*\bover to ": "transfer",
    r"get (it|them|that|this) out to ": "send",
    r"power[ -]cycle\b": "restart",
    r"(take|pull|come|get) .*\boff (the|sale|our)\b": "take off",
    r"(put|add|stick|get|make) .*\b(on|in|to) (the|her|his|their|its)( \w+)? (file|record|notes|timeline|log)$": "note",
    r"(take|knock) \S*\d\S* off\b": "deduct",
}
"""Phrases whose words stand apart, and the plain verb for each."""


def act_of(verb: str, tokens: Sequence[Token]) -> str:
    """The verb that says what a clause asks for."""
    words = [token.word for token in tokens]
    to_me = verb in ("tell", "give", "let", "provide") and words[1:2] in (["me"], ["us"])
    if to_me and not {"that", "if", "when", *MEDIA} & set(words):
        return "show"
    writes_to = verb in ("write", "reply") and words[1:2] in (["to"], ["back"]) and words[2:3] != ["the"]
    if writes_to or verb in ("apologise", "apologize", "thank", "nudge", "chase") or "loop" in words[1:6]:
        verb = "tell"
    if verb in ("", "issue", "process", "give") and "refunds" in words[:3]:
        return "refund"
    if _is_forwarded(verb, tokens):
        return "send"
    if verb == "let" and words[-1] == "know":
        return "tell"
    if verb == "post" and words[1:2] in (["them"], ["him"], ["her"]):
        return "dispatch"
    if verb not in _DIRECT and (means := _means(verb, words)):
        return means
    if verb in ("tell", "write", "send") and re.search(r"\b(by|in the) (\w+ )?(post|letter)\b", " ".join(words)):
        return "letter"
    if verb in _DIRECT:
        # "Let them know by text" says how.
        named = (word for before, word in itertools.pairwise(words) if before in ("by", "via") and word in _DIRECT)
        return next(named, verb)
    if verb == "mark" and words[-1] in ("done", "complete"):
        return "close"
    if verb == "get" and words[-3:] in (["on", "its", "way"], ["out", "the", "door"]):
        return "dispatch"
    if meant := next((act for pattern, act in _PHRASES.items() if re.match(pattern, " ".join(words))), ""):
        return meant
    if verb in ("put", "place", "move") and words[-2:-1] in (["in"], ["into"], ["on"]) and "pause" in acts(words[-1]):
        return words[-1]
    if verb in ("refer", "flag", "report", "confirm", "ask", "update") and any(
        before.word in ("to", "with", "at", "ask") and token.sort == "email"
        for before, token in itertools.pairwise(tokens)
    ):
        return "send"
    if any(token.sort == "channel" for token in tokens) and acts(verb) <= _LOOSE_ACTS and verb not in _CHANNEL_VERBS:
        return "tell"
    is_light = verb.partition(" ")[0] in LIGHT_VERBS | {"let", "keep", "shoot", "fire", "add", "write"}
    return _act_of_object(verb, words) if is_light else verb


def act_named(tokens: Sequence[Token]) -> str:
    """The act that a few words with no verb name: "suspension", "warning email"."""
    words = [token.word for token in tokens if token.terms]
    named = (word if word in MEDIA else verb_behind(word) for word in reversed(words) if len(words) < 4)
    return next((verb for verb in named if acts(verb)), "")


def _is_forwarded(verb: str, tokens: Sequence[Token]) -> bool:
    """Whether it is "pdf to a@example.com" or "a copy to the owner", with no verb of its own."""
    words = [token.word for token in tokens[:6]]
    if "to" not in words[1:4] or verb in _DIRECT or verb.partition(" ")[0] == verb_of(words[0]):
        return False
    at = words.index("to", 1)
    return words[at - 1] in _DOCUMENTS or any(token.sort == "email" for token in tokens[at + 1 : at + 2])


def _means(verb: str, words: list[str]) -> str:
    """How someone is told, where the verb does not say that they are: "ask by email", "she gets a text"."""
    asks = verb in (
        "break",
        "ask",
        "confirm",
        "go",
        "say",
        "request",
        "invite",
        "query",
        "update",
        "flag",
        "report",
        "refer",
    )
    owed = verb in ("", "get", "need", "request", "want", "receive")
    for at, word in enumerate(words):
        if word in (*MEDIA, "note", "remark", "comment") and "address" not in words[at + 1 : at + 2]:
            by = words[at - 1 : at] in (["by"], ["via"]) and word in MEDIA
            if (by and (asks or owed)) or (owed and (at == 0 or {"a", "an"}.intersection(words[max(0, at - 2) : at]))):
                return word if word in MEDIA else "note"
    return ""


def _act_of_object(verb: str, words: list[str]) -> str:
    for at, word in enumerate(words[1:8], 1):
        after_article = bool({"a", "an", "on"}.intersection(words[max(1, at - 2) : at]))
        if word in ("email", "text", "sms") and (words[at - 1] in ("by", "via") or (after_article and verb != "add")):
            return word
        if word == "on" and words[at + 1 : at + 2] in (["file"], ["record"]):
            return "note"
        if word in _NOUN_ACTS and after_article and not (word == "note" and verb in ("send", "drop", "shoot")):
            return word
        passes_on = verb in ("let", "keep") or (after_article and verb in ("give", "drop", "shoot", "fire", "send"))
        if word in TELLING and passes_on:
            return "tell"
        is_state = is_participle(word) and words[at - 1] not in DETERMINERS and at + 1 == len(words)
        if verb in ("mark", "set") and is_state:
            return verb_of(word)
    return words[-1] if words[-2:] in (["by", "email"], ["by", "text"], ["by", "sms"], ["via", "email"]) else verb


def tells(verb: str) -> bool:
    """Whether it can only mean passing on a message, as "send" and "share" need not."""
    return verb in _DIRECT or verb in ("note", "comment", "jot", "jot down")


def is_vague(verb: str) -> bool:
    """Whether it leaves to its object what is done."""
    return not verb or verb in LIGHT_VERBS or bool(acts(verb) & {"create", "move", "update", "request", "book"})


def only_changes(verb: str) -> bool:
    """Whether it can mean nothing but a change, as "refund" and "cancel" do."""
    return bool(acts(verb)) and acts(verb) <= {
        "repay",
        "cancel",
        "delete",
        "pay",
        "approve",
        "reject",
        "disable",
        "undo",
    }


def way_of(verb: str, words: Sequence[str] = ()) -> int:
    """1 for putting something on or giving it, -1 for taking it off or away, and 0 for any other act."""
    if verb in ("take", "take off") or verb in _TAKING or (verb in ("release", "clear") and words):
        return -(verb != "take" or "away" in words)
    return int(verb in _GIVING and not {"off", "back", "out", "down"}.intersection(words))


def only_looks(verb: str) -> bool:
    return verb in _LOOKING


def may_look(verb: str) -> bool:
    """Whether it can ask for nothing more than to be shown something."""
    looks = acts(verb) & {"read", "verify", "compute"} and verb not in ("collect", "provide")
    return bool(looks) or verb in _PERHAPS_LOOKING


def without_speech(verb: str, tokens: Sequence[Token]) -> Sequence[Token]:
    """A clause without what its message is to say, which does not tell how the message is sent."""
    if not acts(verb) & {"tell", "note"}:
        return tokens
    for at, token in enumerate(tokens[2:], 2):
        word, before = token.word, tokens[at - 1].word
        # In "send it to that person", "that" only points.
        points = word == "that" and before in FUNCTION_WORDS - {"them", "him", "her"}
        opens = word in _OPENS_SPEECH and before not in PREPOSITIONS
        if opens or (word in _SPEECH and not points) or (before == "know" and word in ("it", "the", "their")):
            return tokens[: at - (before == "to")]
    return tokens
