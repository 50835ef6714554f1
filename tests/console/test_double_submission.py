"""One press does one thing. Requests that overlap in a real server are in end_to_end/test_forms.py."""

import re
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import F
from django.db.models.signals import post_save
from django.test import Client
from django.urls import URLPattern, resolve
from django.utils import timezone
from django.views.generic import RedirectView

from campaigns.models import Campaign
from console.operations.retention.tasks import sweep
from console.ui.urls import in_organisation, urlpatterns
from console.web import double_submission
from inventory.employee_links import employee_page_url
from inventory.models import Laptop
from roster.models import RosterRow
from tenants.models import Submission, Token
from tenants.sealing import unseal
from tests.campaigns.campaign import set_owner, shop
from tests.governance.test_content_reviews import plugin
from tests.reach.assessments.test_saved_assessments import FORM as ASSESSMENT
from tests.support.clones import SHOP
from tests.support.company import policy
from tests.support.filled_company import fill
from tests.support.forms import form_on, strict
from tests.support.people import PASSWORD, invitation_link, member, opens, signed_in, totp_code
from tests.support.shop import decide
from tests.tenants.test_single_sign_on import provider  # noqa: F401

ANA = "ana@acme.test"
WHY = {"reason": "Reviewed"}
BLOCK = WHY | {"action": "block"}
WEBHOOK = {"channel": "webhook", "name": "SIEM", "url": "https://siem.example.com/in"}
POLICY_FILE = b"- {id: new, title: New, kind: mcp_server, group: house, score: 5, condition: facts.elevated}"
# The page, the form's button, and what is typed. Several buttons are pressed in turn, each on the last one's answer.
ORGANISATION_FORMS = [
    ("new-policy", ("Preview", "Save"), policy("new-rule", "facts.elevated")),
    ("policies/{own_policy}/edit", ("Preview", "Save"), {"score": "3"}),
    ("policies/{own_policy}", "Delete", {}),
    ("imports/policies", ("Preview", "Import"), {"file": POLICY_FILE}),
    ("configurations/{configuration}/except/{policy}", "exception", WHY | {"scope": "all"}),
    ("tools/{allowed}", "End now", {}),
    ("tools/{tool}", "Block", BLOCK),
    ("tools/{tool}", "Withdraw", {}),
    ("tools/{allowed}", "Confirm the allow", WHY),
    ("origins/{reopened_origin}/review", "Confirm", WHY),
    ("decisions/new", "Block", BLOCK | {"identity": "pkg:npm/left-pad"}),
    ("decisions/bulk?tools={tool}", "Block", BLOCK),
    ("tools/{tool}/capabilities", "Save all corrections", {"classes-0": "admin"}),
    ("tools/{tool}/capabilities", "Propose classes", {"file": b'[{"name": "read_file"}]'}),
    ("tools/{tool}/capabilities", "Remove the list", {}),
    ("enforcement", "Switch it off", {}),
    ("enforcement", "Hold at observe", {}),
    ("blast-radii/{agent}", "Accept as the baseline", WHY),
    ("assessments/new", "Save", ASSESSMENT),
    ("assessments/{assessment}/revise", "Save a new revision", {}),
    ("assessments/{assessment}", "Archive", {}),
    ("guardrails/mcp_server", "Save for", {"mode": "observe"}),
    ("guardrails/mcp_server", "Approve all", {}),
    ("defaults", "Save the defaults", {"critical": "warn"}),
    ("access-requests/{request}", "Grant", {}),
    ("laptops/{laptop}", "Retire", {}),
    ("laptops/{laptop}", "Move to group", {"group": "Sales"}),
    ("laptops/{laptop}", "owner", {"email": ANA}),
    ("laptops/{laptop}/delete", "Delete for good", {}),
    ("enrolment", "Make", {}),
    ("enrolment", "Switch excerpts", {}),
    ("enrolment", "Switch fingerprints", {}),
    ("api-tokens", "Make the token", {}),
    ("api-tokens", "Revoke", {}),
    ("roster/import", "Preview", {"file": b"Host name,Email\nnew,new@acme.test"}),
    ("roster/imports/{upload}", "Import", {}),
    ("roster?state=group_waits", "Move", {}),
    ("roster", "Remove", {}),
    ("retirements/new?laptops={laptop}", "Retire", {}),
    ("retirements/rule?silent_days=60", "Save the rule", {}),
    ("groups", "Add the group", {"name": "Sales"}),
    ("groups/{group}/edit", "Rename", {"name": "Sales"}),
    ("groups/{empty_group}/edit", "Delete this group", {}),
    ("origins/{origin}", "Save the owner", {"owner_email": ANA}),
    ("policies/{policy}/ask", "Start", {}),
    ("origins/{failing_origin}/ask", "Start", {}),
    ("campaigns/ask", "Start", {}),
    ("campaigns/{campaign}", "Close", {}),
    ("campaigns/{campaign}", "Try the unsent emails again", {}),
    ("alert-destinations/new?channel=webhook", "Add", WEBHOOK),
    ("alert-destinations/{destination}", "Save", {"name": "Renamed"}),
    ("alert-destinations/{destination}", "Send a test", {}),
    ("alert-destinations/{destination}", "Delete", {}),
    ("alert-destinations/{webhook}", "secret", {}),
    ("alert-deliveries", "Send again", {}),
    ("members", "Make a link", {"email": "new@acme.test"}),
    ("members", "Save", {"role": "admin"}),
    ("members", "Remove", {}),
    ("members", "Revoke", {}),
    ("sign-in-rules", "Save", {"client_id": "another", "client_secret": "unused"}),
    ("sign-in-rules", "Require", {}),
    ("sign-in-rules", "Remove", {}),
    ("retention", "Save", {"history_days": 200}),
]
# They answer a POST, and change nothing.
NOT_FORMS = {"preview_decision", "account_inactive"}


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@contextmanager
def recording_writes():
    writes = []

    def record(execute, sql, *args):
        if re.match("INSERT|UPDATE|DELETE", str(sql)):
            writes.append(sql)
        return execute(sql, *args)

    with connection.execute_wrapper(record):
        yield writes


