"""The stretches of a request that could be a value: ids, amounts, quotations, names, phrases and lists of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner_core.reading.clauses import Clause
from planner_core.reading.english import DETERMINERS, FUNCTION_WORDS, lemmas
from planner_core.reading.tokens import Token
from planner_core.values import Scalar

_LONGEST_PHRASE = 4
_ALONE = ("quoted", "email", "url", "path", "phone", "channel", "date")


@dataclass(frozen=True)
class Mention:
    span: range
    sort: str
    """A token's sort, or `name`, `phrase` or `list`."""
    value: Scalar
    whole: bool = True
    """False where it is only part of a name or phrase."""
    items: tuple[Mention, ...] = ()

    @property
    def is_exact(self) -> bool:
        """Whether it is a value by its very form, so that a plan which ignores it has missed something."""
        return self.sort not in ("name", "phrase", "list")


def mentions(text: str, tokens: Sequence[Token], clauses: Sequence[Clause]) -> list[Mention]:
    verbs = {clause.first for clause in clauses if clause.form == "command"}
    leads = {at for clause in clauses for at in range(clause.start, clause.first)}
    openers = {clause.start for clause in clauses if not clause.cues & {",", "and"}}

    def is_name(at: int) -> bool:
        token = tokens[at]
        if token.sort != "word" or not token.text[0].isupper() or token.word in ("i", "i'm", "i'd") or at in verbs:
            return False
        return at not in openers or (token.word not in FUNCTION_WORDS and not lemmas(token.word))

    def stretch(span: range, sort: str, *, whole: bool = True) -> Mention:
        written = text[tokens[span.start].start : tokens[span.stop - 1].end]
        return Mention(span, sort, written.removesuffix("'s").removesuffix("’s"), whole)

    found = {
        range(at, at + 1): Mention(range(at, at + 1), t.sort, t.value) for at, t in enumerate(tokens) if t.is_value
    }
    named = [is_name(at) for at in range(len(tokens))]
    for run in _runs(named):
        found.setdefault(run, stretch(run, "name"))
    for run in _runs([named[at] or _links_names(tokens, named, at) for at in range(len(tokens))]):
        found.setdefault(run, stretch(run, "name"))
    plain = [
        named[at] or (token.word not in FUNCTION_WORDS and token.sort not in ("mark", "bullet", *_ALONE))
        for at, token in enumerate(tokens)
    ]
    for run in _runs([is_plain and at not in verbs and at not in leads for at, is_plain in enumerate(plain)]):
        found.setdefault(run, stretch(run, "phrase"))
        for first in run:
            for stop in range(first + 1, min(first + _LONGEST_PHRASE, run.stop) + 1):
                found.setdefault(range(first, stop), stretch(range(first, stop), "phrase", whole=False))
    return [*found.values(), *_lists(tokens, [mention for mention in found.values() if mention.whole])]


def _links_names(tokens: Sequence[Token], named: list[bool], at: int) -> bool:
    """The small words and numbers inside a name: "Bank of the West", "12 Alder Row", "Austin, Texas"."""
    before, after = any(named[max(0, at - 1) : at]), any(named[at + 1 : at + 2])
    if tokens[at].sort in ("number", "code"):
        return before or after
    if tokens[at].word in ("of", "the"):
        return any(named[max(0, at - 2) : at]) and any(named[at + 1 : at + 3])
    return tokens[at].word in (",", "&") and before and after


def _runs(flags: Sequence[bool]) -> Iterator[range]:
    start = None
    for at, flag in enumerate([*flags, False]):
        if flag and start is None:
            start = at
        elif not flag and start is not None:
            yield range(start, at)
            start = None


def _lists(tokens: Sequence[Token], whole: Sequence[Mention]) -> Iterator[Mention]:
    starting: dict[int, Mention] = {}
    for mention in sorted(whole, key=lambda mention: len(mention.span)):
        if all(tokens[at].text != "," for at in mention.span):
            starting[mention.span.start] = mention
    exact = {mention.span.start: mention for mention in whole if mention.is_exact}
    inside: set[int] = set()
    for first in sorted(whole, key=lambda mention: mention.span.start):
        items = [first]
        while first.span.stop not in inside:
            at = stop = items[-1].span.stop
            while at < len(tokens) and tokens[at].word in (",", "and"):
                at += 1
            skipped = at + (at < len(tokens) and tokens[at].word in DETERMINERS)
            if at == stop or not (item := starting.get(at) or starting.get(skipped)):
                break
            item = exact.get(item.span.start, item) if first.sort == "code" else item
            items.append(item)
            if tokens[at - 1].word == "and":
                break
        if len(items) > 1:
            inside.update(item.span.stop for item in items[1:])
            joined = ", ".join(str(item.value) for item in items)
            yield Mention(range(first.span.start, items[-1].span.stop), "list", joined, items=tuple(items))
