"""Adding, changing and deleting the places that alerts go to."""

import base64
import secrets
from collections.abc import Collection
from ipaddress import ip_address
from typing import Any

import requests
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone
from urllib3.util import parse_url

from alerts.deliveries import retry_now
from alerts.feed import lock_feed
from alerts.models import Delivery, Destination
from tenants import audit
from tenants.events import ALERT_RULES, EventType
from tenants.outbound import DestinationRefused, is_allowed
from tenants.sealing import seal

#: Alert destinations of one organisation.
MAX_DESTINATIONS = 20


@transaction.atomic
def add_destination(*, channel: str, actor: str, **terms: Any) -> Destination:
    """Add a destination. `terms` are its name, kinds, enabled, and url or recipients."""
    lock_feed()
    if Destination.objects.count() >= MAX_DESTINATIONS:
        raise ValidationError(f"An organisation can have {MAX_DESTINATIONS} destinations. Delete one first.")
    secret = _new_sealed_secret() if channel == Destination.Channel.WEBHOOK else ""
    destination = Destination(channel=channel, sealed_secret=secret, created_by=actor, kinds=list(ALERT_RULES))
    _store(destination, {"url": "", "recipients": []} | terms)
    _record(actor, EventType.DESTINATION_ADDED, destination, before=None, after=_audited(destination))
    return destination


@transaction.atomic
def change_destination(destination: Destination, *, actor: str, **terms: Any) -> None:
    """Change some of a destination's terms. Pausing it discards what waits to be sent."""
    _lock(destination)
    before, earlier_url = _audited(destination), destination.sealed_url
    _store(destination, terms)
    after, url_changed = _audited(destination), destination.sealed_url != earlier_url
    if url_changed or after["recipients"] != before["recipients"]:
        _start_afresh(destination)
    destination.alerts.exclude(kind__in=destination.kinds).delete()
    if before["enabled"] and not destination.enabled:
        destination.alerts.all().delete()
        pending = destination.deliveries.filter(state=Delivery.State.PENDING)
        pending.update(state=Delivery.State.FAILED, due_at=None, error="Its destination was paused.")
    if url_changed or after != before:
        _record(actor, EventType.DESTINATION_CHANGED, destination, before=before, after=after, url_changed=url_changed)


@transaction.atomic
def replace_secret(destination: Destination, *, actor: str) -> None:
    """Give a webhook a new signing secret, at once."""
    _lock(destination)
    if destination.channel != Destination.Channel.WEBHOOK:
        raise ValidationError("Only a webhook has a signing secret.")
    destination.sealed_secret = _new_sealed_secret()
    _start_afresh(destination)
    _record(actor, EventType.DESTINATION_SECRET_REPLACED, destination)


@transaction.atomic
def delete_destination(destination: Destination, *, actor: str) -> None:
    _lock(destination)
    _record(actor, EventType.DESTINATION_DELETED, destination, before=_audited(destination), after=None)
    destination.delete()


def _start_afresh(destination: Destination) -> None:
    destination.last_attempt_at, destination.last_error, destination.rests_until = None, "", timezone.now()
    destination.save()
    retry_now(destination)


def _lock(destination: Destination) -> None:
    lock_feed()
    try:
        destination.refresh_from_db()
    except Destination.DoesNotExist:
        raise ValidationError("That destination has just been deleted.") from None


def _store(destination: Destination, terms: dict[str, Any]) -> None:
    is_email = destination.channel == Destination.Channel.EMAIL
    if is_email and terms.get("url"):
        raise ValidationError({"url": "Email goes to recipients, not to an address of this kind."})
    if not is_email and terms.get("recipients"):
        raise ValidationError({"recipients": "Only email has recipients."})
    if "url" in terms and not is_email:
        destination.sealed_url = seal(_checked_url(terms["url"]))
    if "recipients" in terms and is_email:
        destination.recipients = _checked_recipients(terms["recipients"])
    destination.kinds = [kind for kind in ALERT_RULES if kind in terms.get("kinds", destination.kinds)]
    if not destination.kinds:
        raise ValidationError({"kinds": "Choose at least one kind of alert."})
    destination.name = terms.get("name", destination.name)
    destination.enabled = terms.get("enabled", destination.enabled)
    destination.save()


def _checked_url(url: str) -> str:
    """Refuse an address that could never work. A host name is checked later, each time that it is connected to."""
    try:
        parts = parse_url(requests.Request("POST", url).prepare().url or "")
    except (requests.RequestException, ValueError):
        parts = None
    if not parts or not parts.host or parts.scheme not in ("http", "https") or " " in url or not url.isprintable():
        raise ValidationError({"url": "Give a whole address, like https://hooks.example.com/fleetlens."})
    try:
        is_refused = not is_allowed(ip_address(parts.host.strip("[]")))
    except ValueError:
        is_refused = False
    if is_refused:
        raise ValidationError({"url": str(DestinationRefused())})
    if parts.scheme == "http" and not settings.ALLOWED_NETWORKS:
        raise ValidationError({"url": "Use https://, since alerts name your laptops and their weaknesses."})
    return url


def _checked_recipients(recipients: Collection[str]) -> list[str]:
    distinct = list(dict.fromkeys(recipients))
    if not 0 < len(distinct) <= Destination.MAX_RECIPIENTS:
        raise ValidationError({"recipients": f"Give from 1 to {Destination.MAX_RECIPIENTS} email addresses."})
    for each in distinct:
        try:
            validate_email(each)
        except ValidationError:
            raise ValidationError({"recipients": f"{each[:100]!r} is not an email address."}) from None
    return distinct


def _new_sealed_secret() -> str:
    return seal("whsec_" + base64.b64encode(secrets.token_bytes(32)).decode())


def _audited(destination: Destination) -> dict[str, Any]:
    return {name: getattr(destination, name) for name in ("name", "channel", "recipients", "kinds", "enabled")}


def _record(actor: str, action: EventType, destination: Destination, **details: object) -> None:
    audit.record(actor, action, destination, destination=destination.pk, **details)
