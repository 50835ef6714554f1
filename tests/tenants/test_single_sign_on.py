"""Single sign-on, against a provider on loopback."""

import hashlib
import time
from argparse import Namespace
from ipaddress import ip_network
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client
from msgspec.structs import replace

from console.commands import administration
from console.sign_in import claims, oidc
from tenants import outbound
from tenants.accounts import reset_password
from tenants.models import IdentityProvider, Membership
from tests.support.identity_provider import DISCOVERY, Answer, mock_provider
from tests.support.people import (
    PASSWORD,
    choose_password,
    invitation_link,
    member,
    member_path,
    opens,
    refusal,
    signed_in,
)

ANA = "ana@example.test"


class Provider:
    """The mock provider, as an admin and a browser use it."""

    def __init__(self, server):
        self.server, self.issuer, self.answers = server, server.issuer, server.answers

    def connect(self, company):
        terms = self.server.register(f"http://localhost/sso/{company.slug}/callback")
        assert company.call("PUT", "/sign-in-rules/provider", terms).status_code == 200
        return terms

    def way_back(self, browser, company, email, subject=None, **claims):
        self.server.users[subject or email] = {"email": email, **claims}
        url = browser.post("/sso", {"organisation": company.slug}, HTTP_HOST="localhost").context["url"]
        return self.server.authorise(url, subject or email)

    def sign_in(self, company, email, browser=None, **claims):
        browser = browser or Client()
        browser.last = browser.get(self.way_back(browser, company, email, **claims))
        return browser


@pytest.fixture
def provider(settings):
    settings.ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with mock_provider() as server:
        yield Provider(server)


def test_a_provider_opens_its_own_organisation_and_nothing_else(acme, rival, provider):
    provider.connect(acme), provider.connect(rival)
    password = member(rival, ANA, "admin")
    invitation_link(acme, ANA)
    browser = provider.sign_in(acme, ANA)
    assert browser.get("/").url == "/o/acme/"
    page = browser.get("/o/acme/decisions").text
    assert (ANA in page, "rival" in page) == (True, False)
    for path in ("/o/rival/", "/password", "/confirm", "/two-factor", "/two-factor/add", "/two-factor/recovery-codes"):
        assert urlsplit(browser.get(path).url).path == "/sign-in"

    answer_for_acme = provider.way_back(browser, acme, ANA)
    assert browser.get(answer_for_acme.replace("/acme/", "/rival/")).status_code == 403
    assert Client().get(answer_for_acme).status_code == 403
    assert [browser.get(answer_for_acme).status_code for _ in range(2)] == [302, 403]
    assert not opens(browser, rival)

    with_password = signed_in(ANA, password)
    assert with_password.get("/o/acme/").url == "/sso?next=/o/acme/"
    provider.sign_in(rival, ANA, browser)
    assert [opens(browser, company) for company in (acme, rival)] == [True, True]
    acme.call("DELETE", member_path(acme, ANA))
    assert [opens(browser, company) for company in (acme, rival)] == [False, True]
    browser.post("/sign-out")
    assert not opens(browser, rival)


def test_a_password_from_a_link_does_not_open_what_was_joined_through_a_provider(acme, rival, provider, subtests):
    provider.connect(rival)
    for email, steps in {ANA: "link provider", "bo@example.test": "provider link"}.items():
        with subtests.test(steps):
            for step in steps.split():
                if step == "link":
                    choose_password(invitation_link(acme, email))
                else:
                    invitation_link(rival, email)
                    assert opens(provider.sign_in(rival, email), rival)
            browser = signed_in(email, PASSWORD)
            assert browser.get("/o/rival/").status_code == 404
            assert "rival" not in browser.get("/o/acme/decisions").text


def test_whom_a_provider_may_name(acme, provider, monkeypatch):
    provider.connect(acme)
    member(acme, "kim@example.test")
    assert "not a member" in provider.sign_in(acme, ANA).last.text
    assert "not verified" in provider.sign_in(acme, "kim@example.test", email_verified=False).last.text
    assert "no usable email" in provider.sign_in(acme, "\N{KELVIN SIGN}im@example.test", subject="2").last.text
    assert opens(provider.sign_in(acme, "Kim@Example.test", subject="1"), acme)
    assert "someone else" in provider.sign_in(acme, "kim@example.test", subject="2").last.text
    renamed = provider.sign_in(acme, "renamed@example.test", subject="1")
    assert opens(renamed, acme)
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert not opens(renamed, acme)


