"""Template tags for the small labels that pages share: scores, decisions and flags. Every template has them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.template import Library
from django.template.defaultfilters import floatformat, truncatechars
from django.templatetags.static import static
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from console.templatetags.text import day, identity, moment, visible
from governance.models import EnforcementResult, GuardrailMode
from inventory.identities import without_origin
from roster.coverage import is_outdated
from scoring.blast.systems import BlastLevel
from scoring.levels import level_of

register = Library()

_NOTHING = SafeString("")
_ENFORCEMENT_STYLES = {"enforced": "verified", "overridden": "urgent", "not_enforceable": "urgent"}
_CAMPAIGN_STYLES = {"fixed": "verified", "overdue": "urgent"}


def _read(thing: Any, name: str) -> Any:
    """Look a name up as a template does: pages pass models, with or without their annotations, and plain records."""
    return thing.get(name) if isinstance(thing, Mapping) else getattr(thing, name, None)


def _flag(text: str, style: str = "", title: str = "") -> SafeString:
    explanation = title and format_html(' title="{}"', title)
    return format_html('<span class="{}"{}>{}</span>', f"flag {style}".strip(), explanation, text)


def _muted(text: str) -> SafeString:
    return format_html('<span class="muted">{}</span>', text)


def _spaced(labels: Iterable[object]) -> SafeString:
    return format_html_join(" ", "{}", ((label,) for label in labels if label))


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("console/icons.svg"), name
    )


@register.simple_tag
def when(at: datetime | None) -> SafeString:
    if at is None:
        return _NOTHING
    return format_html('<time datetime="{}" title="{}">{}</time>', at.isoformat(), moment(at), naturaltime(at))


@register.simple_tag
def place(at: Any) -> SafeString:
    """Show a file and, if it is known, the line."""
    line = _read(at, "line")
    return format_html('<code class="place">{}{}</code>', visible(_read(at, "path") or ""), f":{line}" if line else "")


@register.simple_tag
def risk(score: Decimal | None) -> SafeString:
    if score is None:
        template = '<span class="no-score" title="{0}"><span aria-hidden="true">&mdash;</span><span class="sr-only">{0}'
        return format_html(template + "</span></span>", "No score, which does not mean safe")
    level = level_of(score)
    return format_html('<span class="risk {}">{} <b>{}</b></span>', level, level.title(), f"{score:.1f}")


@register.simple_tag
def installation_risk(installation: Any) -> SafeString:
    if not _read(installation, "evaluated"):
        return _flag("Pending")
    score = _read(installation, "score")
    return _flag("Not read") if score is None and _read(installation, "stale") else risk(score)


@register.simple_tag
def risk_change(before: Decimal | None, after: Decimal | None, change: Decimal | None) -> SafeString:
    template = (
        '<span class="score-change">{} <span aria-hidden="true">→</span><span class="sr-only">to</span> {}</span>'
    )
    if change is None:
        return format_html(template, risk(before), risk(after))
    words = f"{'up' if change > 0 else 'down'} {abs(change)}" if change else "no change"
    return format_html(template, risk(before), format_html("{} <b>{}</b>", risk(after), words))


@register.simple_tag
def score_reduction(reduction: Decimal | None) -> SafeString:
    """Show how far the company's score would fall if a policy were fixed everywhere."""
    if reduction is None:
        return _muted("Pending")
    if not reduction:
        reason = "Worse findings, or others of its risk group, keep these laptops' scores where they are"
        return format_html('<span class="muted" title="{}">0</span>', reason)
    return _muted("under 0.01") if reduction < 0.005 else format_html("&minus;{}", floatformat(reduction, 2))


@register.simple_tag
def blast(level: int, score: int, lower_bound: bool = False) -> SafeString:
    """Show a blast radius, in another shape than a risk, since the two scores are not comparable."""
    name = str(BlastLevel(level))
    number = format_html('{}<span title="A lower bound">+</span>', score) if lower_bound else score
    return format_html('<span class="risk blast {}">{} <b>{}</b></span>', name, name.title(), number)


@register.simple_tag
def assessment_score(level: str, score: int) -> SafeString:
    template = '<span class="assessed {}">{} <b>{}<small>/100</small></b></span>'
    return format_html(template, level.lower(), level.title(), score)


@register.simple_tag
def decision_badge(action: str | None) -> SafeString:
    if not action:
        return _muted("Undecided")
    return format_html('<span class="decision">{}{}</span>', icon(action), action.capitalize())


