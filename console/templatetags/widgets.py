"""Template tags for the parts of lists and forms, and for what a page looks up itself. Every template has them."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model
from django.forms import BoundField
from django.template import Library, RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from console.operations.monitoring import silent_since
from console.templatetags.badges import place
from console.templatetags.text import counted, moment, visible
from console.ui import charts
from console.ui.exports import export_link
from console.ui.listing import query_with
from governance.enforcement import queries

register = Library()
register.simple_tag(silent_since, name="jobs_silent_since")
register.simple_tag(queries.totals, name="enforcement_totals")


@register.inclusion_tag("parts/field.html")
def field(field: BoundField) -> dict[str, Any]:
    return {"field": field}


@register.inclusion_tag("parts/copyable.html")
def copyable(text: str, label: str) -> dict[str, Any]:
    return {"text": text, "label": label}


@register.inclusion_tag("parts/level_bar.html")
def level_bar(counts: dict[str, int]) -> dict[str, Any]:
    segments = [segment for segment in charts.segments(counts) if segment.count]
    return {"segments": segments, "summary": ", ".join(f"{each.count} {each.level}" for each in segments) or "none"}


@register.simple_tag(takes_context=True)
def sort_header(context: RequestContext, label: str, first_click: str, css: str = "") -> SafeString:
    """Head a column that sorts. `first_click` is its ordering, such as `-score`, which a second click reverses."""
    column = first_click.removeprefix("-")
    reverse_of = {column: f"-{column}", f"-{column}": column}
    current = context.request.GET.get("ordering", "")
    query = query_with(context.request, {"ordering": reverse_of.get(current, first_click), "page": None})
    direction = {column: "ascending", f"-{column}": "descending"}.get(current, "")
    sort = direction and format_html(' aria-sort="{}"', direction)
    return format_html('<th scope="col" class="{}"{}><a href="?{}">{}</a></th>', css, sort, query, label)


@register.inclusion_tag("parts/pagination.html", takes_context=True)
def pagination(context: RequestContext, page: Any, parameter: str = "page", anchor: str = "") -> dict[str, Any]:
    def link(number: int) -> str:
        return f"?{query_with(context.request, {parameter: str(number)})}{anchor}"

    return {
        "page": page,
        # A list with filters offers its export beside them.
        "export_link": page and "listing" not in context and export_link(context.request),
        "previous": page.has_previous() and link(page.number - 1),
        "next": page.has_next() and link(page.number + 1),
    }


@register.simple_tag(takes_context=True)
def export(context: RequestContext, name: str, subject: str, **filters: object) -> SafeString:
    """Link to the CSV file of a list. `subject` tells a screen reader which of a page's exports this is."""
    address = _with_query(f"{_address(context, 'overview')}exports/{name}.csv", filters)
    return format_html('<a class="export" href="{}" aria-label="Export CSV of {}">Export CSV</a>', address, subject)


@register.simple_tag
def query_of_rows(rows: Iterable[Model], parameter: str, **others: str | None) -> str:
    """Write the query string that names all these rows, with those other parameters that are not None."""
    given = {name: value for name, value in others.items() if value is not None}
    return urlencode({parameter: [row.pk for row in rows], **given}, doseq=True)


@register.simple_tag
def count_link(count: int, address: str, anchor: str = "", **filters: object) -> SafeString:
    """Link a count to the rows behind it, unless there are none."""
    if not count:
        return SafeString('<span class="muted">0</span>')
    return format_html('<a href="{}{}">{}</a>', _with_query(address, filters), anchor, f"{count:,}")


@register.simple_tag
def in_place() -> SafeString:
    """Give the attributes of a link that swaps in a tool's page. triage.js says why."""
    return SafeString('hx-boost="true" hx-select="#main" hx-target="#main" hx-swap="outerHTML show:none"')


@register.simple_tag(takes_context=True)
def decision_scope(context: RequestContext, decision: Any) -> SafeString:
    whom = f"the group {visible(decision.group)}" if decision.group else "the whole company"
    if decision.laptop:
        page = _address(context, "laptop", decision.laptop_id)
        whom = format_html('the laptop <a href="{}">{}</a>', page, visible(decision.laptop))
    until = f", until {moment(decision.expires_at)}" if decision.expires_at and decision.state == "in_force" else ""
    return format_html("For {}{}{}", whom, ", overriding" if decision.overrides else "", until)


@register.simple_tag(takes_context=True)
def roster_coverage(context: RequestContext, coverage: Any) -> SafeString:
    """Say how many of the laptops on the company's own list report. Without a list, say nothing."""
    if not coverage:
        return SafeString("")
    link = format_html(
        ' · <a href="{}?state=missing">{} missing</a>', _address(context, "roster"), f"{coverage.missing:,}"
    )
    reporting = f"{coverage.reporting:,} of {counted(coverage.expected, 'laptop')} reporting"
    return format_html("<span>{}{}</span>", reporting, link if coverage.missing else "")


@register.simple_tag
def source_item(name: str, at: Any, note: str = "") -> SafeString:
    """List a system that adds to a blast radius, with the place that sets it up."""
    template = '<li><b>{}</b>{} <span class="muted">{}</span></li>'
    return format_html(template, visible(name, 50), f" {visible(note)}" if note else "", place(at))


def _address(context: RequestContext, page: str, *args: object) -> str:
    return reverse(page, args=[context["org"].slug, *args])


def _with_query(address: str, filters: dict[str, object]) -> str:
    query = urlencode({name: str(value) for name, value in filters.items() if value})
    return f"{address}?{query}" if query else address