@pytest.fixture
def thin_tokens(monkeypatch):
    """As Okta's are: the ID token has the address, and only the userinfo endpoint says whether it is verified."""
    verify = oidc._id_token_claims
    monkeypatch.setattr(oidc, "_id_token_claims", lambda *args: replace(verify(*args), email_verified=None))


def test_an_address_that_only_the_user_information_doubts_needs_the_admins_trust(acme, provider, thin_tokens):
    terms = provider.connect(acme)
    member(acme, ANA), member(acme, "bo@example.test")
    assert opens(provider.sign_in(acme, "bo@example.test", email_verified=True), acme)
    assert "not verified" in provider.sign_in(acme, ANA, email_verified=False).last.text

    form = terms | {"client_secret": "", "trusts_unverified_email": "on"}
    assert acme.browser("admin").post("/o/acme/sign-in-rules", form).status_code == 302
    logged = acme.rows("/audit-events?action=provider.set")[0]["details"]
    assert [logged[when]["trusts_unverified_email"] for when in ("before", "after")] == [False, True]
    assert " checked" in acme.page("sign-in-rules")
    assert opens(provider.sign_in(acme, ANA, email_verified=False), acme)

    def trusts_after(changes):
        return acme.call("PUT", "/sign-in-rules/provider", terms | changes).json()["trusts_unverified_email"]

    assert [trusts_after({}), trusts_after({"client_id": "another"})] == [True, False]


def test_a_member_whom_the_first_release_linked_needs_no_verified_address(acme, provider, thin_tokens):
    terms = provider.connect(acme)
    member(acme, ANA), member(acme, "bo@example.test")
    stored = hashlib.sha256(f"{terms['issuer']}\n{terms['client_id']}\nana".encode()).hexdigest()
    Membership.objects.filter(user__email=ANA).update(sso_subject=stored)
    assert opens(provider.sign_in(acme, ANA, subject="ana", email_verified=False), acme)

    provider.answers["/userinfo"] = Answer(503)
    assert opens(provider.sign_in(acme, ANA, subject="ana"), acme)
    assert "answered 503" in provider.sign_in(acme, "bo@example.test").last.text


def test_user_information_about_another_address_verifies_nothing(acme, provider, monkeypatch):
    provider.connect(acme)
    member(acme, ANA)
    verify = oidc._id_token_claims
    monkeypatch.setattr(oidc, "_id_token_claims", lambda *args: replace(verify(*args), email=ANA, email_verified=None))
    assert "another address" in provider.sign_in(acme, "bo@example.test", email_verified=True).last.text


@pytest.mark.parametrize(
    ("setting", "host", "evidence", "reason"),
    [
        ("ENTRA_HOSTS", ["127.0.0.1"], {"xms_edov": True}, "xms_edov"),
        ("GOOGLE_HOST", "127.0.0.1", {"hd": "example.test", "email_verified": True}, "Google Workspace"),
    ],
)
def test_entra_and_google_link_only_with_their_own_claim(acme, provider, monkeypatch, setting, host, evidence, reason):
    monkeypatch.setattr(claims, setting, host)
    provider.connect(acme)
    member(acme, ANA)
    assert reason in provider.sign_in(acme, ANA, email_verified=True).last.text
    assert opens(provider.sign_in(acme, ANA, **evidence), acme)
    assert opens(provider.sign_in(acme, ANA), acme)


ENTRA, GOOGLE = "https://login.microsoftonline.com/0a1b/v2.0", "https://accounts.google.com"


@pytest.mark.parametrize(
    ("issuer", "sent", "links", "links_if_trusted"),
    [
        ("https://corp.okta.com", {}, True, True),
        ("https://corp.okta.com", {"email_verified": "true"}, True, True),
        ("https://corp.okta.com", {"email_verified": "false"}, False, True),
        (ENTRA, {"xms_edov": True}, True, True),
        (ENTRA, {"xms_edov": "1"}, True, True),
        (ENTRA, {"xms_edov": False}, False, True),
        (ENTRA, {}, False, True),
        ("https://LOGIN.microsoftonline.us/0a1b/v2.0", {}, False, True),
        ("https://0a1b.ciamlogin.com/0a1b/v2.0", {}, False, True),
        ("https://sts.windows.net/0a1b/", {}, False, True),
        (GOOGLE, {"email_verified": True, "hd": "example.test"}, True, True),
        (GOOGLE, {"email_verified": True, "email": "Ana@GMail.com"}, True, True),
        (GOOGLE, {"email_verified": True, "email": "ana@notgmail.com"}, False, False),
        (GOOGLE, {"email_verified": False, "hd": "example.test"}, False, False),
    ],
)
def test_which_claims_show_an_address_to_be_the_persons(issuer, sent, links, links_if_trusted):
    person = claims.Claims("1", **{"email": ANA} | sent)
    providers = [
        IdentityProvider(organisation_id=1, issuer=issuer, trusts_unverified_email=each) for each in (False, True)
    ]
    assert [not claims.doubt_about_email(each, person) for each in providers] == [links, links_if_trusted]


