"""Paths, proofs, dry runs and differences of outcome as HTML."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from planner_core.analysis.examination import Examination
from planner_core.render.html import chip, folded, notice, prose, table, tag
from planner_core.render.messages import in_words
from planner_core.render.outcomes import Comparison, only
from planner_core.render.policies import rule_html
from planner_core.render.sentences import Narrator, title
from planner_core.render.trials import Act, ToldPaths, ToldRerun, ToldTrial, tell_facts, tell_proof, when
from planner_core.render.words import EFFECTS, sentence_case

if TYPE_CHECKING:
    from planner_core.analysis.proofs import Proof

_VERDICTS = {
    "holds": ("always holds", "success"),
    "repeated": ("holds for each call only", "warning"),
    "broken": ("broken", "error"),
    "unknown": ("not proved", "error"),
}
_ENDINGS = {"ran": "added", "failed": "removed"}
_IN_FULL = 5
"""With more facts or acts than this, a case shows only how it departs from the first."""
_MOST_LINES = 10


def verdicts(examined: Examination, narrator: Narrator) -> Markup | None:
    """Each policy's proof, and what is odd about the paths."""
    boxes = []
    for proof in examined.proofs:
        word, kind = _VERDICTS[proof.verdict]
        head = tag("div", tag("strong", proof.policy.name), chip(word, kind), kind="head")
        advice = tag("span", prose(_advice(examined, proof, narrator)), kind="quiet") if proof.blocks else ""
        rule = tag("div", rule_html(proof.policy, examined.catalog), kind="quiet")
        boxes.append(notice(kind, "", head, rule, tag("span", tell_proof(proof, narrator)), advice))
    items = []
    for oddity in examined.oddities:
        facts = tell_facts(oddity.example.facts, narrator) if oddity.example else []
        example = f" For example: {when(facts).replace('When', 'when', 1)}. " if facts else " "
        fix = tag("span", prose(in_words(oddity.finding.fix, narrator)), kind="quiet")
        items.append(tag("li", prose(in_words(oddity.finding.message, narrator)), example, fix))
    boxes += [notice("warning", "Is this meant?", tag("ul", *items))] if items else []
    return tag("div", *boxes, kind="stack") if boxes else None


def _advice(examined: Examination, proof: Proof, narrator: Narrator) -> str:
    """Without the rule's formula, since the box has told it in words."""
    told = " ".join(examined.advice(proof)).removesuffix(f"The rule is `{proof.policy.rule}`.")
    return in_words(told, narrator)


def paths(told: ToldPaths) -> Markup:
    rows = [(row.facts, row.acts) for row in told.rows]
    first_facts, first_acts = rows[0] if rows else ([], [])

    def cells(at: int, facts: list[str], acts: list[Act]) -> tuple[object, ...]:
        new = [fact for fact in facts if at and fact not in first_facts]
        if at and len(facts) > _IN_FULL:
            case = tag("div", _facts(new, new) if new else None, tag("div", "Otherwise as case 1", kind="quiet"))
        else:
            case = _facts(facts, new, alone=told.is_one)
        if not at or len(first_acts) <= _IN_FULL:
            return at + 1, case, _acts(acts, _MOST_LINES)
        gained = [act for act in acts if act not in first_acts]
        lost = [act for act in first_acts if act.title not in {one.title for one in acts}]
        departures = [*([_acts(gained)] if gained else []), *([tag("div", only([], lost))] if lost else [])]
        return (
            at + 1,
            case,
            tag("div", *departures, tag("div", "Otherwise as case 1" if departures else "As case 1", kind="quiet")),
        )

    grid = _grid(["Case", "When", "What happens"], (cells(at, *row) for at, row in enumerate(rows)), "numbered")
    key = _key(act for _, acts in rows for act in acts)
    return tag("div", grid, key, notice("warning", "", told.doubt) if told.doubt else None, kind="stack")


def differences(comparison: Comparison, names: tuple[str, str] = ("Was", "Now")) -> Markup:
    def side(acts: list[Act], others: list[Act]) -> Markup:
        return _acts(acts) if acts else tag("div", only(acts, others), kind="quiet")

    shared = any(one.shared for one in comparison.differences)
    rows = [
        (
            _facts(one.facts, alone=one.alone),
            side(one.was, one.now),
            side(one.now, one.was),
            *[_acts(one.shared, _IN_FULL) if one.shared else ""] * shared,
        )
        for one in comparison.differences
    ]
    sure = comparison.outcomes and not comparison.outcomes.undecided
    remark = notice("success" if sure else "warning", "", comparison.remark) if comparison.remark else None
    grid = _grid(["When", *names, *["In both"] * shared], rows) if rows else None
    numbers = tag("div", f"Steps are numbered as in “{names[1]}”.", kind="quiet") if comparison.renumbers else None
    key = _key(act for one in comparison.differences for act in (*one.was, *one.now, *one.shared))
    return tag("div", grid, key, grid and numbers, remark, kind="stack")


def trial(told: ToldTrial) -> Markup:
    steps = (
        tag(
            "li",
            tag(
                "div",
                tag("strong", title(told.narrator.capability(step))),
                chip(ending, _ENDINGS.get(ending, "")),
                kind="head",
            ),
            tag("div", why if ending == "ran" else prose(why)),
        )
        for step, ending, why in told.steps
    )
    kinds = {"succeeded": "success", "failed": "error"}
    kind = "error" if told.surprises else kinds.get(told.trial.progress.status, "warning")
    return tag("div", notice(kind, told.verdict, *told.surprises), tag("ol", *steps, kind="story"), kind="stack")


def rerun(told: ToldRerun, *, values: bool = True) -> Markup:
    """Without `values`, nothing that the case holds is told but its name."""
    state = chip("as when it was saved", "added") if told.passes else chip("now ends otherwise", "removed")
    head = tag("div", "Saved case", tag("strong", told.name), state, kind="head")
    return tag("div", head, *(tag("div", prose(change)) for change in told.changes if values))


def _facts(facts: Sequence[str], stressed: Sequence[str] = (), *, alone: bool = False) -> Markup:
    lines = [tag("div", sentence_case(fact), kind="fact" + " stressed" * (fact in stressed)) for fact in facts]
    return tag("div", folded(lines, _MOST_LINES)) if facts else tag("div", when(facts, alone=alone))


def _acts(acts: Sequence[Act], most: int | None = None) -> Markup:
    lines = [
        tag("div", act.text if act.effect else prose(act.text), kind=f"act {act.effect or 'error failure'}")
        for act in acts
    ]
    return tag("div", folded(lines, most or len(lines))) if acts else tag("div", "Nothing is changed.", kind="quiet")


def _key(acts: Iterable[Act]) -> Markup | None:
    """What the marks before the acts mean."""
    used = {act.effect for act in acts}
    marks = [tag("span", word, kind=f"act {effect}") for effect, word in EFFECTS.items() if effect in used]
    return tag("div", *marks, kind="key") if marks else None


def _grid(headers: Sequence[str], rows: Iterable[Iterable[object]], kind: str = "") -> Markup:
    return tag("div", table(headers, rows), kind=f"cases {kind}")
