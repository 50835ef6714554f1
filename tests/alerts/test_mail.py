import pytest

from alerts.tasks import sweep
from tenants.mail import plain_email
from tests.alerts.receivers import add, happen, risk, wait
from tests.support.mail import mail_server

ENCODED = "=?utf-8?q?Reset_your_password=0D=0ABcc:_odd@odd.test?="


@pytest.fixture
def mailbox(settings):
    with mail_server(settings) as mailbox:
        yield mailbox


@pytest.fixture
def partly_refused(acme, mailbox):
    mailbox.refusals = {"it@acme.test": "550 No such user"}
    destination = add(acme, channel="email", recipients=["soc@acme.test", "it@acme.test"])
    happen(acme, risk())
    wait(acme, minutes=1)
    return destination


def outcomes(company):
    return [(each["state"], each["delivered_to"]) for each in company.rows("/alert-deliveries")]


def test_a_partly_refused_email_says_so_and_is_retried_for_the_refused_alone(acme, mailbox, partly_refused):
    assert outcomes(acme) == [("pending", ["soc@acme.test"])]
    page = acme.page("alert-deliveries")
    assert "Partly delivered, retrying" in page
    assert "It did not reach it@acme.test. The mail server refused the address: 550 No such user" in page

    for _ in range(7):
        wait(acme, hours=12)
    assert outcomes(acme) == [("failed", ["soc@acme.test"])]
    mailbox.refusals = {}
    acme.call("POST", f"/alert-deliveries/{acme.rows('/alert-deliveries')[0]['id']}/retry")
    sweep()
    assert outcomes(acme) == [("delivered", ["soc@acme.test", "it@acme.test"])]
    assert mailbox.recipients == ["it@acme.test", "soc@acme.test"]


def test_removing_the_refused_address_ends_the_retries(acme, mailbox, partly_refused):
    acme.call("PATCH", f"/alert-destinations/{partly_refused['id']}", {"recipients": ["soc@acme.test"]})
    sweep()
    assert (outcomes(acme), mailbox.recipients) == ([("delivered", ["soc@acme.test"])], ["soc@acme.test"])


def test_a_refused_address_does_not_delay_the_others(acme, mailbox):
    mailbox.refusals = {"it@acme.test": "450 Mailbox busy"}
    add(acme, channel="email", recipients=["soc@acme.test", "it@acme.test"])
    happen(acme, risk(1), risk(2), risk(3))
    wait(acme, minutes=1)
    assert mailbox.recipients == ["soc@acme.test"] * 3


def test_an_encoded_word_in_an_alert_stays_text(acme, mailbox):
    add(acme, channel="email", recipients=["soc@acme.test"])
    happen(acme, risk(name=ENCODED))
    wait(acme, minutes=1)
    assert mailbox.messages[0]["Subject"].strip() == f"[acme] High 7.3: {ENCODED}"


@pytest.mark.parametrize("subject", [ENCODED, f"Grüße {ENCODED}", f"a{ENCODED}b " * 5 + "c", "Is 1 =? 2", "Grüße"])
def test_any_subject_is_read_as_it_was_written(mailbox, subject):
    plain_email(subject, "Hello\n", to=["ana@acme.test"], key="1").send()
    assert mailbox.messages[0]["Subject"].strip() == subject


@pytest.mark.parametrize("header", ["to", "reply_to"])
def test_an_address_with_an_encoded_word_is_not_mailed(header):
    address = "=?utf-8?q?boss?=@acme.test"
    addresses = {"to": [address]} if header == "to" else {"to": ["ana@acme.test"], "reply_to": address}
    with pytest.raises(ValueError, match="encoded word"):
        plain_email("Hello", "Hello\n", key="1", **addresses)
