"""Deletes an organisation for good, in short transactions. Wherever it is interrupted, it can be run again."""

from collections.abc import Callable
from graphlib import TopologicalSorter
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from console.operations.retention.batches import delete_without_cascade, foreign_keys_to, next_ids
from jobs.locks import lock_pipeline
from jobs.models import Job
from tenants import audit
from tenants.context import tenant
from tenants.events import EventType
from tenants.isolation import allow_append_only_deletes
from tenants.models import AuditEvent, Membership, Organisation, Token, User

Progress = Callable[[str, int], object]


def delete_organisation(organisation: Organisation, *, actor: str, progress: Progress) -> None:
    """Delete an organisation and all its data. `progress` is called with each table that had rows, and their number."""
    with tenant(organisation.pk), transaction.atomic():
        Token.objects.filter(organisation=organisation, revoked_at=None).update(revoked_at=timezone.now())
        _remove_people(organisation)
        # It explains a half-empty organisation to whoever finds one.
        audit.record(actor, EventType.ORGANISATION_DELETION_BEGUN, organisation.slug)
    # Jobs first, since without them the pipeline stops writing.
    tables: list[type[Model]] = [Job, *_dependants_first()]
    for model in tables:
        if model is not AuditEvent and (count := _empty(model, organisation)):
            progress(model._meta.db_table, count)
    with tenant(organisation.pk), transaction.atomic(), allow_append_only_deletes(AuditEvent):
        _remove_people(organisation)
        delete_without_cascade(Organisation.objects.filter(pk=organisation.pk))
        # The audit log, and whatever a periodic task has written meanwhile.
        for model in tables:
            delete_without_cascade(_rows(model, organisation))


def _remove_people(organisation: Organisation) -> None:
    elsewhere = Membership.objects.exclude(organisation=organisation).values("user")
    removed_earlier = AuditEvent.objects.filter(action=EventType.MEMBER_REMOVED).values("subject")
    own = Q(memberships__organisation=organisation) | Q(email__in=removed_earlier)
    User.objects.filter(own).exclude(pk__in=elsewhere).delete()
    Membership.objects.filter(organisation=organisation).delete()


def _dependants_first() -> list[type[Model]]:
    """List every model that names an organisation, each before those that it points at."""
    models = {key.model for key in foreign_keys_to(Organisation)}
    dependants = {model: {key.model for key in foreign_keys_to(model)} & models - {model} for model in models}
    return list(TopologicalSorter(dependants).static_order())


def _empty(model: type[Model], organisation: Organisation) -> int:
    rows, after, count = _rows(model, organisation), 0, 0
    while True:
        with tenant(organisation.pk), transaction.atomic():
            lock_pipeline()
            if not (ids := next_ids(rows, after)):
                return count
            # Its dependants have gone, so the cascade holds no more than this batch.
            rows.filter(pk__range=(ids[0], ids[-1])).only("pk").delete()
        after, count = ids[-1], count + len(ids)


def _rows(model: type[Model], organisation: Organisation) -> QuerySet[Any]:
    return model._base_manager.filter(organisation=organisation.pk)
