"""The template tags and filters that every page may use."""

import shlex
from decimal import Decimal
from typing import Any

from django.template import Library, RequestContext
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from console.names import readable_clients, readable_identity
from console.ui import charts
from console.ui.exports import export_link
from console.ui.listing import query_with
from governance.enforcement import queries
from governance.models import EnforcementResult
from inventory.models import Laptop, Tool
from scanner.terminal import printable
from scoring.blast.systems import BlastLevel
from scoring.capabilities import sort_capabilities
from scoring.levels import level_of

register = Library()
register.filter(sort_capabilities)
register.simple_tag(queries.totals, name="enforcement_totals")

_PROOF_STYLES = {"enforced": "proved", "overridden": "urgent", "not_enforceable": "urgent"}
_OS_NAMES = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


@register.filter
def visible(text: object) -> str:
    """For whatever a laptop or a person wrote: invisible characters are spelt out, and escaping follows as usual."""
    return printable(str(text))


@register.filter
def visible_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))


@register.filter
def prose(text: str) -> SafeString:
    """A policy's text, with what stands between backticks set as code."""
    parts = printable(" ".join(text.split())).split("`")
    pairs = zip(parts[::2], [*parts[1::2], ""], strict=False)
    return format_html_join(
        "", "{}{}", ((words, code and format_html("<code>{}</code>", code)) for words, code in pairs)
    )


@register.filter
def identity(tool: Tool | str) -> str:
    return printable(readable_identity(tool if isinstance(tool, str) else tool.identity))


@register.filter
def client_name(client: str) -> str:
    return client_names([client])


@register.filter
def client_names(clients: list[str]) -> str:
    return printable(readable_clients(clients))


@register.filter
def system(laptop: Laptop) -> str:
    """A Linux laptop's version is its distribution's name, which says enough alone."""
    name = "" if laptop.os == "linux" and laptop.os_version else _OS_NAMES.get(laptop.os, laptop.os)
    return printable(f"{name} {laptop.os_version}".strip())


@register.filter
def fact_value(value: object) -> str:
    return printable(shlex.join(value) if isinstance(value, list) else "yes" if value is True else str(value))


@register.simple_tag
def risk(score: Decimal | None) -> SafeString:
    if score is None:
        template = '<span class="no-score" title="{0}"><span aria-hidden="true">&mdash;</span><span class="sr-only">{0}'
        return format_html(template + "</span></span>", "No score, which does not mean safe")
    level = level_of(score)
    return format_html('<span class="risk {}">{} <b>{}</b></span>', level, level.title(), f"{score:.1f}")


@register.simple_tag
def blast(level: int, score: int, lower_bound: bool = False) -> SafeString:
    """Of another shape than a risk, since the two scores are not comparable."""
    name = str(BlastLevel(level))
    number = format_html('{}<span title="A lower bound">+</span>', score) if lower_bound else score
    return format_html('<span class="risk blast {}">{} <b>{}</b></span>', name, name.title(), number)


@register.simple_tag
def proof_state(state: str) -> SafeString:
    return format_html(
        '<span class="flag {}">{}</span>', _PROOF_STYLES.get(state, ""), EnforcementResult.State(state).label
    )


@register.inclusion_tag("parts/level_bar.html")
def level_bar(counts: dict[str, int]) -> dict[str, Any]:
    return {"segments": [segment for segment in charts.segments(counts) if segment.count]}


@register.inclusion_tag("parts/sort_header.html", takes_context=True)
def sort_header(context: RequestContext, label: str, first_click: str, css: str = "") -> dict[str, Any]:
    """`first_click` is the ordering that the header asks for, such as `-score`. A second click reverses it."""
    column = first_click.removeprefix("-")
    reverse_of = {column: f"-{column}", f"-{column}": column}
    current = context.request.GET.get("ordering", "")
    query = query_with(context.request, {"ordering": reverse_of.get(current, first_click), "page": None})
    direction = {column: "ascending", f"-{column}": "descending"}.get(current)
    return {"label": label, "query": query, "direction": direction, "css": css}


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
