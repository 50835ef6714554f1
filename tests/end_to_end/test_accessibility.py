import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.end_to_end.browsing import sign_in
from tests.support.homes import AUTO_APPROVED, ENCODED_SERVER, SECRET, desktop, npx, scan_home

pytestmark = pytest.mark.sqlite_is_enough

PAGES = ["", "reviews", "tools/{tool}", "laptops", "search?q=notes", "trends", "blast-radii", "enforcement", "members"]
# The narrow window is also the dark one. Only these rules depend on width or colour.
VIEWS = [
    ("light", 1280, {}),
    ("dark", 400, {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}),
]


def test_the_main_pages_fit_a_narrow_window_and_pass_axe_in_both_themes(page, server, password):
    sign_in(page, server, password)
    api, laptop = server.token("api"), server.enrol(server.token("enrol"), "ada-laptop")
    files = AUTO_APPROVED | desktop(odd=ENCODED_SERVER, notes=npx("notes", env={"TOKEN": SECRET}))
    server.call("/api/v1/reports", laptop, scan_home(server.folder / "ada", files, "ada"))
    server.settled(api)
    tool = server.call("/api/v1/tools", api)[1]["results"][0]["id"]

    faults = []
    for path in PAGES:
        assert page.goto(f"{server.url}/o/my-company/{path.format(tool=tool)}").ok
        for theme, width, options in VIEWS:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 800})
            found = Axe().run(page, options={"resultTypes": ["violations"], **options}).response["violations"]
            serious = [each for each in found if each["impact"] in ("serious", "critical")]
            faults += [(path, theme, each["id"], each["nodes"][0]["html"]) for each in serious]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((path, theme, "wider than the window"))
    assert faults == []
