import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.end_to_end.deployment import deployed

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture
def fleetlens(request, tmp_path):
    """The test's own, not yet started."""
    without_tables = request.node.get_closest_marker("without_tables")
    with deployed(tmp_path, None if without_tables else request.getfixturevalue("migrated")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def shared_server(migrated, tmp_path_factory):
    # With the embedded worker, since a Celery worker would take other servers' messages.
    with deployed(tmp_path_factory.mktemp("shared"), migrated, REDIS_URL="") as deployment:
        deployment.start()
        yield deployment


@pytest.fixture
def server(shared_server, tmp_path):
    """Running, with a new organisation. For tests that neither stop it nor change its settings."""
    shared_server.folder = tmp_path
    shared_server.prepare("org", "delete", "my-company", "--confirm", "my-company")
    shared_server.prepare("org", "create", "my-company", "--name", "My company")
    return shared_server


@pytest.fixture
def password(server):
    """Of that organisation's admin."""
    return server.prepare("user", "create", "admin@localhost", "--org", "my-company", "--role", "admin")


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
