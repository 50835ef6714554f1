"""Importing advisories, and evaluating again every organisation's configurations that they touch."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice

import msgspec
from django.db import transaction
from django.utils import timezone

from inventory.models import Configuration
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from knowledge.advisories import Advisory
from knowledge.osv import ParsedRecord
from knowledge.packages import releases_of
from policies.models import DependencyRelease, ImportedAdvisory, in_batches
from tenants import audit
from tenants.context import tenant
from tenants.events import EventType
from tenants.models import Organisation

# Each batch is a transaction of its own, so that reports are not held up by a large import.
_BATCH_SIZE = 500


@dataclass
class AdvisoryImport:
    """What one import of advisories did."""

    stored: int = 0
    # Records that are withdrawn, or about packages that no tool comes from.
    passed_over: int = 0
    faults: list[ParsedRecord] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    configurations: int = 0
    newest_record_at: datetime | None = None


def import_advisories(records: Iterator[ParsedRecord], *, actor: str) -> AdvisoryImport:
    """Store OSV records, each replacing the stored one of its id, and enqueue the affected configurations.

    What was stored before a failure still reaches the fleet.
    """
    result = AdvisoryImport()
    try:
        while batch := list(islice(records, _BATCH_SIZE)):
            valid = [record for record in batch if not record.fault]
            _store({record.id: record.advisories for record in valid})
            result.faults += [record for record in batch if record.fault]
            result.warnings += [warning for record in valid for warning in record.warnings]
            result.stored += sum(bool(record.advisories) for record in valid)
            result.passed_over += sum(not record.advisories for record in valid)
            dates = (min(record.modified, timezone.now()) for record in valid if record.modified)
            result.newest_record_at = max(filter(None, (result.newest_record_at, *dates)), default=None)
    finally:
        result.configurations = _bring_to_fleets(actor)
    return result


@transaction.atomic
def _store(records: dict[str, tuple[Advisory, ...]]) -> None:
    """Write only the advisories that differ, so that a nightly import of a whole database evaluates only its news."""
    stored = {(row.record_id, row.package): row for row in ImportedAdvisory.objects.filter(record_id__in=records)}
    contents = dict.fromkeys(stored) | {
        (each.id, each.package): msgspec.json.decode(msgspec.json.encode(each)) for each in chain(*records.values())
    }
    news = {key: content for key, content in contents.items() if key not in stored or stored[key].content != content}
    ImportedAdvisory.objects.filter(pk__in=[stored[key].pk for key in news.keys() & stored.keys()]).delete()
    ImportedAdvisory.objects.bulk_create(
        ImportedAdvisory(record_id=record_id, package=package, content=content)
        for (record_id, package), content in news.items()
    )


def _bring_to_fleets(actor: str) -> int:
    """Enqueue every organisation's configurations that new advisories touch, and return how many there are."""
    news = dict(ImportedAdvisory.objects.filter(reached_fleets=False).values_list("pk", "package"))
    packages, enqueued = set(news.values()), 0
    for organisation_id in list(Organisation.objects.values_list("pk", flat=True)) if news else ():
        with tenant(organisation_id):
            enqueued += _enqueue_configurations(packages, actor)
    pending = iter(news)
    while batch := list(islice(pending, _BATCH_SIZE)):
        rows = ImportedAdvisory.objects.filter(pk__in=batch)
        rows.filter(content__isnull=True).delete()
        rows.update(reached_fleets=True)
    return enqueued


def _enqueue_configurations(packages: set[str], actor: str) -> int:
    rows = Configuration.objects.values_list("pk", "tool__identity", "facts").iterator()
    stale = {pk for pk, identity, facts in rows if any(key in packages for key, _ in releases_of(identity, facts))}
    # A set is indexed with its first evaluation, which a worker may now be making by the earlier advisories.
    unindexed = Configuration.objects.filter(evaluation=None, dependency_set__isnull=False)
    stale.update(unindexed.values_list("pk", flat=True))
    for batch in in_batches(packages):
        holding = DependencyRelease.objects.filter(package__in=batch).values("dependency_set")
        stale.update(Configuration.objects.filter(dependency_set__in=holding).values_list("pk", flat=True))
    if stale:
        with transaction.atomic():
            audit.record(actor, EventType.ADVISORIES_IMPORTED, f"{len(packages):,} packages", configurations=len(stale))
            enqueue({Job.Stage.CONFIGURATION: stale})
            wake_pipeline()
    return len(stale)
