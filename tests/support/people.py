"""People, their browsers and their authenticator apps."""

import base64
import re
import time

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from tenants.members import add_member

PASSWORD = "a long enough pass phrase"


def totp_code(key, periods_ahead=0):
    """From another implementation than the server's."""
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + 30 * periods_ahead).decode()


def member(company, email, role="analyst"):
    with company.inside():
        return add_member(email, role, actor="test")


def signed_in(email, password):
    browser = Client()
    browser.post("/sign-in", {"login": email, "password": password})
    return browser


def opens(browser, company):
    return browser.get(f"/o/{company.slug}/decisions").status_code == 200


def invitation_link(company, email, role="viewer"):
    answer = company.call("POST", "/invitations", {"email": email, "role": role})
    assert answer.status_code == 201, answer.content
    return answer.json()["link"]


def choose_password(link, password=PASSWORD, browser=None):
    return (browser or Client()).post(link, {"password": password, "again": password})


def set_up_totp(browser, password):
    """Returns the key and the recovery codes."""
    browser.post("/confirm", {"password": password})
    key = re.search(r'totp-key">(\w+)', browser.get("/two-factor/add").text)[1]
    shown = browser.post("/two-factor/add", {"code": totp_code(key)}, follow=True)
    return key, re.findall(r"<li>(\d{8})</li>", shown.text)


def member_path(company, email):
    (row,) = company.rows(f"/members?q={email}")
    return f"/members/{row['id']}"


def refusal(answer):
    assert answer.status_code == 400
    return answer.json()["error"]["message"]
