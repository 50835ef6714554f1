import re
from socket import socket

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tenants import audit, invitations
from tenants.accounts import reset_password
from tenants.models import Invitation
from tenants.tokens import issue_token
from tests.support.company import call
from tests.support.people import (
    PASSWORD,
    choose_password,
    invitation_link,
    member,
    member_path,
    opens,
    refusal,
    set_up_totp,
    signed_in,
)

ANA = "ana@example.test"


def test_an_invitation_works_once_and_only_while_it_stands(acme, rival, monkeypatch):
    replaced, link = invitation_link(acme, ANA), invitation_link(acme, "Ana@Example.test", "analyst")
    revoked, expired = invitation_link(acme, "bo@example.test"), invitation_link(acme, "cy@example.test")
    path = f"/invitations/{acme.rows('/invitations')[1]['id']}"
    assert [company.call("DELETE", path).status_code for company in (rival, acme)] == [404, 204]
    Invitation.objects.filter(email="cy@example.test").update(expires_at=timezone.now())
    assert [choose_password(each).status_code for each in (replaced, revoked, expired)] == [404] * 3
    assert "too short" in choose_password(link, "short").text
    assert "differ" in Client().post(link, {"password": PASSWORD, "again": "other"}).text

    assert [choose_password(link).status_code for _ in range(2)] == [302, 404]
    assert opens(signed_in(ANA, PASSWORD), acme)
    assert [(row["email"], row["role"], row["has_totp"], row["has_sso"]) for row in acme.rows("/members")] == [
        (ANA, "analyst", False, False)
    ]
    assert link.rpartition("/")[2] not in repr([list(Invitation.objects.values()), acme.get("/audit-events")])
    assert "already a member" in refusal(acme.call("POST", "/invitations", {"email": ANA, "role": "admin"}))
    monkeypatch.setattr(invitations, "MOST_A_DAY", 4)
    assert "24 hours" in refusal(acme.call("POST", "/invitations", {"email": "di@example.test", "role": "admin"}))


def test_an_emailed_link_is_shown_to_nobody(acme, rival, settings, mailoutbox, django_capture_on_commit_callbacks):
    settings.EMAIL_URL = "smtp://127.0.0.1"
    with django_capture_on_commit_callbacks(execute=True):
        assert invitation_link(acme, ANA) is None
    (mail,) = mailoutbox
    assert mail.to == [ANA]
    choose_password(re.search(r"http\S+", mail.body)[0])
    assert member(rival, ANA) is None
    assert opens(signed_in(ANA, PASSWORD), rival)

    with socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = not_listening.getsockname()
        with django_capture_on_commit_callbacks(execute=True):
            acme.browser("admin").post("/o/acme/members", {"email": "bo@example.test", "role": "viewer"})
    assert "Email failed" in acme.page("members")


def test_a_link_gives_no_hold_on_an_account_that_another_organisation_has_or_adds(acme, rival, subtests):
    with subtests.test("it has the account already"):
        password, link = member(rival, ANA), invitation_link(acme, ANA)
        assert choose_password(link, browser=acme.browser("admin")).url.startswith("/sign-in")
        assert not opens(signed_in(ANA, PASSWORD), rival)
        ana = signed_in(ANA, password)
        ana.post(link)
        assert [opens(ana, company) for company in (acme, rival)] == [True, True]
        assert 'href="/o/rival/"' in ana.get("/o/acme/decisions").text

    with subtests.test("the operator adds it later"):
        choose_password(invitation_link(acme, "bo@example.test"))
        early = signed_in("bo@example.test", PASSWORD)
        set_up_totp(early, PASSWORD)
        password = member(rival, "bo@example.test")
        assert not opens(early, rival)
        assert not opens(signed_in("bo@example.test", PASSWORD), rival)
        assert opens(signed_in("bo@example.test", password), rival)

    with subtests.test("it invites them later"):
        choose_password(invitation_link(acme, "cy@example.test"))
        early, cy = (signed_in("cy@example.test", PASSWORD) for _ in range(2))
        link = invitation_link(rival, "cy@example.test")
        assert choose_password(link, "the second admin's choice").url.startswith("/sign-in")
        assert "other than the present" in choose_password(link, browser=cy).text
        choose_password(link, "known to the owner alone", cy)
        assert not opens(early, rival)
        (logged,) = acme.rows("/audit-events?action=member.password_changed")
        assert logged["subject"] == "cy@example.test"
        cy = signed_in("cy@example.test", "known to the owner alone")
        assert [opens(cy, company) for company in (acme, rival)] == [True, True]
        assert opens(signed_in("cy@example.test", reset_password("cy@example.test", actor="test")), rival)


