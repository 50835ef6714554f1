from collections.abc import Collection

from django.db.models import Count, QuerySet

from inventory.marks import Stale
from rollups.models import LaptopFailure, PolicyTotal, ToolFailure


def total_policies(policy_ids: Collection[int]) -> Stale:
    tools = _count_by_policy(ToolFailure.objects.filter(policy__in=policy_ids))
    laptops = _count_by_policy(LaptopFailure.objects.filter(policy__in=policy_ids))
    PolicyTotal.objects.filter(policy__in=policy_ids).delete()
    PolicyTotal.objects.bulk_create(
        PolicyTotal(policy_id=pk, tool_count=tools.get(pk, 0), laptop_count=laptops.get(pk, 0))
        for pk in tools.keys() | laptops.keys()
    )
    return {}


def _count_by_policy(failures: QuerySet[ToolFailure] | QuerySet[LaptopFailure]) -> dict[int, int]:
    return dict(failures.values_list("policy").annotate(Count("pk")))
