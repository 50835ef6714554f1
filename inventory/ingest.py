"""Storing a report as its difference from the last."""

import hashlib
from dataclasses import asdict, replace
from datetime import datetime

from django.db import transaction
from django.utils import timezone

import scanner
from inventory.configurations import configurations_for
from inventory.difference import ChangeCounts, Difference
from inventory.digests import installation_key
from inventory.models import Laptop
from inventory.report_reader import read_report
from inventory.unread import proves_absence
from scanner.report import Problem, Report, Tool
from tenants.tokens import TokenRefused


def ingest(laptop_id: int, body: bytes, *, now: datetime | None = None) -> ChangeCounts:
    """All or nothing: raises InvalidReport before anything is written."""
    now = now or timezone.now()
    # With the server's version, so that an upgraded server reads an unchanged report anew.
    digest = hashlib.sha256(scanner.__version__.encode() + b"\0" + body).hexdigest()
    in_service = Laptop.objects.filter(pk=laptop_id, retired_at=None)
    if in_service.filter(report_digest=digest).update(last_seen_at=now):
        return ChangeCounts()

    tools, report = _keyed_tools(read_report(body))
    with transaction.atomic():
        laptop = in_service.select_for_update(no_key=True).first()
        if laptop is None:
            raise TokenRefused("This laptop has been retired.")
        in_service.update(
            last_seen_at=now,
            report_digest=digest,
            os=report.os,
            scanner_version=report.scanner_version,
            problems=[asdict(problem) for problem in report.problems],
        )
        return _compare(laptop, tools, report, now).save()


def _keyed_tools(report: Report) -> tuple[dict[str, Tool], Report]:
    tools: dict[str, Tool] = {}
    clashes = []
    for tool in report.tools:
        if tools.setdefault(installation_key(tool), tool) != tool:
            message = "The scanner listed this tool twice, with different facts. Only the first was stored."
            clashes.append(Problem("duplicate_entry", tool.source.path, message, user=tool.user, entry=tool.name))
    return tools, replace(report, problems=(*report.problems, *clashes))


def _compare(laptop: Laptop, tools: dict[str, Tool], report: Report, now: datetime) -> Difference:
    difference = Difference(laptop, now)
    stored = {installation.key: installation for installation in laptop.installations.select_related("tool")}
    # Facts drawn without one of their files may look better than they are, so they never replace whole ones.
    current = {key: tool for key, tool in tools.items() if not (tool.partial and key in stored)}

    for key, configuration in configurations_for(current, report.facts_revision, now).items():
        if key in stored:
            difference.refresh(stored[key], current[key], configuration)
        else:
            difference.add(key, current[key], configuration)

    for key, installation in stored.items():
        if key not in tools and proves_absence(report, installation):
            difference.remove(installation)
        elif key not in current:
            difference.keep_as_last_read(installation)
    return difference
