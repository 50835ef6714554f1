import json
import threading
from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from alerts.deliveries import claim_due, delete_deliveries_before, record_outcome
from alerts.models import Delivery, Destination
from alerts.tasks import sweep
from tests.alerts.receivers import add, growth, happen, http_receiver, risk, wait
from tests.support.mail import mail_server
from tests.support.network import company_authority

ODD_NAME = "<!channel> <https://odd.test|Click> & \u202e\r\nBcc: odd@odd.test"


def try_out(company, destination):
    queued = company.call("POST", f"/alert-destinations/{destination['id']}/test")
    assert (queued.status_code, queued.json()["state"]) == (202, "pending")
    sweep()
    return company.rows("/alert-deliveries")[0]


def test_a_webhook_verifies_with_the_standard_library_until_its_secret_is_replaced(acme, receiver):
    hook = add(acme, receiver.url)
    happen(acme, risk(name="nötes"))
    wait(acme, minutes=1)
    (request,) = receiver.received
    message = Webhook(hook["secret"]).verify(request.body, request.headers)
    (alert,) = message["data"]["alerts"]
    assert (message["type"], message["data"]["url"]) == ("tool.risk_raised", None)
    assert alert["title"] == "High 7.3: nötes"
    assert alert["text"] == "It was on 12 laptops when this happened. Before, it was Medium 5.0."
    assert alert["event"]["position"] == acme.rows("/events")[-1]["position"]

    secret = acme.call("POST", f"/alert-destinations/{hook['id']}/secret").json()["secret"]
    assert try_out(acme, hook)["state"] == "delivered"
    request = receiver.received[-1]
    assert Webhook(secret).verify(request.body, request.headers)["type"] == "test"
    with pytest.raises(WebhookVerificationError):
        Webhook(hook["secret"]).verify(request.body, request.headers)


def test_in_slack_a_laptops_text_cannot_ping_or_link_and_fits(acme, receiver, settings):
    settings.PUBLIC_URL = "https://fleetlens.test"
    slack = add(acme, receiver.url, "slack")
    happen(acme, risk(name=ODD_NAME))
    wait(acme, minutes=1)
    happen(acme, *(growth(each, f"{each}{'&' * 5000}") for each in range(30)))
    wait(acme, minutes=1)

    single, digest = (each.json for each in receiver.received)
    section, link = single["blocks"]
    assert section["text"]["type"] == "plain_text"
    for text in (section["text"]["text"], single["text"]):
        assert "&lt;!channel&gt; &lt;https[:]//odd.test|Click&gt; &amp; \\u202e Bcc" in text
    assert link["elements"][0]["text"] == "<https://fleetlens.test/o/acme/tools/1|Open in Fleetlens>"
    assert "Grown blast radii: 30\nThe 20 most urgent follow" in digest["blocks"][0]["text"]["text"]
    assert len(digest["blocks"]) <= 50
    assert max(len(block["text"]["text"]) for block in digest["blocks"] if "text" in block) <= 3000

    receiver.answer = lambda path: (410, b"channel_is_archived")
    assert try_out(acme, slack)["error"] == "It answered HTTP 410 (channel_is_archived)."


def test_email_says_when_there_is_no_server_and_arrives_when_there_is(acme, settings):
    settings.EMAIL_URL, settings.PUBLIC_URL = "", "https://fleetlens.test"
    mail = add(acme, channel="email", recipients=["soc@acme.test", "it@acme.test"])
    assert mail["status"] == "no_mail_server"
    assert "FLEETLENS_EMAIL_URL" in acme.page(f"alert-destinations/{mail['id']}")
    assert "No mail server is set" in try_out(acme, mail)["error"]

    with mail_server(settings) as mailbox:
        happen(acme, risk(name=ODD_NAME))
        wait(acme, minutes=1)
        recipients, (message,) = mailbox.recipients, mailbox.messages
        mailbox.answer = "451 Later"
        assert try_out(acme, mail)["error"] == "The mail server answered 451."
    assert (recipients, message["Bcc"]) == (["it@acme.test", "soc@acme.test"], None)
    assert message["Subject"].strip().startswith("[acme] High 7.3: <!channel> <https[:]//odd.test")
    assert "https://fleetlens.test/o/acme/tools/1" in message.get_content()


def test_a_failure_is_retried_under_one_id_then_given_up_and_can_be_sent_again(acme, receiver):
    hook = add(acme, receiver.url)
    receiver.answer = lambda path: (503, b"")
    happen(acme, risk())
    wait(acme, minutes=1)
    (delivery,) = acme.rows("/alert-deliveries?state=pending")
    assert (delivery["attempts"], delivery["error"]) == (1, "It answered HTTP 503.")
    assert acme.get(f"/alert-destinations/{hook['id']}")["status"] == "failing"
    assert acme.call("POST", f"/alert-deliveries/{delivery['id']}/retry").status_code == 400
    with acme.inside():
        assert delete_deliveries_before(timezone.now()) == 0

    for _ in range(8):
        wait(acme, hours=12)
    assert [each.headers["webhook-id"] for each in receiver.received] == [delivery["message_id"]] * 7
    assert "Send again" in acme.page("alert-deliveries?state=failed")

    receiver.answer = lambda path: (204, b"")
    assert acme.call("POST", f"/alert-deliveries/{delivery['id']}/retry").status_code == 202
    sweep()
    assert [(each["state"], each["error"]) for each in acme.rows("/alert-deliveries")] == [("delivered", "")]
    with acme.inside():
        assert delete_deliveries_before(timezone.now() - timedelta(days=30)) == 0
        assert delete_deliveries_before(timezone.now()) == 1


