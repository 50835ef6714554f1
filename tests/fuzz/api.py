"""Schemathesis against a server of its own, on loopback. Run it as `make fuzz-api`; ARGS go to `schemathesis run`.

Schemathesis makes up the addresses of alert destinations, and nothing may be sent to them. With DATABASE_URL, the
server gets a new database, a new Redis and no worker. On SQLite the worker is built in, so those routes are left out.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import django

from tests.end_to_end.deployment import BIN, Deployment, free_port
from tests.support.databases import database_of_its_own

CONFIG = Path(__file__).with_name("schemathesis.toml")
# A kind of token, and its routes. What revokes tokens or deletes rows comes after what needs them.
ROUNDS = [
    ("laptop", ["--include-tag", "scanners", "--exclude-path", "/api/v1/enrol"]),
    ("enrol", ["--include-path", "/api/v1/enrol"]),
    ("api", ["--exclude-tag", "scanners", "--exclude-method", "DELETE"]),
    ("api", ["--include-method", "DELETE"]),
]
# The last round revokes whichever tokens it can guess.
UNGUESSED_ID = 7_391_604_825


def main(arguments):
    _forget_other_servers()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fleetlens-fuzz-")))
        os.environ["DATABASE_URL"] = stack.enter_context(database_of_its_own())
        tokens = _fill_an_organisation(folder)
        server = Deployment(folder, FLEETLENS_DATA=os.environ["FLEETLENS_DATA"], FLEETLENS_RATE_FACTOR="off")
        stack.callback(server.kill)
        if os.environ["DATABASE_URL"]:
            server.start(REDIS_URL=stack.enter_context(_redis(folder)))
        else:
            server.start()
            arguments = [*arguments, "--exclude-path-regex", "^/api/v1/alert-"]
        assert list(server.processes) == ["web"]
        statuses = [_fuzz(server, tokens[kind], [*selection, *arguments]) for kind, selection in ROUNDS]
        return max(*statuses, _check_afterwards(server, tokens["api"]))


def _forget_other_servers():
    """No mail server, broker or proxy of the caller's is used."""
    for name in list(os.environ):
        if name.startswith("FLEETLENS_") or name.upper().endswith(("REDIS_URL", "EMAIL_URL", "_PROXY")):
            del os.environ[name]


def _fill_an_organisation(folder):
    """Returns a token of each kind."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    from tenants.isolation import disconnect
    from tenants.models import Token
    from tests.support.company import Company
    from tests.support.filled_company import fill

    setup_test_environment()
    call_command("migrate", verbosity=0)
    company = Company("acme", SimpleNamespace(mktemp=lambda name: Path(tempfile.mkdtemp(prefix=name, dir=folder))))
    fill(company, [1, 2, 3])
    if not os.environ["DATABASE_URL"]:
        for destination in company.rows("/alert-destinations"):
            company.call("DELETE", f"/alert-destinations/{destination['id']}")
    tokens = {"enrol": company.token("enrol"), "laptop": company.laptop_token("acme-1")}
    tokens["api"] = company.new_token(role="admin", label="fuzzing")
    Token.objects.filter(label="fuzzing").update(id=UNGUESSED_ID)
    disconnect()
    return tokens


@contextmanager
def _redis(folder):
    port = str(free_port())
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            process.terminate()


def _fuzz(server, token, arguments):
    command = [BIN / "schemathesis", "--config-file", CONFIG, "run", f"{server.url}/api/v1/schema"]
    done = subprocess.run(
        [*command, "--header", f"Authorization: Bearer {token}", *arguments],
        env=server.environment | {"TOMORROW": str(datetime.now(UTC).date() + timedelta(days=1))},
        cwd=server.folder,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    print(done.stderr, end="", file=sys.stderr)
    # When a thread of its own crashes, it counts the routes that are left as skipped.
    return 1 if "Traceback" in done.stderr else done.returncode


def _check_afterwards(server, token):
    """A run that lost its token tested nothing, and a worker's fault shows in no answer."""
    if server.call("/api/v1/risk", token)[0] != 200:
        print("The run's own token no longer works.")
        return 1
    if "Traceback" in (log := server.log("web")):
        print(log)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
