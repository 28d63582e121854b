"""Checks an app that was installed elsewhere: `python -m tests.app.installed ADDRESS`."""

import sys
import tomllib
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.app import chromium
from tests.app.actions import button, go
from tests.app.conftest import wait_for

if __name__ == "__main__":
    theme = tomllib.loads(Path(".streamlit/config.toml").read_text(encoding="utf-8"))["theme"]["light"]
    wait_for(sys.argv[1])
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        page = chromium.launch(playwright).new_page()
        page.goto(sys.argv[1])
        red, green, blue = bytes.fromhex(theme["primaryColor"][1:])
        expect(button(page, "Draft plans")).to_have_css("background-color", f"rgb({red}, {green}, {blue})")
        page.get_by_text("Hold or ship").click()
        expect(page.locator("g.step").first).to_be_visible()
        expect(page.locator(".pd-chip").first).to_have_css("font-weight", "600")
        for title in ("Compare", "Review", "Flows", "Catalog", "Telemetry"):
            go(page, title)
            expect(page.get_by_test_id("stException")).to_have_count(0)
    print("The installed app works.")
