from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial

from celery import shared_task

from alerts import deliveries, sending
from alerts.feed import unnumbered
from alerts.messages import compose_due_messages, process_next_events
from alerts.models import DedupKey, Delivery
from jobs.sweep import for_each_organisation, isolated, time_slice
from tenants.context import tenant

_SECONDS_FOR_EVENTS = 2
_MAX_SENDERS = 32


@shared_task(name="alerts.sweep")
def sweep() -> None:
    """Number new events, turn them into messages, and send what is due."""
    _process_events()
    claimed: list[Delivery] = []
    for_each_organisation(partial(_compose_and_claim, claimed))
    _send(claimed)


def _process_events() -> None:
    """Take a batch of each organisation's events in turn, so that one's flood does not hold up another's."""
    unfinished = None
    for _ in time_slice(_SECONDS_FOR_EVENTS):
        if not (unfinished := for_each_organisation(_process_batch, among=unfinished)):
            break


def _process_batch(organisation_id: int) -> bool:
    with tenant(organisation_id):
        if has_events := unnumbered().exists():
            process_next_events()
    return has_events


def _compose_and_claim(claimed: list[Delivery], organisation_id: int) -> None:
    with isolated(organisation_id), tenant(organisation_id):
        DedupKey.objects.prune()
        compose_due_messages()
    with tenant(organisation_id):
        claimed += deliveries.claim_due(_MAX_SENDERS - len(claimed))


def _send(claimed: list[Delivery]) -> None:
    """Send side by side and outside any transaction, so that a turn lasts only as long as its slowest attempt."""
    with ThreadPoolExecutor(_MAX_SENDERS) as senders:
        attempts = {senders.submit(sending.attempt, delivery): delivery for delivery in claimed}
        for finished in as_completed(attempts):
            delivery = attempts[finished]
            with isolated(delivery.organisation_id), tenant(delivery.organisation_id):
                deliveries.record_outcome(delivery, finished.result())
