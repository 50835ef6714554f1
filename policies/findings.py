"""Gathering what policies need of stored configurations, and storing their findings and scores."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from inventory.models import Configuration, DependencySet
from inventory.upgrades import FactsReading, could_be_same_files
from knowledge.dependencies import releases_in
from knowledge.known import DependencyMatcher, knowledge_about
from knowledge.packages import releases_of
from policies.engine import INCONCLUSIVE, Outcome, PolicyInput, Verdict
from policies.models import Evaluation, Finding, FindingException, ImportedAdvisory, Policy
from scanner.enforcement.guardrails.safe_facts import facts_changed_by
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scoring.tool_risk import tool_risk
from tenants.bulk import RowValues, insert

T = TypeVar("T")

Verdicts = Mapping[int, list[Verdict[Policy]]]
Outcomes = list[tuple[Policy, Outcome]]


def policy_inputs_for(configurations: Collection[Configuration]) -> dict[int, PolicyInput]:
    """Load all that policies need of each configuration, so that they can run outside any transaction."""
    packages = {key for each in configurations for key, _ in releases_of(each.identity, each.facts)}
    sets = DependencySet.objects.in_bulk({each.dependency_set_id for each in configurations} - {None})
    packages |= {key for each in sets.values() for key, _ in releases_in(each.packages)}
    imported = ImportedAdvisory.objects.by_package(packages)
    matcher = DependencyMatcher(imported)
    on_dependencies = {pk: matcher.advisories_on(each.packages) for pk, each in sets.items()}
    exceptions = defaultdict[str | None, list[FindingException]](list)
    digests = {digest for each in configurations for digest in (each.tool.digest, each.reported_digest) if digest}
    for exception in (
        FindingException.objects.in_force().filter(tool__digest__in=digests).select_related("policy", "tool")
    ):
        exceptions[exception.tool.digest].append(exception)
    listed = {pk for of_tool in exceptions.values() for exception in of_tool for pk in exception.configurations or ()}
    reviewed = Configuration.objects.select_related("tool").in_bulk(listed)

    def covers(exception: FindingException, configuration: Configuration) -> bool:
        if exception.covers(configuration.pk):
            return True
        # Another scanner's reading of a reviewed configuration counts as that one, as does its copy in a repository.
        readings = (FactsReading.of(reviewed[pk]) for pk in exception.configurations or () if pk in reviewed)
        now = FactsReading.of(configuration)
        return any(could_be_same_files(_under_same_guardrails(each, now), now) for each in readings)

    return {
        each.pk: PolicyInput(
            each.tool.kind,
            each.facts,
            each.facts_revision,
            knowledge_about(each.identity, each.facts, imported, on_dependencies.get(each.dependency_set_id, ())),
            [
                (exception.policy.key, exception.advisory)
                for exception in (*exceptions[each.tool.digest], *exceptions[each.reported_digest])
                if covers(exception, each)
            ],
        )
        for each in configurations
    }


def _under_same_guardrails(reviewed: FactsReading, now: FactsReading) -> FactsReading:
    """Give a reviewed configuration what a safe setting has changed since, which no file of the user's did."""
    switched = (
        name
        for name, setting in SAFE_SETTINGS.items()
        if bool(reviewed.facts.get(setting.fact)) != bool(now.facts.get(setting.fact))
    )
    changed = {fact for name in switched for fact in facts_changed_by(name, now.kind)}
    return reviewed._replace(facts={**reviewed.facts, **{fact: now.facts[fact] for fact in changed & now.facts.keys()}})


def store_findings(verdicts: Verdicts) -> None:
    """Replace the findings and scores of configurations, given the verdicts of all policies on each."""
    Finding.objects.filter(configuration__in=verdicts).delete()
    _insert_findings(verdicts)
    _store_evaluations({pk: [(each.policy, each.outcome) for each in verdicts[pk]] for pk in verdicts})


def store_policy_findings(policy: Policy, verdicts: Mapping[int, Verdict[Policy]]) -> None:
    """Replace one policy's findings on some configurations, which then need `rescore`."""
    policy.findings.filter(configuration__in=verdicts).delete()
    _insert_findings({pk: [verdict] for pk, verdict in verdicts.items()})


def rescore(configuration_ids: Collection[int]) -> None:
    """Score configurations again from their stored findings, running no policy."""
    policies = Policy.objects.only("key", "group", "score", "recommends_block").in_bulk()
    evaluated = Evaluation.objects.filter(configuration__in=configuration_ids).values_list("configuration", flat=True)
    outcomes: dict[int, Outcomes] = {pk: [] for pk in evaluated}
    findings = Finding.objects.filter(configuration__in=outcomes)
    for pk, policy_id, outcome in findings.values_list("configuration", "policy", "outcome"):
        outcomes[pk].append((policies[policy_id], Outcome(outcome)))
    _store_evaluations(outcomes)


def signature_of(policy_ids: Iterable[int]) -> str:
    """Return a set of policies as one short text, so that what fails alike can be compared and counted together."""
    return " ".join(map(str, sorted(policy_ids)))


@lru_cache(maxsize=4096)
def policy_ids_in(signature: str) -> frozenset[int]:
    """Return the ids in a signature. Some of those policies may have been deleted since."""
    return frozenset(map(int, signature.split()))


def policies_in(signature: str, policies: Mapping[int, T]) -> frozenset[T]:
    """Return a signature's policies, as far as they are among these."""
    return frozenset(policies[pk] for pk in policy_ids_in(signature) & policies.keys())


def _insert_findings(verdicts: Verdicts) -> None:
    insert(Finding, (_finding(pk, each) for pk in verdicts for each in verdicts[pk] if each.outcome != Outcome.PASSED))


def _finding(configuration_id: int, verdict: Verdict[Policy]) -> RowValues:
    return {
        "configuration_id": configuration_id,
        "policy_id": verdict.policy.pk,
        "outcome": verdict.outcome.value,
        "detail": verdict.detail,
        "advisories": [
            {"name": each.name, "summary": each.summary, "fixed_in": each.fixed_in}
            | ({"path": each.path} if each.path else {})
            for each in verdict.advisories
        ],
    }


def _store_evaluations(outcomes: Mapping[int, Outcomes]) -> None:
    # New rows, so that an id tells a reader whether a configuration has been evaluated again since it looked.
    Evaluation.objects.filter(configuration__in=outcomes).delete()
    insert(Evaluation, (_evaluation(pk, each) for pk, each in outcomes.items()))


def _evaluation(configuration_id: int, outcomes: Outcomes) -> RowValues:
    failed = [policy for policy, outcome in outcomes if outcome == Outcome.FAILED]
    return {
        "configuration_id": configuration_id,
        "score": tool_risk(failed).score,
        "recommends_block": any(policy.recommends_block for policy in failed),
        "conclusive": not any(outcome in INCONCLUSIVE for _, outcome in outcomes),
        "failed": signature_of(policy.pk for policy in failed),
    }
