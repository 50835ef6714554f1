"""Periodic work for every organisation. None can hold up another, by failing or by having much to do."""

import logging
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from tenants.models import Organisation

#: Time that periodic work spends on all organisations. Those that it did not reach are left to its next run.
MAX_SWEEP_SECONDS = 120

logger = logging.getLogger(__name__)


def for_each_organisation(work: Callable[[int], object], among: Iterable[int] | None = None) -> list[int]:
    """Call `work` with each organisation's id, and return the ids for which it answered that more is left to do."""
    organisation_ids = list(Organisation.objects.values_list("pk", flat=True) if among is None else among)
    random.shuffle(organisation_ids)  # time is limited, so none may always come last
    unfinished = []
    for _ in time_slice(MAX_SWEEP_SECONDS):
        if not organisation_ids:
            break
        with isolated(organisation_id := organisation_ids.pop()):
            if work(organisation_id):
                unfinished.append(organisation_id)
    if organisation_ids:
        logger.warning(
            "A periodic task ran out of time, and left %s organisations to its next run", len(organisation_ids)
        )
    return unfinished


def time_slice(seconds: float) -> Iterator[None]:
    """Yield once, and again until the time is up, for a loop that does one batch at each step."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        yield


@contextmanager
def isolated(organisation_id: int) -> Iterator[None]:
    """Log an organisation's failure and go on. Enter it before `tenant`, so that it also catches a failed commit."""
    try:
        yield
    except Exception:
        logger.exception("A periodic task failed for organisation %s", organisation_id)
