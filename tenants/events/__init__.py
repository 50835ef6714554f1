"""The types of event that the audit log, the feeds and the alerts are made of."""

from tenants.events.types import ALERT_RULES, EventType

__all__ = ["ALERT_RULES", "EventType"]
