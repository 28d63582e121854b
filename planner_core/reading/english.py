"""What is known of English words, whatever the catalog: their classes, forms, synonyms and opposites."""

import itertools
import re
from collections.abc import Sequence
from functools import lru_cache

import snowballstemmer

from planner_core.reading.dictionary import dictionary_forms

type Words = tuple[str, ...]


def listed(words: str) -> frozenset[str]:
    """A set written as text. A phrase has `_` for its spaces."""
    return frozenset(word.replace("_", " ") for word in words.split())


DETERMINERS = listed(
    "a an the this that these those my our your his her its their each every all any some both another"
)
OBJECTS = listed("it them him her me us everyone everything everybody whoever someone")
SUBJECTS = listed("i we you he she it they there who")
PREPOSITIONS = listed(
    """about above across after against along among around as at before behind below between by during for from in
    inside into near of off on onto out over per through to toward towards under until up upon via with within
    without"""
)
PARTICLES = listed("back off on out up down over away in through forward")
AUXILIARIES = listed(
    """am is are was were has have had does did will would can could may might must shall should isn't aren't wasn't
    weren't hasn't haven't hadn't doesn't didn't won't can't cannot couldn't shouldn't mustn't isnt arent wasnt hasnt
    havent doesnt didnt wont cant it's he's she's that's there's they're we're you're i'm i've we've they've theyre
    we'll they'll he'll she'll it'll you'll you've"""
)
NEGATIONS = listed("not no never neither nor cannot dont none nothing nobody non") | {
    word for word in AUXILIARIES if word.endswith(("n't", "nt"))
}
DENIALS = NEGATIONS | {"don't"}
FUNCTION_WORDS = (
    DETERMINERS
    | OBJECTS
    | SUBJECTS
    | PREPOSITIONS
    | AUXILIARIES
    | NEGATIONS
    | listed(
        """and or but so if then than be been being do don't what which whose whom how when where why whether please
        pls also just too very such like using based including given named called titled specific specified
        specifically e.g. i.e. etc i'd i'll let's what's here well instead asap thanks thx still yet already only
        really certain particular"""
    )
)
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5, "seventh": 6, "eighth": 7}
PEOPLE = listed("customer client user person buyer member employee guest")
"""These are the subject of many a condition, whatever the value is called."""
RELATIVE_DAYS = listed("today tonight tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday")
FAILURES = listed(
    """fail failure decline reject deny refuse invalid unsuccessful bounce unavailable ineligible unhealthy bad false
    incomplete suspicious abnormal overdue problem expired lapsed missing unpaid unverified inactive disable
    lapse expire error wrong fault faulty broken mismatch discrepancy dead dormant corrupt defective unfit unsafe
    revoke void lose knock flunk dodgy negative outdated stale fraudulent offline unsigned absent"""
)
SUCCESSES = listed(
    """pass succeed successful success ok okay fine good clear valid approve accept through work clean true live active
    tie tally reconcile satisfactory alright legit genuine positive yes"""
)

