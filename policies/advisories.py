"""Imported advisories: storing them, and bringing them to every organisation's fleet."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import msgspec
from django.db import transaction

from inventory.models import Configuration
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from knowledge.advisories import Advisory
from knowledge.osv import ParsedRecord
from knowledge.packages import releases_of
from policies.models import ImportedAdvisory
from tenants import audit
from tenants.context import tenant
from tenants.models import Organisation

# Each batch is a transaction of its own, so that reports are not held up by a large import.
_BATCH_SIZE = 500


@dataclass
class AdvisoryImport:
    stored: int = 0
    # Withdrawn, or about packages that no tool comes from.
    passed_over: int = 0
    faults: list[ParsedRecord] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    configurations: int = 0


def imported_for(packages: Collection[str]) -> dict[str, list[Advisory]]:
    by_package = defaultdict(list)
    for row in ImportedAdvisory.objects.filter(package__in=packages, content__isnull=False):
        by_package[row.package].append(msgspec.convert(row.content, Advisory))
    return by_package


def import_advisories(readings: Iterator[ParsedRecord], *, actor: str) -> AdvisoryImport:
    """A record replaces the stored one of its id. What was stored before a failure still reaches the fleet."""
    result = AdvisoryImport()
    try:
        while batch := list(islice(readings, _BATCH_SIZE)):
            sound = [reading for reading in batch if not reading.fault]
            _store({reading.id: reading.advisories for reading in sound})
            result.faults += [reading for reading in batch if reading.fault]
            result.warnings += [warning for reading in sound for warning in reading.warnings]
            result.stored += sum(bool(reading.advisories) for reading in sound)
            result.passed_over += sum(not reading.advisories for reading in sound)
    finally:
        result.configurations = _bring_to_fleets(actor)
    return result


@transaction.atomic
def _store(records: dict[str, tuple[Advisory, ...]]) -> None:
    """Only what differs is written, so a nightly import of a whole database evaluates only its news."""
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
    """Returns how many configurations it marked."""
    news = dict(ImportedAdvisory.objects.filter(reached_fleets=False).values_list("pk", "package"))
    packages, marked = set(news.values()), 0
    for organisation_id in list(Organisation.objects.values_list("pk", flat=True)) if news else ():
        with tenant(organisation_id):
            marked += _outdate_configurations(packages, actor)
    pending = iter(news)
    while batch := list(islice(pending, _BATCH_SIZE)):
        rows = ImportedAdvisory.objects.filter(pk__in=batch)
        rows.filter(content__isnull=True).delete()
        rows.update(reached_fleets=True)
    return marked


def _outdate_configurations(packages: set[str], actor: str) -> int:
    rows = Configuration.objects.values_list("pk", "tool__identity", "facts").iterator()
    stale = [pk for pk, identity, facts in rows if any(key in packages for key, _ in releases_of(identity, facts))]
    if stale:
        with transaction.atomic():
            audit.record(actor, "advisories.imported", f"{len(packages):,} packages", configurations=len(stale))
            enqueue({Job.Stage.CONFIGURATION: stale})
            wake_pipeline()
    return len(stale)
