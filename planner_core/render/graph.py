"""Plans and diffs as Graphviz graphs. Node ids are generated, and all text is escaped."""

import html
import textwrap
import threading
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, cast

import graphviz

from planner_core.catalog import Effect
from planner_core.language import Literal as Constant
from planner_core.language import Step
from planner_core.plan import Plan, Progress
from planner_core.render.changes import ChangeNarrator
from planner_core.render.sentences import Narrator
from planner_core.render.words import EFFECTS

type Mark = Literal["same", "added", "removed", "changed", "invalid", "ran", "skipped", "failed", "blocked"]

START = "start"

_FONT = "Helvetica"
_MOST_ABREAST = 5
_SHAPES: dict[Effect, dict[str, str]] = {
    "read": {"shape": "box", "style": "rounded,filled", "fillcolor": "#eef2f7", "color": "#7c8aa0"},
    "write": {"shape": "box", "style": "filled", "fillcolor": "#fff4dc", "color": "#c98a12"},
    "irreversible": {
        "shape": "octagon",
        "style": "filled",
        "fillcolor": "#fde9e7",
        "color": "#cf4436",
        "margin": "0.02,0",
    },
    "unknown": {"shape": "hexagon", "style": "filled", "fillcolor": "#f1ebfd", "color": "#7d57c9", "margin": "0.02,0"},
}
_MARKS: dict[Mark, tuple[str, dict[str, str]]] = {
    "same": ("", {}),
    "added": ("+ added", {"color": "#1f8a4c", "penwidth": "2.5"}),
    "removed": ("− removed", {"color": "#cf4436", "penwidth": "2"}),
    "changed": ("≠ changed", {"color": "#2f6fdb", "penwidth": "2.5"}),
    "invalid": ("! needs mending", {"color": "#cf4436", "penwidth": "3"}),
    "ran": ("✓ ran", {"color": "#1f8a4c", "penwidth": "2.5"}),
    "skipped": ("skipped", {"color": "#7c8aa0", "fillcolor": "#ffffff"}),
    "failed": ("✕ failed", {"color": "#cf4436", "penwidth": "3"}),
    "blocked": ("not reached", {"color": "#7c8aa0", "fillcolor": "#ffffff"}),
}
# Graphviz keeps global state, and the app draws from several threads.
_LAYOUT = threading.Lock()


@dataclass(frozen=True)
class Drawing:
    dot: str
    steps: dict[str, tuple[Narrator, Step]]
    """The step behind each node id."""

    @property
    def svg(self) -> str:
        return _svg(self.dot)


def draw_plan(narrator: Narrator, faulty: Collection[str | None] = (), run: Progress | None = None) -> Drawing:
    """`faulty` holds the ids of steps that have errors. With a finished `run`, each step shows how it ended."""
    graph, steps = _canvas(), narrator.plan.steps
    nodes = [f"n{at}" for at in range(len(steps))]
    for node, step in zip(nodes, steps, strict=True):
        mark = cast(Mark, run.steps[step.id].status) if run else "invalid" if step.id in faulty else "same"
        _node(graph, node, narrator, step, mark)
    for (source, target), arrow in _arrows(narrator.plan, nodes).items():
        _edge(graph, source, target, arrow, _label(narrator, steps[nodes.index(target)]) if arrow.leads else "", "same")
    return Drawing(graph.source, {node: (narrator, step) for node, step in zip(nodes, steps, strict=True)})


def draw_diff(changes: ChangeNarrator) -> Drawing:
    """Both plans as one graph."""
    graph, diff = _canvas(), changes.diff
    new_nodes = [f"n{at}" for at in range(len(diff.after.steps))]
    old_nodes = [new_nodes[diff.pairs[at]] if at in diff.pairs else f"r{at}" for at in range(len(diff.before.steps))]
    steps = {node: (changes.old, step) for node, step in zip(old_nodes, diff.before.steps, strict=True)}
    steps |= {node: (changes.new, step) for node, step in zip(new_nodes, diff.after.steps, strict=True)}
    for node, (narrator, step) in steps.items():
        changed = any(change.after is step for change in diff.changes)
        mark: Mark = "removed" if node not in new_nodes else "added" if node not in old_nodes else "same"
        _node(graph, node, narrator, step, "changed" if changed and mark == "same" else mark)
    old, new = _arrows(diff.before, old_nodes), _arrows(diff.after, new_nodes)
    reguarded = {id(change.after): change.before for change in diff.changes if change.kind in ("guard", "loop")}
    for ends, arrow in (old | new).items():
        mark = "removed" if ends not in new else "added" if ends not in old else "same"
        narrator, step = steps[ends[1]]
        # A step that is in both plans is labelled once, on an arrow of the new plan.
        leads = arrow.leads and (ends in new or ends[1] not in new_nodes)
        label = _label(narrator, step) if leads else ""
        if leads and (before := reguarded.get(id(step))):
            same_source = ends in old and old[ends].leads
            label = (
                f"{label or 'no condition'}\nwas: {_label(changes.old, before, brief=same_source) or 'no condition'}"
            )
            mark = "changed" if mark == "same" else mark
        _edge(graph, *ends, arrow, label, mark)
    return Drawing(graph.source, steps)


