"""What a guardrail's preview shows: the tools that await approval, and the clients that it would be written to."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db.models import Count, Exists, QuerySet

from governance.decisions import MAX_TOOLS
from governance.defaults import levels_blocked_by_default
from governance.guardrails.statuses import OLD_SCANNER
from governance.models import Decision
from inventory.models import Installation, Kind, Laptop
from reach.models import AgentReach
from rollups.models import MIN_RANK_TO_REVIEW, LaptopRisk
from rollups.queries import selectors
from rollups.queries.review_queue import dangerous_capabilities_of, with_reasons
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.guardrails.safe_settings import REQUIRE_SANDBOX, SAFE_KEYS
from scanner.enforcement.support import Support, concerns, guardrail_support


class ClientForecast(NamedTuple):
    """Whether and how one client would apply a guardrail, on how many laptops."""

    client: str
    enforceable: bool
    detail: str
    laptop_count: int


def tools_to_approve(laptop_counts: Mapping[int, int]) -> list[Any]:
    """List as many of the commonest tools as one step can approve, each with its laptops as `lost_on`.

    One `is_held_back` if a block is recommended, or a decision or a default restricts it somewhere. Any other
    `is_proposed`, unless it is above Low or not wholly read. Those that need a look come first.
    """
    commonest = sorted(laptop_counts, key=lambda pk: (-laptop_counts[pk], pk))[:MAX_TOOLS]
    decided = Exists(Decision.objects.in_force().for_outer_tool().exclude(action=Decision.Action.ALLOW, versions=""))
    tools: list[Any] = list(with_reasons(selectors.tools().filter(pk__in=commonest).annotate(is_decided=decided)))
    blocked_levels = levels_blocked_by_default()
    for tool in tools:
        tool.lost_on, tool.dangerous = laptop_counts[tool.pk], dangerous_capabilities_of(tool)
        is_sound = hasattr(tool, "risk") and tool.risk.rank < MIN_RANK_TO_REVIEW and not tool.incomplete_count
        tool.is_blocked_by_default = hasattr(tool, "risk") and tool.risk.level in blocked_levels
        tool.is_held_back = tool.is_decided or tool.is_blocked_by_default or tool.recommends_block
        tool.is_proposed = is_sound and not tool.is_held_back
    return sorted(tools, key=lambda tool: (not tool.is_held_back, tool.is_proposed, -tool.lost_on))


def forecast_by_client(name: str, laptops: QuerySet[Laptop]) -> list[ClientForecast]:
    """Say what each client on some laptops can do about a guardrail. Those that can do nothing come first."""
    laptops, present = laptops.exclude(OLD_SCANNER), Counter[tuple[str, str]]()
    sets = LaptopRisk.objects.filter(laptop__in=laptops).values_list("clients", "laptop__os").annotate(Count("pk"))
    for clients, os, count in sets:
        present.update({(client, os): count for client in clients if concerns(name, client)})
    present -= _by_client_and_os(AgentReach.objects.present(dormant=True).filter(laptop__in=laptops))
    lacking = Counter[tuple[str, str]]()
    if name == REQUIRE_SANDBOX:
        agents = Installation.objects.filter(laptop__in=laptops, tool__kind=Kind.AGENT)
        facts = {"configuration__facts__sandbox_unavailable": True, "configuration__facts__dormant": False}
        lacking = _by_client_and_os(agents.filter(**facts)) & present
    alike = Counter[tuple[str, bool, str]]()
    for lacks_sandbox, counts in ((True, lacking), (False, present - lacking)):
        for (client, os), count in counts.items():
            alike[client, *_support(name, client, os, lacks_sandbox=lacks_sandbox)] += count
    forecasts = (ClientForecast(*each, count) for each, count in alike.items())
    return sorted(forecasts, key=lambda each: (each.enforceable, -each.laptop_count, each.client))


def _by_client_and_os(agents: QuerySet[Any]) -> Counter[tuple[str, str]]:
    rows = agents.order_by().values_list("tool__identity", "laptop__os").annotate(Count("laptop", distinct=True))
    return Counter({(identity.removeprefix("client:"), os): count for identity, os, count in rows})


def _support(name: str, client: str, os: str, *, lacks_sandbox: bool) -> Support:
    support, row = guardrail_support(name, client, os), enforced_client(client)
    keys = SAFE_KEYS.get(client, {}).get(name)
    if keys and (obstacle := keys.obstacle(os, lacks_sandbox=lacks_sandbox)):
        return Support(False, obstacle)
    owner = row.file_owner(name)
    has_side_effect = support.enforceable and row.guardrail_file(name, os) == owner.file.get(os)
    return support._replace(detail=f"{support.detail} {owner.side_effect}".strip()) if has_side_effect else support
