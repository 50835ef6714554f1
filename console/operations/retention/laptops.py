"""Deleting a laptop for good. Its tools and configurations follow once nothing else refers to them."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from django.db import transaction
from django.utils import timezone

from console.operations.retention.mentions import erase_mentions, erase_owner_from_campaigns, events_naming, stand_in
from console.operations.retention.rows import next_ids
from inventory.enrolment import retire
from inventory.models import Laptop
from jobs.locks import lock_pipeline
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from reach.assessments.models import Assessment
from rollups.stages.company import score_company
from rollups.stages.laptops import process_laptops
from tenants import audit
from tenants.models import Token

LAPTOPS_PER_BATCH = 100


@transaction.atomic
def delete_laptop(laptop: Laptop, *, actor: str) -> None:
    event_ids = events_naming(laptop)
    lock_pipeline()
    if not Laptop.objects.filter(pk=laptop.pk).exists():
        return
    erase_mentions(laptop, event_ids)
    erase_owner_from_campaigns(laptop)
    # Retiring is audited, and should not write the name down once more.
    laptop.name = laptop.token.label = stand_in(laptop)
    retire(laptop, actor=actor)
    # The trend's marks count it by these once its row has gone.
    dates = Laptop.objects.values("enrolled_at", "retired_at").get(pk=laptop.pk)
    audit.record(actor, "laptop.deleted", laptop, laptop=laptop.pk, **msgspec.to_builtins(dates))
    _delete_retired([laptop.pk])
    # At once, since the company's row may have named this laptop as its worst.
    enqueue(score_company(timezone.now().date()))


def delete_long_retired(begins: datetime, after: int) -> int | None:
    """A step of the daily pass. The events that named these laptops are as old, and go by their own rule."""
    assessed = Assessment.objects.filter(agent__isnull=False).values("agent__laptop")
    long_retired = Laptop.objects.filter(retired_at__lt=begins).exclude(pk__in=assessed)
    if not (ids := next_ids(long_retired, after, LAPTOPS_PER_BATCH)):
        return None
    with transaction.atomic():
        lock_pipeline()
        _delete_retired(ids)
    return ids[-1]


def _delete_retired(laptop_ids: Collection[int]) -> None:
    # Totals move by differences, so a laptop must leave them while its rows still say what it had added.
    enqueue(process_laptops(laptop_ids))
    wake_pipeline()
    Assessment.objects.filter(agent__laptop__in=laptop_ids).update(agent=None, setup=None)
    laptops = Laptop.objects.filter(pk__in=laptop_ids)
    token_ids = list(laptops.values_list("token", flat=True))
    laptops.delete()
    Token.objects.filter(pk__in=token_ids).delete()
