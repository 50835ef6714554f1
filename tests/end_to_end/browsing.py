"""Steps that many tests take in a real browser."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def sign_in(page, fleetlens, password):
    page.goto(fleetlens.url)
    page.get_by_label("Email").fill("admin@localhost")
    page.get_by_label("Password").fill(password)
    follow(page.get_by_role("button", name="Sign in"))


def follow(link):
    """Click a link, and wait until the next page has loaded its scripts, which a click alone does not."""
    with link.page.expect_navigation():
        link.click()


def go_to(page, entry, tab=None):
    """Open an entry of the menu, and then one of its tabs. A count may follow either's name."""
    for navigation, name in [("Main", entry), *([(entry, tab)] if tab else [])]:
        links = page.get_by_role("navigation", name=navigation, exact=True)
        follow(links.get_by_role("link", name=re.compile(f"^{name}")))
