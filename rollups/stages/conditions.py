"""Trying a new condition, and no other, on the stored configurations of its kind."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F

from inventory.models import Configuration
from jobs.models import Job
from jobs.queue import NewJobs
from policies.engine import Outcome, Verdict, evaluate_policies
from policies.findings import policy_inputs_for, store_policy_findings
from policies.models import Evaluation, Policy
from tenants.context import tenant

# The limits of one turn. A policy's position is then stored, and a later turn carries on from there.
SECONDS_PER_TURN = 3
VERDICTS_PER_TURN = 5000
CONFIGURATIONS_PER_QUERY = 500


@dataclass
class PolicyRun:
    """One policy's run over the configurations of its kind, as far as it got in this turn."""

    policy: Policy
    # The last configuration tried; None once all are.
    last_id: int | None
    # On the configurations that it flags, or flagged before.
    verdicts: dict[int, Verdict[Policy]] = field(default_factory=dict)
    # The id of the evaluation that each of those had then.
    evaluations: dict[int, int] = field(default_factory=dict)


def try_conditions(organisation_id: int, policy_ids: Collection[int]) -> list[PolicyRun]:
    deadline = time.monotonic() + SECONDS_PER_TURN
    with tenant(organisation_id):
        unfinished = Policy.objects.filter(pk__in=policy_ids, checked_up_to__isnull=False)
        runs = [PolicyRun(policy, policy.checked_up_to) for policy in unfinished]
    for run in runs:
        while run.last_id is not None:
            if not _advance(organisation_id, run, deadline):
                return runs
    return runs


def store_policy_runs(tried: list[PolicyRun], policy_ids: Collection[int]) -> NewJobs:
    runs = [run for run in tried if run.policy.pk in policy_ids]
    to_evaluate, to_rescore = set[int](), set[int]()
    for run in runs:
        # It may have been switched off or deleted meanwhile, which enqueues no new run.
        as_tried = Policy.objects.filter(pk=run.policy.pk, checked_up_to=run.policy.checked_up_to)
        if as_tried.update(checked_up_to=run.last_id):
            valid = _valid_verdicts(run)
            store_policy_findings(run.policy, valid)
            to_rescore |= valid.keys()
            to_evaluate |= run.verdicts.keys() - valid.keys()
    return {
        Job.Stage.CONFIGURATION: to_evaluate,
        Job.Stage.RESCORE: to_rescore,
        Job.Stage.CONDITION: [run.policy.pk for run in runs if run.last_id is not None],
    }


def _valid_verdicts(run: PolicyRun) -> dict[int, Verdict[Policy]]:
    """Return the verdicts that no advisory or exception overtook while the policy ran outside the lock."""
    evaluations = Evaluation.objects.filter(configuration__in=run.verdicts)
    excepted = run.policy.exceptions
    current = evaluations.exclude(configuration__tool__in=excepted.values("tool"))
    current = current.exclude(configuration__reported_digest__in=excepted.values("tool__digest"))
    return {
        pk: run.verdicts[pk] for pk, now in current.values_list("configuration", "pk") if now == run.evaluations[pk]
    }


def _advance(organisation_id: int, run: PolicyRun, deadline: float) -> bool:
    """Try the next batch of configurations, and return False if this turn is over."""
    with tenant(organisation_id):
        # One that is not yet evaluated will meet all policies. If that always fails, it must not stop this one too.
        evaluated = Configuration.objects.filter(tool__kind=run.policy.kind, evaluation__isnull=False)
        rest = evaluated.filter(pk__gt=run.last_id or 0)
        next_ones = rest.select_related("tool").annotate(evaluation_pk=F("evaluation")).order_by("pk")
        configurations: dict[int, Any] = {each.pk: each for each in next_ones[:CONFIGURATIONS_PER_QUERY]}
        flagged = set(
            run.policy.findings.filter(configuration__in=configurations).values_list("configuration", flat=True)
        )
        subjects = policy_inputs_for(configurations.values())
    for pk, subject in subjects.items():
        [verdict] = evaluate_policies(subject, [run.policy])
        if verdict.outcome != Outcome.PASSED or pk in flagged:
            run.verdicts[pk], run.evaluations[pk] = verdict, configurations[pk].evaluation_pk
        run.last_id = pk
        if time.monotonic() > deadline or len(run.verdicts) >= VERDICTS_PER_TURN:
            return False
    if len(subjects) < CONFIGURATIONS_PER_QUERY:
        run.last_id = None
    return True
