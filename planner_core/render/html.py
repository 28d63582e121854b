"""Plans, findings and capabilities as HTML. Every text passes through `tag`, which escapes it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher

from markupsafe import Markup, escape

from planner_core.analysis.coverage import Coverage
from planner_core.catalog import Capability, Effect
from planner_core.findings import Finding
from planner_core.flows import Gap
from planner_core.language import Field, Shape
from planner_core.render.changes import ChangeNarrator, ToldChange
from planner_core.render.messages import in_words
from planner_core.render.sentences import Narrator, Told, title
from planner_core.render.words import EFFECTS, listed, sentence_case, words

_PASSAGES = {
    "covered": "Carried out",
    "condition": "A condition that is kept",
    "excluded": "Not to be done",
    "uncovered": "Not covered",
    "background": "Read as background",
}
_SIGNS = {"added": "+", "removed": "−"}
_MOST_ALIKE = 3
_RIGHT_TO_LEFT = re.compile(r"(?<=“)(?=[^“”]*[\u0590-\u08ff])[^“”]*(?=”)")


def tag(name: str, *content: object, kind: str = "", **attributes: str) -> Markup:
    """An element of the classes `kind`. Content that is not already `Markup` is text; None is left out."""
    attributes |= {"class": " ".join(f"pd-{word}" for word in kind.split())} if kind else {}
    given = Markup().join(Markup(' {}="{}"').format(*pair) for pair in attributes.items())
    inner = Markup().join(_text(part) for part in content if part is not None)
    return Markup("<{0}{1}>{2}</{0}>").format(name, given, inner)


def _text(part: object) -> Markup:
    """A quotation in Arabic or Hebrew is set apart, or it would change places with the next one, or with a number."""
    if isinstance(part, Markup):
        return part
    return Markup(_RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(part))))


def prose(text: str) -> Markup:
    """A message, with its `names` set as code."""
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    return Markup().join(tag("code", part) if at % 2 else _text(part) for at, part in enumerate(parts))


def notice(kind: str, headline: str, *more: str | Markup) -> Markup:
    rest = (tag("div", text if isinstance(text, Markup) else prose(text)) for text in more if text)
    role = "alert" if kind == "error" else "status"
    return tag("div", tag("strong", prose(headline)) if headline else None, *rest, kind=f"notice {kind}", role=role)


def folded(items: Sequence[Markup], most: int, rest: str = "more", holder: str = "div") -> Markup:
    """The first few, and the others on demand. One alone is not worth the click."""
    if len(items) <= most + 1:
        return tag(holder, *items)
    summary = tag("summary", f"{len(items) - most:,} {rest}")
    return tag(holder, *items[:most]) + tag("details", summary, tag(holder, *items[most:]), kind="folded")


def chip(text: str, kind: str = "") -> Markup:
    return tag("span", text, kind=f"chip {kind}")


def effect(of: Effect) -> Markup:
    return chip(EFFECTS[of], of)


def pairs(rows: Iterable[tuple[object, object]], kind: str = "") -> Markup:
    return tag("dl", *(tag("dt", name) + tag("dd", value) for name, value in rows), kind=f"pairs {kind}")


def table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> Markup:
    head = tag("thead", tag("tr", *(tag("th", header) for header in headers)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), kind="table")


def step(told: Told) -> Markup:
    timing = (tag("div", line, kind="when") for line in told.timing)
    values = pairs((sentence_case(name), value) for name, value in told.values)
    return tag("div", *timing, values, tag("div", told.waits, kind="quiet"))


def story(narrator: Narrator) -> Markup:
    items = (
        tag("li", tag("div", tag("strong", told.title), effect(told.effect), kind="head"), step(told))
        for told in narrator.story()
    )
    return tag("ol", *items, kind="story")


def worst(narrator: Narrator) -> Markup:
    """The most that the plan can do."""
    rows = [(effect(kind), listed(titles)) for kind, titles in narrator.worst()]
    return pairs(rows or [(effect("read"), "It changes nothing.")], "worst")


def request(goal: str, coverage: Coverage | None, narrator: Narrator) -> Markup:
    """The request as it was typed, with what became of each part. Text that is not marked maps to no step."""
    parts, at = list[object](), 0
    for passage in coverage.passages if coverage else ():
        steps = listed([narrator.title(id) for id in passage.steps])
        about = _PASSAGES[passage.kind] + f": {steps}" * bool(steps)
        parts += [
            goal[at : passage.start],
            tag("mark", goal[passage.start : passage.end], kind=f"passage is-{passage.kind}", title=about),
        ]
        at = passage.end
    kinds = {passage.kind for passage in coverage.passages} if coverage else set()
    legend = (tag("mark", word, kind=f"passage is-{kind}") for kind, word in _PASSAGES.items() if kind in kinds)
    return tag(
        "div",
        tag("div", *parts, goal[at:], kind="typed"),
        tag("div", *legend, kind="legend") if kinds else None,
        kind="request",
    )


def findings(found: Sequence[Finding], narrator: Narrator) -> Markup | None:
    """One box for the errors, which quote the text to mend, and one for the warnings, which a reviewer reads."""

    def error(finding: Finding) -> Markup:
        step = finding.place.step or ""
        where = tag("strong", f"{narrator.title(step)}: ") if step in narrator.plan.by_id else None
        place = tag("span", f"({finding.place})", kind="quiet") if str(finding.place) else None
        return tag("li", where, prose(f"{finding.message} {finding.fix} "), place)

    def warning(finding: Finding) -> Markup:
        message, fix = (prose(in_words(text, narrator)) for text in (finding.message, finding.fix))
        return tag("li", message, " ", tag("span", fix, kind="quiet"))

    def box(severity: str, headline: str, told: Callable[[Finding], Markup]) -> Markup | None:
        """Only more of a kind that is shown is folded away."""
        kinds = defaultdict[str, list[Markup]](list)
        for finding in (finding for finding in found if finding.severity == severity):
            kinds[finding.code].append(told(finding))
        lists = (folded(items, _MOST_ALIKE, "more like this", "ul") for items in kinds.values())
        return notice(severity, headline, *lists) if kinds else None

    boxes = box("error", "To mend", error), box("warning", "To check", warning)
    return tag("div", *boxes, kind="stack") if any(boxes) else None


def gaps(found: Sequence[Gap], advice: str) -> Markup | None:
    """`advice` is shown while any is not waived."""
    items = (tag("li", f"“{gap.instruction}”", gap.waiver and f" is waived: {gap.waiver}") for gap in found)
    rest = tag("span", advice, kind="quiet") if not all(gap.waiver for gap in found) else ""
    return notice("warning", "Not covered", tag("ul", *items), rest) if found else None


def changes(narrator: ChangeNarrator) -> Markup:
    if not narrator.diff:
        return notice("success", "The plans behave the same.", "At most, their step names or listing order differ.")
    return tag("ul", *map(_change, narrator.story()), kind="changes")


def _change(told: ToldChange) -> Markup:
    kind = told.change.kind if told.change.kind in _SIGNS else "changed"
    head = tag("div", tag("strong", told.headline), effect(told.step.effect) if told.step else None, kind="head")
    detail = (
        step(told.step)
        if told.step
        else pairs(zip(("Was", "Now"), _marked(told.was, told.now), strict=True))
        if told.now
        else None
    )
    return tag("li", chip(_SIGNS.get(kind, "≠"), kind), tag("div", head, detail))


def _marked(was: str, now: str) -> tuple[Markup, Markup]:
    """Both texts, with the words that differ marked."""
    old, new = was.split(" "), now.split(" ")
    before, after = list[str](), list[str]()
    for operation, a, a_end, b, b_end in SequenceMatcher(None, old, new).get_opcodes():
        for side, mark, part in ((before, "del", old[a:a_end]), (after, "ins", new[b:b_end])):
            side += part if operation == "equal" or not part else [tag(mark, " ".join(part))]
    return Markup(" ").join(before), Markup(" ").join(after)


def fields(of: Sequence[Field], *, inputs: bool = False, as_code: bool = False) -> Markup:
    def about(field: Field) -> Markup:
        nested = field.fields or (field.items.fields if field.items else ())
        optional = ", optional" if inputs and not field.required else ""
        kind = tag("span", f"({_kind(field)}{optional})", kind="quiet")
        return tag(
            "div", field.description, " ", kind, fields(nested, inputs=inputs, as_code=as_code) if nested else None
        )

    rows = ((tag("code", field.name) if as_code else sentence_case(words(field.name)), about(field)) for field in of)
    return pairs(rows) if of else tag("div", "Nothing." if inputs else "Nothing is declared.", kind="quiet")


def capability(one: Capability) -> Markup:
    tenants = [chip(f"only for {listed(one.tenants)}")] if one.tenants else []
    head = tag("div", tag("strong", title(one)), effect(one.effect), *tenants, tag("code", one.id), kind="head")
    sides = (
        tag("div", tag("h6", "It takes"), fields(one.inputs, inputs=True)),
        tag("div", tag("h6", "It gives"), fields(one.outputs)),
    )
    summary = tag("summary", head, tag("div", one.description, kind="about"))
    return tag("details", summary, tag("div", *sides, kind="sides"), kind="capability")


def _kind(shape: Shape) -> str:
    noun = listed([str(choice) for choice in shape.enum], "or") if shape.enum else shape.noun
    return noun + (f", in {shape.unit}" if shape.unit else "") + (", or empty" if shape.nullable else "")