def test_demotion_and_removal_take_what_the_member_made(acme, rival):
    ana = signed_in(ANA, member(acme, ANA, "admin"))
    path = member_path(acme, ANA)
    assert "last admin" in refusal(acme.call("DELETE", path))
    assert "last admin" in refusal(acme.call("PATCH", path, {"role": "viewer"}))
    assert "last admin" in ana.post(f"/o/acme{path}/remove", follow=True).text
    assert rival.call("DELETE", path).status_code == 404

    with acme.inside():
        admin, viewer = (issue_token("api", role=role, actor=ANA).secret for role in ("admin", "viewer"))
        enrolment = issue_token("enrol", actor=ANA).secret
    child = call("POST", "/tokens", admin, {"kind": "api", "role": "admin"}).json()["token"]
    link = call("POST", "/invitations", child, {"email": "alias@example.test", "role": "admin"}).json()["link"]

    acme.browser("admin").post(f"/o/acme{path}/role", {"role": "analyst"})
    assert [call("GET", "/risk", token).status_code for token in (admin, child, viewer)] == [401, 401, 200]
    assert Client().get(link).status_code == 404
    assert opens(ana, acme)
    assert acme.call("DELETE", path).status_code == 204
    assert not opens(ana, acme)
    assert call("GET", "/risk", viewer).status_code == 401
    assert call("POST", "/enrol", enrolment, {"name": "one"}).status_code == 201


def test_the_audit_log_is_searched_and_shows_what_changed(acme):
    with acme.inside():
        before, after = {"title": "Zoë's <b>", "score": 1}, {"title": 'The "new"', "score": 1}
        audit.record(ANA, "thing.changed", "A thing", before=before, after=after)
    today = timezone.now().date()
    for query in ("q=Zoë", 'q=the "NEW"', f"actor={ANA}&since={today}&until=9999-12-31", "action=thing.changed"):
        assert [row["details"] for row in acme.rows(f"/audit-events?{query}")] == [{"before": before, "after": after}]
    assert acme.rows("/audit-events?until=0001-01-01") == []
    assert acme.call("GET", "/audit-events?q=%00").status_code == 400
    page = acme.page("audit-log?q=thing")
    assert re.findall("<(?:dt|del|ins)>(.*?)</", page) == ["title", "Zoë&#x27;s &lt;b&gt;", "The &quot;new&quot;"]


def test_odd_input_is_refused_or_ignored(acme):
    admin, huge = acme.browser("admin"), 10**30
    answers = [
        acme.call("PATCH", f"/members/{huge}", {"role": "viewer"}),
        acme.call("DELETE", f"/invitations/{huge}"),
        acme.call("PATCH", member_path(acme, "admin@"), {"role": "owner"}),
        acme.call("POST", "/invitations", {"email": "a\0@example.test", "role": "viewer"}),
        acme.call("PUT", "/sign-in-rules/provider", {"issuer": "\ud800", "client_id": "\0", "client_secret": "x"}),
        admin.post("/o/acme/members", {"email": "admin@acme.test", "role": "viewer"}),
        Client().post("/sso", {"organisation": "a\0", "next": "/o/\0"}),
        Client().get("/sso/acme/callback?state=%00&code=%ff"),
    ]
    assert [answer.status_code for answer in answers] == [404, 404, 400, 400, 400, 400, 400, 403]


def test_the_lists_cost_no_more_queries_as_they_grow(acme):
    def queries():
        with CaptureQueriesContext(connection) as made:
            acme.page("members"), acme.page("audit-log"), acme.get("/members"), acme.get("/invitations")
        return len(made)

    invitation_link(acme, ANA), acme.browser("admin")
    few = queries()
    for number in range(3):
        member(acme, f"member{number}@example.test"), invitation_link(acme, f"invited{number}@example.test")
    assert queries() == few
