"""How a laptop joins the fleet, and how it leaves."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from inventory.difference import Difference
from inventory.marks import mark, wake_pipeline
from inventory.models import Change, Laptop, Mark
from tenants import audit
from tenants.models import Token
from tenants.tokens import mint, revoke_token, spend_enrolment


@transaction.atomic
def enrol(enrolment_token: Token, name: str, *, now: datetime | None = None) -> tuple[Laptop, str]:
    """Always a new laptop, whatever its name, so that none can take another's place. Returns it with its secret."""
    now = now or timezone.now()
    actor = enrolment_token.actor
    spend_enrolment(enrolment_token)
    token, secret = mint(Token.Kind.LAPTOP, label=name, created_by=actor)
    laptop = Laptop.objects.create(
        name=name, token=token, enrolled_with=enrolment_token, enrolled_at=now, last_seen_at=now
    )
    audit.record(actor, "laptop.enrolled", laptop, laptop=laptop.pk)
    mark({Mark.Stage.LAPTOP: [laptop.pk]})
    wake_pipeline()
    return laptop, secret


@transaction.atomic
def retire(laptop: Laptop, *, actor: str) -> None:
    """Revokes its token and takes it out of every total. Its changes stay, as its history."""
    now = timezone.now()
    if not Laptop.objects.filter(pk=laptop.pk, retired_at=None).update(retired_at=now, problems=[]):
        return
    revoke_token(laptop.token, actor=actor)
    audit.record(actor, "laptop.retired", laptop, laptop=laptop.pk)
    difference = Difference(laptop, now)
    for installation in laptop.installations.all():
        difference.remove(installation, Change.Action.RETIRED)
    difference.save()
