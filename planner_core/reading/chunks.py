"""Cutting a request wherever a clause could begin, and naming the cues that lead into each piece."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from planner_core.reading.approvals import leads_to_approval, names_approval
from planner_core.reading.conditions import has_comparison
from planner_core.reading.english import (
    AUXILIARIES,
    DENIALS,
    DETERMINERS,
    NEGATIONS,
    OBJECTS,
    SUBJECTS,
    acts,
    is_gerund,
    is_verb,
    listed,
    verb_of,
)
from planner_core.reading.tokens import NUMERIC, Token, sort_of

# These start a new piece wherever they stand.
_CUTS = {
    "and": "and & + plus as_well_as",
    "but": "but",
    "so": "so",
    "because": """because so_that since_it since_they since_he since_she since_we even_if even_when even_though
        even_where whether_or_not regardless_of_whether irrespective_of irrespective_of_whether no_matter_if
        no_matter_whether no_matter_how""",
    "then": "then after_which followed_by which_should_then_be which_should_be which_must_be which_is_then",
    "if": """if when whenever provided_that providing_that as_long_as so_long_as on_condition_that assuming in_case
        in_the_event_that in_the_event only_where subject_to conditional_on depending_on assuming_that
        on_the_condition_that on_the_proviso_that every_time each_time any_time in_cases_where in_the_event_of
        should_it_turn_out""",
    "if only": "only_if only_when only_once only_after only_for only_provided",
    "unless": """unless except_if except_when except_where except_for except but_not_if though_not_if not_if but_not_for
        excluding barring with_the_exception_of save_if save_when save_where apart_from_when apart_from_if
        aside_from_when other_than_when other_than_if""",
    "always": """either_way in_every_case in_any_case in_all_cases in_both_cases in_either_case in_any_event
        whatever_happens no_matter_what whatever_the_result whatever_the_outcome whichever_way_it_goes""",
    "until": "until till",
    "together": "in_the_meantime meanwhile",
    "else": "otherwise else or_else failing_that if_not until_then without_one on_a_no with_a_no",
    "same": "in_which_case if_so in_that_case in_that_event if_yes if_that_is_the_case if_that's_the_case",
    "before": "before prior_to",
    "earlier": """before_that before_this before_you_do before_you_do_that before_you_do_so before_doing_so
        before_doing_that beforehand but_first""",
    "earliest": "before_any_of_that before_all_that before_anything_else before_any_of_this before_all_of_that",
    "after": "after once as_soon_as having_first",
    "then later": "after_that after_this after_all_that",
    "not": "instead_of rather_than",
    "without": "without",
    "asks": "go_ahead_and",
    "closing": """let_me_know_if_you let_us_know_if_you let_me_know_if_there let_me_know_if_there's
        let_me_know_if_anything let_me_know_if_that shout_if any_questions any_problems no_rush no_hurry no_worries""",
    "filler": """if_possible when_possible as_soon_as_possible as_soon_as_you_can if_you_can if_you_could when_you_can
        when_you_get_a_chance at_once for_once""",
}
# These count only at the start of a piece.
_LEADS = {
    "then": """in_between next afterwards afterward finally lastly subsequently later last_of_all following_this
        following_that eventually ultimately in_conclusion thereafter secondly thirdly step_two step_three
        step_four step_five step_2 step_3 step_4 step_5""",
    "if": "provided providing where wherever should_the should_there should_this should_it should_they",
    "else": """anything_else anything_lower anything_higher anything_less anything_more for_anything_else
        for_everyone_else everyone_else below_that above_that under_that over_that less_than_that more_than_that
        any_later_than_that any_more_than_that any_less_than_that for_everything_else anything_bigger
        anything_smaller anything_larger the_rest for_the_rest all_others everything_else anyone_else bigger_ones
        larger_ones smaller_ones higher_ones lower_ones older_ones newer_ones in_all_other_cases any_other_case
        without_it without_that in_every_other_case for_all_others any_others all_the_others a_lower_one a_higher_one
        a_smaller_one a_bigger_one a_larger_one anything_else_means any_more any_less any_higher any_lower
        anything_above_that anything_below_that anything_over_that anything_under_that beyond_that short_of_that""",
    "always": "regardless always",
    "together": "at_the_same_time in_parallel simultaneously",
    "or": "or nor",
    "asks": """please pls plz kindly can_you could_you would_you will_you can_we could_we can_someone could_someone
        can_i let's lets help_me help_us help help_me_to assist_me_in assist_in assist_me_with go_ahead_and
        make_sure_to make_sure_you be_sure_to remember_to don't_forget_to do_not_forget_to dont_forget_to
        proceed_to i_need_you_to i_want_you_to i'd_like_you_to i_would_like_you_to you_should you_must you_need_to
        we_should we_must we_have_to try_to would_you_mind would_you_be_able_to are_you_able_to
        would_it_be_possible_to is_it_possible_to i_will_need_to i_will_then_need_to i_am_trying_to i_am_looking_to
        i'd_appreciate_if_you_could i_would_appreciate_it_if_you_could i_would_be_grateful_if_you_could begin_by
        start_by conclude_by finish_by continue_by follow_this_by move_on_to assist_us_in help_us_to
        i_need_your_help_to i_need_your_assistance_in i_need_help_to you_can you_may we_can feel_free_to fine_to
        ok_to okay_to it's_fine_to we'd_better you'd_better best_to time_to we_need_to i_need_to we'll_need_to
        we'll_have_to we_will_need_to we_will_have_to you'll_need_to you'll_have_to i'd_be_grateful_if_you_could
        it_would_be_great_if_you_could any_chance_you_could any_chance_you_can can_u could_u can_somebody
        could_somebody can_anyone would_someone do_you_mind please_can_you please_could_you""",
    "wish": """i_need we_need need i_want we_want i'd_like we'd_like i_would_like we_would_like i_also_need i_also_want
        i_would_also_like i'd_also_like i'd_love i_am_interested_in i'm_interested_in i_am_also_interested_in
        i_am_looking_for i'm_looking_for i_require i_will_need we_also_need i_wish make_sure ensure proceed_with
        see_that see_to_it_that make_sure_that ensure_that can_i_have could_i_have can_i_get could_i_get can_we_have
        could_we_have can_we_get could_we_get may_i_have i'd_be_grateful_if i_would_be_grateful_if
        i_should_be_grateful_if we_would_be_grateful_if it_would_be_great_if we'll_need i'll_need all_i_need_is
        we_require we_would_also_like i_also_require i_am_curious_about i'm_curious_about
        all_we_need_is i_would_be_obliged_if i'd_appreciate_it_if i_would_appreciate_it_if""",
    "not": """don't dont do_not never no_need_to no_need_for there's_no_need_to there_is_no_need_to skip
        there's_no_point there_is_no_point no_point avoid not no
        hold_off_on hold_off refrain_from i_don't_want we_don't_want i_do_not_want we_do_not_want i_don't_need
        we_don't_need you_don't_need_to don't_bother under_no_circumstances on_no_account omit leave_out forget
        hold_back_on steer_clear_of""",
    "not to": "we_never we_don't we_do_not we_can't we_cannot we_won't we_must_not you_can't you_must_not you_may_not",
    "also": "also additionally in_addition furthermore moreover",
    "filler": """just now first firstly though however ok okay simply
        immediately quickly instead maybe still too actually first_of_all to_start
        step_one step_1 hereby obviously hopefully ideally anyway btw oh""",
}
_ASKS_WHETHER = listed("check see determine verify confirm out ask asking wonder wondering checking even")
_ENDS = {".", "!", "?", "\n", "。"}
_BREAKS = {";", ":", "->", "=>", "→", "—", "–", "--", "-", ","}
_OPENS_A_PATTERN = listed("for whatever regardless while provided providing should with on upon pending given without")
_PROVIDED = re.compile(
    r"provid(ed|ing) (it|they|there|s?he|we|the|her|his|their|its|nobody|no|\S*\d)|should (it|they|s?he|there) "
)
_NOT_FOR = re.compile(r"(not for|never (for|on|to|above|over|under|below)) (?!(me|us|him|her|them|the|\w+-\d+)\b)")
_DEGREE = (
    "(more|less|fewer|(high|low|bigg|small|larg|old|new|young|long|short|lat|earli|heavi|light|cheap|dear|slow)er)"
)
_OTHER_CASES = re.compile(
    rf"((for|in|with) )?((any|all|every) other [\w-]+|(any|every)(thing|one|body|where) else|the (rest|others)$"
    rf"|(any|anything|everything) {_DEGREE}( than that)?(?! than)|{_DEGREE}( ones| than that|$|(?= (needs|goes|gets) ))"
    r"|(over|above|under|below|beyond|past|outside) (it|that)$)(?![\w-])"
)


