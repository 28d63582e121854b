import pytest
from playwright.sync_api import expect

from planner_core import Plan
from tests.shop import REFUND

# What JupyterLab does to the output of a cell, in short.
HOST = """<!doctype html><style>
.output.rendered dt { float: left; width: 20%; }
.output.rendered table td { color: white; text-align: right; }
</style>"""


@pytest.mark.parametrize(("light", "ink"), [("true", "rgb(26, 34, 51)"), ("false", "rgb(230, 234, 242)")])
def test_a_notebook_s_output_keeps_its_own_styles_and_follows_the_theme(browser, shop, light, ink):
    shown = shop.diff(Plan.parse(REFUND), Plan.parse(REFUND.replace("500", "300")))._repr_html_()
    with browser.new_page() as page:
        page.set_content(f'{HOST}<body data-jp-theme-light="{light}"><div class="output rendered">{shown}</div>')
        expect(page.locator("td").first).to_have_css("color", ink)
        expect(page.locator("td").first).to_have_css("text-align", "left")
        expect(page.locator("dt").first).to_have_css("float", "none")
        expect(page.locator(".step text").first).to_have_css("fill", ink)
