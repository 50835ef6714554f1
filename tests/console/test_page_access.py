"""Every page, against everyone who might open it."""

import re

import pytest
from django.core.cache import cache
from django.db import transaction
from django.test import Client

from console.ui.urls import in_organisation
from tenants.accounts import reset_password
from tenants.members import add_member, change_role, remove_member
from tests.console.test_api_access import EXPORTS
from tests.support.company import policy
from tests.support.filled_company import fill, names_ours, with_query

ROLES = ["viewer", "analyst", "admin"]
FORM = {"action": "block", "reason": "Unsafe", "role": "viewer", "excerpts": "off", "scope": "all", "days": 7}
FORM |= {"fingerprints": "off"}
POLICY_FORM = policy("new-rule", "facts.elevated")
# Method, page, the least role, and the status that it gets.
PAGES = [
    ("get", "", "viewer", 200),
    ("get", "freshness", "viewer", 200),
    ("get", "failed-policies", "viewer", 200),
    ("get", "causes", "viewer", 200),
    ("get", "causes/{cause}", "viewer", 200),
    ("get", "credentials", "viewer", 200),
    ("get", "credentials/{credential}", "viewer", 200),
    ("post", "fingerprints", "admin", 302),
    ("get", "origins", "viewer", 200),
    ("get", "origins/{origin}", "viewer", 200),
    ("post", "origins/{origin}/owner", "admin", 302),
    ("get", "policies", "viewer", 200),
    ("get", "policies/{policy}", "viewer", 200),
    ("get", "policies/{own_policy}/edit", "admin", 200),
    ("post", "policies/{own_policy}/edit", "admin", 200),
    ("post", "policies/{own_policy}/delete", "admin", 302),
    ("get", "new-policy", "admin", 200),
    ("post", "new-policy", "admin", 200),
    ("get", "policy-facts", "admin", 200),
    ("get", "exports/policies.yaml", "viewer", 200),
    ("get", "imports/policies", "admin", 200),
    ("post", "imports/policies", "admin", 400),
    ("get", "exceptions", "viewer", 200),
    ("post", "exceptions/{exception}/withdraw", "analyst", 302),
    ("get", "configurations/{configuration}/except/{policy}", "analyst", 200),
    ("post", "configurations/{configuration}/except/{policy}", "analyst", 302),
    ("get", "tools", "viewer", 200),
    ("get", "tools/{tool}", "viewer", 200),
    ("post", "tools/{tool}", "analyst", 302),
    ("post", "decisions/{decision}/withdraw", "analyst", 302),
    ("get", "decisions", "viewer", 200),
    ("get", "decisions/new", "analyst", 200),
    ("post", "decisions/new", "analyst", 400),
    ("get", "decisions/bulk", "analyst", 302),
    ("post", "decisions/bulk", "analyst", 302),
    ("post", "decisions/preview", "analyst", 200),
    ("get", "reviews", "viewer", 200),
    ("post", "reviews/{review}/confirm", "analyst", 302),
    ("get", "origins/{origin}/review", "viewer", 200),
    ("post", "origins/{origin}/review", "analyst", 302),
    ("get", "tool-list-changes/{tool_list_change}", "viewer", 200),
    ("get", "defaults", "viewer", 200),
    ("post", "defaults", "admin", 400),
    ("get", "access-requests", "viewer", 200),
    ("get", "access-requests/{request}", "viewer", 200),
    ("post", "access-requests/{request}", "analyst", 400),
    ("get", "enforcement", "viewer", 200),
    ("post", "enforcement", "admin", 302),
    ("get", "guardrails", "viewer", 200),
    ("get", "guardrails/{guardrail}", "viewer", 200),
    ("post", "guardrails/{guardrail}", "admin", 400),
    ("post", "guardrails/{guardrail}/approve", "analyst", 302),
    ("get", "guardrails/{guardrail}/laptops", "viewer", 200),
    ("get", "guardrails/{guardrail}/unapproved", "viewer", 200),
    ("get", "tools/{tool}/enforcement", "viewer", 200),
    ("get", "exports/enforcement.mobileconfig", "viewer", 200),
    ("get", "exports/enforcement.reg", "viewer", 200),
    ("get", "tools/{tool}/capabilities", "viewer", 200),
    ("post", "tools/{tool}/capabilities", "analyst", 400),
    ("get", "blast-radii", "viewer", 200),
    ("get", "blast-radii/{agent}", "viewer", 200),
    ("post", "blast-radii/{agent}/accept", "analyst", 302),
    ("get", "assessments", "viewer", 200),
    ("get", "assessments/new", "viewer", 200),
    ("post", "assessments/new", "viewer", 200),
    ("get", "assessments/{assessment}", "viewer", 200),
    ("get", "assessments/{assessment}/revise", "analyst", 200),
    ("post", "assessments/{assessment}/revise", "analyst", 200),
    ("post", "assessments/{assessment}/archive", "analyst", 302),
    ("get", "laptops", "viewer", 200),
    ("get", "laptops/{laptop}", "viewer", 200),
    ("post", "laptops/{laptop}/retire", "admin", 302),
    ("post", "laptops/{laptop}/move", "admin", 302),
    ("post", "excerpts", "admin", 302),
    ("get", "enrolment", "admin", 200),
    ("post", "enrolment", "admin", 200),
    ("get", "api-tokens", "admin", 200),
    ("post", "api-tokens", "admin", 200),
    ("post", "tokens/{token}/revoke", "admin", 302),
    ("get", "audit-log", "admin", 200),
    ("get", "search", "viewer", 200),
    ("get", "feed", "viewer", 200),
    ("post", "laptops/{laptop}/owner", "admin", 302),
    ("get", "laptops/{laptop}/delete", "admin", 200),
    ("post", "laptops/{laptop}/delete", "admin", 302),
    ("get", "roster", "viewer", 200),
    ("get", "roster/import", "admin", 200),
    ("post", "roster/import", "admin", 400),
    ("get", "roster/imports/{upload}", "admin", 200),
    ("post", "roster/imports/{upload}", "admin", 302),
    ("post", "roster/confirm-groups", "admin", 302),
    ("post", "roster/remove", "admin", 302),
    ("get", "retirements", "admin", 200),
    ("get", "retirements/new", "admin", 302),
    ("post", "retirements/new", "admin", 302),
    ("get", "retirements/rule", "admin", 302),
    ("post", "retirements/rule", "admin", 302),
    ("get", "trends", "viewer", 200),
    ("get", "report", "viewer", 200),
    ("get", "groups", "viewer", 200),
    ("post", "groups", "admin", 400),
    ("get", "groups/{group}/edit", "admin", 200),
    ("post", "groups/{group}/edit", "admin", 400),
    ("post", "groups/{group}/delete", "admin", 302),
    ("get", "campaigns", "viewer", 200),
    ("get", "campaigns/ask", "analyst", 200),
    ("post", "campaigns/ask", "analyst", 400),
    ("get", "origins/{origin}/ask", "analyst", 200),
    ("post", "origins/{origin}/ask", "analyst", 400),
    ("get", "campaigns/{campaign}", "viewer", 200),
    ("post", "campaigns/{campaign}/close", "analyst", 302),
    ("post", "campaigns/{campaign}/retry", "analyst", 302),
    ("get", "policies/{policy}/ask", "analyst", 200),
    ("post", "policies/{policy}/ask", "analyst", 400),
    ("get", "alerts", "admin", 200),
    ("get", "alert-destinations/new", "admin", 200),
    ("post", "alert-destinations/new", "admin", 400),
    ("get", "alert-destinations/{destination}", "admin", 200),
    ("post", "alert-destinations/{destination}", "admin", 400),
    ("post", "alert-destinations/{destination}/test", "admin", 302),
    ("post", "alert-destinations/{destination}/secret", "admin", 404),
    ("post", "alert-destinations/{destination}/delete", "admin", 302),
    ("get", "alert-deliveries", "admin", 200),
    ("post", "alert-deliveries/{delivery}/retry", "admin", 302),
    ("get", "events", "admin", 200),
    ("get", "members", "admin", 200),
    ("post", "members", "admin", 400),
    ("post", "members/{member}/role", "admin", 302),
    ("post", "members/{member}/remove", "admin", 302),
    ("post", "invitations/{invitation}/revoke", "admin", 302),
    ("get", "sign-in-rules", "admin", 200),
    ("post", "sign-in-rules", "admin", 400),
    ("post", "sign-in-rules/requirements", "admin", 302),
    ("post", "sign-in-rules/remove-provider", "admin", 302),
    ("get", "retention", "admin", 200),
    ("post", "retention", "admin", 400),
]
PAGES += [("get", route[1:], least, status) for _, route, least, status in EXPORTS]


