"""Every change to the catalog is shown with its consequences before it is made."""

from collections.abc import Callable, Sequence

import streamlit as st
from markupsafe import Markup

from planner_core.catalog.imported import Note, some
from planner_core.render import html
from planner_core.render.catalogs import GRADE_ADVICE, changes_sentence
from planner_core.render.html import prose, tag
from planner_core.render.words import counted
from planner_core.workspace.cataloguing import CatalogUpdate
from workbench.app import session
from workbench.app.drift import TONES
from workbench.app.parts import flash, show

_FEW = 8
_BECOMES = {"broken": "breaks", "needs a look": "needs a look", "untouched": "answers requests again"}


def why_fixed() -> str | None:
    """Why this visitor cannot change the catalog, if so."""
    workspace = session.workspace()
    if workspace.given_catalog:
        return "The app was started with --catalog, so that file is the catalog."
    return None if workspace.may("admin") else "Only an admin can change the catalog."


def change_button(label: str, icon: str, key: str | None = None) -> bool:
    why = why_fixed()
    return st.button(label, key, icon=f":material/{icon}:", disabled=bool(why), help=why)


def confirm(
    change: Callable[..., CatalogUpdate], label: str, tell: Callable[[CatalogUpdate], None] | None = None
) -> None:
    """`change` is one of the workspace's operations, with all of its arguments but `by` and `dry_run`."""
    update = change(dry_run=True)
    if tell:
        tell(update)
    show(*_consequences(update))
    if st.button(label, type="primary"):
        update = change(by=session.maybe_who())
        count = counted(len(update.new.capabilities), "capability")
        if update.saved:
            flash(
                "success",
                f"The catalog is now version {update.new.version}: {count}.",
                "You can undo this under Sources.",
            )
        else:
            flash("success", "The catalog already had all of that, so nothing was changed.")
        st.rerun()


def _consequences(update: CatalogUpdate) -> list[Markup | None]:
    if update.from_samples:
        headline, told = "It takes the place of the samples.", []
    else:
        headline = changes_sentence(update.changes)
        told = [one.message for one in update.changes if one.kind != "added" and one.level != "patch"]
    version = f"The catalog becomes version {update.new.version}." * (update.new.version != update.old.version)
    kind = "warning" if update.level == "major" and not update.from_samples else "info"
    flows = [
        html.notice(
            TONES[one.grade], f"The flow {one.flow} {_BECOMES[one.grade]}.", *one.reasons[:4], GRADE_ADVICE[one.grade]
        )
        for one in update.affected
    ]
    unfit = [html.notice("error", sentence) for sentence in update.unfit]
    unaffected = tag("div", "No approved flow is affected.", kind="quiet") if update.flows and not flows else None
    return [html.notice(kind, f"{headline} {version}", folded(list(map(prose, told)))), *flows, *unfit, unaffected]


def folded(items: Sequence[Markup]) -> Markup:
    """A list, of which all but the first few are behind a click."""
    first, rest = ([tag("li", item) for item in part] for part in (items[:_FEW], items[_FEW:]))
    more = tag("details", tag("summary", f"{len(rest):,} more"), tag("ul", *rest), kind="more") if rest else None
    return tag("div", tag("ul", *first), more) if items else Markup()


def notes(report: Sequence[Note]) -> list[Markup]:
    def told(note: Note) -> Markup:
        names = prose(some(note.subjects, len(note.subjects)))
        if len(note.subjects) > 3:
            names = tag("details", tag("summary", f"{len(note.subjects):,} in all"), names, kind="more")
        return tag("div", prose(note.reason), " ", tag("span", names, kind="quiet"))

    return [
        html.notice(tone, headline, folded(items))
        for kind, tone, headline in (("skipped", "warning", "Skipped"), ("changed", "", "Changed on the way in"))
        if (items := [told(note) for note in report if note.kind == kind])
    ]