# Verbs that ask for the same kind of act. A verb may stand in several.
ACTS = {
    "read": listed(
        """get fetch retrieve pull grab look look_up lookup find find_out check see show list query search read view
        obtain pull_up load display provide know gather collect measure inspect review count identify access
        locate browse bring_up call_up poll dig_out dig_up read_up open_up bring_back trace track"""
    ),
    "compute": listed(
        """calculate compute estimate determine work_out solve evaluate assess analyze analyse predict quote price"""
    ),
    "verify": listed(
        """validate verify check confirm test screen vet audit run compare reconcile scan double-check put_through
        run_through"""
    ),
    "create": listed(
        """create make add generate build open raise file log produce draft prepare set_up register declare issue
        render start new insert submit compose write draw_up spin_up provision cut develop design put kick_off
        lodge enter run_off print mint spin knock_up put_in put_through key_in initiate"""
    ),
    "book": listed(
        """book schedule reserve arrange organize organise plan set_up slot pencil_in fit_in line_up rebook book_in"""
    ),
    "update": listed("""update change edit modify set amend adjust alter correct revise mark switch reprice swap"""),
    "resize": listed("scale resize bump increase decrease shrink grow raise lower reduce scale_up scale_down"),
    "delete": listed(
        """delete remove erase wipe purge drop clear destroy discard reset take_out take_off flush take_down scrub
        strike_off scrap write_off"""
    ),
    "tell": listed(
        """send email mail text txt message notify tell inform ping post alert announce share dm let write warn
        remind page contact sms reply forward publish wake_up wake chase nudge apologise apologize thank mention
        shout loop loop_in advise brief whatsapp slack e-mail fill_in"""
    ),
    "note": listed("note record log jot jot_down comment document write_down annotate diarise diarize minute append"),
    "enable": listed(
        """enable activate turn_on switch_on reactivate restore resume unlock unblock reinstate grant unfreeze reopen
        lift reconnect launch unhide unpause unsuspend re-enable restart bring_back start_up start open_up"""
    ),
    "disable": listed(
        """disable deactivate turn_off switch_off shut_off shut_down suspend block kill cut cut_off revoke withdraw
        terminate stop lock ban bar blacklist remove take_off take_out end disconnect hide take_down shut close
        ground lock_down"""
    ),
    "pause": listed("hold pause freeze suspend park halt quarantine snooze isolate stop put_off"),
    "cancel": listed(
        """cancel void abort call_off scrap annul terminate bin kill axe scratch rescind strike nix quash scrub ditch
        drop withdraw"""
    ),
    "undo": listed("undo revert roll_back rollback back_out reverse"),
    "close": listed("close resolve close_out solve finish complete wrap_up shut finalise finalize"),
    "move": listed(
        """move transfer reassign hand hand_over pass escalate route assign go give forward redirect bump reroute
        divert relocate shift switch"""
    ),
    "dispatch": listed("ship dispatch send_out deliver fulfil fulfill"),
    "charge": listed("charge bill collect debit capture invoice"),
    "repay": listed(
        """refund reimburse repay pay_back put_back give_back return reverse hand_back credit_back compensate release"""
    ),
    "pay": listed("pay settle remit pay_out disburse wire compensate reimburse"),
    "approve": listed(
        """approve accept authorize authorise sign_off okay ok greenlight sanction clear wave_through pass
        green-light rubber-stamp put_through validate"""
    ),
    "reject": listed("reject decline deny refuse turn_down bounce knock_back bin veto throw_out send_back turn_away"),
    "split": listed("split divide break_up separate"),
    "join": listed("join merge combine match match_up line_up"),
    "group": listed("group total sum aggregate break_down tally"),
    "save": listed("export save write dump store upload"),
    "buy": listed("buy purchase order procure acquire reorder replenish restock"),
    "assign": listed("assign allocate give hand reassign delegate"),
    "award": listed("award credit grant give top_up reward issue throw_in"),
    "extend": listed("extend prolong renew lengthen roll_on roll_over"),
    "postpone": listed("postpone reschedule defer delay push push_back move rebook bring_forward"),
    "enrol": listed("enrol enroll register sign_up subscribe add invite onboard"),
    "promote": listed("promote advance upgrade bump progress move_up"),
    "request": listed("request ask apply_for seek order"),
    "mark": listed("flag tag label mark"),
    "copy": listed("copy duplicate clone back_up backup snapshot"),
    "archive": listed("archive retire decommission shelve file_away"),
    "replace": listed("replace swap exchange rotate reissue"),
    "lower": listed("downgrade demote"),
    "waive": listed("waive forgive write_off comp excuse deduct let_off"),
    "discount": listed("discount knock_off reduce mark_down deduct"),
    "refer": listed("refer escalate hand_off pass_on kick_up"),
    "mend": listed("fix repair mend service"),
    "advertise": listed("advertise advertize publish relist market put_up"),
    "return": listed("return send_back hand_back give_back bounce take_back"),
    "restart": listed("restart reboot bounce recycle"),
}
OPPOSITE_ACTS = [
    ("enable", "disable"),
    ("enable", "pause"),
    ("enable", "cancel"),
    ("enable", "delete"),
    ("enable", "close"),
    ("create", "delete"),
    ("create", "cancel"),
    ("create", "close"),
    ("create", "disable"),
    ("book", "cancel"),
    ("approve", "reject"),
    ("charge", "repay"),
    ("split", "join"),
    ("enrol", "delete"),
    ("pay", "repay"),
    ("promote", "lower"),
    ("charge", "waive"),
]
_DIRECTIONS = (
    listed("increase grow expand enlarge scale_up top_up add credit extend lengthen upgrade"),
    listed("decrease shrink reduce scale_down deduct debit subtract shorten downgrade trim"),
)
_ANTONYMS = [
    pair.split("/")
    for pair in listed(
        """active/expired active/lapsed valid/expired open/closed online/offline internal/external present/absent
        high/low early/late enabled/disabled public/private free/busy paid/overdue
        paid/outstanding paid/owing enabled/off active/off intact/corrupt healthy/down up/down online/down
        domestic/international full/partial first/last manual/automatic temporary/permanent
        visible/hidden show/hide locked/open complete/missing current/expired occupied/vacant occupied/empty
        active/dormant active/suspended active/frozen active/closed safe/dangerous new/existing new/returning"""
    )
]
_SYNONYMS = [
    listed(words)
    for words in (
        "customer buyer client shopper purchaser",
        "manager boss supervisor",
        "employee colleague worker staff",
        "laptop computer machine device",
        "phone mobile telephone cell",
        "email mail inbox mailbox",
        "sms text txt",
        "shipment parcel package",
        "latest last newest recent",
        "amount total sum value",
        "price cost fee",
        "count number quantity many",
        "id identifier number reference code",
        "information info detail data",
        "url link",
        "report summary",
        "file document attachment",
        "meeting event appointment",
        "location place city address",
        "vendor supplier",
        "spreadsheet excel xlsx",
        "deploy deployment release",
        "login sign-on sso",
        "age old",
        "now immediately",
        "bill invoice statement",
        "booking reservation appointment",
        "candidate applicant",
        "car van truck vehicle",
        "passenger traveller traveler flyer",
        "owe owed owes owing due outstanding unpaid balance arrears debt",
        "late overdue delay delayed",
        "score scored rating rated",
        "expired lapsed",
        "missing pending outstanding awaited",
        "gb gig gigabyte",
        "team crew squad",
        "taxi cab",
        "resident occupant tenant",
        "left remaining available free spare vacant unspent unused unsold hand stock",
        "badge pass keycard",
        "password passphrase credential",
        "ticket case issue",
        "urgent rush expedited",
        "annual yearly",
        "leave holiday vacation pto",
        "owner landlord proprietor",
        "lost missing",
        "dangerous hazardous",
        "garage workshop",
        "queue waitlist waiting",
        "advert ad advertisement listing",
        "lawyer legal solicitor counsel",
        "insured insurance cover",
        "consent consented agreed opted permission",
        "limit cap ceiling threshold maximum allowance",
        "goal target quota",
        "donation gift",
        "sender shipper",
        "receiver recipient consignee addressee",
        "agreement contract paperwork",
        "repair fix maintenance",
        "student pupil learner",
    )
]
_NOUN_ENDINGS = [
    ("ification", ["ify"]),
    ("ication", ["ish", "y", "icate"]),
    ("llation", ["l", "ll"]),
    ("ation", ["ate", "e", ""]),
    ("ission", ["it"]),
    ("sion", ["d", "de", "se"]),
    ("ption", ["be", "pt"]),
    ("ion", ["", "e"]),
    ("ment", ["", "l"]),
    ("rral", ["r"]),
    ("al", ["", "e"]),
    ("ance", ["", "e"]),
    ("ure", ["e"]),
    ("ing", ["", "e"]),
]
_LACKING = listed("lack lacks lacking")
_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|[^\W\d_]+|\d+")


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, str]:
    """The dictionary form of `word` for each part of speech that it can be: NOUN, VERB, ADJ or ADV."""
    found = dictionary_forms(word.lower())
    if acts(word) and word != "new":
        return found | {"VERB": word}
    # The dictionary lacks verbs as new as "texting".
    bases = (word.removesuffix(ending) + e for ending in ("ing", "ed") if word.endswith(ending) for e in ("", "e"))
    return found or next(({"VERB": base} for base in bases if acts(base)), {})


