"""Template filters that show which safe settings bear on an installation, and when that changed."""

from typing import Any

from django.template import Library

from inventory.models import Change, Installation
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS

register = Library()


@register.filter
def safe_settings_in_force(installation: Installation) -> list[tuple[str, dict[str, Any] | None]]:
    """List the title of each, with its evidence."""
    facts, evidence = installation.configuration.facts, installation.evidence
    return [(each.title, evidence.get(each.fact)) for each in SAFE_SETTINGS.values() if facts.get(each.fact)]


@register.filter
def safe_settings_switched(change: Change) -> list[tuple[str, bool]]:
    """List the title of each that a change brought or took away, with whether it now holds."""
    if not (change.before and change.after):
        return []
    before, after = change.before.facts, change.after.facts
    states = ((each.title, bool(before.get(each.fact)), bool(after.get(each.fact))) for each in SAFE_SETTINGS.values())
    return [(title, holds) for title, held, holds in states if held != holds]