def attempt(browser, method, path):
    form = POLICY_FORM if "polic" in path else FORM
    with transaction.atomic():
        answer = getattr(browser, method)(with_query(path), form if method == "post" else None)
        answer.body = answer.getvalue()
        transaction.set_rollback(True)
    return answer


def test_the_table_holds_every_page_and_method(db, client):
    listed = {(method, re.sub("{.*}", "*", page)) for method, page, *_ in PAGES}
    served = set()
    for pattern in (str(url.pattern) for url in in_organisation):
        allowed = client.put("/o/acme/" + re.sub("<.*?>", "1", pattern)).headers["Allow"]
        served |= {(method.lower(), re.sub("<.*>", "*", pattern)) for method in allowed.split(", ") if method != "HEAD"}
    assert served == listed


@pytest.mark.sqlite_is_enough
def test_who_may_open(acme, client, subtests):
    """The least role stands for those above it, and the one below for the rest."""
    ids = fill(acme)
    for method, page, least, status in PAGES:
        with subtests.test(f"{method} {page}"):
            path = "/o/acme/" + page.format(**ids)
            assert attempt(acme.browser(least), method, path).status_code == status
            for below in ROLES[: ROLES.index(least)][-1:]:
                assert attempt(acme.browser(below), method, path).status_code == 403
            comes_back_to = path if any(row[:2] == ("get", page) for row in PAGES) else "/o/acme/"
            assert attempt(client, method, path).url.partition("%3F")[0] == f"/sign-in?next={comes_back_to}"


