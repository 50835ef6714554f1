from collections import defaultdict
from collections.abc import Collection

from django.db.models import Count, Q

from inventory.marks import Stale
from inventory.models import Installation, Laptop, Mark
from policies.engine import Outcome
from policies.models import Policy
from rollups.models import LaptopFailure, LaptopRisk
from rollups.stages.company import THE_COMPANY
from scoring.tool_risk import tool_risk


def score_laptops(laptop_ids: Collection[int]) -> Stale:
    failures = _failures(laptop_ids)
    policies = Policy.objects.in_bulk({policy_id for _, policy_id in failures})
    failed = defaultdict(list)
    for laptop_id, policy_id in failures:
        failed[laptop_id].append(policies[policy_id])

    conclusive = Q(installations__stale=False, installations__configuration__evaluation__conclusive=True)
    laptops = Laptop.objects.filter(pk__in=laptop_ids, retired_at=None).annotate(
        tool_count=Count("installations__tool", distinct=True),
        in_doubt=Count("installations") - Count("installations", filter=conclusive),
    )
    LaptopRisk.objects.filter(laptop__in=laptop_ids).delete()
    LaptopRisk.objects.bulk_create(
        LaptopRisk(
            laptop=laptop,
            score=tool_risk(failed[laptop.pk]).score,
            recommends_block=any(policy.recommends_block for policy in failed[laptop.pk]),
            incomplete=bool(laptop.problems or laptop.in_doubt or not laptop.has_reported),
            tool_count=laptop.tool_count,
        )
        for laptop in laptops
    )
    return {Mark.Stage.POLICY: _replace_failures(laptop_ids, failures), Mark.Stage.COMPANY: [THE_COMPANY]}


def _failures(laptop_ids: Collection[int]) -> set[tuple[int, int]]:
    failing = Installation.objects.filter(
        laptop__in=laptop_ids, enabled=True, configuration__findings__outcome=Outcome.FAILED
    )
    # Not yet judged is not passed: until all of a laptop is evaluated, what it failed before stands.
    unevaluated = Installation.objects.filter(laptop__in=laptop_ids, configuration__evaluation=None)
    standing = LaptopFailure.objects.filter(laptop__in=unevaluated.values("laptop"))
    return {
        *failing.values_list("laptop", "configuration__findings__policy"),
        *standing.values_list("laptop", "policy"),
    }


def _replace_failures(laptop_ids: Collection[int], failures: set[tuple[int, int]]) -> set[int]:
    """Returns the policies that gained or lost a laptop."""
    stored = {(row.laptop_id, row.policy_id): row.pk for row in LaptopFailure.objects.filter(laptop__in=laptop_ids)}
    LaptopFailure.objects.filter(pk__in=[stored[pair] for pair in stored.keys() - failures]).delete()
    LaptopFailure.objects.bulk_create(
        LaptopFailure(laptop_id=laptop_id, policy_id=policy_id) for laptop_id, policy_id in failures - stored.keys()
    )
    return {policy_id for _, policy_id in failures ^ stored.keys()}
