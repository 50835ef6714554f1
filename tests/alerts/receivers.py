"""A real server on loopback for messages to arrive at, and a way to let time pass."""

import json
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from django.db.models import F

from alerts.models import Alert, DedupKey, Delivery, Destination
from alerts.tasks import sweep
from tenants.models import Event
from tests.support.network import serving


def http_receiver(tls=None):
    """`received` has each request. `answer` gives the status and body for a path."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = SimpleNamespace(path=self.path, headers=dict(self.headers), body=body, json=json.loads(body))
            server.received.append(request)
            status, text = server.answer(self.path)
            self.send_response(status)
            self.send_header("Location", "/moved")
            self.send_header("Content-Length", str(len(text)))
            with suppress(ConnectionError):  # the sender may have given up
                self.end_headers()
                self.wfile.write(text)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.received, server.answer = [], lambda path: (200, b"ok")
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    return serving(server)


def add(company, url=None, channel="webhook", **terms):
    body = {"name": "SOC", "channel": channel, **({"url": url} if url else {}), **terms}
    answer = company.call("POST", "/alert-destinations", body)
    assert answer.status_code == 201, answer.content
    return answer.json()


def risk(tool=1, name="notes", level="high", block=False):
    before = {"score": 5.0, "level": "medium", "recommends_block": False}
    now = {"score": {"high": 7.3, "critical": 9.5}[level], "level": level, "recommends_block": block}
    return "tool.risk_raised", name, {"tool": tool, "laptop_count": 12, "before": before, **now}


def growth(laptop, *gained, level="moderate"):
    details = {"tool": 9, "laptop": laptop, "radius": laptop, "level": level, "gained": gained}
    return "blast_radius.grown", "Claude Code", details


def happen(company, *events):
    with company.inside():
        Event.objects.bulk_create(Event(kind=kind, subject=subject, details=facts) for kind, subject, facts in events)
    sweep()


def wait(company, **span):
    """Moves the stored times back, then sweeps as often as a destination can have single messages at once."""
    times = {Alert: ["created_at"], Delivery: ["created_at", "due_at"], Destination: ["rests_until"]}
    with company.inside():
        for model, names in (times | {DedupKey: ["expires_at"]}).items():
            model.objects.update(**{name: F(name) - timedelta(**span) for name in names})
    for _ in range(3):
        sweep()


def summaries(receiver):
    """Of what has arrived since the last call."""
    arrived, receiver.received = receiver.received, []
    return [each.json["data"]["summary"] for each in arrived]
