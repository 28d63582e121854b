"""What a person does on a page."""

import re
from contextlib import suppress

from playwright.sync_api import TimeoutError, expect


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def act_as(page, name):
    page.get_by_role("textbox", name="Acting as").fill(name)
    page.keyboard.press("Enter")
    page.wait_for_function("name => document.cookie.includes('acting_as=' + name)", arg=name)
    settle(page)


def choose(page, label, option):
    settle(page)
    box, choice = page.get_by_role("combobox", name=label).first, page.get_by_role("option", name=option).first
    # A list that opens while the page is still scrolling to it closes again.
    for _ in range(10):
        box.click()
        with suppress(TimeoutError):
            choice.click(timeout=3000)
            break
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=re.compile(f"{name}$"))


def go(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    settle(page)
