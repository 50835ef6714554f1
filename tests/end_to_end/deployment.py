"""A real Fleetlens on loopback. With DATABASE_URL and REDIS_URL, it runs the commands of docker-compose.yml."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE

import yaml

from tests.support.databases import database_of_its_own
from tests.support.homes import write_home

BIN = Path(sys.executable).parent
SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]
COMMANDS = Path(__file__).with_name("commands.py")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def deployed(folder, copy_of=None, **environment):
    """Yield a deployment with a database of its own, not yet started, and end its processes afterwards."""
    if copy_of:
        shutil.copytree(copy_of.folder / "data", folder / "data", ignore=shutil.ignore_patterns("secret*"))
    with database_of_its_own(copy_of.environment["DATABASE_URL"] if copy_of else "") as url:
        deployment = Deployment(folder, DATABASE_URL=url, **environment)
        try:
            yield deployment
        finally:
            deployment.kill()


class Deployment:
    def __init__(self, folder, **environment):
        self.folder = self.log_folder = folder
        self.database_file = folder / "data/fleetlens.sqlite3"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "console.settings",
            "FLEETLENS_DATA": str(folder / "data"),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
            **environment,
        }
        self.processes = {}
        self._commands = None

    def start(self, **environment):
        """Returns what the server printed. `environment` is for the web server alone."""
        self._spawn("web", [*SERVICES["web"]["command"], "--host", "127.0.0.1", "--port", str(self.port)], environment)
        self.wait_until("the server answers", lambda: self.call("/healthz")[0] == 200)
        if self.environment.get("REDIS_URL"):
            for name in ("worker", "beat"):
                self._spawn(name, SERVICES[name]["command"], {})
        return self.log("web")

    def kill(self):
        for process in self.processes.values():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.processes.clear()
        if self._commands:
            self._commands.communicate()
            self._commands = None

    def is_healthy(self, name):
        """By that service's health check in docker-compose.yml."""
        form, *words = SERVICES[name]["healthcheck"]["test"]
        words = [word.replace("$$", "$").replace(":8000", f":{self.port}") for word in words]
        return self.run(*(["sh", "-c", *words] if form == "CMD-SHELL" else words), check=False).returncode == 0

    def log(self, name):
        return (self.log_folder / f"{name}.log").read_text()

    def run(self, *command, check=True, **options):
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def prepare(self, *args):
        """Runs a `fleetlens` command that is not itself under test, sparing it a start. Returns what it printed."""
        if self._commands is None or self._commands.poll() is not None:
            self._commands = subprocess.Popen(
                ["python", "-P", COMMANDS], env=self.environment, stdin=PIPE, stdout=PIPE, text=True
            )
        print(json.dumps(args), file=self._commands.stdin, flush=True)
        answer = self._commands.stdout.readline()
        assert answer, f"fleetlens {' '.join(args)} failed"
        return json.loads(answer)

    def token(self, *args):
        return self.prepare("token", "create", "--org", "my-company", "--kind", *args)

    def home(self, name, files):
        return write_home(self.folder / name, files)

    def call(self, path, token=None, body=None, method=None):
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        try:
            request = urllib.request.Request(self.url + path, data, headers, method=method)
            with DIRECT.open(request, timeout=30) as answer:
                return answer.status, json.load(answer)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def enrol(self, enrolment_token, name):
        return self.call("/api/v1/enrol", enrolment_token, {"name": name})[1]["token"]

    def settled(self, token):
        self.wait_until("nothing is pending", lambda: self.call("/api/v1/risk", token)[1]["pending"] == 0)
        return self.call("/api/v1/risk", token)[1]

    def wait_until(self, what, holds):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline and all(process.poll() is None for process in self.processes.values()):
            with suppress(OSError):
                if holds():
                    return
            time.sleep(0.1)
        raise AssertionError(f"Gave up waiting until {what}.\n" + "\n".join(map(self.log, self.processes)))

    def _spawn(self, name, command, environment):
        with (self.log_folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                command,
                env=self.environment | environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