def is_verb(word: str) -> bool:
    """Whether it can be a verb in the form that commands use."""
    return lemmas(word).get("VERB") == word and word not in FUNCTION_WORDS


def is_noun(word: str) -> bool:
    """Whether it can be one. A word that the dictionary lacks mostly is."""
    return "NOUN" in lemmas(word) or not lemmas(word)


@lru_cache(maxsize=50_000)
def is_participle(word: str) -> bool:
    return lemmas(word).get("VERB", word) != word and not word.endswith(("s", "ing")) and word not in FUNCTION_WORDS


def is_plural(word: str) -> bool:
    return word.endswith("s") and lemmas(word).get("NOUN", word) != word


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and lemmas(word).get("VERB", word) != word


def verb_of(word: str) -> str:
    return lemmas(word).get("VERB", word)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    plain = verb_of(word) if is_participle(word) else word
    return str(snowballstemmer.stemmer("english").stemWord(plain.replace(" ", "")[:40]))


@lru_cache(maxsize=50_000)
def acts(verb: str) -> frozenset[str]:
    return frozenset(act for act, verbs in ACTS.items() if verb in verbs)


@lru_cache(maxsize=50_000)
def senses(word: str) -> frozenset[str]:
    """The groups of synonyms that it belongs to."""
    noun = lemmas(word).get("NOUN", word)
    return acts(verb_of(word)) | {str(at) for at, group in enumerate(_SYNONYMS) if noun in group}


