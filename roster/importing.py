"""Importing the company's list: a preview that changes nothing, then all of it in one transaction.

No statement here joins rows to rows. PostgreSQL has no statistics yet on those just written, takes them for few, and
would compare each with every other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from roster.assignments import GroupMove, OwnerChange, apply_group_moves, change_owners, moves_of, owner_changes_of
from roster.claims import match_late
from roster.coverage import coverage, listed, recount_coverage
from roster.matching import fill_in_owners, filled_in_from_roster, match_laptops
from roster.models import Claim, Row, Upload
from roster.parsing import Outcome, ParsedRow, parse_rows
from roster.spreadsheet import Readable, read_table
from tenants import audit
from tenants.groups import group_named
from tenants.models import Group
from tenants.previews import StalePreview, check_previewed, preview_digest

PREVIEW_LASTS = timedelta(days=1)
MAX_GROUPS = 1_000
FITTING = (Outcome.SERIAL, Outcome.HOST_NAME, Outcome.UNMATCHED)

_BATCH_SIZE = 2_000
_MOVES_IN_SUMMARY = 100
_COMPLETED = ["owner_name", "owner_email", "group_name", "group_key", "group_waits_since"]

_Item = TypeVar("_Item")


class _Effect(NamedTuple):
    owners: list[OwnerChange]
    moves: list[GroupMove]
    new_groups: list[str]

    @classmethod
    def of(cls, rows: QuerySet[Row]) -> "_Effect":
        return cls(owner_changes_of(rows), moves_of(rows), sorted(_new_groups(rows)))


def preview(file: Readable, *, file_name: str = "", actor: str) -> Upload:
    header, lines = read_table(file)
    entries = parse_rows(header, lines)
    group_names = {entry.group_key: entry.group_name for entry in reversed(entries) if entry.group_key}
    if len(group_names) > MAX_GROUPS:
        heading = header.headings["group_name"][0]
        raise ValidationError(f"The column {heading} names more than the limit of {MAX_GROUPS:,} groups.")
    upload = Upload(file_name=file_name, created_by=actor, columns=header.headings)
    _match(entries)
    _store(upload, entries)
    return upload


@transaction.atomic
def preview_again(upload: Upload) -> None:
    """The same lines, against the laptops as they are now."""
    if previews().select_for_update().filter(pk=upload.pk).first():
        entries = [_entry(row) for row in upload.rows.order_by("line").iterator()]
        upload.rows.all().delete()
        _match(entries)
        _store(upload, entries)


def previews() -> QuerySet[Upload]:
    return Upload.objects.filter(applied_at=None, created_at__gt=timezone.now() - PREVIEW_LASTS)


@transaction.atomic
def apply(
    upload: Upload, *, replace: bool = False, skip_unfit: bool = False, previewed: str | None = None, actor: str
) -> None:
    """Does what the preview showed, or nothing. With `replace`, laptops that the file does not name leave the list."""
    lock_pipeline()
    rows = _fitting(upload)
    if not previews().select_for_update().filter(pk=upload.pk).first():
        raise ValidationError("This preview has been applied already, or has expired. Upload the file again.")
    if not rows.exists():
        raise ValidationError("No row of this file can be imported.")
    if (unfit := upload.counts[Outcome.UNFIT]) and not skip_unfit:
        raise ValidationError({"skip_unfit": f"Rows that do not fit: {unfit:,}. Mend them, or agree to skip them."})
    if not upload.digest:
        _check_counts(upload)
    effect = _Effect.of(rows)
    check_previewed(previewed or upload.digest, preview_digest(effect))

    before = _list_size()
    for name in effect.new_groups:
        group_named(name, actor=actor)
    for owners in _batches(effect.owners):
        change_owners(owners, actor=actor)
        _mark_changed(change.laptop_id for change in owners)
    first_moves = _move(effect.moves, actor)
    upload.rows.exclude(outcome__in=FITTING).delete()
    _put_on_list(rows, replace=replace)
    arrivals = Claim.objects.filter(since__gte=upload.created_at)
    for batch in _batches(list(arrivals.values_list("laptop", flat=True))):
        _mark_changed(match_late(arrivals.filter(laptop__in=batch)))
    recount_coverage()
    upload.applied_at = timezone.now()
    upload.save()
    changes = {"new_owners": len(effect.owners), "moves": len(effect.moves), "first_moves": first_moves}
    audit.record(actor, "roster.imported", upload, before=before, after=_list_size(), skipped=unfit, **changes)


def waiting_moves(matched_before: datetime) -> list[GroupMove]:
    return moves_of(listed().filter(group_waits_since__lte=matched_before))


@transaction.atomic
def confirm_groups(matched_before: datetime, *, previewed: str | None = None, actor: str) -> int:
    """Puts laptops that were matched late in their rows' groups, but none that came after the admin looked."""
    lock_pipeline()
    moves = waiting_moves(matched_before)
    check_previewed(previewed, preview_digest(moves))
    listed().filter(group_waits_since__lte=matched_before).update(group_waits_since=None)
    if first_moves := _move(moves, actor):
        audit.record(actor, "roster.groups_confirmed", "The list of laptops", moves=len(moves), first_moves=first_moves)
    return len(moves)