def seen(answer):
    return answer.status_code, answer.get("Location"), answer.content, answer.cookies.output()


def press_twice(browser, form):
    """The second press leaves before the first one's cookies have arrived, and a third after."""
    early = strict(browser)
    first = form.send(browser)
    assert first.status_code < 400, re.findall(r"(?:errorlist|notice error).*", first.text)
    with recording_writes() as writes:
        assert seen(form.send(early)) == seen(form.send(browser)) == seen(first)
    assert writes == []
    return first


def routes_that_take_a_form(signed_in):
    taking = set()
    for prefix, urls in (("/o/acme/", in_organisation), ("/", urlpatterns)):
        for url in urls:
            if isinstance(url, URLPattern) and getattr(url.callback, "view_class", None) is not RedirectView:
                with transaction.atomic():
                    browser = Client()
                    browser.cookies = strict(signed_in).cookies
                    answer = browser.post(prefix + re.sub("<.*?>", "1", str(url.pattern)))
                    transaction.set_rollback(True)
                if answer.status_code != 405:
                    taking.add(url.name)
    return taking


def furnish(acme):
    ids = fill(acme)
    acme.report("with-a-clone", shop())
    acme.report("with-a-pack", plugin())
    decide(acme, "allow", origin_id=(pack := acme.id_of("/origins", "ship@acme")))
    acme.report("with-a-pack", plugin("Mail it."))
    with acme.inside():
        Campaign.objects.update(emails_failed=1)
        RosterRow.objects.update(group_waits_since=timezone.now())
        Laptop.objects.update(group=None)
    return ids | {
        "failing_origin": set_owner(acme, SHOP, ANA),
        "reopened_origin": pack,
        "allowed": acme.tool("acme-1-allowed")["id"],
        "webhook": acme.call("POST", "/alert-destinations", WEBHOOK).json()["id"],
        "empty_group": acme.call("POST", "/groups", {"name": "Empty"}).json()["id"],
    }


def life_of_an_account(acme, twice):
    ana, changed = strict(), PASSWORD + ", changed"
    twice(ana, invitation_link(acme, ANA), "Accept the invitation", password=PASSWORD, again=PASSWORD)
    twice(ana, "/sign-in", "Sign in", login=ANA, password=PASSWORD)
    twice(ana, "/password", "Change password", oldpassword=PASSWORD, password1=changed, password2=changed)
    twice(ana, "/confirm", "Confirm", password=changed)
    page = ana.get("/two-factor/add")
    key = re.search(r'totp-key">(\w+)', page.text)[1]
    codes = re.findall(r"<li>(\d{8})</li>", twice(ana, page, "Switch it on", code=totp_code(key)).text)
    assert (len(codes), opens(ana, acme)) == (10, True)

    twice(ana, "/sign-out", "Sign out")
    assert not opens(ana, acme)
    twice(ana, "/sign-in", "Sign in", login=ANA, password=changed)
    twice(ana, "/sign-in/code", "Sign in", code=codes[0])
    twice(ana, "/confirm/code", "Confirm", code=codes[1])
    assert len(re.findall(r"<li>\d{8}</li>", twice(ana, "/two-factor/recovery-codes/new", "Make new").text)) == 10
    twice(ana, "/two-factor/remove", "Switch it off")
    assert opens(ana, acme)


