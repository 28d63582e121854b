"""How people speak of an approval: asking for one, making something depend on one, and its answer."""

import re
from collections.abc import Sequence

_NOUN = (
    r"(?:approval|sign-?off|sign off|authori[sz]ation|consent|permission|blessing|say-so|go-ahead|green light|nod"
    r"|thumbs[ -]up|yes|ok|okay)"
)
_VERB = r"(?:(?:approv|authori[sz])(?:e|es|ing)|agree(?:s|ing)?(?! with)|ok(?:ay)?'?s?|sign(?:s|ing)? (?:\S+ )?off)"
_DONE = r"(?:approved|agreed|authori[sz]ed|ok'?d|okayed|signed (?:\S+ )?off|granted)"
_GETS = "(?:get|ask|seek|obtain|request|needs?|requires?|takes|wants?|go|goes|send|sent|put)"
_SOMEONE = r"(?:\S+ ){0,5}?"
_TELLING = ("tell", "email", "text", "remind", "note", "let", "post", "message", "notify")
_SEEKS = re.compile(
    rf"\b{_GETS} {_SOMEONE}(?:for )?{_NOUN}\b"
    rf"|^have \S+ (?:\S+ )?{_VERB}\b|\S+ (?:to|must|should|has to|have to) {_VERB}\b"
    rf"|\b(?:get|have|needs?|be) {_SOMEONE}(?:{_DONE}|cleared) by\b"
    r"|^(?:needs?|requires?|check with) (?:an?|the|your) (?:manager|supervisor|director)$"
    r"|\b(?:run|clear) (?:it|that|this) (?:past|by|with)\b"
    r"|\b(?:ask|check with) (?:\S+ ){1,3}(?:whether|if) (?:\S+ ){1,2}(?:can|may)\b"
)
_AWAITS = re.compile(
    rf"\b{_NOUN}\b|\S+ (?:has |have )?{_VERB}\b|\b{_DONE} by\b|(?<!\bis)(?<!\bwas)(?<!been)(?<!'s) {_DONE}\b"
)
_LEADS = re.compile(
    rf"(?:with|on|upon|pending|given) (?:(?:an?|the|her|his|their|\S+'s|\S+ \S+'s|manager) ){{0,2}}{_NOUN}\b"
)
_YES = re.compile(rf"\b(?:{_NOUN}|{_VERB}|{_DONE}|(?:is|are|\S+'s|\S+'re) (?:happy|fine|given)|gives? it)\b")
_NO = re.compile(
    r"\b(?:refus(?:e|es|ed|al)|declin(?:e|es|ed)|reject(?:s|ed|ion)?|den(?:y|ies|ied)|vetoe?s?|objects|red light"
    r"|turn(?:s|ed)? (?:\S+ )?down|(?:says?|said|a) no)\b"
)


def seeks_approval(words: Sequence[str]) -> bool:
    """Whether an instruction asks somebody else to approve: "get finance to sign it off", "it needs Ann's OK"."""
    return bool(_SEEKS.search(" ".join(words))) and words[0] not in _TELLING


def awaits_approval(words: Sequence[str]) -> bool:
    """Whether a condition is somebody's yes, and not a state that a record has, as "it is approved" may be."""
    text = " ".join(words)
    return bool(_AWAITS.search(text)) and not re.search(r"\b(is|are|it's|that's|looks) ok(ay)?\b", text)


def names_approval(words: Sequence[str]) -> bool:
    return bool(re.search(rf"\b{_NOUN}\b", " ".join(words)))


def leads_to_approval(words: Sequence[str]) -> bool:
    """Whether they open a condition with no "if": "with her approval", "pending a yes"."""
    return bool(_LEADS.match(" ".join(words)))


def is_an_answer(name: Sequence[str]) -> bool:
    """Whether a true-or-false value with this name says that something was approved."""
    return bool(re.fullmatch(_DONE, " ".join(name)))


def answer_in(words: Sequence[str]) -> tuple[bool, tuple[str, ...]] | None:
    """Whether they speak of a yes or of a no, and the words that do."""
    text = " ".join(words)
    found = _NO.search(text) or _YES.search(text)
    return (found.re is _YES, tuple(found[0].split())) if found else None
