"""Writing and sending a campaign's emails.

They are plain text, so that nothing a laptop calls itself can be markup. The mail server is spoken to outside any
transaction.
"""

import smtplib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.text import Truncator

from campaigns.models import UNFIXED, Campaign, Email, Target, missing_mail_settings
from inventory.employee_links import LIFETIME, EmployeeLink, employee_page_url
from inventory.models import Laptop, bulky_laptop_fields
from jobs.sweep import time_slice
from scanner.terminal import printable
from tenants.context import current_organisation_id, tenant
from tenants.mail import MAIL_FAULTS, describe_mail_fault, one_line, plain_email, reply_code
from tenants.models import Organisation

#: Attempts at sending a campaign's email.
MAX_ATTEMPTS = 8
FIRST_RETRY_AFTER = timedelta(minutes=2)
#: Pause in an organisation's campaign emails after the mail server fails.
PAUSE_AFTER_SERVER_FAULT = timedelta(minutes=5)
#: Laptops that one owner's campaign email names.
MOST_LAPTOPS_NAMED = 100


@dataclass(frozen=True)
class EmailText:
    subject: str
    body: str


def compose_email(campaign: Campaign, laptops: Sequence[tuple[str, str]], *, others: int = 0) -> EmailText:
    """Write an owner's email, given the name and link of each of their laptops, and how many more they have."""
    day, company = format_date(campaign.due_on, "j F Y"), one_line(campaign.organisation.name)
    which = "your laptop" if len(laptops) == 1 else f"{len(laptops) + others:,} of your laptops"
    deadline = f"It was due on {day}." if campaign.is_past_due else f"Please do so by {day}."
    paragraphs = [
        f"The security team at {company} asks you to fix something in the AI tools on {which}. {deadline}",
        "\n".join(map(printable, campaign.note.splitlines())),
        f"What was found: {one_line(campaign.title)}",
        campaign.why and f"Why it matters: {one_line(campaign.why)}",
        campaign.fix and f"How to fix it: {one_line(campaign.fix)}",
        "Each laptop's page shows the file and the line:",
        *(f"{Truncator(one_line(name)).chars(80)}\n{link}" for name, link in laptops),
        f"For the page of any of the other {others:,}, run `fleetlens-scan --my-page` on it." if others else "",
        "The next scan notices the fix, so you need not reply. The page asks for no password, and anyone with"
        " the link can read it, so keep this email to yourself.",
    ]
    subject = Truncator(f"Please fix by {day}: {one_line(campaign.title)}").chars(150)
    return EmailText(subject, "\n\n".join(filter(None, paragraphs)) + "\n")


def due_for_mail() -> QuerySet[Campaign]:
    """Return the open campaigns with an email that can be sent now. A demo organisation sends none."""
    is_demo = Organisation.objects.filter(pk=current_organisation_id(), is_demo=True)
    if missing_mail_settings() or is_demo.exists():
        return Campaign.objects.none()
    due = Email.objects.due().filter(campaign=OuterRef("pk"))
    return Campaign.objects.filter(Exists(due), closed_at=None, mail_due_at__lte=timezone.now())


def send_due_emails(organisation_id: int, seconds: float) -> None:
    """Send the emails of the campaign that has waited longest, for about so many seconds."""
    with tenant(organisation_id):
        campaign = due_for_mail().select_related("organisation").order_by("mail_due_at").first()
    if campaign is None:
        return
    connection, fault = get_connection(), ""
    try:
        connection.open()
        for _ in time_slice(seconds):
            if not _send_next(campaign, connection):
                break
    except OSError as error:
        fault = describe_mail_fault(error)
    finally:
        with suppress(OSError):
            connection.close()
    resume_at = timezone.now() + (PAUSE_AFTER_SERVER_FAULT if fault else timedelta())
    with tenant(organisation_id):
        paused = Campaign.objects.open() if fault else Campaign.objects.filter(pk=campaign.pk)
        paused.update(mail_error=fault, mail_due_at=resume_at)
        campaign.recount_emails()


