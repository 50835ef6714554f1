"""Taking a laptop's name, and its users', out of the events, alerts and emails that quote them."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q

from alerts.feed import lock_feed
from alerts.models import Alert, AlertKind, Delivery
from campaigns.models import Email, Target
from governance.models import Decision
from inventory.models import Laptop
from tenants.models import Event


def stand_in(laptop: Laptop) -> str:
    return f"deleted laptop {laptop.pk}"


def events_naming(laptop: Laptop) -> list[int]:
    """No index finds these, so hold no lock meanwhile."""
    agent_ids = list(laptop.agents.values_list("pk", flat=True))
    about_it = Q(details__laptop=laptop.pk) | Q(subject=str(laptop.token))
    about_it |= Q(details__agent__in=agent_ids) | Q(details__radius__in=agent_ids)
    # A decision's events give only the laptop's name, so they wait for the last laptop that bears it.
    if not Laptop.objects.filter(name=laptop.name).exclude(pk=laptop.pk).exists():
        about_it |= Q(details__scope=Decision(laptop=laptop).scope)
    return list(Event.objects.filter(about_it).values_list("pk", flat=True))


def erase_mentions(laptop: Laptop, event_ids: Collection[int]) -> None:
    """An event that has a place in the feed keeps it, since a gap tells a SIEM that it has missed something."""
    lock_feed()
    Event.objects.filter(pk__in=event_ids, position=None).delete()
    events = list(Event.objects.filter(pk__in=event_ids))
    for event in events:
        if event.actor == f"laptop {laptop}":
            event.actor = stand_in(laptop)
        event.subject, event.details = stand_in(laptop), {"laptop": laptop.pk}
    Event.objects.bulk_update(events, ["actor", "subject", "details"], batch_size=100)
    if alerting := {event.position: event for event in events if event.kind in AlertKind.values}:
        _erase_from_alerts(alerting)


def erase_owner_from_campaigns(laptop: Laptop) -> None:
    """The email stays without its address, so what was sent is still counted. An unsent one never leaves."""
    for target in laptop.campaign_targets.all():
        others = Target.objects.filter(campaign=OuterRef("campaign"), owner_email=OuterRef("address"))
        emails = Email.objects.filter(campaign=target.campaign_id, address=target.owner_email)
        emails.exclude(Exists(others.exclude(pk=target.pk))).update(address=stand_in(laptop), error="")


def _erase_from_alerts(events: dict[int | None, Event]) -> None:
    for alert in Alert.objects.filter(content__event__position__in=list(events)):
        _requote(alert.content, events)
        alert.save(update_fields=["content"])
    since = min(event.at for event in events.values())
    for delivery in Delivery.objects.filter(created_at__gte=since).iterator(chunk_size=100):
        if quoting := [each for each in delivery.data["alerts"] if each["event"]["position"] in events]:
            for content in quoting:
                _requote(content, events)
            summary = delivery.summary if delivery.type == Delivery.DIGEST else quoting[0]["title"]
            Delivery.objects.filter(pk=delivery.pk).update(data=delivery.data, summary=summary)


def _requote(content: dict[str, Any], events: dict[int | None, Event]) -> None:
    event = events[content["event"]["position"]]
    content |= {"title": AlertKind(event.kind).label, "text": f"It was about the {event.subject}."}
    content["event"] |= {"actor": event.actor, "subject": event.subject, "details": event.details}
