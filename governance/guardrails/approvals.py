"""What is approved for a laptop or a group, whether or not it is installed there."""

import re
from collections.abc import Collection, Iterator, Sequence

from django.db.models import Q

from governance.guardrails.plugin_origins import with_reviewed_origins
from governance.models import Decision, Guardrail, GuardrailMode
from governance.models.decisions import DecisionQuerySet
from governance.models.guardrails import of_type
from inventory.digests import tool_digest
from inventory.models import Change, Kind, Laptop, OriginKind, Tool
from scanner.decisions import ALLOW, APPROVED_ONLY_TYPES, Approval, Guardrails
from scanner.enforcement.names import tool_type_of
from scanner.finders.extensions.known import KNOWN_IDS
from tenants.models import Group

# Other identities mean nothing on another laptop, and can name somebody's folders.
_SCHEMES = ("remote:", "pkg:", "plugin:", "firefox-addon:")
_PORTABLE = re.compile(f"({'|'.join(_SCHEMES)})[^#]*")
_EXTENSIONS = (Kind.IDE_EXTENSION.value, Kind.BROWSER_EXTENSION.value)


def guardrails_for(laptop: Laptop) -> Guardrails:
    """Return the guardrails that a laptop is to enforce."""
    names = Guardrail.objects.modes().names(GuardrailMode.ENFORCE, laptop.group_id)
    approved_only = tuple(name for name in names if name in APPROVED_ONLY_TYPES)
    safe_settings = tuple(name for name in names if name not in APPROVED_ONLY_TYPES)
    if not approved_only:
        return Guardrails(safe_settings=safe_settings)
    approvals = _approvals(_ranked(laptop.pk, laptop.group_id))
    wanted = (each for each in approvals if tool_type_of(each.kind, each.identity) in approved_only)
    return Guardrails(approved_only, with_reviewed_origins(tuple(dict.fromkeys(wanted)), laptop), safe_settings)


def is_approved(kind: str, identity: str, laptop: Laptop) -> bool:
    """Tell whether an allow of every version of a tool wins on a laptop."""
    naming_it = Decision.objects.naming(kind, identity, tool_digest(kind, identity))
    winner = naming_it.ranked(laptop=laptop.pk, group=laptop.group_id).first()
    return winner is not None and winner.action == ALLOW


def allows_of_type(tool_type: str, group: Group | None) -> DecisionQuerySet:
    """Return the allows that approve a tool of some type for a whole group, or for the whole company."""
    origins = Tool.objects.filter(of_type(tool_type)).exclude(origin=None).values("origin")
    in_scope = Decision.objects.ranked(group=group.pk if group else None)
    return in_scope.filter(of_type(tool_type) | Q(origin__in=origins), action=ALLOW)


def unapproved_extensions(
    approved_only: Collection[str], *, laptop: Laptop | None = None, group: Group | None = None
) -> list[tuple[str, str]]:
    """Return the kind and identity of the AI extensions to block ahead, for a laptop or in a group's export.

    A laptop's are those that the scanner knows and those that it has had. Were another laptop's word taken for what is
    an AI tool, one false report could remove any extension from the whole fleet.
    """
    kinds = [kind for kind in _EXTENSIONS if kind in approved_only]
    if not kinds:
        return []
    seen = Tool.objects.filter(kind__in=kinds)
    if laptop:
        seen = seen.filter(pk__in=Change.objects.filter(laptop=laptop).values("tool"))
    candidates = {*seen.values_list("kind", "identity"), *(each for each in _known_extensions() if each[0] in kinds)}
    ranked = _ranked(laptop.pk, laptop.group_id) if laptop else _ranked(None, group.pk if group else None)
    ranked = [each for each in ranked if each.kind in kinds]
    winners = {tool: next((each.action for each in ranked if each.names(*tool)), None) for tool in candidates}
    return sorted(tool for tool, action in winners.items() if action != ALLOW)


def _ranked(laptop_id: int | None, group_id: int | None) -> list[Decision]:
    """List the decisions in a scope that can bear on a tool that it does not have. The first wins."""
    portable = Q(*(Q(identity__startswith=start) for start in _SCHEMES), _connector=Q.OR)
    plugins = Tool.objects.filter(of_type("plugin"), origin__kind=OriginKind.PACK).values("origin")
    in_scope = Decision.objects.ranked(laptop=laptop_id, group=group_id)
    return list(in_scope.filter(portable | Q(is_prefix=True) | Q(kind__in=_EXTENSIONS) | Q(origin__in=plugins)))


def _approvals(ranked: Sequence[Decision]) -> Iterator[Approval]:
    """Yield what is allowed, less whatever a stronger warning or block touches.

    A client's list has no exceptions and no ranges, so what is left out here runs only once a scan has seen it.
    """
    restricted: list[Approval] = []
    for decision in ranked:
        for target in _targets(decision):
            if decision.action != ALLOW:
                restricted.append(target)
            elif _PORTABLE.fullmatch(target.identity) and not any(_overlap(target, each) for each in restricted):
                yield target


def _targets(decision: Decision) -> Iterator[Approval]:
    if decision.origin_id:
        yield Approval(Kind.AGENT_TOOL.value, f"plugin:{decision.identity.removeprefix('pack:')}")
    elif decision.exact_version or not decision.versions:
        yield Approval(decision.kind, decision.identity, decision.is_prefix, decision.exact_version)
        if decision.covers_paths:
            yield Approval(decision.kind, f"{decision.identity}/", is_prefix=True)


def _overlap(one: Approval, other: Approval) -> bool:
    return _covers(one, other) or _covers(other, one)


def _covers(wide: Approval, narrow: Approval) -> bool:
    names_it = narrow.identity.startswith(wide.identity) if wide.is_prefix else narrow.identity == wide.identity
    return wide.kind == narrow.kind and names_it


def _known_extensions() -> Iterator[tuple[str, str]]:
    for each in KNOWN_IDS:
        if re.fullmatch(r"[a-p]{32}", each):
            yield Kind.BROWSER_EXTENSION.value, f"pkg:chrome-extension/{each}"
        elif each.count(".") == 1:
            yield Kind.IDE_EXTENSION.value, f"pkg:vscode-extension/{each.replace('.', '/')}"