def _table(cues: dict[str, str]) -> dict[tuple[str, ...], str]:
    return {tuple(phrase.split()): cue for cue, phrases in cues.items() for phrase in listed(phrases)}


_ANYWHERE = _table(_CUTS)
_AT_START = _ANYWHERE | _table(_LEADS)
_LONGEST = max(map(len, _AT_START))


@dataclass
class Chunk:
    sentence: int
    start: int
    """Its first token, cues included."""
    first: int
    """Its first token after the cues."""
    stop: int
    cues: set[str] = field(default_factory=set)
    """The names of its cues, and the marks before it."""
    closer: str = ""
    """The mark that ends it."""
    listed: bool = False
    """Whether it stands in an item of a list."""


def chunks(tokens: Sequence[Token]) -> list[Chunk]:
    words = [token.word for token in tokens]
    found: list[Chunk] = []
    chunk, at, depth = Chunk(0, 0, 0, 0), 0, 0
    while at < len(tokens):
        token, empty = tokens[at], chunk.first == at
        depth = max(0, depth + (token.text == "(" and ")" in words[at : at + 60]) - (token.text == ")"))
        implies = not empty and _implies(words, chunk, at)
        ends = token.text in _ENDS or token.sort == "bullet"
        if ends or implies or (token.text in _BREAKS and not depth and _stands_apart(tokens, at)):
            mark = "=" if implies else token.text
            chunk.closer, depth = mark, 0
            if not empty:
                found.append(chunk)
            elif ends and found and chunk.cues in ({",", "always"}, {",", "same"}, {"-", "always"}):
                found[-1].cues |= chunk.cues - _BREAKS  # "Tell them, regardless."
                chunk.cues = set()
            # Cues with nothing after them belong to what follows: "Otherwise, ...".
            carried = chunk.cues if empty and (not ends or chunk.cues & {"else", "same", "always"}) else set()
            in_list = token.sort == "bullet" or (chunk.listed and token.text != "\n" and (empty or not ends))
            start = chunk.start if empty and chunk.start < at and not ends else at + 1
            at += 1
            chunk = Chunk(chunk.sentence + ends, start, at, at, carried | {mark}, listed=in_list)
        elif empty and _is_inverted(words, at, chunk):
            chunk.cues.add("if")
            chunk.first = chunk.stop = at = at + 1
        elif cue := _cue(words, at, _AT_START if empty else _ANYWHERE, inside=not empty):
            name, length = cue
            if name in ("always", "else", "same", "together") and not empty and _ends_at(words, at, length, name):
                # "Tell them either way", "minor otherwise", "approve it if so".
                chunk.cues.add(name)
                at += length
                continue
            if not empty:
                found.append(chunk)
                chunk = Chunk(chunk.sentence, at, at, at, listed=chunk.listed)
            chunk.cues |= set(name.split())
            chunk.first = chunk.stop = at = at + length
        else:
            if empty and token.word == "to" and chunk.cues & {"wish", "not"}:
                chunk.cues.add("to")
                chunk.first += 1
            elif empty and token.sort == "mark" and token.text[0] not in "<>":
                chunk.first += 1
            chunk.stop = at = at + 1
    return [*found, chunk] if chunk.first < chunk.stop else found


