from datetime import timedelta

import pytest
from django.utils import timezone

from tenants.models import Token
from tests.support.company import call
from tests.support.homes import ASKS_FIRST


def enrol(token, name="one"):
    return call("POST", "/enrol", token, {"name": name})


def refusal(answer):
    return answer.status_code, answer.json()["error"]["message"]


def test_a_secret_is_shown_once_and_stored_nowhere(acme):
    secret = acme.call("POST", "/tokens", {"kind": "api", "label": "SIEM"}).json()["token"]
    assert secret.startswith("fl_api_")
    assert call("GET", "/risk", secret).status_code == 200
    assert secret[14:] not in repr([list(Token.objects.values()), acme.get("/tokens"), acme.get("/audit-events")])


def test_an_api_token_is_a_viewers_unless_told_otherwise(acme):
    assert acme.call("POST", "/tokens", {"kind": "api"}).json()["role"] == "viewer"


def test_last_use_is_written_once_a_minute_and_never_for_laptops(acme):
    def last_uses():
        return list(Token.objects.exclude(last_used_at=None).values_list("kind", "last_used_at"))

    secret = acme.new_token()
    acme.send("one", acme.scan({}))
    assert last_uses() == []
    for seconds_ago, is_written in ((5, False), (61, True)):
        earlier = timezone.now() - timedelta(seconds=seconds_ago)
        Token.objects.filter(kind="api").update(last_used_at=earlier)
        call("GET", "/risk", secret)
        assert (last_uses() != [("api", earlier)]) == is_written
    assert [row["kind"] for row in acme.rows("/tokens") if row["last_used_at"]] == ["api", "api"]


def test_revoking_an_enrolment_token_stops_new_laptops_only(acme):
    issued = acme.call("POST", "/tokens", {"kind": "enrol"}).json()
    own_token = enrol(issued["token"]).json()["token"]
    assert acme.call("DELETE", f"/tokens/{issued['id']}").status_code == 204
    assert refusal(enrol(issued["token"])) == (401, "This token has been revoked.")
    assert call("POST", "/reports", own_token, acme.scan({})).status_code == 200


def test_an_expired_token_says_so(acme):
    secret = acme.new_token("enrol", expires_at=timezone.now() + timedelta(days=1))
    assert enrol(secret).status_code == 201
    Token.objects.filter(kind="enrol").update(expires_at="2020-02-03T04:05Z")
    assert refusal(enrol(secret)) == (401, "This token expired on 2020-02-03 at 04:05 UTC.")


def test_the_limit_counts_laptops_not_attempts(acme):
    secret = acme.new_token("enrol", laptop_limit=2)
    assert [enrol(secret, name).status_code for name in ("", "one", "two")] == [400, 201, 201]
    assert refusal(enrol(secret)) == (401, "This enrolment token has reached its limit of laptops (2).")
    assert acme.names("/laptops") == ["one", "two"]


def test_a_laptop_cannot_take_anothers_place_by_its_name(acme):
    acme.report("one", ASKS_FIRST)
    call("POST", "/reports", enrol(acme.token("enrol"), "one").json()["token"], acme.scan({}))
    acme.settle()
    assert [(row["name"], row["score"]) for row in acme.rows("/laptops")] == [("one", 5.0), ("one", None)]


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"kind": "laptop"}, "kind"),
        ({"kind": "enrol", "role": "admin"}, "role"),
        ({"kind": "api", "laptop_limit": 3}, "laptop_limit"),
        ({"kind": "enrol", "laptop_limit": 0}, "laptop_limit"),
        ({"kind": "api", "expires_at": "2020-01-01T00:00Z"}, "expires_at"),
    ],
)
def test_terms_that_make_no_sense_are_refused(acme, terms, field):
    answer = acme.call("POST", "/tokens", terms)
    assert (answer.status_code, list(answer.json()["error"]["fields"])) == (400, [field])
