import os
import re
import subprocess
import sys
from pathlib import Path

from tests.end_to_end.deployment import SERVICES

CHECKOUT = Path(__file__).parents[2]


def test_every_setting_is_in_the_manual_and_reaches_the_containers():
    source = "".join(path.read_text() for path in (CHECKOUT / "console/settings").glob("*.py"))
    variables = set(re.findall(r'environment\.\w+\(\s*"(\w+)"', source))
    in_manual = set(re.findall(r"(?m)^\| `([A-Z_]+)` \|", (CHECKOUT / "docs/reference/settings.md").read_text()))
    assert variables | {"FLEETLENS_DATA"} == in_manual
    # The bundled PostgreSQL serves this installation alone, so its role needs no other name.
    assert variables - SERVICES["worker"]["environment"].keys() == {"FLEETLENS_DATABASE_ROLE"}


def test_the_databases_password_is_made_once_and_kept_private(tmp_path):
    command = [word.replace("$$", "$") for word in SERVICES["secrets"]["command"]]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    passwords = set()
    for _ in range(2):
        subprocess.run(command, cwd=tmp_path, env={"PATH": path}, check=True)
        passwords.add((tmp_path / "postgres-password").read_text())
    [password] = passwords
    assert re.fullmatch(r"[0-9a-f]{48}\n", password)
    assert (tmp_path / "pgpass").read_text() == f"*:*:*:fleetlens:{password}"
    assert {file.stat().st_mode & 0o077 for file in tmp_path.iterdir()} == {0}
