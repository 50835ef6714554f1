"""A message says only which organisation to look at; the rows say what is due."""

from celery import shared_task

from campaigns.emails import due_for_mail, send_due_emails
from campaigns.models import Campaign
from campaigns.progress import check_next_batch
from jobs.sweep import for_each_organisation, time_slice
from tenants.context import tenant

# For checking, and as much again for sending. The next sweep carries on.
SECONDS_PER_TURN = 2


@shared_task(name="campaigns.advance")
def advance(organisation_id: int) -> None:
    """Check an organisation's campaigns, and send their emails, for a bounded time."""
    for _ in time_slice(SECONDS_PER_TURN):
        with tenant(organisation_id):
            if not check_next_batch():
                break
    send_due_emails(organisation_id, seconds=SECONDS_PER_TURN)


@shared_task(name="campaigns.sweep")
def sweep() -> None:
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    with tenant(organisation_id):
        has_work = Campaign.objects.due_for_check().exists() or due_for_mail().exists()
    if has_work:
        advance.delay(organisation_id)