@dataclass(frozen=True)
class _Arrow:
    orders_only: bool
    leads: bool
    """It is the one arrow into its step that carries the step's loop and guard."""
    rows: int = 1
    """How far down it reaches at least, so that many steps that start together do not stand in one row."""


def _arrows(plan: Plan, nodes: list[str]) -> dict[tuple[str, str], _Arrow]:
    arrows, fans = {}, Counter[str]()
    for at, step in enumerate(plan.steps):
        guarding = {plan.graph.position.get(name) for name in _deciders(step)}
        into = sorted((e for e in plan.graph.direct if e.target == at), key=lambda edge: edge.source not in guarding)
        for rank, (source, reads) in enumerate([(nodes[edge.source], edge.reads) for edge in into] or [(START, True)]):
            arrows[source, nodes[at]] = _Arrow(not reads, leads=rank == 0, rows=1 + fans[source] // _MOST_ABREAST)
            fans[source] += 1
    return arrows


def _deciders(step: Step) -> set[str]:
    """The steps that its loop and guard read."""
    return {ref.name for ref in replace(step, bindings=()).refs if ref.names_step}


def _label(narrator: Narrator, step: Step, *, brief: bool = True) -> str:
    # Where one step decides, the arrow comes from it and need not name it.
    teller = replace(narrator, brief=brief and len(_deciders(step)) < 2, numbered=narrator.titles)
    clauses = [teller.loop(step) if step.loop else "", f"if {teller.condition(step.guard)}" if step.guard else ""]
    return "\n".join(filter(None, clauses))


def _canvas() -> graphviz.Digraph:
    graph = graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "nodesep": "0.3", "ranksep": "0.38", "pad": "0.15"},
        node_attr={"fontname": _FONT, "fontsize": "12", "margin": "0.18,0.08", "penwidth": "1.2"},
        edge_attr={"fontname": _FONT, "fontsize": "10", "color": "#7c8aa0", "arrowsize": "0.7"},
    )
    graph.node(START, shape="point", width="0.12", color="#7c8aa0", **{"class": START})
    return graph


def _node(graph: graphviz.Digraph, node: str, narrator: Narrator, step: Step, mark: Mark) -> None:
    effect, (tag, emphasis) = narrator.capability(step).effect, _MARKS[mark]
    fixed = [narrator.binding(step, name) for name, value in step.bindings if isinstance(value, Constant)]
    short = " · ".join(text.strip("“”") for text in fixed if len(text) <= 32)
    rows = [
        *(f"<b>{line}</b>" for line in _lines(narrator.title(step), 24, 3)),
        *(f'<font point-size="10">{line}</font>' for line in _lines(short, 30, 2)),
        f'<font point-size="9"><i>{" · ".join(filter(None, [tag, EFFECTS[effect]]))}</i></font>',
    ]
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    look = _SHAPES[effect] | emphasis | {"class": f"step {effect} {mark}"}
    look["style"] += ",dashed" * (mark in ("removed", "skipped", "blocked"))
    graph.node(node, f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>', id=node, **look)


def _edge(graph: graphviz.Digraph, source: str, target: str, arrow: _Arrow, text: str, mark: Mark) -> None:
    # A blank line parts a condition from the one that it replaces.
    lines = [line for part in text.split("\n") for line in ("", *_lines(part, 32, 8))][1:]
    label = "<" + "".join(f'  {line}<br align="left"/>' for line in lines) + ">" if lines else None
    look = _MARKS[mark][1] | {"class": mark, "penwidth": "1" if mark == "same" else "1.8"}
    style = "dotted" if mark == "removed" else "dashed" if arrow.orders_only else "solid"
    graph.edge(source, target, label, style=style, minlen=str(arrow.rows), **look)


def _lines(text: str, width: int, most: int) -> Iterator[str]:
    """Wrapped for an HTML-like label, in which a backslash would name a node and a control character break the XML."""
    visible = "".join(character if character.isprintable() else " " for character in text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in visible)
    fitting = width * len(visible) // (len(visible) + wide) if wide else width
    for line in textwrap.wrap(visible, fitting, max_lines=most, placeholder=" …"):
        yield html.escape(line).replace("\\", "\\\\").replace("]", "&#93;")


@lru_cache(maxsize=128)
def _svg(dot: str) -> str:
    """Laid out by the Graphviz inside the pygraphviz wheel, so that none need be installed."""
    import pygraphviz

    with _LAYOUT:
        svg: str = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :]
