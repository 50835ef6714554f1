"""Moving a laptop to a group, and renaming and deleting groups. Tokens, decisions and the roster refer to them too."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import ProtectedError, Q, QuerySet
from django.utils import timezone

from governance.models import Decision
from inventory.models import Laptop
from jobs.locks import lock_pipeline
from roster.models import RosterRow
from tenants import audit
from tenants.events import EventType
from tenants.groups import clean_group_name
from tenants.models import Group, Token


@transaction.atomic
def set_group(laptop: Laptop, group: Group | None, *, actor: str) -> None:
    """Move a laptop to a group. The roster is corrected too, or it would propose the old group again."""
    lock_pipeline()
    laptop.move_to(group, actor=actor)
    name, key = (group.name, group.key) if group else ("", "")
    RosterRow.objects.for_laptop(laptop).update(group_name=name, group_key=key)
    RosterRow.objects.listed().filter(laptop=laptop).update(group_waits_since=None)


@transaction.atomic
def rename_group(group: Group, name: str, *, actor: str) -> None:
    name = clean_group_name(name)
    lock_pipeline()
    row = Group.objects.filter(pk=group.pk)
    before = row.first()
    if before is None or before.name == name:
        return
    try:
        row.update(name=name, key=name.casefold())
    except IntegrityError:
        raise ValidationError("Another group already has that name.") from None
    RosterRow.objects.listed().filter(group_key=before.key).update(group_name=name, group_key=name.casefold())
    audit.record(actor, EventType.GROUP_RENAMED, name, group=group.pk, before=before.name, after=name)


def obstacles_to_deleting(group: Group) -> list[str]:
    """Return a sentence for each thing that refers to a group, with what to do about it."""
    referring = {
        "Laptops in service are in it ({:,}). Move them to another group.": group.laptops.in_service(),
        "Enrolment tokens put laptops in it ({:,}). Revoke them.": _usable_tokens(group),
        "Rows of the imported list name it ({:,}). Import a list without it.": RosterRow.objects.listed().filter(
            group_key=group.key
        ),
        # Ended ones too: without its group, a past decision would read as one for the whole company.
        "Decisions, present or past, name it ({:,}). Their history needs it, so rename it instead.": (
            Decision.objects.filter(group=group)
        ),
    }
    return [sentence.format(count) for sentence, rows in referring.items() if (count := rows.count())]


@transaction.atomic
def delete_group(group: Group, *, actor: str) -> None:
    """Delete a group that nothing needs. Retired laptops and dead tokens just lose their group."""
    lock_pipeline()
    if obstacles := obstacles_to_deleting(group):
        raise ValidationError(["This group cannot be deleted.", *obstacles])
    Laptop.objects.filter(group=group, retired_at__isnull=False).update(group=None)
    Token.objects.filter(group=group).exclude(pk__in=_usable_tokens(group)).update(group=None)
    try:
        deleted, _ = Group.objects.filter(pk=group.pk).delete()
    except ProtectedError as error:
        kinds = sorted({str(row._meta.verbose_name_plural) for row in error.protected_objects})
        raise ValidationError(f"This group cannot be deleted while {' and '.join(kinds)} refer to it.") from None
    if deleted:
        audit.record(actor, EventType.GROUP_DELETED, group, group=group.pk, before=group.name, after=None)


def _usable_tokens(group: Group) -> QuerySet[Token]:
    return Token.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), group=group, revoked_at=None)