def test_another_organisation_learns_nothing(acme, rival, subtests):
    ids, outsider = fill(acme), rival.browser("admin")
    for method, page, _, status in PAGES:
        with subtests.test(f"{method} {page}"):
            assert attempt(outsider, method, "/o/acme/" + page.format(**ids)).status_code == 404
            through_their_own = attempt(outsider, method, "/o/rival/" + page.format(**ids))
            assert through_their_own.status_code == (404 if names_ours(page) else status)
            assert not re.search(rb"acme-|acme\.test|/o/acme|srv/reports", through_their_own.body.replace(b"\0", b""))


def test_a_form_without_its_csrf_token_is_refused(acme, ids):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = acme.browser("admin").cookies
    assert browser.post(f"/o/acme/tools/{ids['tool']}", FORM).status_code == 403
    assert acme.tool("reports")["decision"] == "warn"


def test_a_role_holds_only_in_its_own_organisation(acme, rival):
    browser = acme.browser("admin")
    with rival.inside():
        assert add_member("admin@acme.test", "viewer", actor="test") is None
    assert [browser.get(f"/o/{slug}/enrolment").status_code for slug in ("acme", "rival")] == [200, 403]


def test_someone_demoted_or_removed_loses_access_at_once(acme):
    browser = acme.browser("admin")
    with acme.inside():
        add_member("successor@acme.test", "admin", actor="test")
        change_role("admin@acme.test", "viewer", actor="test")
    assert browser.get("/o/acme/enrolment").status_code == 403
    with acme.inside():
        remove_member("admin@acme.test", actor="test")
    assert [browser.get(path).status_code for path in ("/o/acme/", "/")] == [404, 403]


class TestAccount:
    @pytest.fixture(autouse=True)
    def password(self, acme):
        cache.clear()
        with acme.inside():
            return add_member("Analyst@Acme.test", "analyst", actor="test")

    def sign_in(self, client, password):
        return client.post("/sign-in", {"login": "ANALYST@acme.test", "password": password}, follow=True)

    def test_signing_in_and_out(self, client, password):
        assert self.sign_in(client, password).request["PATH_INFO"] == "/o/acme/"
        client.post("/sign-out")
        assert client.get("/o/acme/").status_code == 302

    def test_guessing_is_limited(self, client, password):
        assert "not correct" in self.sign_in(client, "guess").text
        for _ in range(5):
            self.sign_in(client, "guess")
        assert "Too many failed" in self.sign_in(client, password).text

    def test_changing_the_password(self, client, password):
        self.sign_in(client, password)
        new = "a long new pass phrase"
        client.post("/password", {"oldpassword": password, "password1": new, "password2": new})
        assert self.sign_in(Client(), new).request["PATH_INFO"] == "/o/acme/"

    def test_a_reset_ends_sessions(self, client, password):
        self.sign_in(client, password)
        reset_password("analyst@acme.test", actor="test")
        assert client.get("/o/acme/").status_code == 302

    @pytest.mark.parametrize("path", ["/", "/password", "/sign-out"])
    def test_account_pages_need_a_sign_in(self, client, path):
        assert client.get(path, follow=True).request["PATH_INFO"] == "/sign-in"
