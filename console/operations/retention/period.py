"""How long an organisation keeps its history."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from tenants import audit
from tenants.context import current_organisation_id
from tenants.models import Organisation

MIN_DAYS = 30
MAX_DAYS = 3650


def history_days() -> int:
    return Organisation.objects.values_list("history_days", flat=True).get(pk=current_organisation_id())


def history_begins() -> datetime:
    return timezone.now() - timedelta(days=history_days())


@transaction.atomic
def keep_history_for(days: int, *, actor: str) -> None:
    if not MIN_DAYS <= days <= MAX_DAYS:
        raise ValidationError({"history_days": f"History is kept for {MIN_DAYS} to {MAX_DAYS:,} days."})
    organisation = Organisation.objects.select_for_update(no_key=True).get(pk=current_organisation_id())
    if organisation.history_days != days:
        audit.record(actor, "retention.changed", organisation.slug, before=organisation.history_days, after=days)
        organisation.history_days = days
        organisation.save(update_fields=["history_days"])
