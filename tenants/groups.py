"""Groups of laptops, such as a department or a site."""

from django.core.exceptions import ValidationError
from django.db import transaction

from tenants import audit
from tenants.events import EventType
from tenants.models import Group


@transaction.atomic
def get_or_create_group(name: str, *, actor: str) -> Group:
    """Return the group of that name, in any case of letters, and make it if there is none."""
    name = clean_group_name(name)
    group, is_new = Group.objects.get_or_create(key=name.casefold(), defaults={"name": name})
    if is_new:
        audit.record(actor, EventType.GROUP_CREATED, group, group=group.pk)
    return group


def clean_group_name(name: str) -> str:
    name = " ".join(name.split())
    if not (name.isprintable() and 0 < len(name) <= Group.MAX_NAME_LENGTH):
        raise ValidationError(f"A group's name is 1 to {Group.MAX_NAME_LENGTH} visible characters.")
    return name
