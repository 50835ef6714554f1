"""Real services on loopback, and the CPU and memory that they use."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil

CELERY = [sys.executable, "-m", "celery", "--app", "console.celery"]
# As docs/scale.md advises for a fleet of this size. Commits are durable.
POSTGRES_SETTINGS = {
    "shared_buffers": "4GB",
    "max_wal_size": "16GB",
    "work_mem": "64MB",
    "maintenance_work_mem": "1GB",
    "random_page_cost": "1.1",
    "max_parallel_workers_per_gather": "0",
    "jit": "off",
}


class Services(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.processes: dict[str, psutil.Process] = {}
        self.port = _free_port()
        self.superuser_url = ""
        os.environ |= {"FLEETLENS_DATA": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "benchmarks.fleet.web"}
        os.environ |= {"FLEETLENS_RATE_FACTOR": "1000", "DATABASE_URL": "", "REDIS_URL": ""}

    def start_databases(self) -> None:
        programs = (
            Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).resolve().parent
        )
        # PostgreSQL refuses to run as root.
        owner = pwd.getpwnam("postgres").pw_uid if os.geteuid() == 0 else os.geteuid()
        as_owner: dict[str, Any] = {"user": owner, "cwd": "/"}
        data, port, redis_port = self.folder / "postgres", _free_port(), _free_port()
        is_new = not data.exists()
        if is_new:
            self.folder.chmod(0o755)
            data.mkdir(0o700)
            os.chown(data, owner, -1)
            options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8"]
            subprocess.run([programs / "initdb", *options, data], check=True, stdout=subprocess.DEVNULL, **as_owner)
        settings = [f"--{name}={value}" for name, value in POSTGRES_SETTINGS.items()]
        where = ["-D", str(data), "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        self._start("postgres", [str(programs / "postgres"), *where, *settings], **as_owner)
        self._start("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""])
        psql = [str(programs / "psql"), "--quiet", f"postgresql://postgres@127.0.0.1:{port}"]
        while subprocess.run([*psql, "--command=SELECT"], capture_output=True).returncode:
            time.sleep(0.2)
        if is_new:
            statements = ["CREATE ROLE fleetlens LOGIN CREATEROLE", "CREATE DATABASE fleetlens OWNER fleetlens"]
            subprocess.run([*psql, *(f"--command={each}" for each in statements)], check=True)
        self.superuser_url = f"postgresql://postgres@127.0.0.1:{port}/fleetlens"
        os.environ["DATABASE_URL"] = f"postgresql://fleetlens@127.0.0.1:{port}/fleetlens"
        os.environ["REDIS_URL"] = f"redis://127.0.0.1:{redis_port}/0"

    def start_fleetlens(self) -> None:
        self._start("web", [sys.executable, "-m", "benchmarks.fleet.web", str(self.port)])
        if os.environ["REDIS_URL"]:
            self._start("worker", [*CELERY, "worker", "--concurrency", "2"])
            self._start("beat", [*CELERY, "beat"])
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.2)

    def cpu_seconds(self) -> dict[str, float]:
        """Return each service's CPU time, including that of its ended processes."""
        return {
            name: sum(sum(each["cpu_times"][:4]) for each in self._family(name, "cpu_times")) for name in self.processes
        }

    def peak_mebibytes(self) -> dict[str, float]:
        """Return the peak memory of the largest process of each of Fleetlens's own services."""
        own = self.processes.keys() - {"postgres", "redis"}
        return {name: max(_peak(each["pid"]) for each in self._family(name, "pid")) for name in sorted(own)}

    def _family(self, name: str, attribute: str) -> list[dict[str, Any]]:
        readings = []
        for process in (self.processes[name], *self.processes[name].children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                readings.append(process.as_dict([attribute]))
        return readings

    def _start(self, name: str, command: list[str], **options: Any) -> None:
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
        self.processes[name] = psutil.Process(process.pid)
        self.callback(process.wait)
        self.callback(process.send_signal, signal.SIGINT if name == "postgres" else signal.SIGTERM)


def _peak(pid: int) -> float:
    line = next(line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) / 1024


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
