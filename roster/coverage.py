"""Which laptops are silent or outdated, and how many of those on the roster are reporting."""

from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

import scanner
from inventory.models import Laptop
from roster.models import Coverage, RosterRow
from roster.normalise import release_number

#: Time without a report after which a laptop is silent.
SILENT_AFTER = timedelta(days=7)


def silent_before() -> datetime:
    """Return the time before which a laptop's last report makes it silent."""
    return timezone.now() - SILENT_AFTER


def is_outdated(laptop: Laptop) -> bool:
    """Tell whether a laptop in service runs an older scanner than the server's."""
    release = release_number(laptop.scanner_version)
    return laptop.retired_at is None and release is not None and release < _own_release()


def outdated() -> Q:
    """Return a filter for the laptops of which `is_outdated` is true."""
    return Q(claim__scanner_release__lt=_own_release())


def recount_coverage() -> None:
    """Count the roster's laptops that are reporting. Call it under the pipeline's lock.

    Falling silent enqueues no job, so only a count finds it.
    """
    heard = Exists(Laptop.objects.filter(pk=OuterRef("laptop"), retired_at=None, last_seen_at__gte=silent_before()))
    RosterRow.objects.listed().filter(heard, is_reporting=False).update(is_reporting=True)
    RosterRow.objects.listed().filter(~heard, is_reporting=True).update(is_reporting=False)
    counts = RosterRow.objects.listed().aggregate(
        expected=Count("pk"), reporting=Count("pk", filter=Q(is_reporting=True))
    )
    if counts["expected"]:
        Coverage.objects.update_or_create(defaults={**counts, "counted_at": timezone.now()})
    else:
        Coverage.objects.all().delete()


def _own_release() -> int:
    return release_number(scanner.__version__) or 0
