from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.test import Client
from django.utils import timezone

from tenants.accounts import reset_second_factor
from tests.support.people import member, opens, set_up_totp, signed_in, totp_code

ANA = "ana@example.test"


def test_a_required_second_factor_from_setting_up_to_losing_it(acme, rival):
    password = member(acme, ANA)
    member(rival, ANA)
    ana, elsewhere = signed_in(ANA, password), signed_in(ANA, password)
    assert acme.call("PATCH", "/sign-in-rules", {"requires_totp": True}).json()["requires_totp"]
    assert "acme requires it" in ana.get("/o/acme/", follow=True).text
    assert opens(ana, rival)
    assert ana.get("/two-factor/add").url.startswith("/confirm")

    key, recovery_codes = set_up_totp(ana, password)
    assert len(recovery_codes) == 10
    assert recovery_codes[0] not in ana.get("/two-factor/recovery-codes").text
    assert key not in repr(list(Authenticator.objects.values()))
    assert [opens(browser, acme) for browser in (ana, elsewhere)] == [True, False]
    assert acme.rows("/members")[0]["has_totp"] is True

    def gets_in_with(form):
        browser = signed_in(ANA, password)
        browser.post("/sign-in/code", form)
        return opens(browser, rival)

    code = totp_code(key)
    assert not gets_in_with({})
    assert [gets_in_with({"code": each}) for each in (code, code)] == [True, False]
    assert [gets_in_with({"code": recovery_codes[0]}) for _ in range(2)] == [True, False]
    ana.post("/two-factor/recovery-codes/new")
    assert not gets_in_with({"code": recovery_codes[1]})

    reset_second_factor(ANA, actor="test")
    assert not opens(ana, rival)
    ana = signed_in(ANA, password)
    assert [opens(ana, company) for company in (acme, rival)] == [False, True]
    set_up_totp(ana, password)
    ana.post("/two-factor/remove")
    assert not opens(ana, acme)
    logged = [row["action"].removeprefix("member.") for row in rival.rows("/audit-events?q=totp")]
    assert logged == ["totp_removed", "totp_added", "totp_reset", "totp_added"]


def test_guessing_is_limited_for_the_account_wherever_it_comes_from(acme):
    password = member(acme, ANA)
    key, _ = set_up_totp(signed_in(ANA, password), password)

    def attempt(number, path, form, browser=None):
        origin = {"REMOTE_ADDR": f"127.0.1.{number}", "HTTP_HOST": f"localhost:{8000 + number}"}
        return (browser or Client()).post(path, form, **origin).text

    for number in range(5):
        assert "Incorrect code" in attempt(number, "/sign-in/code", {"code": "guess"}, signed_in(ANA, password))
    assert "Too many failed" in attempt(5, "/sign-in/code", {"code": totp_code(key)}, signed_in(ANA, password))
    for number in range(5):
        assert "not correct" in attempt(number, "/sign-in", {"login": ANA, "password": "guess"})
    assert "Too many failed" in attempt(5, "/sign-in", {"login": ANA, "password": password})


def test_using_a_session_does_not_prolong_it(acme, monkeypatch):
    password, start = member(acme, ANA), timezone.now()
    with_password = signed_in(ANA, password)
    _, recovery_codes = set_up_totp(with_password, password)
    with_code = signed_in(ANA, password)
    with_code.post("/sign-in/code", {"code": recovery_codes[0]})
    for hours in (11, 13):
        monkeypatch.setattr(timezone, "now", lambda hours=hours: start + timedelta(hours=hours))
        for browser in (with_password, with_code):
            assert opens(browser, acme) == (hours < 12)
            browser.post("/confirm", {"password": password})