def test_requiring_it_cannot_lock_the_organisation_out(acme, provider, monkeypatch):
    terms = provider.connect(acme)
    link = invitation_link(acme, "bo@example.test")
    invitation_link(acme, ANA, "admin")
    assert "must first sign in" in refusal(acme.call("PATCH", "/sign-in-rules", {"requires_sso": True}))
    ana = provider.sign_in(acme, ANA)
    assert "No admin could sign in" in refusal(acme.call("DELETE", "/sign-in-rules/provider"))

    with_password = acme.browser("analyst")
    ana.post("/o/acme/sign-in-rules/requirements", {"requires_sso": "on", "requires_totp": "on"})
    assert [opens(browser, acme) for browser in (ana, with_password)] == [True, False]
    assert choose_password(link).status_code == 400
    assert "Stop requiring" in refusal(acme.call("PUT", "/sign-in-rules/provider", terms | {"client_id": "other"}))

    acme.call("PATCH", "/sign-in-rules", {"requires_totp": False})
    monkeypatch.setattr(administration, "migrate_if_empty", lambda: None)  # it would end the test's transaction
    administration.allow_passwords(Namespace(slug="acme"))
    assert opens(signed_in(ANA, reset_password(ANA, actor="test")), acme)
    assert acme.call("DELETE", "/sign-in-rules/provider").status_code == 204
    assert not opens(ana, acme)


def test_setting_up_keeps_the_secret_and_names_each_fault(acme, provider, settings, caplog):
    def put(**changes):
        return acme.call("PUT", "/sign-in-rules/provider", terms | changes)

    def start():
        return Client().post("/sso", {"organisation": "ACME"}).text

    terms = provider.connect(acme)
    secret = terms.pop("client_secret")
    invitation_link(acme, ANA)
    assert put().status_code == 200
    assert opens(provider.sign_in(acme, ANA), acme)
    assert "needs its secret" in refusal(put(issuer=f"{provider.issuer}/other"))
    for issuer in ("http://login.example.test", "javascript:alert(1)", "https://me@example.test", "https://[", "x"):
        assert "https://" in refusal(put(issuer=issuer, client_secret=secret))
    refused_form = acme.browser("admin").post("/o/acme/sign-in-rules", {"client_secret": secret})
    with acme.inside():
        stored = list(IdentityProvider.objects.values())
    shown = [acme.get("/sign-in-rules"), acme.get("/audit-events"), acme.page("sign-in-rules"), refused_form.text]
    assert secret not in repr([stored, shown, caplog.text])

    put(client_secret="mistyped")
    assert "Check the client id and secret" in provider.sign_in(acme, ANA).last.text
    put(issuer=f"{provider.issuer}/other", client_secret=secret)
    assert "answered 404" in start()
    settings.ALLOWED_NETWORKS = []
    assert "FLEETLENS_ALLOWED_NETWORKS" in start()


