"""Storing a laptop's report as its difference from the last one."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import datetime, time, timedelta

from django.db import transaction
from django.utils import timezone

import scanner
from inventory.credentials.storage import store_credentials
from inventory.dependencies import with_last_dependencies
from inventory.diff import ChangeCounts, LaptopDiff, store_configurations
from inventory.digests import installation_key, origin_digest
from inventory.models import Credential, Installation, Laptop, Origin
from inventory.origins import store_origins
from inventory.report_reader import read_report, shared_origins
from inventory.tool_lists import erase_descriptions, store_tool_lists
from inventory.unread import UnreadFiles, with_last_origins
from inventory.upgrades import flag_upgrade_changes
from scanner.facts import FACTS_REVISION
from scanner.fingerprints import key_id, without_fingerprints
from scanner.origins.limit import within_limit
from scanner.report import MAX_LIST_LENGTH, Device, Problem, Report, ScanCoverage, Tool, without_excerpts
from tenants import audit
from tenants.context import current_organisation_id
from tenants.events import EventType
from tenants.limits import TooMany
from tenants.models import Organisation, new_fingerprint_key
from tenants.tokens import TokenRefused

#: New configurations, repositories, packs, copies of credentials and kilobytes of lists that a laptop may bring a day.
MAX_NEW_CONFIGURATIONS_A_DAY = 60_000

# Rows are streamed, since a laptop can have more of them than is good to hold.
_ROWS_AT_ONCE = 1000
_MAX_USER_NAME_LENGTH = 256


def ingest(
    laptop_id: int, body: bytes, *, now: datetime | None = None, amend: Callable[[int, Report], Report] | None = None
) -> ChangeCounts:
    """Store a report, and count its changes. One that is invalid or past a limit changes nothing.

    `amend` may correct the report first, from what is stored of the laptop.
    """
    now = now or timezone.now()
    # With the server's version, so that an upgraded server reads an unchanged report anew.
    digest = hashlib.blake2b(body, digest_size=32, key=f"{scanner.__version__} {FACTS_REVISION}".encode()).hexdigest()
    in_service = Laptop.objects.in_service().filter(pk=laptop_id)
    if in_service.filter(report_digest=digest).update(last_seen_at=now):
        return ChangeCounts()

    report = read_report(body)
    del body  # a full one is a tenth of the memory that a request may take
    with transaction.atomic():
        laptop = in_service.select_for_update(no_key=True).first()
        if laptop is None:
            raise TokenRefused("This laptop has been retired.")
        report = amend(laptop_id, report) if amend else report
        tools, report = _keyed_tools(_as_collected(report))
        new_origins = _count_new_origins(report)
        unread = UnreadFiles(report.problems, report.covered)
        diff, gaps = _diff_report(laptop, report, tools, unread, now)
        counts = diff.save()
        news = len(diff.new_configuration_ids) + diff.new_kilobytes + new_origins
        news += store_tool_lists(laptop, tools, unread, now)
        news += store_credentials(laptop, tools, unread, now, fingerprinted=bool(report.fingerprint_key_id))
        in_service.update(
            last_seen_at=now,
            novelty_day=now.date(),
            novelty_count=_new_configurations_today(laptop, news, now),
            report_digest=digest,
            problems=[asdict(problem) for problem in (*report.problems, *gaps)],
            **_laptop_columns(report),
        )
        return counts


def _diff_report(
    laptop: Laptop, report: Report, tools: dict[str, Tool], unread: UnreadFiles, now: datetime
) -> tuple[LaptopDiff, list[Problem]]:
    """Compare a report with what is stored of its laptop, and return the diff and the gaps in its coverage.

    `tools` holds the report's tools by their installation keys.
    """
    tools = with_last_dependencies(with_last_origins(tools, laptop, report.facts_revision), laptop, unread)
    if report.problems or any(tool.partial for tool in tools.values()):
        stored = laptop.installations.select_related("configuration", "origin").iterator(_ROWS_AT_ONCE)
        tools = tools | {each.key: unread.completed(tools[each.key], each) for each in stored if each.key in tools}
    diff = LaptopDiff(laptop, now, store_origins(tools.values()))
    configurations, diff.new_configuration_ids, diff.new_kilobytes = store_configurations(
        tools, report.facts_revision, now
    )

    kept = set()
    for installation in laptop.installations.select_related("tool").order_by("pk").iterator(_ROWS_AT_ONCE):
        if configuration := configurations.pop(installation.key, None):
            diff.refresh(installation, tools[installation.key], configuration, report.facts_revision)
        elif unread.proves_absence(installation):
            diff.remove(installation)
        else:
            diff.keep_as_last_read(installation)
            kept.add((installation.user, installation.tool.kind))
    for key, configuration in configurations.items():
        diff.add(key, tools[key], configuration, report.facts_revision)
    if laptop.has_reported:
        flag_upgrade_changes(diff, report)
    return diff, unread.coverage_gaps(kept)


def _as_collected(report: Report) -> Report:
    """Drop what the organisation does not collect, which a scanner may not have heard yet."""
    organisation = Organisation.objects.current()
    report = report if organisation.collects_excerpts else without_excerpts(report)
    if not report.fingerprint_key_id or report.fingerprint_key_id != key_id(organisation.fingerprint_key):
        report = without_fingerprints(report)
    return within_limit(report, organisation.repository_owners)


def _count_new_origins(report: Report) -> int:
    digests = [origin_digest(kind, name) for kind, name in shared_origins(report.tools)]
    return len(digests) - Origin.objects.filter(digest__in=digests).count()


@transaction.atomic
def set_excerpt_collection(on: bool, *, actor: str) -> None:
    """Switch the collection of excerpts on or off. Switching it off also erases those that are stored."""
    organisation = Organisation.objects.filter(pk=current_organisation_id())
    if not organisation.exclude(collects_excerpts=on).update(collects_excerpts=on):
        return
    action = EventType.EXCERPTS_SWITCHED_ON if on else EventType.EXCERPTS_SWITCHED_OFF
    audit.record(actor, action, organisation.get().slug)
    read_next_reports_anew()
    if not on:
        Installation.objects.exclude(excerpts={}).update(excerpts={})
        erase_descriptions()


@transaction.atomic
def set_fingerprint_collection(on: bool, *, actor: str) -> None:
    """Switch credential fingerprints on, under a new key, or off, which deletes the key and all that are stored."""
    organisation = Organisation.objects.lock_current()
    if bool(organisation.fingerprint_key) == on:
        return
    organisation.fingerprint_key = new_fingerprint_key() if on else ""
    organisation.save(update_fields=["fingerprint_key"])
    action = EventType.FINGERPRINTS_SWITCHED_ON if on else EventType.FINGERPRINTS_SWITCHED_OFF
    audit.record(actor, action, organisation.slug)
    read_next_reports_anew()
    Credential.objects.all().delete()
    Laptop.objects.update(sends_fingerprints=False)


def read_next_reports_anew() -> None:
    """Make a change to what is collected hold for every report that is stored after this transaction."""
    # Ingest reads the settings under its laptop's lock, so a report in flight either ends first or sees the change.
    list(Laptop.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    # The same report is now stored differently, so none may be skipped as unchanged.
    Laptop.objects.exclude(report_digest="").update(report_digest="outdated")


def _new_configurations_today(laptop: Laptop, new: int, now: datetime) -> int:
    """Return how many new configurations the laptop has brought today. Raise TooMany past the limit."""
    today = new + (laptop.novelty_count if laptop.novelty_day == now.date() else 0)
    if today > MAX_NEW_CONFIGURATIONS_A_DAY:
        tomorrow = datetime.combine(now.date() + timedelta(days=1), time.min, now.tzinfo)
        message = (
            f"A laptop may bring at most {MAX_NEW_CONFIGURATIONS_A_DAY:,} new configurations a day. "
            "A new repository, pack or copy of a credential counts as one, and so does a kilobyte of lists."
        )
        raise TooMany(message, retry_after=math.ceil((tomorrow - now).total_seconds()))
    return today


def _laptop_columns(report: Report) -> dict[str, object]:
    covered = report.covered or ScanCoverage(tuple(tool.user for tool in report.tools), ())
    users = sorted({" ".join(user.split())[:_MAX_USER_NAME_LENGTH] for user in covered.users} - {""})
    return {
        **asdict(report.device or Device()),
        "os": report.os,
        "scanner_version": report.scanner_version,
        "facts_revision": report.facts_revision,
        "sends_fingerprints": bool(report.fingerprint_key_id),
        "user_names": "\n".join(users[:MAX_LIST_LENGTH]),
        "left_out": list(covered.left_out),
    }


def _keyed_tools(report: Report) -> tuple[dict[str, Tool], Report]:
    """Return the tools by installation key, and the report with a problem added for each clash of keys."""
    tools: dict[str, Tool] = {}
    clashes = []
    for tool in report.tools:
        if tools.setdefault(installation_key(tool), tool) != tool:
            message = "The scanner listed this tool twice, with different facts. Only the first was stored."
            clashes.append(Problem("duplicate_entry", tool.source.path, message, user=tool.user, entry=tool.name))
    return tools, replace(report, problems=(*report.problems, *clashes))
