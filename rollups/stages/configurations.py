"""The stages that run every policy on a configuration, or score it again from the findings that it has."""

from collections.abc import Collection

from inventory.models import Configuration, Installation
from jobs.models import Job
from jobs.queue import NewJobs
from policies.engine import evaluate_policies
from policies.findings import Verdicts, policy_inputs_for, rescore, store_findings
from policies.models import Policy
from rollups.search_index import index_configurations
from tenants.context import tenant


def evaluate_configurations(organisation_id: int, configuration_ids: Collection[int]) -> Verdicts:
    with tenant(organisation_id):
        subjects = policy_inputs_for(
            list(Configuration.objects.filter(pk__in=configuration_ids).select_related("tool"))
        )
        policies = list(Policy.objects.filter(enabled=True))
    return {pk: evaluate_policies(subject, policies) for pk, subject in subjects.items()}


def store_verdicts(verdicts: Verdicts) -> NewJobs:
    index_configurations(Configuration.objects.filter(pk__in=verdicts, evaluation=None))
    store_findings(verdicts)
    return _laptops_with(verdicts.keys())


def rescore_configurations(configuration_ids: Collection[int]) -> NewJobs:
    rescore(configuration_ids)
    return _laptops_with(configuration_ids)


def _laptops_with(configuration_ids: Collection[int]) -> NewJobs:
    installed = Installation.objects.filter(configuration__in=configuration_ids)
    return {Job.Stage.LAPTOP: installed.values_list("laptop", flat=True)}
