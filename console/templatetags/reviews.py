"""Template tags for reopened allows and their differences. Every template has them."""

from collections.abc import Iterable

from django.template import Library
from django.utils.html import format_html
from django.utils.safestring import SafeString

from console.templatetags.text import visible
from console.ui.differences import Passage, shown_reviews
from inventory.models import Tool
from rollups.queries.review_queue import count_reopened_beside, unread_code

register = Library()
register.filter(shown_reviews)
register.simple_tag(unread_code)

_MARKUP = {
    "same": "{}",
    "removed": '<del><span class="sr-only">removed: </span>{}</del>',
    "added": '<ins><span class="sr-only">added: </span>{}</ins>',
    "skipped": '<span class="muted" title="Unchanged">[…] {}</span>',
}


@register.simple_tag
def reopened_beside(tool: Tool) -> int:
    """Count the other tools of a tool's repository or pack whose allows are reopened."""
    return count_reopened_beside([tool]).get(tool.pk, 0)


@register.filter
def passages(marked: Iterable[Passage]) -> SafeString:
    return SafeString("".join(format_html(_MARKUP[each.state], visible(each.text)) for each in marked))