def is_made_from(noun: str, participle: str) -> bool:
    """Whether a noun comes of the participle's verb, as "referral" does of "referred"."""
    root = stem(participle)
    return (
        participle.endswith("ed") and noun.endswith(("al", "ion", "ment")) and len(root) > 4 and noun.startswith(root)
    )


@lru_cache(maxsize=10_000)
def verb_behind(noun: str) -> str:
    """The verb that a noun is made from: "suspend" for "suspension". Nothing for a noun that is not."""
    made = (noun.removesuffix(ending) + end for ending, ends in _NOUN_ENDINGS if noun.endswith(ending) for end in ends)
    return next((verb for verb in made if len(verb) > 2 and verb != noun and is_verb(verb)), "")


def opposed(one: str, other: str) -> bool:
    """Whether one verb undoes the other, as with `lock` and `unlock`."""
    return other in _opposites(one) or one in _opposites(other)


def denying(words: Sequence[str], name: Words) -> list[str]:
    """The words that say the reverse of a flag's name: "unpaid" of `paid`, and "out of" of `inContract`."""
    lacking = (word for word, after in itertools.pairwise(words) if word in _LACKING or (word, after) == ("out", "of"))
    stems = {stem(own) for own in name if own not in FUNCTION_WORDS}
    is_named = not stems.isdisjoint(map(stem, words))
    found = list(lacking) if is_named and not {*_LACKING, "out"}.intersection(name) else []
    return found + [word for word in words if stem(word) not in stems and any(opposed(word, own) for own in name)]


@lru_cache(maxsize=50_000)
def _opposites(verb: str) -> frozenset[str]:
    against = {b for pair in OPPOSITE_ACTS for a, b in (pair, pair[::-1]) if a in acts(verb)}
    others = {other for act in against for other in ACTS[act] if not acts(other) & acts(verb)}
    others |= {other for a, b in (_DIRECTIONS, _DIRECTIONS[::-1]) if verb in a for other in b}
    others |= {b for pair in _ANTONYMS for a, b in (pair, pair[::-1]) if a == verb}
    return frozenset(
        others
        | {prefix + verb for prefix in ("un", "de", "dis", "ab", "non", "non-")}
        | {f"in{verb}"} - {"input", "income", "inform", "intake"}
    )


@lru_cache(maxsize=50_000)
def split_words(text: str) -> tuple[str, ...]:
    """The words of prose or of an identifier, in lower case: `latestChargeId` has three."""
    return tuple(part.lower() for part in _PARTS.findall(re.sub(r"['’]s\b", "", text)))


@lru_cache(maxsize=50_000)
def terms(text: str) -> tuple[str, ...]:
    """The words that carry meaning, each once."""
    # A brand such as SharePoint is typed as one word as often as two.
    brands = (brand.lower() for brand in re.findall(r"(?<![A-Za-z])[A-Z][a-z]+[A-Z][a-z]+(?![A-Za-z])", text))
    return tuple(
        dict.fromkeys(w for w in (*split_words(text), *brands) if w not in FUNCTION_WORDS and len(w) > 1 and w[0] > "9")
    )


def name_terms(name: str) -> tuple[str, ...]:
    """The terms of an identifier. `InvoiceNo` is no brand."""
    return terms(name[:1].lower() + name[1:] if name.isalnum() and name[1:2].islower() else name)


def switches(verb: str) -> int:
    """1 for a verb that turns something on, -1 for one that turns it off, and 0 for any other."""
    on = bool(acts(verb) & {"enable", "advertise"}) or verb in ("show", "open", "allow", "list")
    return on - (bool(acts(verb) & {"disable", "pause", "delete", "cancel"}) or verb in ("pull", "secure"))
