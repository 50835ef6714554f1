"""Gunicorn, whose master process also keeps the embedded worker alive."""

import logging
import os
import socket
import subprocess
import sys
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.glogging import Logger

_SECONDS_BETWEEN_RESTARTS = 2

_requests = logging.getLogger("fleetlens.requests")


def run_web_server(listener: socket.socket) -> None:
    application = _Application(
        bind=f"fd://{listener.detach()}",
        workers=min(os.cpu_count() or 1, 4),
        threads=settings.WEB_THREADS,
        preload_app=True,
        graceful_timeout=10,
        logger_class=RequestLogger,
        control_socket_disable=True,
    )
    (Arbiter if settings.REDIS_URL else _ArbiterWithWorker)(application).run()


class _Application(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        return WSGIHandler()


class _ArbiterWithWorker(Arbiter):
    job_worker: subprocess.Popen[bytes] | None = None
    job_worker_started_at = float("-inf")

    def manage_workers(self) -> None:
        super().manage_workers()
        is_running = self.job_worker is not None and self.job_worker.poll() is None
        if not is_running and time.monotonic() - self.job_worker_started_at > _SECONDS_BETWEEN_RESTARTS:
            # -P keeps the current folder's modules from standing in for ours.
            self.job_worker = subprocess.Popen([sys.executable, "-P", "-m", "console.commands.serve.job_worker"])
            self.job_worker_started_at = time.monotonic()

    def stop(self, graceful: bool = True) -> None:
        if self.job_worker is not None:
            self.job_worker.kill()  # its work is in transactions, and the jobs outlive it
        super().stop(graceful)


class RequestLogger(Logger):
    """Sends Gunicorn's messages, and a line for each request, through the handler that hides secrets."""

    def setup(self, cfg: Any) -> None:
        self.error_log.propagate = True

    def access(self, resp: Any, req: Any, environ: dict[str, Any], request_time: timedelta) -> None:
        if _requests.isEnabledFor(logging.INFO):
            fields = {
                "method": req.method,
                "path": req.path,
                "status": int(str(resp.status).partition(" ")[0]) if resp.status else None,
                "duration_ms": round(request_time / timedelta(milliseconds=1)),
            }
            _requests.info("%(method)s %(path)s %(status)s in %(duration_ms)d ms", fields, extra=fields)
