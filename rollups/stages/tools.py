from collections.abc import Collection, Iterable

from django.db.models import Count, Max, Q, QuerySet

from inventory.marks import Stale
from inventory.models import Installation, Mark, Tool
from rollups.models import ToolFailure, ToolRisk
from rollups.stages.installations import FAILING, IN_DOUBT, UNEVALUATED


def total_tools(tool_ids: Collection[int]) -> Stale:
    installations = Installation.objects.filter(tool__in=tool_ids)
    stored_risks = ToolRisk.objects.filter(tool__in=tool_ids)
    stored_failures = ToolFailure.objects.filter(tool__in=tool_ids)
    risks, failures = _risks(installations), _by_pair(_failures(installations))

    unevaluated = set(installations.filter(UNEVALUATED).values_list("tool", flat=True))
    for earlier in stored_risks.filter(tool__in=unevaluated & risks.keys()):
        risks[earlier.tool_id].raise_to(earlier.score, recommends_block=earlier.recommends_block)
    before = _by_pair(stored_failures)
    failures = {pair: failure for pair, failure in before.items() if failure.tool_id in unevaluated} | failures

    stored_risks.delete()
    stored_failures.delete()
    ToolRisk.objects.bulk_create(risks.values())
    ToolFailure.objects.bulk_create(failures.values())
    _name_by_commonest_label(installations)
    return {Mark.Stage.POLICY: {policy_id for _, policy_id in before.keys() ^ failures.keys()}}


def _risks(installations: QuerySet[Installation]) -> dict[int, ToolRisk]:
    on = Q(enabled=True)
    per_laptop = installations.values("tool", "laptop").annotate(
        switched_on=Count("pk", filter=on),
        worst=Max("configuration__evaluation__score", filter=on),
        to_block=Count("pk", filter=on & Q(configuration__evaluation__recommends_block=True)),
        in_doubt=IN_DOUBT,
    )
    risks: dict[int, ToolRisk] = {}
    for row in per_laptop.iterator():
        if row["tool"] not in risks:
            risks[row["tool"]] = ToolRisk(tool_id=row["tool"])
        risk = risks[row["tool"]]
        risk.incomplete_count += bool(row["in_doubt"])
        if row["switched_on"]:
            risk.count_laptops(row["worst"], 1)
            risk.raise_to(row["worst"], recommends_block=bool(row["to_block"]))
        else:
            risk.switched_off_count += 1
    return risks


def _by_pair(failures: Iterable[ToolFailure]) -> dict[tuple[int, int], ToolFailure]:
    return {(failure.tool_id, failure.policy_id): failure for failure in failures}


def _failures(installations: QuerySet[Installation]) -> list[ToolFailure]:
    failing = installations.filter(FAILING)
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
