"""Previewing, starting and closing campaigns. Each change is audited."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Lower
from django.utils import timezone

from campaigns.emails import EmailText, compose_email
from campaigns.models import Campaign, Email, missing_mail_settings
from inventory.models import Laptop
from jobs.locks import lock_pipeline
from policies.models import Policy
from tenants import audit
from tenants.events import EventType
from tenants.previews import check_previewed, preview_digest

#: Time until a fix campaign is due.
LONGEST_NOTICE = timedelta(days=90)


@dataclass(frozen=True)
class CampaignPreview:
    """Whom a campaign would write to, and in what words."""

    # By the id of each laptop that fails: its owner's address, or an empty string.
    owners: dict[int, str]
    example: EmailText
    reply_to: str
    mail_problem: str

    @property
    def laptop_count(self) -> int:
        return len(self.owners)

    @property
    def owner_count(self) -> int:
        return len(set(self.owners.values()) - {""})

    @property
    def without_owner(self) -> int:
        return sum(not address for address in self.owners.values())

    @property
    def digest(self) -> str:
        return preview_digest(sorted(self.owners.items()), self.example, self.reply_to)


def draft(policy: Policy, due_on: date, note: str = "", reply_to: str = "") -> Campaign:
    """Return an unsaved campaign, or raise a ValidationError if it could not start."""
    today = timezone.now().date()
    if not today <= due_on <= today + LONGEST_NOTICE:
        raise ValidationError({"due_on": f"Choose a day from today to {LONGEST_NOTICE.days} days ahead."})
    if policy.campaigns.open().exists():
        raise ValidationError({"policy": "Its owners have been asked already. Close that campaign to ask again."})
    if not (policy.enabled and policy.laptop_failures.exists()):
        raise ValidationError({"policy": "No laptop fails this policy, so there is nobody to ask."})
    wording = {name: getattr(policy, name) for name in ("kind", "title", "why", "fix")}
    return Campaign(policy=policy, policy_key=policy.key, **wording, due_on=due_on, note=note, reply_to=reply_to)


def preview(campaign: Campaign) -> CampaignPreview:
    """Work out whom a draft would write to. The counts are exact, whatever they cost: that many people get mail."""
    laptops = Laptop.objects.filter(failures__policy=campaign.policy, retired_at=None)
    owners = dict(laptops.values_list("pk", Lower("owner_email")))
    example = compose_email(campaign, [("(their laptop)", "(the private link to its page)")])
    return CampaignPreview(owners, example, campaign.reply_to, missing_mail_settings())


@transaction.atomic
def start(
    policy: Policy, due_on: date, note: str = "", reply_to: str = "", *, previewed: str | None = None, actor: str
) -> Campaign:
    """Store a campaign. The next sweep gathers its laptops and writes to their owners."""
    lock_pipeline()
    campaign = draft(policy, due_on, note, reply_to)
    current = preview(campaign)
    check_previewed(previewed, current.digest)
    campaign.author, campaign.to_gather = actor, sorted(current.owners)
    campaign.save()
    terms = {"policy": policy.key, "due_on": due_on.isoformat(), "note": note, "reply_to": reply_to}
    audit.record(actor, EventType.CAMPAIGN_STARTED, campaign, campaign=campaign.pk, before=None, after=terms)
    return campaign


@transaction.atomic
def close(campaign: Campaign, *, actor: str) -> None:
    """Close a campaign. Its figures stand as they are, and no more of its emails leave."""
    lock_pipeline()
    if Campaign.objects.filter(pk=campaign.pk, closed_at=None).update(closed_at=timezone.now(), to_gather=None):
        change = {"before": {"closed": False}, "after": {"closed": True}}
        audit.record(actor, EventType.CAMPAIGN_CLOSED, campaign, campaign=campaign.pk, **change)


@transaction.atomic
def retry_emails(campaign: Campaign, *, actor: str) -> None:
    """Queue a campaign's failed emails again, and end a pause. Nobody who has had theirs gets another."""
    now = timezone.now()
    if not Campaign.objects.filter(pk=campaign.pk, closed_at=None).update(mail_due_at=now):
        raise ValidationError("This campaign is closed, so it sends nothing.")
    failed = campaign.emails.filter(status=Email.Status.FAILED)
    count = failed.update(status=Email.Status.WAITING, attempts=0, due_at=now)
    campaign.recount_emails()
    change = {"before": {"emails_failed": count}, "after": {"emails_failed": 0}}
    audit.record(actor, EventType.CAMPAIGN_EMAILS_RETRIED, campaign, campaign=campaign.pk, **change)
