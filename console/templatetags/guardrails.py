"""Template tags by which the pages of tools and decisions say what a guardrail makes of them."""

from django.template import Library

from governance.models import Decision, Guardrail
from inventory.models import Tool
from scanner.decisions import APPROVED_ONLY_TYPES
from scanner.enforcement.names import tool_type_of

register = Library()


@register.simple_tag
def guarded_types() -> list[str]:
    """List the types of tool that run only if approved, on some laptops or on all."""
    return list(filter(Guardrail.objects.modes().is_enforced_anywhere, APPROVED_ONLY_TYPES))


@register.filter
def type_among(subject: Tool | Decision, types: list[str]) -> str:
    """Return the type of a tool, or of a decision's tools, if it is among these. An origin has tools of any."""
    return next(
        (each for each in types if not subject.kind or each == tool_type_of(subject.kind, subject.identity)), ""
    )