def test_an_id_token_must_be_this_providers_for_this_sign_in(acme, provider, subtests):
    """The provider's real answers, but for a token of our own making."""
    client_id = provider.connect(acme)["client_id"]
    member(acme, ANA)
    key, other_key = provider.server.key, rsa.generate_private_key(65537, 2048)

    def status_with(changes, signer=key, algorithm="RS256", header=None, beside=None):
        browser, now = Client(), int(time.time())
        asked = parse_qs(urlsplit(browser.post("/sso", {"organisation": "acme"}).context["url"]).query)
        usual = {"iss": provider.issuer, "aud": client_id, "sub": "1", "email": ANA, "iat": now, "exp": now + 60}
        claims = usual | {"nonce": asked["nonce"][0], "email_verified": True} | changes
        tokens = {"id_token": jwt.encode(claims, signer, algorithm, header), "access_token": "access"}
        provider.answers["/token"] = Answer(200, tokens | (beside or {}))
        return browser.get("/sso/acme/callback", {"state": asked["state"][0], "code": "code"}).status_code

    for changes in (
        {"iss": "https://other.test"},
        {"aud": "x"},
        {"azp": "x"},
        {"azp": ""},
        {"azp": "x", "aud": [client_id, "x"]},
        {"nonce": "x"},
        {"exp": 1},
        {"email": 5},
    ):
        with subtests.test(str(changes)):
            assert status_with(changes) == 403
    for signer, algorithm in ((other_key, "RS256"), (None, "none"), ("x" * 32, "HS256")):
        with subtests.test(algorithm):
            assert status_with({}, signer, algorithm) == 403
    for changes in ({}, {"amr": "pwd"}, {"auth_time": "1700000000"}, {"aud": [client_id, "an-api"]}):
        with subtests.test(str(changes)):
            assert status_with(changes) == 302
    assert status_with({"groups": ["g" * 36] * 4000}, header={"x5c": ["A" * 1500]}) == 302
    assert status_with({}, beside={"error": None, "expires_in": "3600.0"}) == 302

    ours, another = (jwt.algorithms.RSAAlgorithm.to_jwk(each.public_key(), as_dict=True) for each in (key, other_key))
    for keys, header, status in (
        ([another | {"use": "enc"}, ours], None, 302),
        ([{"kty": "EC", "kid": "b", "crv": "BP-256"}, ours | {"kid": "a", "x5c": None}], {"kid": "a"}, 302),
        ([another | {"kid": "a"}, ours | {"kid": "b"}], {"kid": "a"}, 403),
    ):
        provider.answers["/jwks"] = Answer(200, {"keys": keys})
        assert status_with({}, header=header) == status


def test_every_request_passes_the_outbound_guard(acme, provider, thin_tokens, monkeypatch):
    guarded, send = [], outbound._GuardedAdapter.send

    def noting(adapter, request, **options):
        guarded.append(request.path_url)
        return send(adapter, request, **options)

    monkeypatch.setattr(outbound._GuardedAdapter, "send", noting)
    provider.connect(acme)
    member(acme, ANA)
    assert opens(provider.sign_in(acme, ANA), acme)
    assert guarded == [DISCOVERY, DISCOVERY, "/token", "/jwks", "/userinfo"]


def test_the_secret_goes_in_the_form_if_the_provider_takes_it_only_there(acme, provider):
    provider.server.configuration["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    provider.connect(acme)
    member(acme, ANA)
    assert opens(provider.sign_in(acme, ANA), acme)


def test_an_issuer_may_differ_by_its_last_slash(acme, provider):
    terms = provider.connect(acme)
    acme.call("PUT", "/sign-in-rules/provider", terms | {"issuer": f"{provider.issuer}/"})
    member(acme, ANA)
    assert opens(provider.sign_in(acme, ANA), acme)


def test_a_configuration_that_does_not_fit_is_refused_with_the_cause(acme, provider, subtests):
    provider.connect(acme)
    usual = provider.server.configuration
    for answer, cause in (
        (Answer(200, usual | {"issuer": "https://other.test"}), "https://other.test"),
        (Answer(200, usual | {"authorization_endpoint": "javascript:alert(1)"}), "not https://"),
        (Answer(200, usual | {"token_endpoint": 5}), "not https://"),
        (Answer(200, {"issuer": provider.issuer}), "not OpenID Connect"),
        (Answer(200, b"<html>"), "not OpenID Connect"),
        (Answer(200, []), "not OpenID Connect"),
        (Answer(302, location=f"{provider.issuer}/jwks"), "answered 302"),
    ):
        with subtests.test(str(answer)):
            provider.answers[DISCOVERY] = answer
            assert cause in Client().post("/sso", {"organisation": "acme"}).text


@pytest.mark.parametrize("path", ["/token", "/jwks", "/userinfo"])
def test_an_answer_of_another_shape_signs_nobody_in(acme, provider, thin_tokens, subtests, path):
    provider.connect(acme)
    member(acme, ANA)
    for body in (b"<html>", [], {}, {"keys": [{}], "id_token": 5, "access_token": "x", "sub": "another"}):
        with subtests.test(str(body)):
            provider.answers[path] = Answer(200, body)
            assert provider.sign_in(acme, ANA, email_verified=True).last.status_code == 403
