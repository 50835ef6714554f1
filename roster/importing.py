"""Importing the roster: a preview that changes nothing, then all of it in one transaction.

No statement here joins rows to rows. PostgreSQL has no statistics yet on those just written, takes them for few, and
would compare each with every other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from roster.assignments import GroupMove, OwnerChange, apply_group_moves, change_owners, moves_of, owner_changes_of
from roster.claims import match_late
from roster.coverage import recount_coverage
from roster.matching import fill_in_owners, filled_in_from_roster, match_laptops
from roster.models import Claim, Coverage, RosterRow, RosterUpload
from roster.parsing import ParsedRow, parse_rows
from roster.spreadsheet import Readable, read_table
from tenants import audit
from tenants.events import EventType
from tenants.groups import get_or_create_group
from tenants.models import Group
from tenants.previews import StalePreview, check_previewed, preview_digest

#: Groups named in an imported roster.
MAX_GROUPS = 1_000

_BATCH_SIZE = 2_000
_MOVES_IN_SUMMARY = 100
_COMPLETED = ["owner_name", "owner_email", "group_name", "group_key", "group_waits_since"]

_Item = TypeVar("_Item")


class _ImportChanges(NamedTuple):
    owners: list[OwnerChange]
    moves: list[GroupMove]
    new_groups: list[str]

    @classmethod
    def of(cls, rows: QuerySet[RosterRow]) -> "_ImportChanges":
        return cls(owner_changes_of(rows), moves_of(rows), sorted(_new_groups(rows)))


def preview(file: Readable, *, file_name: str = "", actor: str) -> RosterUpload:
    """Read a spreadsheet, match its lines to laptops, and store them as an upload that can be applied."""
    header, lines = read_table(file)
    parsed = parse_rows(header, lines)
    group_names = {line.group_key: line.group_name for line in reversed(parsed) if line.group_key}
    if len(group_names) > MAX_GROUPS:
        heading = header.headings["group_name"][0]
        raise ValidationError(f"The column {heading} names more than the limit of {MAX_GROUPS:,} groups.")
    upload = RosterUpload(file_name=file_name, created_by=actor, columns=header.headings)
    _match(parsed)
    _store(upload, parsed)
    return upload


@transaction.atomic
def preview_again(upload: RosterUpload) -> None:
    """Match an upload's lines again, against the laptops as they are now."""
    if RosterUpload.objects.previews().select_for_update().filter(pk=upload.pk).first():
        parsed = [_as_parsed(row) for row in upload.rows.order_by("line").iterator()]
        upload.rows.all().delete()
        _match(parsed)
        _store(upload, parsed)


@transaction.atomic
def apply(
    upload: RosterUpload, *, replace: bool = False, skip_unfit: bool = False, previewed: str | None = None, actor: str
) -> None:
    """Do what an upload's preview showed, or nothing. With `replace`, laptops that it lacks leave the roster."""
    lock_pipeline()
    rows = upload.rows.fitting()
    if not RosterUpload.objects.previews().select_for_update().filter(pk=upload.pk).first():
        raise ValidationError("This preview has been applied already, or has expired. Upload the file again.")
    if not rows.exists():
        raise ValidationError("No row of this file can be imported.")
    if (unfit := upload.counts[RosterRow.Outcome.UNFIT]) and not skip_unfit:
        raise ValidationError({"skip_unfit": f"Rows that do not fit: {unfit:,}. Mend them, or agree to skip them."})
    if not upload.digest:
        _check_counts(upload)
    effect = _ImportChanges.of(rows)
    check_previewed(previewed or upload.digest, preview_digest(effect))

    before = _roster_size()
    for name in effect.new_groups:
        get_or_create_group(name, actor=actor)
    for owners in _batches(effect.owners):
        change_owners(owners, actor=actor)
        _enqueue_laptops(change.laptop_id for change in owners)
    first_moves = _move(effect.moves, actor)
    upload.rows.exclude(outcome__in=RosterRow.FITTING).delete()
    _put_on_roster(rows, replace=replace)
    arrivals = Claim.objects.filter(since__gte=upload.created_at)
    for batch in _batches(list(arrivals.values_list("laptop", flat=True))):
        _enqueue_laptops(match_late(arrivals.filter(laptop__in=batch)))
    recount_coverage()
    upload.applied_at = timezone.now()
    upload.save()
    changes = {"new_owners": len(effect.owners), "moves": len(effect.moves), "first_moves": first_moves}
    audit.record(
        actor, EventType.ROSTER_IMPORTED, upload, before=before, after=_roster_size(), skipped=unfit, **changes
    )


def waiting_moves(matched_before: datetime) -> list[GroupMove]:
    """Return the moves that await an admin, for laptops that were matched late and before this time."""
    return moves_of(RosterRow.objects.listed().filter(group_waits_since__lte=matched_before))


@transaction.atomic
def confirm_groups(matched_before: datetime, *, previewed: str | None = None, actor: str) -> int:
    """Put laptops that were matched late in their rows' groups, but none that came after the admin looked."""
    lock_pipeline()
    moves = waiting_moves(matched_before)
    check_previewed(previewed, preview_digest(moves))
    RosterRow.objects.listed().filter(group_waits_since__lte=matched_before).update(group_waits_since=None)
    if first_moves := _move(moves, actor):
        audit.record(
            actor, EventType.ROSTER_GROUPS_CONFIRMED, "The list of laptops", moves=len(moves), first_moves=first_moves
        )
    return len(moves)


