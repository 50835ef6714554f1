"""What pages and the API read."""

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from campaigns.emails import missing_settings
from campaigns.models import UNFIXED, Campaign, Email, GroupTally, Target
from inventory.employee_links import LIFETIME, EmployeeLink
from inventory.models import Laptop, bulky_laptop_fields

DELIVERIES = {
    "sent": "Emailed",
    "waiting": "Email waiting",
    "failed": "Email failed",
    "no_owner": "No owner",
    "not_sent": "Not emailed",
}


def campaigns() -> QuerySet[Campaign]:
    """Those that are open first, the soonest due leading."""
    return Campaign.objects.order_by(F("closed_at").desc(nulls_first=True), "due_on", "pk")


def mail_problem(campaign: Campaign) -> str:
    """Why its emails are held up, or an empty string."""
    if campaign.closed_at or (campaign.checked_at and not campaign.emails_waiting):
        return ""
    fault = campaign.mail_error and f"{campaign.mail_error.rstrip('.')}. It is tried every few minutes."
    return missing_settings() or fault


def tallies_of(campaign: Campaign) -> QuerySet[GroupTally]:
    return campaign.tallies.select_related("group").order_by("-unfixed", F("group__key").asc(nulls_last=True))


def targets_of(campaign: Campaign) -> QuerySet[Target]:
    """The unfixed first, each with its owner's `delivery`, `owner_emailed_at` and `email_error`."""
    theirs = campaign.emails.filter(address=OuterRef("owner_email"))
    sent, unsent = theirs.filter(status=Email.Status.SENT), theirs.exclude(status=Email.Status.SENT)
    if campaign.closed_at:
        unsent = unsent.exclude(status=Email.Status.WAITING)
    return (
        campaign.targets.select_related("laptop__group")
        .defer(*bulky_laptop_fields("laptop__"))
        .annotate(
            delivery=Case(
                When(owner_email="", then=Value("no_owner")),
                When(Q(emailed_at__isnull=False) | Exists(sent), then=Value("sent")),
                When(standing__in=UNFIXED, then=Coalesce(Subquery(unsent.values("status")), Value("not_sent"))),
                default=Value("not_sent"),
                output_field=TextField(),
            ),
            owner_emailed_at=Coalesce("emailed_at", Subquery(sent.values("sent_at"))),
            email_error=NullIf(Subquery(unsent.values("error")), Value(""), output_field=TextField()),
        )
        .order_by("standing", "laptop")
    )


def asked_of(laptop: Laptop) -> QuerySet[Target]:
    return laptop.campaign_targets.select_related("campaign").order_by("campaign__due_on", "pk")


def link_is_valid(bearer: EmployeeLink, laptop: Laptop) -> bool:
    """An emailed link lasts until its usual life after the due date, but only for whoever still owns the laptop."""
    if bearer.email_id is None:
        return not bearer.has_expired
    email = Email.objects.filter(pk=bearer.email_id, address=laptop.owner_email.lower())
    if bearer.has_expired:
        email = email.filter(campaign__closed_at=None, campaign__due_on__gte=timezone.now().date() - LIFETIME)
    return email.exists()
