"""Enrolling a laptop in the fleet."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from inventory.models import Laptop
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from tenants import audit
from tenants.events import EventType
from tenants.models import Token
from tenants.tokens import create_token, digest_of, rotate_secret, spend_enrolment


@transaction.atomic
def enrol(enrolment_token: Token, name: str, *, key: str = "", now: datetime | None = None) -> tuple[Laptop, str]:
    """Create a laptop, and return it with its token's secret.

    It is a new laptop whatever its name, so that none can take another's place. Only a scanner that lost the answer,
    and asks again with the same random `key`, gets the same laptop with a new secret.
    """
    now = now or timezone.now()
    actor = enrolment_token.actor
    if key and (laptop := _enrolled_but_never_heard_from(enrolment_token, key)):
        return laptop, rotate_secret(laptop.token).secret
    spend_enrolment(enrolment_token)
    token, secret = create_token(Token.Kind.LAPTOP, label=name, created_by=actor)
    laptop = Laptop.objects.create(
        name=name,
        token=token,
        enrolled_with=enrolment_token,
        enrolment_digest=key and digest_of(key),
        group=enrolment_token.group,
        enrolled_at=now,
        last_seen_at=now,
    )
    joined = {"group": laptop.group.name} if laptop.group else {}
    audit.record(actor, EventType.LAPTOP_ENROLLED, laptop, laptop=laptop.pk, **joined)
    enqueue({Job.Stage.LAPTOP: [laptop.pk]})
    wake_pipeline()
    return laptop, secret


def _enrolled_but_never_heard_from(enrolment_token: Token, key: str) -> Laptop | None:
    # The lock makes a repeated request wait for the first, which may still be running.
    Token.objects.select_for_update(no_key=True).get(pk=enrolment_token.pk)
    same_request = Laptop.objects.filter(enrolled_with=enrolment_token, enrolment_digest=digest_of(key))
    return same_request.in_service().filter(report_digest="").first()
