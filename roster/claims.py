"""Keeping laptops' claims current, and matching those that first report after the roster was imported.

A laptop can give any serial number, so a match that no admin has seen is limited. It takes only a row that no laptop
holds, and one row for as long as it is in service. It gains an owner if it has none. Its group waits for an admin.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from inventory.models import Laptop, bulky_laptop_fields
from jobs.models import Job
from jobs.queue import enqueue
from roster.assignments import Owner, OwnerChange, change_owners
from roster.coverage import silent_before
from roster.models import Claim, Coverage, RosterRow
from roster.normalise import host_key, release_number, serial_key

ROSTER_ACTOR = "the list of laptops"

_CLAIMED_FIELDS = ("serial_key", "host_key", "scanner_release")
_LAPTOP_FIELDS = ("name", "host_name", "serial_number", "scanner_version", "report_digest", "retired_at", "claim")


def update_claims(laptop_ids: Collection[int]) -> None:
    """Update the claims of laptops that enrolled, reported or were retired. Call it under the pipeline's lock."""
    changed, retired, serial_keys = [], [], set()
    for laptop in Laptop.objects.filter(pk__in=laptop_ids).select_related("claim").only(*_LAPTOP_FIELDS):
        before: Claim | None = getattr(laptop, "claim", None)
        if laptop.retired_at and before:
            retired.append(laptop.pk)
            serial_keys.add(before.serial_key)
        elif laptop.has_reported and not laptop.retired_at and (claim := _new_claim(laptop, before)):
            changed.append(claim)
            serial_keys |= {claim.serial_key, (before or claim).serial_key}
    if not (changed or retired):
        return

    updated = [*_CLAIMED_FIELDS, "since", "gave_another_serial"]
    Claim.objects.bulk_create(changed, update_conflicts=True, unique_fields=["laptop"], update_fields=updated)
    if retired:
        _release_rows(retired)
    Claim.objects.flag_replaced(serial_keys)
    if Coverage.objects.exists():
        # A retired laptop's row passes to the one that replaced it.
        concerned = Q(laptop__in=laptop_ids) | Q(serial_key__in=serial_keys - {""})
        newly_owned = match_late(Claim.objects.filter(concerned))
        enqueue({Job.Stage.LAPTOP: set(newly_owned) - set(laptop_ids)})


def _new_claim(laptop: Laptop, before: Claim | None) -> Claim | None:
    """Return what a laptop claims now, or None if that has not changed."""
    claim = Claim(
        laptop_id=laptop.pk,
        serial_key=serial_key(laptop.serial_number),
        host_key=host_key(laptop.host_name or laptop.name),
        scanner_release=release_number(laptop.scanner_version),
        since=timezone.now(),
    )
    if before is None:
        return claim
    # Only root can read the serial number on Linux, so a report without one does not take it back.
    claim.serial_key = claim.serial_key or before.serial_key
    claim.gave_another_serial = before.gave_another_serial or before.serial_key not in ("", claim.serial_key)
    if claim.serial_key == before.serial_key:
        claim.since = before.since
    return claim if any(getattr(claim, name) != getattr(before, name) for name in _CLAIMED_FIELDS) else None


def _release_rows(laptop_ids: list[int]) -> None:
    Claim.objects.filter(laptop__in=laptop_ids).delete()
    Laptop.objects.filter(pk__in=laptop_ids, is_replaced=True).update(is_replaced=False)
    held = RosterRow.objects.listed().filter(laptop__in=laptop_ids)
    Coverage.objects.update(reporting=F("reporting") - held.filter(is_reporting=True).count())
    held.update(laptop=None, is_reporting=False, group_waits_since=None)


def match_late(claims: QuerySet[Claim]) -> list[int]:
    """Match claims to free rows, and return the laptops that gained an owner, for the caller to enqueue.

    Call it under the pipeline's lock.
    """
    in_turn = list(
        claims.select_related("laptop__group").defer(*bulky_laptop_fields("laptop__")).order_by("since", "laptop")
    )
    holders = set(
        RosterRow.objects.listed()
        .filter(laptop__in=[claim.laptop_id for claim in in_turn])
        .values_list("laptop", flat=True)
    )
    free = [claim for claim in in_turn if claim.laptop_id not in holders]
    serials, names = ({getattr(claim, key) for claim in free} - {""} for key in ("serial_key", "host_key"))
    rows = [
        *RosterRow.objects.listed().filter(serial_key__in=serials),
        *RosterRow.objects.listed().filter(host_key__in=names),
    ]
    by_serial, by_name = _rows_by_key({row.pk: row for row in rows}.values())
    taken, owners = [], []
    for claim in free:
        row = by_serial.get(claim.serial_key) or _only_row_named(claim, by_name[claim.host_key])
        if row and row.laptop_id is None:
            _take(row, claim.laptop)
            taken.append(row)
            if (row.owner_name or row.owner_email) and not (claim.laptop.owner_name or claim.laptop.owner_email):
                owner = Owner(row.owner_name, row.owner_email)
                owners.append(OwnerChange(claim.laptop_id, claim.laptop.name, Owner(), owner))
    if not taken:
        return []
    RosterRow.objects.bulk_update(taken, ["laptop", "is_reporting", "group_waits_since"], batch_size=200)
    Coverage.objects.update(reporting=F("reporting") + sum(row.is_reporting for row in taken))
    if owners:
        change_owners(owners, actor=ROSTER_ACTOR)
    return [change.laptop_id for change in owners]


def _rows_by_key(rows: Iterable[RosterRow]) -> tuple[dict[str, RosterRow], defaultdict[str, list[RosterRow]]]:
    by_serial, by_name = {}, defaultdict(list)
    for row in rows:
        if row.serial_key:
            by_serial[row.serial_key] = row
        if row.host_key:
            by_name[row.host_key].append(row)
    return by_serial, by_name


def _only_row_named(claim: Claim, rows: list[RosterRow]) -> RosterRow | None:
    """Return the one row with a claim's host name, unless both have serial numbers and so are different machines."""
    return rows[0] if len(rows) == 1 and not (rows[0].serial_key and claim.serial_key) else None


def _take(row: RosterRow, laptop: Laptop) -> None:
    row.laptop, row.is_reporting = laptop, laptop.last_seen_at >= silent_before()
    is_elsewhere = row.group_key and row.group_key != (laptop.group and laptop.group.key)
    row.group_waits_since = timezone.now() if is_elsewhere else None
