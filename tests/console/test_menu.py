"""The menu: where each page stands in it, what each role is offered, and the counts of waiting work."""

import html
import re

import pytest
from django.urls import resolve

from console.templatetags import navigation
from console.ui import menu
from console.ui.menu import MENU
from console.ui.urls import in_organisation
from tests.console.test_page_access import PAGES
from tests.support.homes import ENCODED_SERVER, SECRET, desktop, npx

TABS = [tab for entry in MENU for tab in entry.tabs]
# The search box leads to one, and the others are fragments.
OUTSIDE_THE_MENU = {"search", "freshness", "policy_facts"}
# It is drawn only in answer to a form.
ANSWERS = {"destination_secret"}


def links(page, label):
    """The address and `aria-current` of each link in one row or column, by its words."""
    (row,) = re.findall(rf'<nav[^>]* aria-label="{label}">(.*?)</nav>', page, re.S) or [""]
    return {
        " ".join(re.sub("<.*?>", " ", words).split()): (html.unescape(address), current)
        for address, current, words in re.findall(
            r'<a[^>]* href="/o/acme/([^"]*)"\s*(?:aria-current="(\w+)")?>(.*?)</a>', row, re.S
        )
    }


def current(page, label="Main"):
    return {words: state for words, (_, state) in links(page, label).items() if state}


def least_roles():
    """The least role that may open each page, by the page's name. The table is held to the views elsewhere."""
    opened = [(re.sub("{.*?}", "1", path), role) for method, path, role, _ in PAGES if method == "get"]
    return {resolve(f"/o/acme/{path}").url_name: role for path, role in opened if not path.startswith("exports/")}


def test_every_page_has_one_place():
    placed = [page for tab in TABS for page in (tab.page, *tab.below)]
    assert sorted(placed) == sorted(least_roles().keys() - OUTSIDE_THE_MENU | ANSWERS)
    assert set(placed) <= {url.name for url in in_organisation}


def test_a_tab_asks_for_the_role_that_its_page_does():
    assert {tab.page: tab.role for tab in TABS} == {tab.page: least_roles()[tab.page] for tab in TABS}


def test_only_an_admin_is_offered_the_settings(acme):
    jobs = ["Overview", "Review queue", "Failed Policies", "Tools", "Laptops", "Blast radius", "Decisions", "Policies"]
    assert list(links(acme.page(role="analyst"), "Main")) == jobs
    assert list(links(acme.page(), "Main")) == [*jobs, "Settings"]
    assert list(links(acme.page("groups", role="analyst"), "Laptops")) == ["Laptops", "Groups", "Roster"]
    assert list(links(acme.page("groups"), "Laptops")) == ["Laptops", "Groups", "Roster", "Retire in bulk"]


def test_a_page_shows_its_entry_and_its_tab(acme):
    acme.report("one", desktop(encoded=ENCODED_SERVER))
    tool = acme.tool("encoded")["id"]
    assert current(acme.page("laptops")) == {"Laptops": "page"}
    assert (current(page := acme.page("roster")), current(page, "Laptops")) == ({"Laptops": "true"}, {"Roster": "page"})
    assert (current(page := acme.page("alert-deliveries")), links(page, "Settings")) == ({"Settings": "true"}, {})
    assert current(acme.page(f"tools/{tool}")) == {"Tools": "true"}
    assert current(acme.page(f"tools/{tool}?queue=")) == {"Review queue 1": "true"}
    assert current(acme.page("search")) == {}


class TestCounts:
    @pytest.fixture(autouse=True)
    def waiting(self, acme, rival):
        leaky = {name: npx(name, env={"TOKEN": SECRET}) for name in ("first", "second", "third", "fourth")}
        acme.report("one", desktop(quiet=npx("quiet-mcp@1.0.0"), **leaky))
        rival.report("one", desktop(encoded=ENCODED_SERVER))
        for name in ("first", "second"):
            acme.decide(name, "block")
        return [acme.ask_for(name, "one") for name in ("first", "second")]

    def counted(self, acme):
        """Each count in the menu, beside the total of the list that it leads to."""
        found = [(words, address) for words, (address, _) in links(acme.page("tools"), "Main").items()]
        total = re.compile(r"data-announce>\s*(\d+)")
        return {words: total.search(acme.page(address))[1] for words, address in found if re.search(r"\d", words)}

    def test_each_equals_its_list_until_no_work_waits(self, acme, waiting):
        def decline(request):
            form = {"grant": "no", "reason": "Unsafe"}
            assert acme.browser("analyst").post(f"/o/acme/access-requests/{request}", form).status_code == 302

        assert self.counted(acme) == {"Review queue 2": "2", "Access requests 2": "2"}
        assert list(links(acme.page("defaults"), "Review queue")) == ["Review queue 2", "Access requests 2", "Defaults"]
        decline(waiting[0])
        acme.decide("third", "warn")
        assert self.counted(acme) == {"Review queue 1": "1", "Access requests 1": "1"}
        decline(waiting[1])
        acme.decide("fourth", "warn")
        assert self.counted(acme) == {}
        assert links(acme.page("reviews"), "Review queue")["Access requests"] == ("access-requests", "")

    def test_the_queue_is_counted_as_it_is_listed(self, acme):
        def decide(**terms):
            assert acme.call("POST", "/decisions", {"action": "allow", "reason": "Fine"} | terms).status_code == 201
            acme.settle()

        def in_queue():
            ((words, listed),) = [each for each in self.counted(acme).items() if each[0].startswith("Review")]
            assert words == f"Review queue {listed}"
            return int(listed)

        decide(tool=acme.tool("third")["id"], laptop=acme.laptop("one")["id"])
        assert in_queue() == 2
        decide(kind="mcp_server", identity="pkg:npm/fou*")
        assert in_queue() == 1
        decide(tool=acme.tool("quiet")["id"])
        acme.report("two", desktop(quiet=npx("quiet-mcp"), third=npx("third", env={"TOKEN": SECRET})))
        assert (in_queue(), len(acme.rows("/reviews"))) == (2, 1)

    def test_counting_stops(self, acme, monkeypatch):
        for module in (menu, navigation):
            monkeypatch.setattr(module, "MOST_COUNTED", 1)
        assert self.counted(acme) == {"Review queue 1+": "2", "Access requests 1+": "2"}
        assert "All 1+" in acme.page()