def _ends_at(words: list[str], at: int, length: int, cue: str) -> bool:
    after = "".join(words[at + length : at + length + 1])
    may_go_on = cue == "always" or words[at] in ("for", "on") or words[at : at + 2] == ["if", "so"]
    return after in ("", ";", *_ENDS) or (cue == "same" and after == "and") or (may_go_on and not after.isalnum())


def _is_inverted(words: list[str], at: int, chunk: Chunk) -> bool:
    """Whether "should" stands for "if", as it does where it opens a sentence that is no question."""
    if words[at] != "should" or chunk.cues & {",", "and", "if"} or words[at + 1 : at + 2] in (["be"], ["not"], ["i"]):
        return False
    rest = list(itertools.takewhile(lambda word: word not in _ENDS - {"?"}, words[at : at + 60]))
    return "," in rest and "?" not in rest


def _implies(words: list[str], chunk: Chunk, at: int) -> bool:
    """Whether a word leads from a case to what is done in it: "70 or more means refer it", "normal = renew"."""
    if words[at] == "=":
        return at + 2 < len(words) and is_verb(words[at + 1]) and at - chunk.first < 4
    if words[at] not in ("means", "earns", "triggers", "warrants"):
        return False
    before = words[chunk.first : at][-20:]
    # "Tampering means an inspection" sets a case, and "that means she is late" explains.
    names_a_case = len(before) < 6 and before[-1] not in ("that", "this", "which", "it", "by", "all", "no")
    follows = "".join(words[at + 1 : at + 2])
    return has_comparison(before) or (names_a_case and (follows in ("a", "an", "we") or bool(acts(follows))))


def _stands_apart(tokens: Sequence[Token], at: int) -> bool:
    if tokens[at].text == "," and [token.word for token in tokens[at + 1 : at + 2]] == ["means"]:
        return False
    return tokens[at].text != "-" or (at > 0 and tokens[at - 1].end < tokens[at].start)


