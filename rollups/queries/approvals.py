"""What a guardrail's preview shows: the tools that await approval, and the clients that it would be written to."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db.models import Count, Exists, QuerySet

from governance.decisions import MAX_TOOLS
from governance.models import Decision
from inventory.models import Laptop
from reach.models import AgentReach
from rollups.models import MIN_RANK_TO_REVIEW, LaptopRisk
from rollups.queries import selectors
from rollups.queries.review_queue import dangerous_capabilities_of, with_reasons
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.support import guardrail_support


class ClientForecast(NamedTuple):
    """Whether and how one client would apply a guardrail, on how many laptops."""

    client: str
    enforceable: bool
    detail: str
    laptop_count: int


def tools_to_approve(laptop_counts: Mapping[int, int]) -> list[Any]:
    """List as many of the commonest tools as one step can approve, each with `lost_on` and `is_proposed`.

    One is not proposed if it is above Low or not wholly read, or if somebody has restricted it. Those come first.
    """
    commonest = sorted(laptop_counts, key=lambda pk: (-laptop_counts[pk], pk))[:MAX_TOOLS]
    decided = Exists(Decision.objects.in_force().for_outer_tool().exclude(action=Decision.Action.ALLOW, versions=""))
    tools: list[Any] = list(with_reasons(selectors.tools().filter(pk__in=commonest).annotate(is_decided=decided)))
    for tool in tools:
        tool.lost_on, tool.dangerous = laptop_counts[tool.pk], dangerous_capabilities_of(tool)
        is_sound = hasattr(tool, "risk") and tool.risk.rank < MIN_RANK_TO_REVIEW and not tool.incomplete_count
        tool.is_proposed = is_sound and not tool.is_decided
    return sorted(tools, key=lambda tool: (tool.is_proposed, -tool.lost_on))


def forecast_by_client(name: str, laptops: QuerySet[Laptop]) -> list[ClientForecast]:
    """Say what each client on some laptops can do about a guardrail. Those that can do nothing come first."""
    present = Counter[tuple[str, str]]()
    sets = LaptopRisk.objects.filter(laptop__in=laptops).values_list("clients", "laptop__os").annotate(Count("pk"))
    for clients, os, count in sets:
        present.update({(client, os): count for client in clients if name in enforced_client(client).guardrails})
    dormant = AgentReach.objects.present(dormant=True).filter(laptop__in=laptops)
    for identity, os, count in dormant.values_list("tool__identity", "laptop__os").annotate(
        Count("laptop", distinct=True)
    ):
        present[identity.removeprefix("client:"), os] -= count
    alike = Counter[tuple[str, bool, str]]()
    for (client, os), count in (+present).items():
        alike[client, *guardrail_support(name, client, os)] += count
    forecasts = (ClientForecast(*each, count) for each, count in alike.items())
    return sorted(forecasts, key=lambda each: (each.enforceable, -each.laptop_count, each.client))
