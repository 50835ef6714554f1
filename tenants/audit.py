"""Writing the audit log. Each entry is an event too, for the feeds and alerts."""

from collections.abc import Iterable, Mapping

from django.utils import timezone

from tenants.bulk import insert
from tenants.events import EventType
from tenants.models import AuditEvent, Event

COMMAND_LINE = "command line"


def record(actor: str, action: EventType, subject: object, **details: object) -> None:
    """Audit one change. Call it in the transaction that makes the change, so that neither stands without the other."""
    AuditEvent.objects.create(actor=actor, action=action, subject=str(subject), details=details)
    Event.objects.create(actor=actor, kind=action, subject=str(subject), details=details)


def record_each(actor: str, action: EventType, entries: Iterable[tuple[str, Mapping[str, object]]]) -> None:
    """Audit the same action on many subjects, each with its own details."""
    now = timezone.now()
    rows = [{"at": now, "actor": actor, "subject": subject, "details": details} for subject, details in entries]
    insert(AuditEvent, (row | {"action": action} for row in rows))
    insert(Event, (row | {"kind": action, "position": None} for row in rows))
