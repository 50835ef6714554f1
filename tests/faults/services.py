"""A deployment with a PostgreSQL and a Redis of its own, on loopback, so that any part of it can be killed."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from celery import Celery
from redis import Redis, RedisError

from tests.end_to_end.deployment import SERVICES, Deployment, free_port

# PostgreSQL refuses to run as root.
AS_POSTGRES = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}


class Services(Deployment):
    def __init__(self, folder, database_folder):
        self.database_folder, self.database_port, self.redis_port = database_folder, free_port(), free_port()
        super().__init__(
            folder,
            DATABASE_URL=f"postgresql://fleetlens@127.0.0.1:{self.database_port}/fleetlens",
            REDIS_URL=f"redis://127.0.0.1:{self.redis_port}/0",
            FLEETLENS_LOG_LEVEL="info",
            FLEETLENS_ALLOWED_NETWORKS="127.0.0.1/32",
        )
        self.restarting = ()
        self.has_had_faults = False
        self.redis = Redis("127.0.0.1", self.redis_port)
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = Path(initdb).resolve().parent

    def install(self):
        if AS_POSTGRES:
            shutil.chown(self.database_folder, "postgres")
        options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale", "--no-sync"]
        initdb = [self.programs / "initdb", *options, self.database_folder]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **AS_POSTGRES)
        self.launch("postgres")
        with self.superuser("postgres") as connection:
            connection.execute("CREATE ROLE fleetlens LOGIN CREATEROLE")
            connection.execute("CREATE DATABASE fleetlens OWNER fleetlens")
        self.launch("redis")
        self.start()

    def uninstall(self):
        if postgres := self.processes.pop("postgres", None):
            postgres.send_signal(signal.SIGQUIT)  # so that it frees its shared memory
            postgres.wait()
        self.kill()

    def launch(self, name):
        if name == "postgres":
            # Only processes are killed, so what they have written needs no flushing.
            options = ["-h", "127.0.0.1", "-p", str(self.database_port), "-k", "", "--fsync=off"]
            with (self.folder / "postgres.log").open("w") as log:
                command = [self.programs / "postgres", "-D", self.database_folder, *options]
                self.processes[name] = subprocess.Popen(command, stderr=log, start_new_session=True, **AS_POSTGRES)
            self.wait_until("PostgreSQL answers", lambda: _answers(lambda: self.superuser("postgres").close()))
        elif name == "redis":
            self._spawn(name, [*SERVICES[name]["command"], "--bind", "127.0.0.1", "--port", str(self.redis_port)], {})
            self.wait_until("Redis answers", lambda: _answers(self.redis.ping))
        elif name == "web":
            self._spawn(name, [*SERVICES[name]["command"], "--host", "127.0.0.1", "--port", str(self.port)], {})
            self.wait_until("the server answers", lambda: self.call("/healthz")[0] == 200)
        else:
            self._spawn(name, SERVICES[name]["command"], {})

    def sigkill(self, name):
        """With all its children, which in PostgreSQL's case have left its process group."""
        self.has_had_faults = True
        process = self.processes.pop(name)
        process.send_signal(signal.SIGSTOP)
        children = self.run("pgrep", "--parent", str(process.pid), check=False).stdout.split()
        for pid in (process.pid, *map(int, children)):
            os.kill(pid, signal.SIGKILL)
        process.wait()

        def is_dead(pid):
            return self.run("ps", "-o", "state=", "-p", pid, check=False).stdout.strip() in ("", "Z")

        self.wait_until(f"{name} has gone", lambda: all(map(is_dead, children)))

    def restart_after_faults(self):
        """Begin with empty logs, if a test that causes errors happened to come first."""
        if self.has_had_faults:
            for name in ("web", "worker", "beat"):
                self.sigkill(name)
                self.launch(name)
            self.has_had_faults = False

    def wait_until(self, what, holds):
        """Restarts any of `restarting` that exits meanwhile, as Docker Compose would."""
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            for name in self.restarting:
                if self.processes[name].poll() is not None:
                    self.launch(name)
            if any(each.poll() is not None for name, each in self.processes.items() if name not in self.restarting):
                break
            with suppress(OSError):
                if holds():
                    return
            time.sleep(0.1)
        raise AssertionError(f"Gave up waiting until {what}.\n" + "\n".join(map(self.log, self.processes)))

    def superuser(self, database="fleetlens"):
        return psycopg.connect(f"postgresql://postgres@127.0.0.1:{self.database_port}/{database}", autocommit=True)

    def sql(self, statement, *parameters):
        with self.superuser() as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def holding_up(self, table):
        """Whoever writes to the table stops there, within its transaction. Yields a way to wait until one has."""
        waiting = "SELECT 1 FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
        connection = self.superuser()
        try:
            connection.execute(f"BEGIN; LOCK TABLE {table} IN SHARE MODE")
            yield lambda: self.wait_until(f"a write to {table} is held up", lambda: self.sql(waiting, table))
        finally:
            connection.close()

    def send_task(self, name, *arguments):
        """Returns its id, which the worker's log repeats."""
        with Celery(broker=self.environment["REDIS_URL"], set_as_current=False) as app:
            return app.send_task(name, arguments).id

    def wait_for_tasks(self, task_ids):
        self.wait_until(
            "the tasks succeed", lambda: all(f"{each}] succeeded" in self.log("worker") for each in task_ids)
        )


def _answers(ask):
    with suppress(psycopg.OperationalError, RedisError):
        ask()
        return True
    return False
