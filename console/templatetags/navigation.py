"""Template tags for the menu and for rows of tabs. Every template has them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.template import Library, RequestContext
from django.urls import reverse

from console.ui.listing import query_with
from console.ui.menu import MENU, MOST_COUNTED, REVIEW_QUEUE, Tab
from tenants.models import Role

register = Library()


@dataclass(frozen=True)
class Link:
    label: str
    address: str
    # As `aria-current` has it: "page" for this very page, "true" for what this page lies under.
    current: str = ""
    count: str = ""
    icon: str = ""


@dataclass
class MemberMenu:
    """The menu as one member sees it on one page."""

    # Each entry, with those of its later tabs at which work waits.
    entries: list[tuple[Link, list[Link]]] = field(default_factory=list)
    # Only on a tab's own page. The pages below it lead back by a link above their heading.
    tabs: list[Link] = field(default_factory=list)
    tabs_label: str = ""
    # By the tab's page.
    counts: dict[str, str] = field(default_factory=dict)


@register.simple_tag(takes_context=True)
def member_menu(context: RequestContext) -> MemberMenu:
    request: Any = context.request
    page, menu = request.resolver_match.url_name, MemberMenu()
    # A tool's page, or a decision on several, belongs to the review queue when it was opened from there.
    place = REVIEW_QUEUE.page if "queue" in request.GET and page in ("tool", "bulk_decision") else page
    for entry in MENU:
        tabs = entry.tabs_for(Role(request.membership.role))
        if not tabs:
            continue
        links = [_link_to(tab, context["org"].slug, page) for tab in tabs]
        current = links[0].current or ("true" if any(tab.holds(place) for tab in tabs) else "")
        first = replace(links[0], label=entry.label, icon=entry.icon, current=current)
        menu.entries.append((first, [link for link in links[1:] if link.count]))
        menu.counts |= {tab.page: link.count for tab, link in zip(tabs, links, strict=True)}
        if len(links) > 1 and any(link.current for link in links):
            menu.tabs, menu.tabs_label = links, entry.label
    return menu


def _link_to(tab: Tab, slug: str, page: str) -> Link:
    address, current = reverse(tab.page, args=[slug]), "page" if tab.page == page else ""
    waiting = tab.count_waiting() if tab.count_waiting else 0
    if not waiting:
        return Link(tab.label, address, current)
    count = f"{MOST_COUNTED:,}+" if waiting > MOST_COUNTED else f"{waiting:,}"
    return Link(tab.label, address + tab.waiting_query, current, count)


@register.inclusion_tag("parts/tabs.html")
def tabs(label: str, links: list[Link]) -> dict[str, Any]:
    return {"label": label, "links": links}


@register.simple_tag(takes_context=True)
def query_links(
    context: RequestContext, parameter: str, choices: Iterable[Any], chosen: object, anchor: str = ""
) -> list[Link]:
    """Make tabs that set one parameter of this page's address, from members of a `Choices` or (value, label) pairs.

    A mapping gives each choice a count, and adds a first tab for all of them.
    """

    def link(value: object, label: str, count: str = "") -> Link:
        query = query_with(context.request, {parameter: str(value) or None, "page": None})
        return Link(label, f"?{query}{anchor}", "true" if value == (chosen or "") else "", count)

    if isinstance(choices, Mapping):
        return [link("", "All"), *(link(each.value, each.label, f"{count:,}") for each, count in choices.items())]
    return [link(*each) if isinstance(each, tuple) else link(each.value, each.label) for each in choices]
