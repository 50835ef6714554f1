"""The periodic refresh of advisories. It is scheduled only if the operator has named an address."""

from celery import shared_task

from policies.advisory_sources import TIME_LIMIT_SECONDS, refresh_one_that_is_due


@shared_task(name="advisories.refresh", time_limit=TIME_LIMIT_SECONDS)
def refresh() -> None:
    refresh_one_that_is_due()