@register.simple_tag
def tool_decision(tool: Any) -> SafeString:
    """Show the company's decision on a tool, and whether groups, laptops or versions have their own."""
    if not _read(tool, "has_narrower_decisions"):
        return decision_badge(tool.decision)
    if tool.decision:
        return format_html('{}<div class="muted small">and narrower ones</div>', decision_badge(tool.decision))
    explanation = "Decided for some groups, laptops or versions, and not for all"
    return format_html('<span class="decision partial" title="{}">Partly decided</span>', explanation)


@register.simple_tag
def decision_state(decision: Any) -> SafeString:
    if decision.state == "in_force":
        return SafeString("In force")
    ended = day(decision.ended_at or decision.expires_at)
    return format_html('<div>{}<div class="muted small">{}</div></div>', _flag(decision.state.capitalize()), ended)


@register.simple_tag
def enforcement_state(state: str) -> SafeString:
    return _flag(EnforcementResult.State(state).label, _ENFORCEMENT_STYLES.get(state, ""))


@register.simple_tag
def guardrail_mode(mode: str | None) -> SafeString:
    if mode in (None, GuardrailMode.OFF):
        return _muted("Off" if mode else "As the company")
    return format_html("<b>{}</b>", GuardrailMode(mode).label)


@register.simple_tag
def campaign_state(state: Any) -> SafeString:
    return _flag(state.label, _CAMPAIGN_STYLES.get(state, ""))


@register.simple_tag
def destination_status(status: str) -> SafeString:
    return {
        "working": SafeString("Working"),
        "untried": _muted("Not tried yet"),
        "paused": _flag("Paused"),
        "failing": _flag("Failing", "urgent"),
        "no_mail_server": _flag("No mail server", "urgent"),
    }[status]


@register.simple_tag
def block_flag(subject: Any) -> SafeString:
    return _flag("Block recommended", "urgent") if _read(subject, "recommends_block") else _NOTHING


@register.simple_tag
def tool_identity(tool: Any) -> SafeString:
    """Show a tool's identity, with its repository or pack set apart so that no cut hides what tells it from others."""
    own = without_origin(tool.identity)
    origin, _, path = tool.identity.removeprefix(own).partition(":")[2].partition("//")
    where = origin and format_html(" in <b>{}</b>{}", visible(origin, 70), path and f" {visible(path, 60)}")
    return format_html('<div class="identity">{}{}</div>', truncatechars(identity(own), 90), where)


@register.simple_tag
def tool_flags(tool: Any) -> SafeString:
    unread = _read(tool, "incomplete_count")
    incomplete = unread and _flag(f"Incomplete on {unread:,}", title="It was not wholly read or evaluated there")
    return _spaced([block_flag(tool), incomplete])


@register.simple_tag
def dormant_flag() -> SafeString:
    return _flag("Dormant", title="Only projects' files name this client. Nothing shows it on the laptop.")


@register.simple_tag
def installation_flags(installation: Any) -> SafeString:
    facts = _read(_read(installation, "configuration") or installation, "facts")
    flags = [
        _read(facts, "dormant") and dormant_flag(),
        not _read(installation, "enabled") and _flag("Switched off", title="It counts towards no total"),
        _read(installation, "stale") and _flag("Stale", title="The last report could not read all of it"),
    ]
    return _spaced(flags)


@register.simple_tag
def laptop_flags(laptop: Any) -> SafeString:
    flags = [block_flag(laptop)]
    if laptop.retired_at:
        flags.append(_flag("Retired"))
    elif not laptop.has_reported:
        flags.append(_flag("No report yet"))
    elif _read(laptop, "incomplete"):
        flags.append(_flag("Incomplete", title="Something on it was not read or not evaluated"))
    if _read(laptop, "is_silent"):
        flags.append(_flag("Silent", title="No report for a week. It still counts."))
    if is_outdated(laptop):
        flags.append(_flag("Outdated", title="Its scanner is older than the server's"))
    if laptop.is_replaced and not laptop.retired_at:
        reason = "A laptop that enrolled later gives the same serial number. It still counts."
        flags.append(_flag("Replaced", title=reason))
    return _spaced(flags)


@register.simple_tag
def policy_flags(policy: Any) -> SafeString:
    flags = [
        block_flag(policy),
        _flag("Own") if not policy.is_builtin else policy.rescored and _flag(f"Rescored from {policy.builtin_score}"),
        not policy.enabled and _flag("Switched off"),
        _read(policy, "has_errors") and _flag("Errors", "urgent"),
    ]
    return _spaced(flags)
