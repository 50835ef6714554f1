"""Formatting a message for each channel. Titles and texts quote laptops, so nothing in them may ping or link."""

import html
import json
from typing import Any

from django.core.mail import EmailMessage
from django.utils import timezone
from standardwebhooks import Webhook

from alerts.models import Delivery
from tenants.events import ALERT_RULES, EventType
from tenants.mail import plain_email


def as_webhook(delivery: Delivery) -> tuple[str, dict[str, str]]:
    """Return a Standard Webhook's body and headers. Each attempt is signed anew, since receivers refuse old ones."""
    data = {"summary": delivery.summary, **delivery.data}
    body = json.dumps({"type": delivery.type, "timestamp": delivery.created_at.isoformat(), "data": data})
    message_id, now = str(delivery.message_id), timezone.now()
    return body, {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(delivery.destination.secret).sign(message_id, now, body),
    }


def as_slack(delivery: Delivery) -> str:
    blocks: list[dict[str, Any]] = []
    for text, url in _paragraphs(delivery):
        blocks.append({"type": "section", "text": {"type": "plain_text", "text": _for_slack(text), "emoji": False}})
        if url:
            blocks.append({"type": "context", "elements": [{"type": "mrkdwn", "text": f"<{url}|Open in Fleetlens>"}]})
    notification = {"text": _for_slack(_subject(delivery)), "mrkdwn": False}
    return json.dumps(notification | {"blocks": blocks, "unfurl_links": False, "unfurl_media": False})


def as_email(delivery: Delivery) -> EmailMessage:
    body = "\n\n".join(f"{text}\n{url}" if url else text for text, url in _paragraphs(delivery))
    return plain_email(
        _subject(delivery), body + "\n", to=delivery.destination.recipients, key=str(delivery.message_id)
    )


def _subject(delivery: Delivery) -> str:
    return f"[{delivery.data['organisation']}] {_defanged(delivery.summary)}"


def _paragraphs(delivery: Delivery) -> list[tuple[str, str | None]]:
    """Return a message's paragraphs, each with the address of the page that it is about."""
    alerts, counts = delivery.data["alerts"], delivery.data["counts"]
    paragraphs = [(_defanged(f"{each['title']}\n{each['text']}{_repeats(each)}"), each["url"]) for each in alerts]
    if delivery.type in ALERT_RULES:
        return paragraphs
    lines = [delivery.summary]
    lines += [f"{rule.heading}: {counts[kind]:,}" for kind, rule in ALERT_RULES.items() if kind in counts]
    if sum(counts.values()) > len(alerts):
        lines.append(f"The {len(alerts)} most urgent follow. The console has the rest.")
    return [("\n".join(lines), delivery.data["url"]), *paragraphs]


def _repeats(alert: dict[str, Any]) -> str:
    is_shared = alert["event"]["kind"] == EventType.BLAST_RADIUS_GROWN and alert["occurrences"] > 1
    return f"\nThe same on {alert['occurrences']:,} installations so far." if is_shared else ""


def _defanged(text: str) -> str:
    return text.replace("://", "[:]//")


def _for_slack(text: str) -> str:
    return html.escape(text, quote=False)
