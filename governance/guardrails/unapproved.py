"""Who would lose what, were only approved tools to run."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat, Replace, StrIndex
from django.db.models.lookups import GreaterThan

from governance.defaults import levels_blocked_by_default
from governance.guardrails.statuses import TOO_OLD
from governance.models import Hold
from governance.models.guardrails import GuardrailModes, of_type
from governance.resolution import with_decided_action
from inventory.models import Installation, Laptop, bulky_laptop_fields
from reach.models import AgentReach
from scanner.decisions import ALLOW, BLOCK
from scanner.enforcement.support import guardrail_support, support
from scoring.levels import SCORE_RANGES
from tenants.models import Group

# The types of tool and the clients in which scanner 0.1.0 has no block, though later ones do.
_BEYOND_OLD_SCANNERS = {("mcp_server", "opencode"), ("plugin", "codex")}


class Outcome(NamedTuple):
    """What enforcing would do to an installation in one client or, with no client, on its whole laptop."""

    client: str
    is_stopped: bool
    # Why not, if it is not.
    reason: str = ""


def laptops_in_scope(name: str, group: Group | None, modes: GuardrailModes) -> QuerySet[Laptop]:
    """Return the laptops that a group's mode of a guardrail counts on or, with None, the company's."""
    return Laptop.objects.in_service().filter(Q(group=group) if group else modes.following(name))


def unapproved_installations(tool_type: str, laptops: QuerySet[Laptop]) -> QuerySet[Any]:
    """List the installations of a type that are in use and not allowed. Those that are blocked lose nothing.

    One is not in use if it is switched off, or if a repository brings it for clients that the laptop does not have.
    """
    agents = AgentReach.objects.filter(laptop=OuterRef("laptop"), user=OuterRef("user"))
    client_id = Replace("tool__identity", Value("client:"), output_field=TextField())
    quoted_id = Concat(Value('"'), client_id, Value('"'), output_field=TextField())
    reading_it = agents.filter(GreaterThan(StrIndex(Cast(OuterRef("enabled_in"), TextField()), quoted_id), 0))
    has_a_client = Exists(reading_it.present(dormant=False)) | ~Exists(reading_it.present(dormant=True))
    in_use = Installation.objects.filter(of_type(tool_type, "tool__"), has_a_client, laptop__in=laptops, enabled=True)
    unapproved = with_decided_action(in_use).exclude(decided__in=(ALLOW, BLOCK))
    for level in levels_blocked_by_default():
        unapproved = unapproved.exclude(decided="", configuration__evaluation__score__range=SCORE_RANGES[level])
    return unapproved


def laptop_counts(unapproved: QuerySet[Installation]) -> dict[int, int]:
    """Count the laptops of each tool among some installations, by the tool's id."""
    return dict(unapproved.order_by().values_list("tool").annotate(Count("laptop", distinct=True)))


def by_laptop(unapproved: QuerySet[Installation]) -> QuerySet[Installation]:
    rows = unapproved.select_related("tool", "laptop__mode").defer(*bulky_laptop_fields("laptop__"))
    return rows.order_by("laptop__name", "laptop", "name", "pk")


def with_outcomes(tool_type: str, installations: Iterable[Any]) -> list[Any]:
    """Set `outcomes` on some unapproved installations, in a fixed number of queries."""
    installations = list(installations)
    held = set(Hold.objects.values_list("group", flat=True))
    agents = AgentReach.objects.present(dormant=True).filter(laptop__in={each.laptop_id for each in installations})
    dormant = set(agents.values_list("laptop", "user", "tool__identity"))
    for each in installations:
        clients = [name for name in each.enabled_in if (each.laptop_id, each.user, f"client:{name}") not in dormant]
        each.outcomes = list(_outcomes(tool_type, each, clients, is_held=bool(held & {None, each.laptop.group_id})))
    return installations


def _outcomes(tool_type: str, installation: Installation, clients: list[str], *, is_held: bool) -> Iterator[Outcome]:
    laptop, tool = installation.laptop, installation.tool
    if is_held:
        yield Outcome("", False, "An admin holds this laptop at observe.")
    elif not (hasattr(laptop, "mode") and laptop.mode.enforcing):
        yield Outcome("", False, "Its scanner does not run with --enforce.")
    else:
        for client in clients or [""]:
            block = support(tool.kind, client, laptop.os, BLOCK, tool.identity)
            is_old = laptop.facts_revision == 1
            if is_old and (tool_type, client) in _BEYOND_OLD_SCANNERS:
                yield Outcome(client, False, TOO_OLD)
            elif block.enforceable or (not is_old and guardrail_support(tool_type, client, laptop.os).enforceable):
                yield Outcome(client, True)
            else:
                yield Outcome(client, False, block.detail)
