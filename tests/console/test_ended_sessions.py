"""A form that is sent after its session has ended."""

import pytest
from django.contrib.sessions.models import Session
from django.core.cache import cache

from tests.support.forms import form_on, strict
from tests.support.people import member, set_up_totp, signed_in

ANA = "ana@acme.test"
NOT_SAVED = "Nothing was saved, because your session had ended"


@pytest.fixture
def password(acme):
    cache.clear()
    return member(acme, ANA, "admin")


def sign_in_from(page, browser, password):
    assert "nothing was saved" in page.text
    return form_on(page, "Sign in", login=ANA, password=password).send(browser, follow=True)


@pytest.mark.parametrize(
    ("page", "button", "referrer", "lands_on"),
    [
        ("/o/acme/enrolment", "Switch", "http://testserver/o/acme/enrolment", "/o/acme/enrolment"),
        ("/o/acme/enrolment", "Switch", "", "/o/acme/"),
        ("/o/acme/enrolment", "Switch", "http://testserver//elsewhere.test/", "/o/acme/"),
        ("/o/acme/api-tokens", "Make the token", "", "/o/acme/api-tokens"),
        ("/password", "Change password", "", "/password"),
    ],
)
def test_signing_in_leads_back_and_says_that_nothing_was_saved(acme, password, page, button, referrer, lands_on):
    browser = strict(signed_in(ANA, password))
    form, before = form_on(browser.get(page), button), acme.rows("/audit-events")
    Session.objects.all().delete()
    landed = sign_in_from(form.send(browser, follow=True, headers={"Referer": referrer}), browser, password)
    assert (landed.status_code, landed.request["PATH_INFO"], NOT_SAVED in landed.text) == (200, lands_on, True)
    assert "Back button may bring back what you entered" in landed.text
    assert [each["action"] for each in acme.rows("/audit-events")[: -len(before)]] == ["member.signed_in"]
    assert NOT_SAVED not in browser.get(lands_on).text


def test_the_message_waits_for_the_second_factor(acme, client, password):
    _, codes = set_up_totp(signed_in(ANA, password), password)
    asked = sign_in_from(client.post("/o/acme/groups", follow=True), client, password)
    landed = form_on(asked, "Sign in", code=codes[0]).send(client, follow=True)
    assert (landed.request["PATH_INFO"], NOT_SAVED in landed.text) == ("/o/acme/groups", True)


def test_a_fragment_sends_its_whole_page_to_sign_in(acme, client):
    headers = {"HX-Request": "true", "Referer": "http://testserver/o/acme/tools/1"}
    assert client.post("/o/acme/decisions/preview", headers=headers)["HX-Redirect"] == "/sign-in?next=/o/acme/tools/1"


def test_an_address_that_only_takes_a_form_offers_a_way_on(acme):
    answer = acme.browser("admin").get("/o/acme/excerpts")
    assert (answer.status_code, answer["Allow"], "Go to the overview" in answer.text) == (405, "POST", True)
