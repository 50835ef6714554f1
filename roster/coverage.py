"""How many of the laptops on the company's list are reporting.

When a laptop is silent, outdated or replaced.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

import scanner
from inventory.models import Laptop, bulky_laptop_fields
from roster.keys import serial_key
from roster.models import Claim, Coverage, Row

SILENT_AFTER = timedelta(days=7)


def silent_before() -> datetime:
    return timezone.now() - SILENT_AFTER


def release_number(version: str) -> int | None:
    """A number that sorts as versions do, so that 0.9 comes before 0.10. None for what is no version."""
    if match := re.match(r"([0-9]{1,6})\.([0-9]{1,6})(?:\.([0-9]{1,6}))?", version):
        return int("".join(part.zfill(6) for part in match.groups("0")))
    return None


def is_outdated(laptop: Laptop) -> bool:
    release = release_number(laptop.scanner_version)
    return laptop.retired_at is None and release is not None and release < _own_release()


def outdated() -> Q:
    return Q(claim__scanner_release__lt=_own_release())


def _own_release() -> int:
    return release_number(scanner.__version__) or 0


def namesakes(laptop: Laptop) -> QuerySet[Laptop]:
    """The other laptops in service that give its serial number, the newest first."""
    serial = Claim.objects.filter(laptop=laptop).exclude(serial_key="").values("serial_key")
    others = Laptop.objects.filter(claim__serial_key__in=serial).exclude(pk=laptop.pk)
    return others.defer(*bulky_laptop_fields()).order_by("-pk")


def flag_replaced(serial_keys: Collection[str]) -> None:
    """Of the laptops that give one serial number, all but the last to enrol. It is a flag, and takes nothing away."""
    claims = Claim.objects.filter(serial_key__in=set(serial_keys) - {""}).order_by("-laptop")
    seen, wrong = set(), defaultdict(list)
    for serial, laptop_id, is_flagged in claims.values_list("serial_key", "laptop", "laptop__is_replaced"):
        if is_flagged != (serial in seen):
            wrong[is_flagged].append(laptop_id)
        seen.add(serial)
    for is_flagged, laptop_ids in wrong.items():
        Laptop.objects.filter(pk__in=laptop_ids).update(is_replaced=not is_flagged)


def coverage() -> Coverage | None:
    return Coverage.objects.first()


def listed() -> QuerySet[Row]:
    return Row.objects.filter(is_listed=True)


def rows_naming(laptop: Laptop) -> QuerySet[Row]:
    """The row that it holds or, failing that, the one for its serial number, which may yet pass to it or from it."""
    held = listed().filter(laptop=laptop)
    if held.exists() or not (serial := serial_key(laptop.serial_number)):
        return held
    named = listed().filter(serial_key=serial)
    return named.filter(laptop=None) if laptop.retired_at else named


def recount_coverage() -> None:
    """Call this under the pipeline's lock. Falling silent leaves no mark, so only a count finds it."""
    heard = Exists(Laptop.objects.filter(pk=OuterRef("laptop"), retired_at=None, last_seen_at__gte=silent_before()))
    listed().filter(heard, is_reporting=False).update(is_reporting=True)
    listed().filter(~heard, is_reporting=True).update(is_reporting=False)
    counts = listed().aggregate(expected=Count("pk"), reporting=Count("pk", filter=Q(is_reporting=True)))
    if counts["expected"]:
        Coverage.objects.update_or_create(defaults={**counts, "counted_at": timezone.now()})
    else:
        Coverage.objects.all().delete()
