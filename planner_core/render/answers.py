"""Telemetry's questions, each answered in a sentence and a table whose rows lead to drafts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from planner_core.render.frames import rows
from planner_core.render.records import ANSWERERS, plan_name
from planner_core.render.words import counted, listed, times

if TYPE_CHECKING:
    from pandas import DataFrame

type Figures = dict[str, Any]

UNKNOWN = "unknown"
_LEAST = 0.0001
REASONS = {
    "INVALID_PLAN": "The plan was not valid",
    "NOT_COVERED": "No capability covers it",
    "REJECTED": "The provider rejected the call",
    "UNAVAILABLE": "The model was busy or failing",
    "NETWORK": "The model could not be reached in time",
    "REFUSED": "The model refused",
    "TRUNCATED": "The prompt or answer was cut off",
    "EMPTY": "The answer was empty",
    "CLIENT_ERROR": "The planner failed",
}


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    lead: Mapping[str, str]
    """The filters that find the drafts behind it."""
    size: float = 0
    """What a chart draws of it."""
    note: str = ""
    compare: tuple[str, ...] = ()
    """Two plans that show the point."""


@dataclass(frozen=True)
class Answer:
    sentence: str
    headers: Sequence[str] = ()
    rows: Sequence[Row] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    text: str
    tables: tuple[str, ...]
    """Those that it is answered from. The first is the one to download."""
    _answer: Callable[..., Answer]

    def answer(self, table: Callable[[str], DataFrame]) -> Answer:
        return self._answer(*(rows(table(name)) for name in self.tables))


def answerer(name: str) -> str:
    return ANSWERERS.get(name, name)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    for unit, size, least in (("days", 86_400, 2), ("h", 3_600, 1.5), ("min", 60, 1.5), ("s", 1, 1)):
        if abs(seconds) >= size * least:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds * 1000:.0f} ms"


def money(dollars: float | None) -> str:
    if dollars is None:
        return UNKNOWN
    return f"under ${_LEAST}" if 0 < dollars < _LEAST else f"${dollars:,.{4 if 0 < dollars < 0.1 else 2}f}"


def count(number: float | None) -> str:
    return UNKNOWN if number is None else f"{number:,.0f}"


def share(part: int, whole: int) -> str:
    """Never rounded to none or all."""
    percent = round(100 * part / whole)
    return "under 1%" if part and not percent else "over 99%" if part < whole and percent == 100 else f"{percent}%"


def spent(row: Figures, what: str) -> str:
    """The `tokens` or `cost` of a row, or as much of it as is known."""
    show = money if what == "cost" else count
    known = row[f"known_{what}"]
    return f"at least {show(known)}" if row[what] is None and known >= _LEAST else show(row[what])


def _planners(found: list[Figures]) -> Answer:
    if not found:
        return Answer("There are no drafts.")
    total = sum(one["drafts"] for one in found)
    free = sum(one["drafts"] for one in found if one["answered_by"] in ("rules", "cache"))
    unplanned = sum(one["drafts"] for one in found if one["answered_by"] == "no plan")
    return Answer(
        f"Of {counted(total, 'request')}, approved flows and the cache answered {free:,} ({share(free, total)}), "
        f"a planner drafted {total - free - unplanned:,}, and {unplanned:,} got no plan.",
        ["Answered by", "Requests", "Share"],
        [_of_planner(one, count(one["drafts"]), share(one["drafts"], total), size=one["drafts"]) for one in found],
    )


def _of_planner(row: Figures, *cells: str, size: float) -> Row:
    return Row([answerer(row["answered_by"]), *cells], {"planner": row["answered_by"]}, size)


def _savings(found: list[Figures]) -> Answer:
    rules = found[0]
    answered = f"Approved flows answered {counted(rules['answers'], 'request')}"
    if not rules["answers"]:
        sentence = "Nothing yet: no approved flow has answered a request."
    elif not rules["model_drafts"]:
        sentence = f"{answered}. What that saved is unknown, since the model made no draft here to measure against."
    else:
        parts = [
            f"{duration(abs(rules['seconds']))} of waiting" * (rules["seconds"] > 0),
            f"{count(rules['tokens'])} tokens" if rules["tokens"] is not None else "an unknown number of tokens",
            money(rules["cost"]) if rules["cost"] is not None else "an unknown cost",
        ]
        sentence = (
            f"{answered}, saving an estimated {listed(list(filter(None, parts)))}. That takes each to have spared "
            f"the average of the {counted(rules['model_drafts'], 'draft')} that the model made here."
        )
    return Answer(
        sentence,
        ["Answered by", "Requests", "Time saved", "Tokens saved", "Cost saved"],
        [
            _of_planner(
                one, count(one["answers"]), duration(one["seconds"]), count(one["tokens"]), money(one["cost"]), size=0
            )
            for one in found
            if one["answers"]
        ],
    )


def _speed(planners: list[Figures], totals: list[Figures]) -> Answer:
    if not planners:
        return Answer("There are no drafts.")

    def times(row: Figures) -> list[str]:
        return [duration(row[name] / 1000) for name in ("median_ms", "p95_ms")]

    return Answer(
        "Half of the drafts took at most {}, and 95% at most {}.".format(*times(totals[0])),
        ["Answered by", "Median", "95% within", "Tokens", "Cost"],
        [
            _of_planner(one, *times(one), spent(one, "tokens"), spent(one, "cost"), size=one["median_ms"])
            for one in planners
        ],
    )


def _cost(found: list[Figures]) -> Answer:
    if not found:
        return Answer("Nothing: no model was called.")
    whole: Figures = {}
    for what in ("tokens", "cost"):
        whole[f"known_{what}"] = known = sum(one[f"known_{what}"] for one in found)
        whole[what] = None if any(one[what] is None for one in found) else known
    calls, uncounted = (sum(one[name] for one in found) for name in ("calls", "uncounted_calls"))
    unpriced = [one["model"] for one in found if not one["priced"]]
    return Answer(
        f"The cost of {counted(calls, 'call')} is {spent(whole, 'cost')}."
        + f" No price is set for {listed(unpriced)}." * bool(unpriced)
        + f" The server gave no token count for {counted(uncounted, 'call')}." * bool(uncounted),
        ["Model", "Calls", "Tokens", "Cost"],
        [
            Row([one["model"], count(one["calls"]), spent(one, "tokens"), spent(one, "cost")], {"model": one["model"]})
            for one in found
        ],
    )


def _declines(found: list[Figures]) -> Answer:
    if not found:
        return Answer("No planner has declined a request.")
    table = [
        Row([REASONS[one["reason"]], count(one["drafts"])], {"reason": one["reason"]}, one["drafts"], one["reason"])
        for one in found
    ]
    most = f"The commonest reason, in {counted(found[0]['drafts'], 'draft')}, is that {table[0].cells[0].lower()}."
    return Answer(most, ["Reason", "Drafts"], table)


def _faults(found: list[Figures]) -> Answer:
    if not found:
        return Answer("No plan was declined for how it used a capability.")
    first = found[0]
    advice = (
        "The catalog has no such capability: add it, or make the one that was meant easier to find."
        if first["description"] is None
        else "Make its description and its fields say how it is meant to be called."
    )

    def note(row: Figures) -> str:
        lacking = {None: "Not in the catalog.", "": "It has no description."}.get(row["description"])
        return f"{lacking or _quoted(row['description'])} Last error: {row['message']}"

    return Answer(
        f"{first['capability']} was at fault most often, in {counted(first['drafts'], 'draft')}. {advice}",
        ["Capability", "Drafts"],
        [
            Row([one["capability"], count(one["drafts"])], {"capability": one["capability"]}, one["drafts"], note(one))
            for one in found
        ],
    )


def _uncovered(found: list[Figures]) -> Answer:
    if not found:
        return Answer("Every instruction was covered.")

    floor = "at least " * found[0]["at_least"]

    def also(wordings: list[str]) -> str:
        more = [f"{len(wordings) - 2:,} more"] * (len(wordings) > 2)
        return f"Also {listed([*map(_quoted, wordings[:2]), *more])}" if wordings else ""

    return Answer(
        f"Most wanted is {_quoted(found[0]['instruction'])}, asked for {floor}{times(found[0]['times'])}. "
        "Add a capability for it or, if there is one, give that this wording as an example.",
        ["Instruction", "Times, at least" if floor else "Times"],
        [
            Row(
                [one["instruction"], count(one["times"])],
                {"theme": one["theme"]},
                one["times"],
                also(one["other_wordings"]),
            )
            for one in found
        ],
    )


def _unstable(found: list[Figures]) -> Answer:
    if not found:
        return Answer("No request got a different first plan when the same planner drafted it again.")
    first = found[0]
    return Answer(
        f"{_quoted(first['goal'])} got {first['different_plans']:,} different first plans in "
        f"{counted(first['drafts'], 'draft')}. Approve one, and it will always get that.",
        ["Request", "Planner", "Drafts", "Different plans"],
        [
            Row(
                [one["goal"], answerer(one["answered_by"]), count(one["drafts"]), count(one["different_plans"])],
                {"request": one["request"], "planner": one["answered_by"]},
                compare=(f"{one['one_draft']}/plan-a", f"{one['other_draft']}/plan-a"),
            )
            for one in found
        ],
    )


def _waits(waits: list[Figures], totals: list[Figures]) -> Answer:
    if not waits:
        return Answer("No plan has been submitted for review.")
    (every,) = totals
    first = "No review has had a decision yet."
    if every["answered"]:
        median, most = (duration(every[name] * 3600) for name in ("median_hours", "p95_hours"))
        first = f"Half of the answered reviews had their first decision within {median}, and 95% within {most}."
    return Answer(
        f"{first} {every['waiting']:,} {'is' if every['waiting'] == 1 else 'are'} waiting now.",
        ["Wait", "Reviews"],
        [Row([one["wait"], count(one["reviews"])], {"wait": one["wait"]}, one["reviews"]) for one in waits],
    )


def _passes(totals: list[Figures]) -> Answer:
    (every,) = totals
    if not (decided := every["approved"] + every["rejected"]):
        return Answer("No review has ended in an approval or a rejection yet.")
    ends = {
        "Approved unchanged": every["unchanged"],
        "Approved after changes": every["approved"] - every["unchanged"],
        "Rejected": every["rejected"],
    }
    return Answer(
        f"{every['unchanged']:,} of {counted(decided, 'decided review')} ({share(every['unchanged'], decided)}) "
        "passed as first submitted. Those that wait or stand sent back are not counted.",
        ["Outcome", "Reviews"],
        [Row([end, count(number)], {"outcome": end}, number) for end, number in ends.items()],
    )


def _choices(found: list[Figures]) -> Answer:
    if not (approved := sum(one["approved"] for one in found)):
        sentence = "No plan has been approved from a draft that offered a choice."
    else:
        most = max(one["approved"] for one in found)
        winners = [plan_name(one["plan"]) for one in found if one["approved"] == most]
        verdict = "wins, with" if len(winners) == 1 else "are level, each with"
        sentence = f"{listed(winners)} {verdict} {most:,} of the {counted(approved, 'approval')} that had a choice."
    return Answer(
        sentence,
        ["Plan", "Submitted", "Approved"],
        [
            Row(
                [plan_name(one["plan"]), count(one["submitted"]), count(one["approved"])],
                {"chosen": one["plan"]},
                one["approved"],
            )
            for one in found
        ],
    )


def _quoted(text: str) -> str:
    return f"“{text[:99]}…”" if len(text) > 100 else f"“{text}”"


QUESTIONS = {
    "planners": Question("Who answers the requests?", ("planners",), _planners),
    "savings": Question("What have rules saved?", ("savings",), _savings),
    "speed": Question("How long does a draft take?", ("planners", "totals"), _speed),
    "cost": Question("What do the models cost?", ("models",), _cost),
    "declines": Question("Why do drafts fail?", ("declines",), _declines),
    "faults": Question("Which capabilities are behind invalid plans?", ("faults",), _faults),
    "uncovered": Question("What do people ask for that nothing covers?", ("uncovered",), _uncovered),
    "unstable": Question("Which requests get different plans from run to run?", ("unstable",), _unstable),
    "waits": Question("How long do reviews wait?", ("waits", "reviews"), _waits),
    "passes": Question("How many pass unchanged?", ("reviews",), _passes),
    "choices": Question("Does Plan A or Plan B win?", ("choices",), _choices),
}
