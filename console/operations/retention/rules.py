"""How long an organisation keeps its history, and what is deleted once it is older than that or no longer needed."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from campaigns.models import Campaign, Email, GroupTally, Target
from console.operations.retention.batches import delete_without_cascade, foreign_keys_to, next_ids, unreferenced
from governance.models import AccessRequest, Decision, Review
from inventory.models import (
    CachedTools,
    Change,
    Configuration,
    CopyChange,
    Credential,
    CredentialCopy,
    DependencySet,
    Installation,
    Origin,
    Tool,
)
from jobs.locks import lock_pipeline
from jobs.models import Job
from policies.models import DependencyRelease, Evaluation, Finding, FindingException
from reach.models import Setup
from rollups.capabilities.models import CapabilitySet, ConfigurationCapabilities
from rollups.models import CompanyRisk, ToolWord
from roster.models import Retirement
from tenants import audit
from tenants.context import current_organisation_id
from tenants.events import EventType
from tenants.models import Event, Organisation, TenantRow

MIN_DAYS = 30
MAX_DAYS = 3650


def history_days() -> int:
    return Organisation.objects.values_list("history_days", flat=True).get(pk=current_organisation_id())


def history_begins() -> datetime:
    """Return the time before which the current organisation keeps no history."""
    return timezone.now() - timedelta(days=history_days())


@transaction.atomic
def keep_history_for(days: int, *, actor: str) -> None:
    if not MIN_DAYS <= days <= MAX_DAYS:
        raise ValidationError({"history_days": f"History is kept for {MIN_DAYS} to {MAX_DAYS:,} days."})
    organisation = Organisation.objects.lock_current()
    if organisation.history_days != days:
        audit.record(
            actor, EventType.RETENTION_CHANGED, organisation.slug, before=organisation.history_days, after=days
        )
        organisation.history_days = days
        organisation.save(update_fields=["history_days"])


@dataclass(frozen=True)
class RetentionRule:
    """Says which rows of one table the daily pass may delete."""

    model: type[TenantRow]
    # Given when history begins, the rows to delete. One that another row points at stays all the same.
    deletable: Callable[[datetime], Q]
    # These go with the row that they point at, and do not keep it.
    parts: tuple[type[TenantRow], ...] = ()
    # Ids follow `at`, so the walk ends at the first batch with nothing old in it.
    is_log: bool = False

    def __call__(self, begins: datetime, after: int) -> int | None:
        """Prune one batch. Return the id to carry on after, or None at the table's end."""
        rows: QuerySet[Any] = self.model.objects.all()
        if not (ids := next_ids(rows, after)):
            return None
        batch = (ids[0], ids[-1])
        if self.is_log and not rows.filter(pk__range=batch, at__lt=begins).exists():
            return None
        unneeded = unreferenced(rows.filter(self.deletable(begins)), batch, apart_from=self.parts)
        # Most batches hold nothing to delete, and then take no lock.
        if unneeded.exists():
            self._delete(unneeded)
        return ids[-1]

    @transaction.atomic
    def _delete(self, unneeded: QuerySet[Any]) -> None:
        lock_pipeline()
        ids = list(unneeded.values_list("pk", flat=True))
        for key in foreign_keys_to(self.model):
            if key.model in self.parts:
                delete_without_cascade(key.model._base_manager.filter(**{f"{key.name}__in": ids}))
        delete_without_cascade(self.model._base_manager.filter(pk__in=ids))


def _changes(begins: datetime) -> Q:
    is_blocked = Exists(Decision.objects.in_force().for_outer_tool("tool__").filter(action=Decision.Action.BLOCK))
    # A laptop that has dropped a blocked extension is still sent the block, because of this row.
    upholds_a_block = Q(is_blocked, action=Change.Action.REMOVED, laptop__retired_at=None)
    # Until an entry is evaluated, its default goes by the score that it had before.
    same_entry = Installation.objects.filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"))
    lends_a_score = Exists(same_entry.filter(configuration__evaluation=None))
    return Q(~upholds_a_block, ~lends_a_score, at__lt=begins)


def _daily_totals(begins: datetime) -> Q:
    """Match old daily totals but the newest, which is the company's risk now, however old."""
    return Q(Exists(CompanyRisk.objects.filter(day__gt=OuterRef("day"))), day__lt=begins.date())


def _configurations(_: datetime) -> Q:
    """Match the configurations that have no job and whose tool has no exception.

    An exception lists configurations by id, so one that came back under a new id would not be covered.
    """
    excepted = Exists(FindingException.objects.in_force().filter(tool=OuterRef("tool")))
    return Q(~excepted, ~_has_job(Job.Stage.CONFIGURATION))


def _tools(_: datetime) -> Q:
    """Match the tools that no decision names: a block by prefix reaches device policies through those seen under it."""
    decided = Exists(Decision.objects.for_outer_tool())
    return Q(~decided)


def _has_job(stage: Job.Stage) -> Exists:
    return Exists(Job.objects.filter(stage=stage, subject_id=OuterRef("pk")))


# In an order in which each frees the next.
RETENTION_RULES = (
    RetentionRule(Change, _changes, is_log=True),
    RetentionRule(CopyChange, lambda begins: Q(at__lt=begins), is_log=True),
    RetentionRule(Event, lambda begins: Q(at__lt=begins, position__isnull=False), is_log=True),
    RetentionRule(CompanyRisk, _daily_totals),
    RetentionRule(AccessRequest, lambda begins: Q(answered_at__lt=begins)),
    RetentionRule(Decision, lambda begins: Q(ended_at__lt=begins) | Q(expires_at__lt=begins), parts=(Review,)),
    RetentionRule(FindingException, lambda begins: Q(ended_at__lt=begins)),
    RetentionRule(Target, lambda begins: Q(campaign__closed_at__lt=begins)),
    RetentionRule(Email, lambda begins: Q(campaign__closed_at__lt=begins)),
    RetentionRule(Campaign, lambda begins: Q(closed_at__lt=begins), parts=(GroupTally,)),
    RetentionRule(Retirement, lambda begins: Q(finished_at__lt=begins)),
    RetentionRule(Configuration, _configurations, parts=(Evaluation, Finding, ConfigurationCapabilities)),
    RetentionRule(DependencySet, lambda _: Q(), parts=(DependencyRelease,)),
    RetentionRule(CachedTools, lambda _: Q()),
    RetentionRule(CredentialCopy, lambda begins: Q(removed_at__lt=begins)),
    RetentionRule(Credential, lambda _: Q()),
    RetentionRule(Tool, _tools, parts=(ToolWord, CapabilitySet)),
    RetentionRule(Origin, lambda _: Q(owner_name="", owner_email="")),
    RetentionRule(Setup, lambda _: Q()),
)