def _cue(words: list[str], at: int, table: dict[tuple[str, ...], str], *, inside: bool) -> tuple[str, int] | None:
    if found := _patterned(words, at, inside=inside):
        return found
    for length in range(min(_LONGEST, len(words) - at), 0, -1):
        if not (name := table.get(tuple(words[at : at + length]))):
            continue
        word, before, after = words[at], words[max(0, at - 2) : at], "".join(words[at + length : at + length + 1])
        if (
            name == "and"
            and " ".join(words[at : at + 2]) in ("and above", "and over", "and up", "and under", "and below")
            and any(sort_of(word) in NUMERIC for word in before)
            and after not in DETERMINERS
            and sort_of(after) not in NUMERIC
        ):
            return None
        if name == "not to" and not acts(after) - {"read"}:
            return None
        if name == "filler" and word in ("ok", "okay") and (after in DETERMINERS | OBJECTS or sort_of(after) == "code"):
            return None
        if word == "+" and (not before or before[-1][-1].isdigit() or before[-1][-1] == "%" or len(after) < 3):
            return None
        if (name == "and" and before == ["up", "to"]) or (name == "so" and after in ("far", "much", "many")):
            return None
        if name == "and" and "between" in words[max(0, at - 4) : at]:
            return None
        asks_where = after in AUXILIARIES | {"do", "to"} and "'" not in after
        if word == "where" and (asks_where or (before[-1:] == [","] and before[0] not in ("and", "but"))):
            return None
        if word == "then" and inside and after.endswith("s") and verb_of(after) != after:
            return None  # "If the balance then exceeds 100."
        if word in ("after", "before") and inside and before[-1] in ("it's", "is", "look", "looks", "looking"):
            return None
        if name == "asks" and length == 2 and after in NEGATIONS:
            return None
        if word == "whether" and inside and (before[-1] in _ASKS_WHETHER or before[-1] in ("know", "me", "us")):
            return None
        if word in ("if", "when") and inside and (before[-1] in _ASKS_WHETHER or before == ["to", "know"]):
            return None
        if word == "without" and name == "else" and (inside or after != ","):
            continue
        if word == "plus" and inside and before[-1] in ("or", "a", "the", "on", "to", "is"):
            return None
        if word == "else" and inside and before[-1].endswith(("one", "body", "thing", "where")):
            return None
        if word == "when" and not inside and after in AUXILIARIES and "'" not in after:
            return None
        if word == "if" and name == "else" and after.isalnum() and not (is_verb(after) or after == "then"):
            continue
        if name in ("earlier", "then later") and word != "but" and after.isalnum() and not _starts_command(after):
            continue
        if name == "without" and (_is_denied(words[:at]) or (not is_gerund(after) and after not in DETERMINERS)):
            return None
        if word in ("next", "later", "first") and after.isalnum() and not _starts_command(after):
            return None
        return name, length
    return None


def _is_denied(before: list[str]) -> bool:
    """As in "they cannot unload without it", which forbids nothing."""
    return bool({"can't", "cannot"}.intersection(before[-3:]))


def _patterned(words: list[str], at: int, *, inside: bool) -> tuple[str, int] | None:
    """The cues that hold a word of the request's own."""
    if inside and words[at] not in _OPENS_A_PATTERN:
        return None
    rest = list(itertools.takewhile(lambda word: word not in _ENDS | _BREAKS, words[at : at + 12]))
    text = " ".join(rest)
    if words[at] == "while":
        return ("if", 1) if has_comparison(rest) or {"never", "not", "only"} & {*words[at - 1 : at]} else None
    if (inside and _PROVIDED.match(text) and words[at - 1] not in SUBJECTS) or leads_to_approval(rest):
        return "if", 1
    if (other := _OTHER_CASES.match(text)) and (not inside or (words[at] == "for" and other.end() == len(text))):
        return "else", len(other[0].split())
    if not inside and _NOT_FOR.match(text) and words[at - 1 : at] in ([","], ["but"], ["-"], ["—"], ["though"]):
        return "unless", 1 + (rest[1] in ("for", "on", "to"))
    if text.startswith("without ") and names_approval(rest[1:5]):
        said = itertools.takewhile(lambda word: word not in _ENDS | _BREAKS, reversed(words[:at]))
        return "without" if DENIALS.isdisjoint(said) else "unless", 1
    is_aside = rest[:2] in (["whatever", "the"], ["regardless", "of"]) and len(rest) < 5 and "whether" not in rest
    return ("always", len(rest)) if is_aside else None


def _starts_command(word: str) -> bool:
    return is_verb(word) or word in ("please", "i", "we", "can", "could", "though", "and")