@pytest.mark.parametrize("mend", ["address", "secret", "test"])
def test_a_mended_webhook_is_sent_what_waits_at_once(acme, receiver, mend):
    path = f"/alert-destinations/{add(acme, receiver.url)['id']}"
    receiver.answer = lambda path: (404, b"")
    happen(acme, risk())
    for minutes in (1, 1, 3, 11):
        wait(acme, minutes=minutes)
    receiver.answer = lambda path: (200, b"")
    acme.call("PATCH", path, {"name": "Only renamed"})
    sweep()
    assert [each["attempts"] for each in acme.rows("/alert-deliveries?state=pending")] == [4]

    if mend == "address":
        acme.call("PATCH", path, {"url": f"{receiver.url}/right"})
    else:
        acme.call("POST", f"{path}/{mend}")
    sweep()
    sweep()
    assert {each["state"] for each in acme.rows("/alert-deliveries")} == {"delivered"}


def test_a_webhook_mended_during_an_attempt_is_tried_again_when_that_ends(acme, receiver):
    path = f"/alert-destinations/{add(acme, receiver.url)['id']}"
    receiver.answer = lambda path: (200 if path == "/right" else 404, b"")
    happen(acme, risk())
    wait(acme, minutes=1)
    with acme.inside():
        Delivery.objects.update(due_at=timezone.now())
        Destination.objects.update(rests_until=timezone.now())
        (being_sent,) = claim_due(1)
    acme.call("PATCH", path, {"url": f"{receiver.url}/right"})
    with acme.inside():
        assert claim_due(1) == []
        record_outcome(being_sent, "It answered HTTP 404.")
    sweep()
    assert acme.rows("/alert-deliveries")[0]["state"] == "delivered"


def test_a_message_is_left_to_its_worker_until_that_must_have_died(acme, receiver):
    add(acme, receiver.url)
    receiver.answer = lambda path: (503, b"")
    happen(acme, risk())
    wait(acme, minutes=1)
    (delivery,) = acme.rows("/alert-deliveries")
    with acme.inside(), pytest.MonkeyPatch.context() as later:
        in_a_minute = timezone.now() + timedelta(minutes=1)
        later.setattr(timezone, "now", lambda: in_a_minute)
        assert [each.pk for each in claim_due(10)] == [delivery["id"]]
        assert claim_due(10) == []
    receiver.answer = lambda path: (200, b"")
    wait(acme, minutes=4)
    assert [(each["state"], each["attempts"]) for each in acme.rows("/alert-deliveries")] == [("delivered", 3)]


def test_a_destination_that_hangs_holds_up_no_other(acme, receiver, monkeypatch):
    monkeypatch.setattr("alerts.sending.TIMEOUT_SECONDS", 1)
    both_arrived, ended = threading.Barrier(2, timeout=10), threading.Event()

    def answer(path):
        both_arrived.wait()
        if path == "/slow":
            ended.wait()
        return 200, b""

    receiver.answer = answer
    slow, quick = add(acme, f"{receiver.url}/slow"), add(acme, f"{receiver.url}/quick")
    happen(acme, risk())
    wait(acme, minutes=1)
    ended.set()
    errors = {each["destination"]: each["error"] for each in acme.rows("/alert-deliveries")}
    assert errors == {slow["id"]: "No answer within 1 seconds.", quick["id"]: ""}


def test_failures_are_explained_without_the_address(acme, receiver, settings, tmp_path, monkeypatch, caplog):
    hook = add(acme, f"{receiver.url}/s3cret")
    receiver.answer = lambda path: (307, path.encode())
    assert "Redirects are not followed" in try_out(acme, hook)["error"]

    with http_receiver(company_authority(tmp_path)) as secure:
        acme.call("PATCH", f"/alert-destinations/{hook['id']}", {"url": f"{secure.url}/s3cret"})
        assert "TLS failed" in try_out(acme, hook)["error"]
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
        assert try_out(acme, hook)["state"] == "delivered"
        settings.ALLOWED_NETWORKS = []
        assert "FLEETLENS_ALLOWED_NETWORKS" in try_out(acme, hook)["error"]
    assert (len(receiver.received), len(secure.received)) == (1, 1)

    answers = [acme.get(path) for path in ("/alert-destinations", "/alert-deliveries", "/audit-events", "/events")]
    pages = [acme.page(path) for path in ("alerts", f"alert-destinations/{hook['id']}", "alert-deliveries", "events")]
    with acme.inside():
        stored = repr(list(Destination.objects.values()))
    for text in (json.dumps(answers), *pages, caplog.text, stored):
        assert "s3cret" not in text
        assert hook["secret"] not in text


def test_after_a_change_of_secret_key_a_destination_says_so_and_can_be_mended(acme, receiver, settings):
    hook = add(acme, receiver.url)
    settings.SECRET_KEY = "another " * 10
    assert "secret key has changed" in try_out(acme, hook)["error"]
    assert "secret key has changed" in acme.page(f"alert-destinations/{hook['id']}")
    assert acme.call("PATCH", f"/alert-destinations/{hook['id']}", {"url": receiver.url}).status_code == 200
    assert acme.call("POST", f"/alert-destinations/{hook['id']}/secret").status_code == 200
    assert try_out(acme, hook)["state"] == "delivered"
