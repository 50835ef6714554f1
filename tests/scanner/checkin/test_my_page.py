"""The link to the employee's page."""

import os
import stat

import pytest

from scanner.cli import main
from tests.scanner.checkin.fake_console import (
    BLOCKING,
    DECISIONS,
    HANG_UP,
    LINK,
)


def test_my_page_is_fresh_or_else_the_last_one_kept(run, enrol, console, waits):
    assert "has not reported" in run("--my-page")
    console.answers[DECISIONS] = 200, BLOCKING
    enrol()
    console.mishaps[DECISIONS] = [(200, BLOCKING | {"link": f"{LINK}/new"}), HANG_UP]
    assert ([run("--my-page"), run("--my-page")], waits) == ([f"{LINK}/new\n", f"{LINK}\n"], [])


@pytest.mark.skipif(os.geteuid() != 0, reason="--all-users is for root")
def test_root_leaves_the_link_where_every_user_finds_it(run, console, root):
    console.answers[DECISIONS] = 200, BLOCKING
    umask = os.umask(0o077)
    try:
        main(["--all-users", "--os", "linux", "--root", str(root.path), "--server", console.url, "--enrol-token", "t"])
    finally:
        os.umask(umask)
    shared = root.path / "opt/fleetlens/my-page.txt"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (shared, shared.parent)] == [0o644, 0o755]
    assert shared.read_text() == f"{LINK}\n"
    assert run("--root", root.path, "--my-page").endswith(f"\n{LINK}\n")
