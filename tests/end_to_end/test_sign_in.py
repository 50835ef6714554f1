import pytest
from playwright.sync_api import expect

from tests.support.identity_provider import mock_provider
from tests.support.people import totp_code

pytestmark = pytest.mark.sqlite_is_enough


def test_a_password_a_second_factor_and_single_sign_on(fleetlens, page):
    password = fleetlens.start(FLEETLENS_ALLOWED_NETWORKS="127.0.0.1/32").split("Password:")[1].split()[0]
    console = f"{fleetlens.url}/o/my-company"

    def submit(button, **fields):
        for name, value in fields.items():
            page.locator(f"[name={name}]").fill(value)
        page.get_by_role("button", name=button, exact=True).click()

    def sign_out():
        page.goto(f"{fleetlens.url}/sign-out")
        submit("Sign out")

    page.goto(f"{console}/sign-in-rules")
    submit("Sign in", login="admin@localhost", password=password)
    submit("Require a second factor")
    page.get_by_role("link", name="Set it up").click()
    submit("Confirm", password=password)
    key = page.locator(".totp-key").inner_text()
    submit("Switch it on", code=totp_code(key))
    expect(page.locator(".recovery-codes li")).to_have_count(10)
    sign_out()
    page.goto(f"{console}/members")
    submit("Sign in", login="admin@localhost", password=password)
    submit("Sign in", code=totp_code(key, periods_ahead=1))
    submit("Make a link", email="ana@example.test")
    link = page.get_by_role("group", name="Invitation link").inner_text()

    with mock_provider() as provider:
        provider.users["ana"] = {"email": "ana@example.test"}
        page.goto(f"{console}/sign-in-rules")
        submit("Save the provider", **provider.register(f"{fleetlens.url}/sso/my-company/callback"))
        sign_out()
        page.goto(link)
        submit("Accept with single sign-on")
        submit("Authorize", sub="ana")
        expect(page).to_have_url(f"{console}/")
    expect(page.locator(".sidebar")).to_contain_text("ana@example.test")
    page.goto(f"{fleetlens.url}/password")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
