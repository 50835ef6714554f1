"""The embedded worker, which runs the same Celery tasks without Redis. `web_server` starts it by its module name."""

import faulthandler
import os
import signal
import time
from threading import Thread

import django
from celery.signals import task_prerun
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, close_old_connections, connections

from console.celery import app

_SECONDS_BETWEEN_POLLS = 0.5


def end_process_if_task_overruns(**_: object) -> None:
    # A watchdog outside the interpreter, since no signal handler runs while native code is stuck.
    faulthandler.dump_traceback_later(settings.CELERY_TASK_TIME_LIMIT, exit=True)


def work() -> None:
    """Run each periodic task when it is due, until the web server has ended."""
    supervisor = os.getppid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor too, which ends this process
    django.setup()
    app.loader.import_default_modules()
    task_prerun.connect(end_process_if_task_overruns)
    # SQLite deletes its log and that log's index with the last connection, and on a full disk could not make them anew.
    kept_open = connections.create_connection(DEFAULT_DB_ALIAS)
    kept_open.introspection.table_names()
    intervals = settings.PERIODIC_TASKS | {"rollups.sweep": 0}
    due_at = dict.fromkeys(intervals, 0.0)
    beside: dict[str, Thread] = {}
    while os.getppid() == supervisor:
        for task, seconds in intervals.items():
            if due_at[task] <= time.monotonic():
                if task not in settings.LONG_TASKS:
                    app.tasks[task].apply()
                elif task not in beside or not beside[task].is_alive():
                    beside[task] = Thread(target=_run_beside, args=[task], daemon=True)
                    beside[task].start()
                due_at[task] = time.monotonic() + seconds
        close_old_connections()
        time.sleep(_SECONDS_BETWEEN_POLLS)


def _run_beside(task: str) -> None:
    try:
        app.tasks[task].apply()
    finally:
        connections.close_all()


if __name__ == "__main__":
    work()
