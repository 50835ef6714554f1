import os
import secrets
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest
from playwright.sync_api import sync_playwright

from tests.end_to_end.deployment import Deployment

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@contextmanager
def database_of_its_own():
    url = os.environ.get("DATABASE_URL")
    if not url:
        yield ""
        return
    name = f"test_fleetlens_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(url)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def fleetlens(tmp_path):
    with database_of_its_own() as url:
        deployment = Deployment(tmp_path, DATABASE_URL=url)
        yield deployment
        deployment.kill()


@pytest.fixture
def page():
    """A page in Chromium. A script error, a refused resource or a request to another origin fails the test."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: urlsplit(request.url).hostname == "127.0.0.1" or faults.append(request.url))
        yield page
    assert faults == []
