"""Runs `fleetlens serve`, prints its welcome, and makes the first organisation and admin of an empty database."""

import logging
import shlex
import socket
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from console.commands.demo.company import load_demo
from console.commands.serve.web_server import run_web_server
from console.operations.compatibility import note_key_in_use, server_had_another_key
from console.rollout.install_scripts import enrolment_commands
from inventory.models import Laptop
from rollups.organisations import create_organisation
from tenants.context import tenant
from tenants.isolation import disconnect
from tenants.members import add_member
from tenants.models import Organisation, Role, Token, User
from tenants.tokens import issue_token, revoke_token

FIRST_SLUG = "my-company"
FIRST_ADMIN = "admin@localhost"

_ACTOR = "fleetlens serve"
_TOKEN_LIFE = timedelta(days=1)

logger = logging.getLogger(__name__)


def serve(args: Namespace) -> None:
    # First, so that a port in use is found before a password is printed that will not be shown again.
    listener = _listen(args.host, args.port)
    call_command("migrate", verbosity=0)
    if server_had_another_key():
        logger.warning(
            "The secret key is not the one that the last server to start had, so sessions, links and encrypted "
            "secrets made there will not work here. Share its data folder, or set FLEETLENS_SECRET_KEY to its key."
        )
    note_key_in_use()
    if args.demo:
        load_demo()
    host = _reachable_as(args.host)
    settings.ALLOWED_HOSTS.append(host)
    if settings.LOG_FORMAT == "json":
        log_how_to_begin()
    else:
        print(welcome(settings.PUBLIC_URL or f"http://{host}:{args.port}"), flush=True)
    disconnect()  # a connection must not be shared with the processes that are about to be forked
    run_web_server(listener)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise ImproperlyConfigured(
            f"Cannot listen on {host} port {port}: {reason}. Choose another with --port, or `make run PORT=8001`."
        ) from None


def _reachable_as(host: str) -> str:
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{host}]" if ":" in host else host


def log_how_to_begin() -> None:
    """Log the first steps, for where output is collected: the welcome would put a password and a token there."""
    if not User.objects.exists():
        logger.warning(
            "Nobody can sign in yet. Run `fleetlens org create SLUG`, "
            "then `fleetlens user create EMAIL --org SLUG --role admin`."
        )


@transaction.atomic
def welcome(url: str) -> str:
    """Return the text that greets the operator, and make the admin and the token that it shows."""
    lines = [f"Fleetlens is at {url}", "", *_sign_in(), *_demo(url), *_enrolment(url), *_workers()]
    kept_in = "PostgreSQL" if settings.DATABASE_URL else settings.DATA_FOLDER
    return "\n".join(["", *lines, f"Data is kept in {kept_in}. Stop with Ctrl-C.", ""])


def _sign_in() -> Iterator[str]:
    if not User.objects.exists():
        organisation = _first_organisation() or create_organisation(FIRST_SLUG, "My company", actor=_ACTOR)
        with tenant(organisation.pk):
            password = add_member(FIRST_ADMIN, Role.ADMIN, actor=_ACTOR)
        yield f"  Email:     {FIRST_ADMIN}"
        yield f"  Password:  {password}   (shown only now)"
        yield ""
    elif User.objects.filter(email=FIRST_ADMIN).exists():
        yield f"  Email:     {FIRST_ADMIN}"
        yield f"  Password:  as before. For a new one: {_own_command()} user reset-password {FIRST_ADMIN}"
        yield ""


def _demo(url: str) -> Iterator[str]:
    for demo in Organisation.objects.filter(is_demo=True):
        if User.objects.filter(email=FIRST_ADMIN).exclude(memberships__organisation=demo).exists():
            with tenant(demo.pk):
                add_member(FIRST_ADMIN, Role.ADMIN, actor=_ACTOR)
        yield f"A demo company of generated laptops is at {url}{reverse('overview', args=[demo.slug])}"
        yield ""


def _enrolment(url: str) -> Iterator[str]:
    """Yield an enrolment command until the first laptop is in. After that, no start leaves a token in the log."""
    if (organisation := _first_organisation()) is None:
        return
    with tenant(organisation.pk):
        if Laptop.objects.exists():
            yield f"Enrol more laptops at {url}{reverse('enrolment', args=[organisation.slug])}"
        else:
            for earlier in Token.objects.issued_by_hand().filter(created_by=_ACTOR):
                revoke_token(earlier, actor=_ACTOR)
            expiry = timezone.now() + _TOKEN_LIFE
            secret = issue_token(Token.Kind.ENROL, actor=_ACTOR, label="Printed at start", expires_at=expiry).secret
            yield f"To enrol a laptop in {organisation}, paste this into its terminal within a day:"
            yield ""
            yield f"  {enrolment_commands(url, secret).posix}"
    yield ""


def _workers() -> Iterator[str]:
    if settings.REDIS_URL:
        yield "REDIS_URL is set, so nothing is scored unless these run too:"
        yield from (f"  celery --app console.celery {role}" for role in ("worker", "beat"))
        yield ""


def _first_organisation() -> Organisation | None:
    return Organisation.objects.filter(slug=FIRST_SLUG).first()


def _own_command() -> str:
    program = Path(sys.argv[0])
    return shlex.quote(str(program.relative_to(Path.cwd()) if program.is_relative_to(Path.cwd()) else program))