@pytest.mark.sqlite_is_enough
def test_every_form_is_acted_on_once(acme, provider, subtests):  # noqa: F811
    ids, admin, pressed = furnish(acme), acme.browser("admin"), set()

    def twice(browser, page, button, **typed):
        form = form_on(browser.get(page) if isinstance(page, str) else page, button, **typed)
        pressed.add(resolve(urlsplit(form.action).path).url_name)
        return press_twice(browser, form)

    for page, buttons, typed in ORGANISATION_FORMS:
        with subtests.test(f"{page}: {buttons}"), transaction.atomic():
            browser = strict(admin)
            answer = browser.get("/o/acme/" + page.format(**ids))
            with recording_writes() as writes:
                for button in [buttons] if isinstance(buttons, str) else buttons:
                    answer = twice(browser, answer, button, **typed)
            assert any("tenants_submission" not in each for each in writes), "It was not acted on at all."
            transaction.set_rollback(True)

    life_of_an_account(acme, twice)
    with acme.inside():
        employee_page = employee_page_url(Laptop.objects.get(pk=ids["laptop"]), "")
    twice(strict(), employee_page, "Ask for access", **WHY)
    provider.connect(acme)
    twice(strict(), "/sso", "Continue", organisation="acme")

    assert routes_that_take_a_form(admin) - NOT_FORMS - pressed == set()


class TestMakingAToken:
    @pytest.fixture
    def browser(self, acme):
        return strict(acme.browser("admin"))

    @pytest.fixture
    def form(self, browser):
        return form_on(browser.get("/o/acme/api-tokens"), "Make the token", label="CI")

    def made(self):
        return Token.objects.filter(label="CI").count()

    def test_the_page_loaded_again_makes_another(self, browser, form):
        answer = press_twice(browser, form)
        form_on(answer, "Make the token", label="CI").send(browser)
        assert self.made() == 2

    def test_so_does_the_same_page_after_another_form(self, browser, form):
        for each in (form, form_on(browser.get("/o/acme/enforcement"), "Switch it off"), form):
            each.send(browser)
        assert self.made() == 2

    def test_a_refused_form_can_be_mended(self, browser, form):
        role, form.values["role"] = form.values["role"], "emperor"
        assert [form.send(browser).status_code for _ in range(2)] == [400, 400]
        form.values["role"] = role
        press_twice(browser, form)
        assert self.made() == 1

    def test_through_htmx(self, browser, form):
        headers = {"HX-Request": "true", "X-CSRFToken": form.values.pop("csrfmiddlewaretoken")[0]}
        assert seen(form.send(browser, headers=headers)) == seen(form.send(browser, headers=headers))
        assert self.made() == 1

    def test_a_preview_that_lands_between_the_presses_changes_nothing(self, browser, form):
        form.send(browser)
        form.values["previewed"] = "a digest"
        form.send(browser)
        assert self.made() == 1

    def test_a_press_that_cannot_wait_for_the_first_does_nothing(self, browser, form, monkeypatch):
        monkeypatch.setattr(double_submission, "_SECONDS_TO_WAIT", 0)
        during = []

        def press_again(**_):
            post_save.disconnect(press_again, Token)
            during.append(form.send(strict(browser)))

        post_save.connect(press_again, Token)
        first = form.send(browser)
        assert (during[0].status_code, "still being acted on" in during[0].text) == (409, True)
        assert (seen(form.send(browser)), self.made()) == (seen(first), 1)

    def test_nobody_else_gets_the_answer(self, acme, browser, form):
        form.send(browser)
        other = strict(acme.browser("viewer"))
        other.cookies["csrftoken"] = browser.cookies["csrftoken"].value
        assert form.send(other).status_code == 403

    def test_the_database_and_the_servers_key_do_not_open_the_answer(self, browser, form):
        secret = form.send(browser).context["secret"]
        (row,) = Submission.objects.values()
        assert secret not in repr(row)
        for key in ("key", row["digest"], row["browser"]):
            with pytest.raises(ValidationError):
                unseal(row["sealed_answer"], key)

    def test_it_is_soon_forgotten(self, browser, form):
        for count in (1, 2):
            form.send(browser)
            assert self.made() == count
            Submission.objects.update(expires_at=F("expires_at") - timedelta(minutes=2))
        sweep()
        assert not Submission.objects.exists()


def test_recovery_codes_are_shown_when_the_password_was_asked_for_in_between(acme, settings):
    password = member(acme, ANA)
    ana = strict(signed_in(ANA, password))
    form_on(ana.get("/confirm"), "Confirm", password=password).send(ana)
    page = ana.get("/two-factor/add")
    code = totp_code(re.search(r'totp-key">(\w+)', page.text)[1])
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    detour = form_on(page, "Switch it on", code=code).send(ana, follow=True)
    del settings.ACCOUNT_REAUTHENTICATION_TIMEOUT
    shown = press_twice(ana, form_on(detour, "Confirm", password=password))
    assert (len(re.findall(r"<li>\d{8}</li>", shown.text)), opens(ana, acme)) == (10, True)
