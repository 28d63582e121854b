"""How clauses bear on one another: which conditions govern which, what repeats, and what comes first."""

import itertools
import re
from collections.abc import Sequence

from planner_core.reading.approvals import answer_in, seeks_approval
from planner_core.reading.clauses import Clause, words_of
from planner_core.reading.conditions import contrasts, has_comparison, tests
from planner_core.reading.english import AUXILIARIES, DENIALS, FUNCTION_WORDS, NEGATIONS, SUBJECTS, listed
from planner_core.reading.idioms import LIGHT_VERBS, may_look, only_looks, tells
from planner_core.reading.roles import VERY_SURE
from planner_core.reading.tokens import Token

type Provisos = tuple[tuple[Clause, bool], ...]

_QUALIFIES = listed("qualifies qualify does do doesn't don't not")
_INFORMING = listed("tell let alert warn")
_FITS = listed("qualifies qualify")
_ECHO = (
    SUBJECTS
    | AUXILIARIES
    | NEGATIONS
    | listed("so do don't that the case true happens applies yet still already been indeed")
)


def govern(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """Gives each clause the conditions that govern it."""
    active: Provisos = ()
    branches: list[tuple[Clause, bool]] = []
    block: Provisos = ()
    for at, clause in enumerate(clauses):
        before = clauses[at - 1] if at else None
        if before and before.sentence != clause.sentence:
            # A condition that ends in a colon governs the list beneath it.
            block = active if before.closer == ":" or before.kind == "condition" else block if clause.listed else ()
            if block and before.may_ask and before.closer != ":" and _markers(clause) & _markers(block[-1][0]):
                block = ()  # The next item of the outer list.
            active = block
            if branches and before is branches[-1][0] and "unless" in before.cues and _means_those(clause, tokens):
                clause.cues.add("same")
        if before and "unless" in before.cues and clause.cues >= {";", "then"}:
            clause.cues.add("same")  # "Tow it unless it has a badge; then ask us."
        if "always" in clause.cues:
            active = block = ()
        if "else" in clause.cues:
            active = tuple((condition, not holds) for condition, holds in branches) or _asked_whether(
                clauses[:at], tokens, holds=False
            )
        elif "same" in clause.cues:
            active = ((branches[-1][0], True),) if branches else _asked_whether(clauses[:at], tokens, holds=True)
            branches = branches or list(active)
        if clause.kind != "condition":
            clause.provisos = active
            continue
        words = words_of(tokens, clause)
        proviso = (clause, "unless" not in clause.cues)
        limit = next((c for c in reversed(clauses[:at]) if c.kind == "condition"), None)
        if limit and contrasts(words) and _is_one_limit(limit, tokens):
            proviso, clause.kind = (limit, False), "background"
        elif _QUALIFIES.issuperset(words[1:]) and words[1:] and (rule := _rule_before(clauses[:at], tokens)):
            proviso, clause.kind = (rule, not _denies(words)), "background"
        elif (
            branches and (clause.cues & {"says so", "says else"} or words[-1] in _FITS) and not _ECHO.issuperset(words)
        ):
            proviso, clause.kind = (
                (branches[-1][0], "says else" not in clause.cues and not _denies(words)),
                "background",
            )
        elif branches and _ECHO.issuperset(words):
            # "If they are" repeats the last condition.
            first = words_of(tokens, branches[-1][0])
            proviso = (branches[-1][0], _denies(words) == _denies(first))
            clause.kind = "background"
        elif (_ECHO.issuperset(words) or "says so" in clause.cues) and (
            asked := _asked_whether(
                clauses[: at - bool(_trailed(clauses, at, tokens))], tokens, holds=not _denies(words)
            )
        ):
            proviso, clause.kind = asked[0], "background"
        if governed := _trailed(clauses, at, tokens):
            for other in governed:
                _restrict(other, proviso)
            # "Give 20, or 50 if she is a member" gives 20 only if she is not.
            rivals = [other for other in clauses[:at] if other.may_ask and other.first < governed[-1].first][-1:]
            for other in rivals if "or" in governed[-1].cues else ():
                _restrict(other, (proviso[0], not proviso[1]))
            branches = [proviso]
        else:
            nested = "else" in clause.cues or bool(before and before.kind == "condition" and active)
            nested = nested or ("and" in clause.cues and bool(active) and not _same_subject(clause, branches, tokens))
            rival = "else" in clause.cues or _same_subject(clause, branches, tokens)
            active = (*active, proviso) if nested else (*block, proviso)
            branches = [*branches, proviso] if rival else [proviso]


def extend(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """Finds the condition of each action that the tagger is sure has one, and that `govern` gave none."""
    for before, clause in itertools.pairwise(clauses):
        if not clause.may_ask or clause.provisos or "always" in clause.cues or clause.chance("then") < VERY_SURE:
            continue
        if before.may_ask and before.provisos:
            clause.provisos = before.provisos
        elif before.kind == "condition":
            clause.provisos = ((before, "unless" not in before.cues),)
        elif before.closer == "?" and not before.provisos:
            clause.provisos = _asked_whether([before], tokens, holds=True)


def head(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """Gives each branch that is little more than a value the heading before it, which then asks for nothing itself."""
    heading = None
    for clause in clauses:
        is_plain = not clause.provisos and clause.kind not in ("condition", "excluded") and clause.form != "courtesy"
        if is_plain and clause.closer == ":" and not may_look(clause.verb or "none") and len(clause.span) > 1:
            heading = clause
        elif (
            heading and clause.may_ask and clause.provisos and (clause.form != "command" or clause.verb in LIGHT_VERBS)
        ):
            own = tokens[clause.first : clause.stop]
            if any(token.is_value for token in own) and sum(bool(token.terms) for token in own) < 3:
                clause.heading, heading.kind = heading, "background"
                clause.head = None if clause.head is heading else clause.head


def supplant(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """What is done "instead", or after "or if", replaces what was last asked for. Only a message replaces one."""
    for at, clause in enumerate(clauses):
        words = [token.word for token in tokens[clause.start : clause.stop]]
        if not (clause.may_ask and clause.provisos) or "not" in clause.cues:
            continue
        condition, holds = clause.provisos[-1]
        if "instead" not in words and not ({"or", "if"} <= condition.cues and condition.first < clause.first):
            continue
        acts = [c for c in clauses[:at] if c.kind == "instruction" and not only_looks(c.verb)]
        acts = [c for c in acts if tells(c.verb) == tells(clause.verb) and condition not in dict(c.provisos)]
        last = [c for c in acts if c.sentence == acts[-1].sentence]
        is_branch = any((condition, not holds) in c.provisos for c in clauses[:at] if c.may_ask)
        for other in () if is_branch else [c for c in last if c.verb == clause.verb] or last:
            _restrict(other, (condition, not holds))


def _markers(clause: Clause) -> set[str]:
    """Its bullet, with any indent, or "0." for any number."""
    return {re.sub(r"\d+", "0", cue) for cue in clause.cues if re.fullmatch(r"\s*([-*•]|\d+[.)])", cue)}


def _rule_before(earlier: Sequence[Clause], tokens: Sequence[Token]) -> Clause | None:
    """The limit that "if it qualifies" points at, where only a remark has set it."""
    if any(clause.kind == "condition" or clause.form == "question" for clause in earlier):
        return None
    rule = next((c for c in reversed(earlier) if not c.may_ask and has_comparison(words_of(tokens, c))), None)
    return rule and Clause("condition", "statement", "", rule.sentence, rule.first, rule.first, rule.stop)


def _is_one_limit(condition: Clause, tokens: Sequence[Token]) -> bool:
    every = [test for group in tests(tokens, condition.span) for test in group]
    return len(every) == 1 and every[0].operator in ("<", "<=", ">", ">=")


def _means_those(clause: Clause, tokens: Sequence[Token]) -> bool:
    """Whether it speaks of the cases that were just excepted: "... unless it is over $250. Those go to Ann"."""
    return clause.may_ask and tokens[clause.first].word == "those"


def _denies(words: Sequence[str]) -> bool:
    return not DENIALS.isdisjoint(words)


def _same_subject(clause: Clause, branches: list[tuple[Clause, bool]], tokens: Sequence[Token]) -> bool:
    """Whether it opens one more branch of the same choice, so that "otherwise" means none of them."""
    if not branches or clause.sentence - branches[-1][0].sentence > 2:
        return False
    ours, theirs = ({term for at in part.span for term in tokens[at].terms} for part in (clause, branches[-1][0]))
    return bool(ours & theirs) or len(ours) <= 1


def _asked_whether(earlier: Sequence[Clause], tokens: Sequence[Token], *, holds: bool) -> Provisos:
    """The condition that "if so" points at: the question before it."""
    if not earlier:
        return ()
    asked = next((clause for clause in reversed(earlier[-4:]) if clause.form in ("question", "statement")), earlier[-1])
    asked = next(
        (c for c in earlier[-2:] if c.kind != "instruction" and has_comparison(words_of(tokens, c))),
        asked,
    )
    asked = earlier[-1] if {"if", "whether"} & {tokens[at].word for at in earlier[-1].span} else asked
    first = next((at + 1 for at in asked.span[:-1] if tokens[at].word in ("if", "whether")), asked.first)
    return ((Clause("condition", "statement", "", asked.sentence, first, first, asked.stop), holds),)


def _trailed(clauses: Sequence[Clause], at: int, tokens: Sequence[Token]) -> list[Clause]:
    """The clauses that a condition governs by standing after them. None, if it leads into others."""
    condition = clauses[at]
    same = [clause for clause in clauses[max(0, at - 12) : at + 3] if clause.sentence == condition.sentence]
    before = [c for c in same if c.first < condition.first and (c.may_ask or c.kind == "excluded")]
    before = [c for c in before if "without" not in c.cues] or before
    after = [c for c in same if c.first > condition.first and (c.may_ask or c.kind == "excluded")]
    leads = bool(after) and not after[0].cues & {"else", "same", "and", "but", ";", "always"}
    if {"and", "if", ","} <= condition.cues and "only" not in condition.cues:
        return []
    said = [c for c in same if c.stop <= condition.start and c.form in ("statement", "fragment", "hearsay")][-1:]
    if not before and not leads and said and said[0].kind == "background" and condition.kind == "condition":
        # What is said to hold under a condition is a rule: "late checkout is $40 unless she is a member".
        said[0].kind = "instruction"
        return said
    if not before and not leads and condition.closer != ":" and condition.cues & {"only", "unless"}:
        return [clause for clause in clauses[:at] if clause.may_ask][-1:]
    excepts = "unless" in condition.cues and not condition.cues & {"and", "then", ";", ":"} and condition.closer != ","
    if before and excepts:
        if after and tokens[after[0].first].word in ("those", "these", "they"):
            after[0].cues.add("same")
    elif not before or (leads and condition.cues & {"and", "but", "then", "else", ";", ":", "-", "—", ",", "so"}):
        return []
    # A comma before the condition sets it apart from the last instruction, too: "A, and B, if C".
    paired = "," in condition.cues and len(before) == 2 and "then" not in before[1].cues and not before[0].provisos
    if {"but", "only"} <= condition.cues or paired:
        return before
    # "A and B if C" governs both; in "A, B, and C if D" the commas set the last one apart.
    governed = [before.pop()]
    if governed[0].verb in _INFORMING or words_of(tokens, governed[0])[-1] == "too":
        return governed  # "Refund it and tell finance if it is large" refunds it in any case.
    while (
        before
        and "or" not in governed[-1].cues
        and (governed[-1].head or governed[-1].cues & {"and", ",", "then"} == {"and"})
    ):
        is_the_asking = before[-1].verb == "ask" or seeks_approval(words_of(tokens, before[-1]))
        if before[-1].provisos != governed[0].provisos or (is_the_asking and answer_in(words_of(tokens, condition))):
            break
        governed.append(before.pop())
    return governed


def _restrict(clause: Clause, proviso: tuple[Clause, bool]) -> None:
    condition, holds = proviso
    if clause.kind == "excluded" and condition.cues & {"unless", "until"} and clause.verb:
        # "Do not ship it unless it is paid" asks for it to be shipped if it is paid.
        clause.kind, holds = "instruction", True
    clause.provisos = tuple(dict.fromkeys((*clause.provisos, (condition, holds))))


def repeat(clauses: Sequence[Clause], tokens: Sequence[Token]) -> None:
    """Gives each clause what it is repeated over. "For each item, ..." reaches to the end of its sentence."""
    each, sentence = None, -1
    for clause in clauses:
        if clause.sentence != sentence:
            each, sentence = None, clause.sentence
        for at in clause.span:
            is_a_price = at + 1 == clause.stop and any(token.sort == "money" for token in tokens[max(0, at - 3) : at])
            if tokens[at].word in ("each", "every") and clause.kind != "condition" and not is_a_price:
                first = at + 1
                while first < clause.stop and tokens[first].word in ("of", "the", "its", "their", "those", "these"):
                    first += 1
                stop = first
                while stop < clause.stop and tokens[stop].sort == "word" and tokens[stop].word not in FUNCTION_WORDS:
                    stop += 1
                each = None if _points_at_ids(tokens, at) else range(at, max(stop, at + 1))
                break
        clause.each = each


def _points_at_ids(tokens: Sequence[Token], at: int) -> bool:
    """Whether it is the "each one" of "A and B are late. Cancel each one", which is a step for each and no loop."""
    after = [token.word for token in tokens[at + 1 : at + 3]]
    threes = zip(tokens[:at], tokens[1:at], tokens[2:at], strict=False)
    listed_ids = any(one.sort == other.sort == "code" and joiner.word == "and" for one, joiner, other in threes)
    return listed_ids and (after[:1] == ["one"] or after == ["of", "them"])


def order(clauses: Sequence[Clause], tokens: Sequence[Token]) -> list[Clause]:
    """The clauses that may ask for something, in the order to be done, each knowing which it is said to follow."""
    done: list[Clause] = []
    pending: set[str] = set()
    slot: int | None = None
    sentence = -1
    for clause in clauses:
        if clause.sentence != sentence:
            slot, sentence = None, clause.sentence
        cues = clause.cues | pending
        if not clause.may_ask:
            backward = "before" in clause.cues and clause.form == "command"
            pending = (cues & {"then", "after", "earlier", "earliest"}) | ({"earlier"} if backward else set())
            continue
        pending = set()
        opens = clause.start == 0 or bool(clause.cues & {".", ",", "\n", "and", "but", ";"})
        ends_first = tokens[clause.stop - 1].word == "first" and bool(cues & {"but", "."})
        if done and "earliest" in cues:
            slot = 0
        elif done and ("earlier" in cues or ends_first or ("after" in clause.cues and not opens)):
            slot = done.index(done[-1].head) if done[-1].head in done else len(done) - 1
        elif "then" in cues:
            slot = None
        if slot is None:
            if cues & {"then", "after", "before"} and "together" not in cues:
                clause.follows = tuple(done)
            elif done and ("together" in cues or clause.head):
                clause.follows = done[-1].follows
            done.append(clause)
        else:
            for later in done[slot:]:
                later.follows += (clause,)
            done.insert(slot, clause)
            slot += 1
        if opens and "before" in clause.cues:
            pending = {"earlier"}
        elif opens and "after" in clause.cues:
            pending = {"then"}
    return done
