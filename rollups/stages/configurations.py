from collections.abc import Collection

from inventory.marks import Stale
from inventory.models import Configuration, Installation, Mark
from policies.findings import Verdicts, judge, store_findings
from policies.models import Policy
from tenants.context import tenant


def evaluate_configurations(organisation_id: int, configuration_ids: Collection[int]) -> Verdicts:
    with tenant(organisation_id):
        configurations = list(Configuration.objects.filter(pk__in=configuration_ids).select_related("tool"))
        policies = list(Policy.objects.all())
    return judge(configurations, policies)


def store_verdicts(verdicts: Verdicts) -> Stale:
    store_findings(verdicts)
    installed = Installation.objects.filter(configuration__in=verdicts)
    return {
        Mark.Stage.LAPTOP: installed.values_list("laptop", flat=True).distinct(),
        Mark.Stage.TOOL: installed.values_list("tool", flat=True).distinct(),
    }
