from collections.abc import Collection

from django.db.models import Count, Max, Q, QuerySet

from inventory.marks import Stale
from inventory.models import Installation, Mark, Tool
from policies.engine import Outcome
from rollups.models import ToolFailure, ToolRisk


def total_tools(tool_ids: Collection[int]) -> Stale:
    installations = Installation.objects.filter(tool__in=tool_ids)
    ToolRisk.objects.filter(tool__in=tool_ids).delete()
    ToolRisk.objects.bulk_create(_risks(installations))
    _name_by_commonest_label(installations)

    failures = ToolFailure.objects.filter(tool__in=tool_ids)
    before = set(failures.values_list("tool", "policy"))
    failures.delete()
    after = {(row.tool_id, row.policy_id) for row in ToolFailure.objects.bulk_create(_failures(installations))}
    return {Mark.Stage.POLICY: {policy_id for _, policy_id in before ^ after}}


def _risks(installations: QuerySet[Installation]) -> list[ToolRisk]:
    on = Q(enabled=True)
    per_laptop = installations.values("tool", "laptop").annotate(
        switched_on=Count("pk", filter=on),
        worst=Max("configuration__evaluation__score", filter=on),
        to_block=Count("pk", filter=on & Q(configuration__evaluation__recommends_block=True)),
    )
    risks: dict[int, ToolRisk] = {}
    for row in per_laptop.iterator():
        if row["tool"] not in risks:
            risks[row["tool"]] = ToolRisk(tool_id=row["tool"])
        risk = risks[row["tool"]]
        if not row["switched_on"]:
            risk.switched_off_count += 1
            continue
        risk.count_laptops(row["worst"], 1)
        risk.score = max(filter(None, (risk.score, row["worst"])), default=None)
        risk.recommends_block |= bool(row["to_block"])
    return list(risks.values())


def _failures(installations: QuerySet[Installation]) -> list[ToolFailure]:
    failing = installations.filter(enabled=True, configuration__findings__outcome=Outcome.FAILED)
    rows = failing.values_list("tool", "configuration__findings__policy").annotate(Count("laptop", distinct=True))
    return [ToolFailure(tool_id=tool, policy_id=policy, laptop_count=laptops) for tool, policy, laptops in rows]


def _name_by_commonest_label(installations: QuerySet[Installation]) -> None:
    labels = installations.values_list("tool", "name").annotate(laptops=Count("laptop", distinct=True))
    names: dict[int, str] = {}
    # Sorted here, because databases disagree on the order of text.
    for tool_id, name, _ in sorted(labels, key=lambda label: (-label[2], label[1])):
        names.setdefault(tool_id, name)
    for tool_id, name in Tool.objects.filter(pk__in=names).values_list("pk", "name"):
        if name != names[tool_id]:
            Tool.objects.filter(pk=tool_id).update(name=names[tool_id])
