"""Storing a report as its difference from the last."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import datetime, time, timedelta

from django.db import transaction
from django.utils import timezone

import scanner
from inventory.comparison import compare
from inventory.difference import ChangeCounts
from inventory.digests import installation_key
from inventory.excerpts import collects_excerpts
from inventory.limits import MAX_NEW_CONFIGURATIONS_A_DAY
from inventory.models import Laptop
from inventory.report_reader import read_report
from scanner.facts import FACTS_REVISION
from scanner.report import MAX_LIST_LENGTH, Coverage, Device, Problem, Report, Tool, without_excerpts
from tenants.limits import TooMany
from tenants.tokens import TokenRefused

_MAX_USER_NAME_LENGTH = 256


def ingest(
    laptop_id: int, body: bytes, *, now: datetime | None = None, amend: Callable[[int, Report], Report] | None = None
) -> ChangeCounts:
    """All or nothing: a report that is invalid or past a limit changes nothing.

    `amend` may correct the report first, from what the laptop has stored.
    """
    now = now or timezone.now()
    # With the server's version, so that an upgraded server reads an unchanged report anew.
    digest = hashlib.blake2b(body, digest_size=32, key=f"{scanner.__version__} {FACTS_REVISION}".encode()).hexdigest()
    in_service = Laptop.objects.filter(pk=laptop_id, retired_at=None)
    if in_service.filter(report_digest=digest).update(last_seen_at=now):
        return ChangeCounts()

    report = read_report(body)
    del body  # a full one is a tenth of the memory that a request may take
    with transaction.atomic():
        laptop = in_service.select_for_update(no_key=True).first()
        if laptop is None:
            raise TokenRefused("This laptop has been retired.")
        report = amend(laptop_id, report) if amend else report
        tools, report = _keyed_tools(report if collects_excerpts() else without_excerpts(report))
        difference, gaps = compare(laptop, report, tools, now)
        in_service.update(
            last_seen_at=now,
            novelty_day=now.date(),
            novelty_count=_novelty_within_limit(laptop, len(difference.new_configuration_ids), now),
            report_digest=digest,
            problems=[asdict(problem) for problem in (*report.problems, *gaps)],
            **_details(report),
        )
        return difference.save()


def _novelty_within_limit(laptop: Laptop, new: int, now: datetime) -> int:
    today = new + (laptop.novelty_count if laptop.novelty_day == now.date() else 0)
    if today > MAX_NEW_CONFIGURATIONS_A_DAY:
        tomorrow = datetime.combine(now.date() + timedelta(days=1), time.min, now.tzinfo)
        message = f"A laptop may bring at most {MAX_NEW_CONFIGURATIONS_A_DAY:,} new configurations a day."
        raise TooMany(message, retry_after=math.ceil((tomorrow - now).total_seconds()))
    return today


def _details(report: Report) -> dict[str, object]:
    covered = report.covered or Coverage(tuple(tool.user for tool in report.tools), ())
    users = sorted({" ".join(user.split())[:_MAX_USER_NAME_LENGTH] for user in covered.users} - {""})
    return {
        **asdict(report.device or Device()),
        "os": report.os,
        "scanner_version": report.scanner_version,
        "facts_revision": report.facts_revision,
        "user_names": "\n".join(users[:MAX_LIST_LENGTH]),
        "left_out": list(covered.left_out),
    }


def _keyed_tools(report: Report) -> tuple[dict[str, Tool], Report]:
    tools: dict[str, Tool] = {}
    clashes = []
    for tool in report.tools:
        if tools.setdefault(installation_key(tool), tool) != tool:
            message = "The scanner listed this tool twice, with different facts. Only the first was stored."
            clashes.append(Problem("duplicate_entry", tool.source.path, message, user=tool.user, entry=tool.name))
    return tools, replace(report, problems=(*report.problems, *clashes))