@transaction.atomic
def remove_roster(*, actor: str) -> None:
    """Laptops keep the owners and groups that it gave them."""
    lock_pipeline()
    before = _list_size()
    Upload.objects.all().delete()
    recount_coverage()
    audit.record(actor, "roster.removed", "The list of laptops", before=before, after=_list_size())


def prune_uploads() -> None:
    expired = Q(applied_at=None, created_at__lte=timezone.now() - PREVIEW_LASTS)
    Upload.objects.filter(expired | ~Exists(Row.objects.filter(upload=OuterRef("pk")))).delete()


def _check_counts(upload: Upload) -> None:
    """A preview from the first release has no digest, so its counts are all that says what it showed."""
    shown = upload.counts
    preview_again(upload)
    if any(upload.counts[name] != shown[name] for name in ("new_owners", "moves")):
        raise StalePreview


def _match(entries: list[ParsedRow]) -> None:
    for entry in entries:
        entry.as_read = entry.owner_name, entry.owner_email, entry.note
    match_laptops(entries)
    fill_in_owners(entries)


@transaction.atomic
def _store(upload: Upload, entries: list[ParsedRow]) -> None:
    upload.save()
    for batch in _batches(entries):
        Row.objects.bulk_create(Row(upload=upload, **_values(entry)) for entry in batch)
    entries.clear()  # or a long file and its effect would be in memory together
    effect = _Effect.of(_fitting(upload))
    upload.counts = upload.rows.aggregate(
        **{outcome: Count("pk", filter=Q(outcome=outcome)) for outcome in Outcome.values},
        noted=Count("pk", filter=~Q(note="")),
    ) | {"new_owners": len(effect.owners), "moves": len(effect.moves)}
    upload.new_groups, upload.digest = effect.new_groups, preview_digest(effect)
    upload.save()


def _values(line: ParsedRow | Row) -> dict[str, Any]:
    return {field.name: getattr(line, field.name) for field in fields(ParsedRow)}


def _entry(row: Row) -> ParsedRow:
    """As it was before it was matched."""
    entry = ParsedRow(**_values(row))
    entry.laptop_id = None
    if row.as_read:
        entry.owner_name, entry.owner_email, entry.note = row.as_read
    if entry.outcome in FITTING:
        entry.outcome = Outcome.UNMATCHED
    return entry


def _fitting(upload: Upload) -> QuerySet[Row]:
    return upload.rows.filter(outcome__in=FITTING)


def _list_size() -> dict[str, int]:
    return {"expected": counted.expected if (counted := coverage()) else 0}


def _new_groups(rows: QuerySet[Row]) -> Iterable[str]:
    """Each as it is first spelt."""
    unknown = rows.exclude(group_key="").exclude(group_key__in=Group.objects.values("key"))
    return dict(unknown.order_by("-line").values_list("group_key", "group_name").iterator()).values()


def _put_on_list(rows: QuerySet[Row], *, replace: bool) -> None:
    for retired in _batches(list(rows.filter(laptop__retired_at__isnull=False).values_list("pk", flat=True))):
        Row.objects.filter(pk__in=retired).update(laptop=None)
    if listed().exists():
        _complete(rows.filter(Q(owner_name="") | Q(owner_email="") | Q(group_key="")))
        if replace:
            listed().delete()
        else:
            _unlist_superseded(rows)
    rows.update(is_listed=True, as_read=None)


def _complete(rows: QuerySet[Row]) -> None:
    batches = _batches(list(rows.values_list("pk", flat=True)))
    each = (row for batch in batches for row in Row.objects.filter(pk__in=batch))
    for batch in _batches(filled_in_from_roster(each)):
        Row.objects.bulk_create(batch, update_conflicts=True, unique_fields=["id"], update_fields=_COMPLETED)


def _unlist_superseded(rows: QuerySet[Row]) -> None:
    laptops, serials, names, names_alone = set(), set(), set(), set()
    for laptop_id, serial, name in rows.values_list("laptop", "serial_key", "host_key").iterator():
        laptops.add(laptop_id)
        serials.add(serial)
        names.add(name)
        if not serial:
            names_alone.add(name)
    superseded = []
    for pk, laptop_id, serial, name in listed().values_list("pk", "laptop", "serial_key", "host_key").iterator():
        is_named_again = (serial in serials or name in names_alone) if serial else name in names
        if is_named_again or (laptop_id and laptop_id in laptops):
            superseded.append(pk)
    for batch in _batches(superseded):
        Row.objects.filter(pk__in=batch).delete()


def _move(moves: list[GroupMove], actor: str) -> list[dict[str, Any]]:
    """Returns the first of them, for the audit log's summary."""
    for batch in _batches(moves):
        apply_group_moves(batch, actor=actor)
        _mark_changed(move.laptop_id for move in batch)
    names = dict(Group.objects.values_list("key", "name"))
    return [{"laptop": pk, "before": was, "after": names[key]} for pk, _, was, key in moves[:_MOVES_IN_SUMMARY]]


def _mark_changed(laptop_ids: Iterable[int]) -> None:
    for batch in _batches(laptop_ids):
        enqueue({Job.Stage.LAPTOP: batch})
    wake_pipeline()


def _batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, _BATCH_SIZE)):
        yield batch
