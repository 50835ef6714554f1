import re

import pytest
from playwright.sync_api import expect

from tests.end_to_end.browsing import follow, go_to, sign_in
from tests.support.homes import ENCODED_SERVER, SECRET, desktop, npx, scan_home

pytestmark = pytest.mark.sqlite_is_enough

# As in triage.js: an earlier letter counts as typing.
REACTION_TIME = 500


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_the_worst_tool_is_three_clicks_away_the_rest_need_none_and_a_package_is_one_search(page, server, password):
    sign_in(page, server, password)
    api, enrolment = server.token("api"), server.token("enrol")
    leaky = {name: npx(f"@acme/{name}", env={"MAIL_TOKEN": SECRET}) for name in ("first", "second", "third")}
    for user, servers in (("ada", {"worst": ENCODED_SERVER} | leaky), ("bob", leaky)):
        token = server.enrol(enrolment, f"{user}-laptop")
        server.call("/api/v1/reports", token, scan_home(server.folder / user, desktop(**servers), user))
    server.call("/api/v1/reports", token, scan_home(server.folder / "bob", desktop(), "bob"))
    server.settled(api)

    clicks = []
    page.expose_function("countClick", lambda: clicks.append(1))
    page.add_init_script("addEventListener('pointerdown', () => countClick(), true)")
    page.reload()
    follow(page.get_by_role("link", name="worst", exact=True))
    page.get_by_role("radio", name="Block").click()
    page.keyboard.type("It hides what it runs")
    follow(page.get_by_role("button", name="Block for 1 laptop"))
    expect(page.locator(".title-line")).to_contain_text("Governed: block")
    assert len(clicks) == 3

    go_to(page, "Review queue")
    first, second, third = page.locator("[data-item] a.name").all_inner_texts()
    page.get_by_role("main").get_by_role("searchbox").focus()
    page.keyboard.press("j")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(page.locator("[data-item]")).to_have_count(3)
    for key in ("Escape", *"jjjk"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name=second, exact=True)).to_be_focused()
    press(page, "w")
    expect(page.get_by_label("Reason")).to_be_focused()
    page.keyboard.type("a job, but move the token")
    press(page, "Control+Enter")
    expect(page.locator(".title-line")).to_contain_text("Governed: warn")
    expect(page.locator("#decision")).to_contain_text("a job, but move the token")
    for offered in (third, first):
        press(page, "j")
        expect(page.get_by_role("heading", level=1)).to_have_text(offered)
    press(page, "u")
    page.keyboard.press("j")
    press(page, "Enter")
    expect(page.get_by_role("radio", name="Allow")).to_be_visible()
    page.wait_for_timeout(REACTION_TIME)
    page.keyboard.press("a")
    expect(page.get_by_role("radio", name="Allow")).to_be_checked()
    assert len(clicks) == 4

    for key in ("Escape", "/"):
        page.keyboard.press(key)
    page.keyboard.type("@acme/first@1.0.16")
    press(page, "Enter")
    expect(page.locator("#exposure tbody tr")).to_have_text(
        [re.compile(f"{user}.*{state}.*MAIL_TOKEN", re.S) for user, state in (("ada", "Has it"), ("bob", "Had it"))]
    )
    expect(page.locator("#exposure")).to_contain_text("The dependencies of 4 servers on 1 laptop were not searched")


def test_typing_while_the_page_loads_never_changes_the_choice(page, server, password):
    sign_in(page, server, password)
    api, laptop = server.token("api"), server.enrol(server.token("enrol"), "laptop")
    leaky = {name: npx(f"@acme/{name}", env={"MAIL_TOKEN": SECRET}) for name in ("first", "second")}
    server.call("/api/v1/reports", laptop, scan_home(server.folder / "ada", desktop(**leaky), "ada"))
    server.settled(api)

    def choose_block_while_holding():
        """Returns the request, which gets no answer until the test lets it go on."""
        go_to(page, "Review queue")
        held, tool_page = [], re.compile(r"/tools/\d+")
        page.route(tool_page, lambda route: held.append(route), times=1)
        with page.expect_request(tool_page):
            for key in "jb":
                page.keyboard.press(key)
        while not held:
            page.keyboard.press("Shift")
        return held[0]

    def save():
        expect(page.get_by_role("button", name="Block for 1 laptop")).to_be_visible()
        press(page, "Control+Enter")
        expect(page.locator(".title-line")).to_contain_text("Governed: block")

    slow_page = choose_block_while_holding()
    page.keyboard.type("always was ")
    page.keyboard.insert_text("naïve")
    page.keyboard.press("Control+Enter")
    with page.expect_navigation():
        slow_page.continue_()
    page.keyboard.type(", a leak")
    save()

    go_to(page, "Review queue")
    throughout = "awful and always a bad tool, " * 4 + "as was said"
    page.keyboard.type(f"jb{throughout}", delay=10)
    save()
    saved = {each["reason"]: each["action"] for each in server.call("/api/v1/decisions", api)[1]["results"]}
    assert saved == {"always was naïve, a leak": "block", throughout: "block"}

    plain = page.context.browser.new_page(java_script_enabled=False, storage_state=page.context.storage_state())
    plain.goto(f"{server.url}/o/my-company/decisions/new")
    for action in ("Allow", "Warn", "Block"):
        plain.get_by_role("radio", name=action).check()
        expect(plain.get_by_role("main").get_by_role("button")).to_have_accessible_name(action)
