"""The app's entry: the navigation table, and the frame around every page."""

from pathlib import Path

import streamlit as st

from planner_core.render.html import tag
from planner_core.render.sheets import stylesheet
from workbench.app import login, session
from workbench.app.app_pages import catalog, compare, draft, flows, review, telemetry
from workbench.app.parts import explained, show_flash

ASSETS = Path(__file__).with_name("assets")
STYLES = [stylesheet(), *(path.read_text(encoding="utf-8") for path in sorted(ASSETS.glob("styles/*.css")))]

PAGES = {
    "Draft": (draft.page, "edit_note", "Describe a flow in your own words, and see the plans that could carry it out."),
    "Compare": (compare.page, "difference", "See what one plan does that another does not."),
    "Review": (review.page, "fact_check", "Read what a plan can do, and decide whether it may."),
    "Flows": (flows.page, "verified", "Approved plans, frozen and signed."),
    "Catalog": (catalog.page, "widgets", "All that a plan can be made of."),
    "Telemetry": (telemetry.page, "monitoring", "Who answers the requests, how fast, and what is missing."),
}


def main() -> None:
    # Before the navigation: without an icon of its own, the tab fetches the page's from Google.
    st.set_page_config(page_icon=str(ASSETS / "logo.svg"), layout="wide")
    pages = {
        title: st.Page(draw, title=title, icon=f":material/{icon}:", url_path=title.lower(), default=title == "Draft")
        for title, (draw, icon, _) in PAGES.items()
    }
    st.session_state["pages"] = pages
    current = st.navigation(list(pages.values()), position="top")
    st.set_page_config(f"{current.title} · Plandesk")
    st.logo(str(ASSETS / "wordmark.svg"))
    st.html(f"<style>{''.join(STYLES)}</style>")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(tag("div", tag("h1", current.title), tag("div", PAGES[current.title][2], kind="quiet")))
        session.ask_who()
    with st.container(gap=None):
        for script in ("scheme.html", "unsent.html"):
            st.html(ASSETS / script, unsafe_allow_javascript=True)
        show_flash()
    login.admit(current.title)
    with explained(way_back=current.title):
        current.run()


if __name__ == "__main__":
    main()