@transaction.atomic
def remove_roster(*, actor: str) -> None:
    """Delete the roster. Laptops keep the owners and groups that it gave them."""
    lock_pipeline()
    before = _roster_size()
    RosterUpload.objects.all().delete()
    recount_coverage()
    audit.record(actor, EventType.ROSTER_REMOVED, "The list of laptops", before=before, after=_roster_size())


def _check_counts(upload: RosterUpload) -> None:
    """Refuse a stale preview from the first release, which has no digest: its counts are all that it showed."""
    shown = upload.counts
    preview_again(upload)
    if any(upload.counts[name] != shown[name] for name in ("new_owners", "moves")):
        raise StalePreview


def _match(parsed: list[ParsedRow]) -> None:
    for line in parsed:
        line.as_read = line.owner_name, line.owner_email, line.note
    match_laptops(parsed)
    fill_in_owners(parsed)


@transaction.atomic
def _store(upload: RosterUpload, parsed: list[ParsedRow]) -> None:
    upload.save()
    for batch in _batches(parsed):
        RosterRow.objects.bulk_create(RosterRow(upload=upload, **_values(line)) for line in batch)
    parsed.clear()  # or a long file and its effect would be in memory together
    effect = _ImportChanges.of(upload.rows.fitting())
    upload.counts = upload.rows.aggregate(
        **{outcome: Count("pk", filter=Q(outcome=outcome)) for outcome in RosterRow.Outcome.values},
        noted=Count("pk", filter=~Q(note="")),
    ) | {"new_owners": len(effect.owners), "moves": len(effect.moves)}
    upload.new_groups, upload.digest = effect.new_groups, preview_digest(effect)
    upload.save()


def _values(line: ParsedRow | RosterRow) -> dict[str, Any]:
    return {field.name: getattr(line, field.name) for field in fields(ParsedRow)}


def _as_parsed(row: RosterRow) -> ParsedRow:
    """Return a stored row as it was before it was matched."""
    line = ParsedRow(**_values(row))
    line.laptop_id = None
    if row.as_read:
        line.owner_name, line.owner_email, line.note = row.as_read
    if line.outcome in RosterRow.FITTING:
        line.outcome = RosterRow.Outcome.UNMATCHED
    return line


def _roster_size() -> dict[str, int]:
    return {"expected": counted.expected if (counted := Coverage.objects.first()) else 0}


def _new_groups(rows: QuerySet[RosterRow]) -> Iterable[str]:
    """Return the names of the groups that these rows would create, each as it is first spelt."""
    unknown = rows.exclude(group_key="").exclude(group_key__in=Group.objects.values("key"))
    return dict(unknown.order_by("-line").values_list("group_key", "group_name").iterator()).values()


def _put_on_roster(rows: QuerySet[RosterRow], *, replace: bool) -> None:
    for retired in _batches(list(rows.filter(laptop__retired_at__isnull=False).values_list("pk", flat=True))):
        RosterRow.objects.filter(pk__in=retired).update(laptop=None)
    if RosterRow.objects.listed().exists():
        _complete(rows.filter(Q(owner_name="") | Q(owner_email="") | Q(group_key="")))
        if replace:
            RosterRow.objects.listed().delete()
        else:
            _unlist_superseded(rows)
    rows.update(is_listed=True, as_read=None)


def _complete(rows: QuerySet[RosterRow]) -> None:
    batches = _batches(list(rows.values_list("pk", flat=True)))
    each = (row for batch in batches for row in RosterRow.objects.filter(pk__in=batch))
    for batch in _batches(filled_in_from_roster(each)):
        RosterRow.objects.bulk_create(batch, update_conflicts=True, unique_fields=["id"], update_fields=_COMPLETED)


def _unlist_superseded(rows: QuerySet[RosterRow]) -> None:
    laptops, serials, names, names_alone = set(), set(), set(), set()
    for laptop_id, serial, name in rows.values_list("laptop", "serial_key", "host_key").iterator():
        laptops.add(laptop_id)
        serials.add(serial)
        names.add(name)
        if not serial:
            names_alone.add(name)
    superseded = []
    for pk, laptop_id, serial, name in (
        RosterRow.objects.listed().values_list("pk", "laptop", "serial_key", "host_key").iterator()
    ):
        is_named_again = (serial in serials or name in names_alone) if serial else name in names
        if is_named_again or (laptop_id and laptop_id in laptops):
            superseded.append(pk)
    for batch in _batches(superseded):
        RosterRow.objects.filter(pk__in=batch).delete()


def _move(moves: list[GroupMove], actor: str) -> list[dict[str, Any]]:
    """Apply moves, and return the first of them for the audit log's summary."""
    for batch in _batches(moves):
        apply_group_moves(batch, actor=actor)
        _enqueue_laptops(move.laptop_id for move in batch)
    names = dict(Group.objects.values_list("key", "name"))
    return [{"laptop": pk, "before": was, "after": names[key]} for pk, _, was, key in moves[:_MOVES_IN_SUMMARY]]


def _enqueue_laptops(laptop_ids: Iterable[int]) -> None:
    for batch in _batches(laptop_ids):
        enqueue({Job.Stage.LAPTOP: batch})
    wake_pipeline()


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH_SIZE)):
        yield batch
