"""Double clicks that overlap in a real server, and what Back keeps in a real browser."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import requests
from playwright.sync_api import expect

from tests.end_to_end.browsing import follow, go_to, sign_in
from tests.end_to_end.test_assessment import choice
from tests.support.people import PASSWORD, totp_code

PRESSES = 3


class Browser:
    def __init__(self, url):
        self.url, self.cookies = url, {}

    def ask(self, method, path, **options):
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, self.url + path, cookies=self.cookies, allow_redirects=False, **options)

    def get(self, path):
        answer = self.ask("GET", path)
        self.cookies |= answer.cookies.get_dict()
        return answer

    def press_at_once(self, path, form=None, **values):
        """A browser keeps only the last answer, so they must all be the same."""
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', (form or self.get(path)).text)[1]
        together = Barrier(PRESSES)

        def press(_):
            together.wait()
            return self.ask("POST", path, data=values | {"csrfmiddlewaretoken": token})

        with ThreadPoolExecutor(PRESSES) as pool:
            answers = list(pool.map(press, range(PRESSES)))
        assert len({(each.status_code, each.text, *sorted(each.cookies.items())) for each in answers}) == 1
        assert answers[-1].ok
        self.cookies |= answers[-1].cookies.get_dict()
        return answers[-1]


def test_presses_that_overlap_are_acted_on_once(fleetlens):
    password = re.search(r"Password: +(\S+)", fleetlens.start())[1]
    browser = Browser(fleetlens.url)
    browser.press_at_once("/sign-in", login="admin@localhost", password=password)
    browser.press_at_once("/password", oldpassword=password, password1=PASSWORD, password2=PASSWORD)
    browser.press_at_once("/confirm", password=PASSWORD)
    form = browser.get("/two-factor/add")
    key = re.search(r'totp-key">(\w+)', form.text)[1]
    shown = browser.press_at_once("/two-factor/add", form, code=totp_code(key))
    assert len(re.findall(r"<li>\d{8}</li>", shown.text)) == 10
    for _ in range(2):
        browser.press_at_once("/o/my-company/api-tokens", label="Twice on purpose", role="viewer", days=7)

    log = fleetlens.call("/api/v1/audit-events", fleetlens.token("api", "--role", "admin"))[1]["results"]
    actions = [each["action"] for each in log]
    assert [actions.count(f"member.{each}") for each in ("signed_in", "password_changed", "totp_added")] == [1, 1, 1]
    assert sum("Twice on purpose" in each["subject"] for each in log) == 2


@pytest.mark.sqlite_is_enough
def test_back_keeps_a_draft(page, server, password):
    sign_in(page, server, password)
    go_to(page, "Blast radius", "Assessments")
    follow(page.get_by_role("link", name="Assess an agent"))
    choice(page, "pays", "yes").check()
    page.get_by_label("The agent's name").fill("Buyer")
    go_to(page, "Overview")
    page.go_back()
    expect(choice(page, "pays", "yes")).to_be_checked()
    expect(page.get_by_label("The agent's name")).to_have_value("Buyer")
    expect(page.get_by_role("region", name="Result")).to_contain_text("3 / 25")

    page.goto(f"{server.url}/o/my-company/new-policy")
    draft = {"title": "No root", "id": "no-root", "group": "house", "score": "7.0", "condition": "facts.elevated"}
    for name, value in draft.items():
        page.locator(f"form [name={name}]").fill(value)
    follow(page.get_by_role("button", name="Preview"))
    go_to(page, "Overview")
    for _ in ("the preview", "the form before it"):
        page.go_back()
        for name, value in draft.items():
            expect(page.locator(f"form [name={name}]")).to_have_value(value)

    page.context.clear_cookies(name="fleetlens_session")
    follow(page.get_by_role("button", name="Save"))
    expect(page.get_by_text("You are no longer signed in, so nothing was saved.")).to_be_visible()
    page.get_by_label("Email").fill("admin@localhost")
    page.get_by_label("Password").fill(password)
    follow(page.get_by_role("button", name="Sign in"))
    expect(page.get_by_text("Nothing was saved, because your session had ended.")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(page.locator("form [name=condition]")).to_have_value(draft["condition"])
