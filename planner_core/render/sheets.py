"""HTML that stands alone, with its styles and graphs in it: for a notebook's output and for the review report."""

from functools import cache
from importlib.resources import files

from markupsafe import Markup

from planner_core.render import html
from planner_core.render.graph import Drawing, draw_plan
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator

# A notebook styles every table and list in its output. This undoes that: `:not(#_)` outranks any rule without an id.
_ISOLATED = ".pd-host:not(#_) { :where(:not(svg, svg *)) { all: revert; } %s }"


@cache
def stylesheet(only: str = "") -> str:
    sheets = sorted(files(__package__).joinpath("styles").iterdir(), key=lambda sheet: sheet.name)
    return "".join(sheet.read_text(encoding="utf-8") for sheet in sheets if sheet.name.startswith(only))


def sheet(*parts: Markup | None) -> Markup:
    """The last two outer classes keep a notebook from typesetting what stands between two dollar signs."""
    content = tag("div", *parts, kind="sheet stack")
    return tag("style", Markup(_ISOLATED % stylesheet())) + tag(
        "div", content, **{"class": "pd-host tex2jax_ignore mathjax_ignore"}
    )


def figure(words: Markup, drawing: Drawing) -> Markup:
    return tag("div", tag("div", words, kind="stack"), tag("div", Markup(drawing.svg), kind="graph"), kind="figure")


def steps(narrator: Narrator) -> Markup:
    return figure(html.story(narrator), draw_plan(narrator))


def title(text: str, *beside: Markup | None, level: str = "h3") -> Markup:
    return tag("div", tag(level, text), *beside, kind="head")
