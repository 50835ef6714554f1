"""How a laptop joins the fleet, changes group and leaves."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from inventory.diff import LaptopDiff
from inventory.models import Change, Laptop
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from tenants import audit
from tenants.models import Group, Token
from tenants.tokens import create_token, digest_of, revoke_token, rotate_secret, spend_enrolment


@transaction.atomic
def enrol(enrolment_token: Token, name: str, *, key: str = "", now: datetime | None = None) -> tuple[Laptop, str]:
    """A new laptop, whatever its name, so that none can take another's place. Returns it with its secret.

    A scanner that lost the answer asks again with the same random `key`, and gets the same laptop with a new secret.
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
    audit.record(actor, "laptop.enrolled", laptop, laptop=laptop.pk, **joined)
    enqueue({Job.Stage.LAPTOP: [laptop.pk]})
    wake_pipeline()
    return laptop, secret


def _enrolled_but_never_heard_from(enrolment_token: Token, key: str) -> Laptop | None:
    # The lock makes a repeated request wait for the first, which may still be running.
    Token.objects.select_for_update(no_key=True).get(pk=enrolment_token.pk)
    same_request = Laptop.objects.filter(enrolled_with=enrolment_token, enrolment_digest=digest_of(key))
    return same_request.filter(report_digest="", retired_at=None).first()


@transaction.atomic
def move(laptop: Laptop, group: Group | None, *, actor: str) -> None:
    """Into a group or, with None, out of any."""
    row = Laptop.objects.filter(pk=laptop.pk)
    before = row.select_for_update(no_key=True).get().group
    if before != group:
        row.update(group=group)
        enqueue({Job.Stage.LAPTOP: [laptop.pk]})
        wake_pipeline()
        names = {"before": before and before.name, "after": group and group.name}
        audit.record(actor, "laptop.moved", laptop, laptop=laptop.pk, **names)


@transaction.atomic
def retire(laptop: Laptop, *, actor: str) -> None:
    """Revokes its token and takes it out of every total. Its changes stay, as its history."""
    now = timezone.now()
    if not Laptop.objects.filter(pk=laptop.pk, retired_at=None).update(retired_at=now, problems=[]):
        return
    revoke_token(laptop.token, actor=actor)
    audit.record(actor, "laptop.retired", laptop, laptop=laptop.pk)
    difference = LaptopDiff(laptop, now)
    for installation in laptop.installations.defer("places", "excerpts", "depends_on", "shaped_by").iterator():
        difference.remove(installation, Change.Action.RETIRED)
    difference.save()
