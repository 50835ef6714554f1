"""Template filters that turn values into words. Every template has them, with no `{% load %}`."""

import re
import shlex
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.template import Library
from django.template.defaultfilters import date, truncatechars
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from console.display_names import CREDENTIAL_KINDS, readable_clients, readable_identity
from inventory.models import Laptop, Tool
from policies.models import FindingException
from rollups.models import UNSCORED
from scanner.terminal import printable
from scoring.capabilities import sort_capabilities

register = Library()
register.filter(sort_capabilities)

_OS_NAMES = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}


@register.filter
def visible(text: object, length: int | None = None) -> str:
    """Spell out the invisible characters of what a laptop or a person wrote, and cut it to a length if one is given."""
    shown = printable(str(text))
    return truncatechars(shown, length) if length else shown


@register.filter
def visible_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))


@register.filter
def visible_list(texts: Iterable[object] | None, length: int | None = None) -> str:
    return ", ".join(visible(text, length) for text in texts or ())


@register.filter
def paths(names: Iterable[str]) -> SafeString:
    return format_html_join(", ", '<code class="place">{}</code>', ((visible(name),) for name in names))


@register.filter
def counted(count: Any, noun: str) -> str:
    """Write a number with its noun, as in "1,200 laptops". An irregular plural follows a comma: "policy,policies"."""
    singular, _, plural = noun.partition(",")
    return f"{count or 0:,} {singular if count == 1 else plural or f'{singular}s'}"


@register.filter
def day(at: datetime | None) -> str:
    return date(at, "j M Y")


@register.filter
def moment(at: datetime | None) -> str:
    return date(at, r"j M Y, H:i \U\T\C")


@register.filter
def as_label(key: str) -> str:
    """Write a key, such as a level's name, as a heading."""
    return "No score" if key == UNSCORED else key.replace("_", " ").capitalize()


@register.filter
def prose(text: str) -> SafeString:
    """Set what stands between backticks in a policy's text as code."""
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
def credential_kind(kind: str) -> str:
    return CREDENTIAL_KINDS.get(kind) or visible(kind, 30) or "Other"


@register.filter
def system(laptop: Laptop) -> str:
    """Name a laptop's operating system. On Linux the version is the distribution's name, which says enough alone."""
    name = "" if laptop.os == "linux" and laptop.os_version else _OS_NAMES.get(laptop.os, laptop.os)
    return printable(f"{name} {laptop.os_version}".strip())


@register.filter
def fact_value(value: object) -> str:
    return printable(shlex.join(value) if isinstance(value, list) else "yes" if value is True else str(value))


@register.filter
def exception_scope(exception: FindingException) -> str:
    reviewed = exception.configurations
    covered = "every configuration" if reviewed is None else counted(len(reviewed), "reviewed configuration")
    return f"{exception.advisory} on {covered}" if exception.advisory else f"On {covered}"


@register.simple_block_tag
def punctuated(content: str) -> SafeString:
    """Let a sentence break its lines anywhere: punctuation or `</a>` that opens a line closes up to the last word."""
    return SafeString(re.sub(r"\s*\n\s*(?=[,.;:](\s|$)|</a>)", "", content).strip())
