from typing import Any, NamedTuple

from django.http import HttpResponse
from django.shortcuts import render

from console.filters.history import AuditFilter
from console.ui.access import MemberRequest, member_view
from console.ui.changes import FieldChange, changes_between, in_words
from console.ui.differences import MarkedChange, marked
from console.ui.listing import listing
from reach.tool_definitions import TextChange
from tenants.models import AuditEvent, Role


class AuditRow(NamedTuple):
    event: AuditEvent
    changes: list[FieldChange]
    notes: list[tuple[str, str]]
    # Of a tool list.
    marked: list[MarkedChange]


@member_view(get=Role.ADMIN)
def audit_log(request: MemberRequest) -> HttpResponse:
    found = listing(request, AuditFilter, AuditEvent.objects.order_by("-pk"))
    return render(request, "audit.html", {"listing": found, "entries": [_entry(event) for event in found.page]})


def _entry(event: AuditEvent) -> AuditRow:
    details = dict(event.details)
    before, after = _by_field(details.pop("before", None)), _by_field(details.pop("after", None))
    texts = details.pop("changes", []) if event.action.startswith("tool_list.") else []
    notes = [(name.replace("_", " "), in_words(value) or "none") for name, value in details.items()]
    return AuditRow(event, changes_between(before, after), notes, marked(TextChange(**each) for each in texts))


def _by_field(state: Any) -> dict[str, Any]:
    return state if isinstance(state, dict) else {"value": state}