def link_is_valid(link: EmployeeLink, laptop: Laptop) -> bool:
    """Tell whether a link to an employee's page still opens it.

    An emailed link lasts until its usual life after the due date, but only for whoever still owns the laptop.
    """
    if link.email_id is None:
        return not link.has_expired
    email = Email.objects.filter(pk=link.email_id, address=laptop.owner_email.lower())
    if link.has_expired:
        email = email.filter(campaign__closed_at=None, campaign__due_on__gte=timezone.now().date() - LIFETIME)
    return email.exists()


def _send_next(campaign: Campaign, connection: BaseEmailBackend) -> bool:
    """Send one email, or return False if none is left. Raise OSError for a fault of the server."""
    with tenant(campaign.organisation_id):
        email = _claim(campaign)
        if email is None:
            return False
        targets, others = _laptops_of(email)
        if not targets:
            email.delete()  # a check makes it anew if one of their laptops relapses
            return True
    try:
        connection.send_messages([_message(campaign, email, targets, others)])
    except MAIL_FAULTS as fault:
        with tenant(campaign.organisation_id):
            _note_fault(email, fault)
        if not _is_refusal_of_the_message(fault):
            raise
    else:
        with tenant(campaign.organisation_id), transaction.atomic():
            now = timezone.now()
            Email.objects.filter(pk=email.pk).update(status=Email.Status.SENT, sent_at=now, error="")
            Target.objects.filter(pk__in=[target.pk for target in targets]).update(emailed_at=now)
    return True


@transaction.atomic
def _claim(campaign: Campaign) -> Email | None:
    """Take the next due email by booking its next attempt, so no other worker takes it and a crash loses nothing."""
    due = Email.objects.due().filter(campaign=campaign, campaign__closed_at=None).order_by("due_at")
    email = due.select_for_update(skip_locked=True, of=["self"]).first()
    if email is not None:
        email.due_at = timezone.now() + FIRST_RETRY_AFTER * 2**email.attempts
        email.attempts += 1
        email.save(update_fields=["due_at", "attempts"])
    return email


def _laptops_of(email: Email) -> tuple[list[Target], int]:
    """Return the targets to name in an email, and how many more. A link is private, so ownership is checked again."""
    targets = Target.objects.filter(campaign=email.campaign_id, owner_email=email.address).order_by()
    unfixed = targets.filter(standing__in=UNFIXED)
    found = list(unfixed.select_related("laptop").defer(*bulky_laptop_fields("laptop__"))[:MOST_LAPTOPS_NAMED])
    others = unfixed.count() - len(found) if len(found) == MOST_LAPTOPS_NAMED else 0
    own = [each for each in found if each.laptop.owner_email.lower() == email.address and not each.laptop.retired_at]
    return sorted(own, key=lambda target: target.laptop.name), others


def _message(campaign: Campaign, email: Email, targets: list[Target], others: int) -> EmailMessage:
    laptops = [
        (each.laptop.name, employee_page_url(each.laptop, settings.PUBLIC_URL, email_id=email.pk)) for each in targets
    ]
    text = compose_email(campaign, laptops, others=others)
    key = f"campaign.{campaign.created_at.timestamp():.0f}.{email.pk}"
    return plain_email(text.subject, text.body, to=[email.address], key=key, reply_to=campaign.reply_to)


def _note_fault(email: Email, fault: Exception) -> None:
    """Record a failed attempt. A connection that breaks costs one too, since the message may have arrived."""
    is_for_good = _is_refusal_of_the_message(fault) and not 400 <= reply_code(fault) < 500
    status = Email.Status.FAILED if is_for_good or email.attempts >= MAX_ATTEMPTS else Email.Status.WAITING
    Email.objects.filter(pk=email.pk).update(status=status, error=describe_mail_fault(fault))


def _is_refusal_of_the_message(fault: Exception) -> bool:
    """Whether the address or the message was refused. With 421 the server says that it is going away."""
    refusals = (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError)
    return (isinstance(fault, refusals) and reply_code(fault) != 421) or not isinstance(fault, OSError)
