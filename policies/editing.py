"""An organisation's changes to its policies. Each is audited.

Between a policy's definition and its row. Every write marks what it makes stale, and no more.

Bringing an organisation's copy of the built-in policies up to date with this release.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import msgspec
from django.db import transaction

from inventory.models import Configuration
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue_for_new_rules
from knowledge.known import knowledge_digest
from policies.conditions import compile_condition
from policies.definitions import (
    InvalidPolicy,
    PolicyAdjustment,
    PolicyDefinition,
    PolicySpec,
    validate_own_policy,
    validate_score,
)
from policies.models import Policy
from tenants import audit

_DECIDE_WHAT_MATCHES = {"kind", "condition", "enabled", "knowledge_digest"}
_DECIDE_THE_SCORE = {"group", "score", "recommends_block"}


def fields_of(definition: PolicyDefinition) -> dict[str, Any]:
    reads_knowledge = compile_condition(definition.kind, definition.condition).known
    return msgspec.structs.asdict(definition) | {
        "examples": msgspec.json.decode(msgspec.json.encode(definition.examples)),
        "knowledge_digest": knowledge_digest() if reads_knowledge else "",
    }


def definition_of(policy: Policy) -> PolicyDefinition:
    fields = msgspec.structs.fields(PolicyDefinition)
    return msgspec.convert({field.encode_name: getattr(policy, field.name) for field in fields}, PolicyDefinition)


def store(policy: Policy, values: dict[str, Any]) -> dict[str, Any]:
    """Returns the earlier value of each field that changed. Call it under the pipeline's lock."""
    is_new = policy.pk is None
    before = {name: getattr(policy, name) for name, value in values.items() if getattr(policy, name) != value}
    if not before:
        return before
    for name, value in values.items():
        setattr(policy, name, value)
    needs_trying = bool(before.keys() & _DECIDE_WHAT_MATCHES)
    if needs_trying:
        has_subjects = policy.enabled and Configuration.objects.filter(tool__kind=policy.kind).exists()
        policy.checked_up_to = 0 if has_subjects else None
    policy.save()
    if not is_new and ("kind" in before or not policy.enabled):
        _forget_findings(policy)
    elif not is_new and before.keys() & _DECIDE_THE_SCORE:
        _rescore(policy)
    if needs_trying and policy.checked_up_to is not None:
        enqueue_for_new_rules({Job.Stage.CONDITION: [policy.pk]})
    return before


def discard(policy: Policy) -> None:
    _forget_findings(policy)
    policy.delete()


def _forget_findings(policy: Policy) -> None:
    _rescore(policy)
    policy.findings.all().delete()


def _rescore(policy: Policy) -> None:
    enqueue_for_new_rules({Job.Stage.RESCORE: policy.findings.values_list("configuration", flat=True)})


MAX_OWN_POLICIES = 200

_BOOKKEEPING = ("key", "knowledge_digest", "rescored")


def validated_columns(entry: PolicySpec, policy: Policy) -> dict[str, Any]:
    """What saving would set on the policy's row. Raises InvalidPolicy if it could not be saved."""
    if isinstance(entry, PolicyDefinition):
        validate_own_policy(entry)
        return fields_of(entry)
    if policy.builtin_score is None:
        raise InvalidPolicy("id", f"There is no built-in policy {entry.key!r}.")
    score = policy.builtin_score if entry.score is None else entry.score
    validate_score(score)
    return {"enabled": entry.enabled, "score": score, "rescored": score != policy.builtin_score}


def validate_new_policy(definition: PolicyDefinition) -> None:
    validate_own_policy(definition)
    if Policy.objects.filter(key=definition.key).exists():
        raise InvalidPolicy("id", "There is already a policy with this id.")


def check_policy_limit(count: int) -> None:
    if count and Policy.objects.filter(builtin_score=None).count() + count > MAX_OWN_POLICIES:
        raise InvalidPolicy("id", f"An organisation may have {MAX_OWN_POLICIES} policies of its own.")


@transaction.atomic
def create_policy(definition: PolicyDefinition, *, actor: str) -> None:
    lock_pipeline()
    validate_new_policy(definition)
    save_policy(definition, actor=actor)


@transaction.atomic
def save_policy(entry: PolicySpec, *, actor: str) -> None:
    lock_pipeline()
    policy = Policy.objects.filter(key=entry.key).first() or Policy()
    is_new = policy.pk is None
    if is_new:
        check_policy_limit(1)
    values = validated_columns(entry, policy)
    before = store(policy, values)
    if not before:
        return
    after = audit_values({name: values[name] for name in before})
    if is_new:
        audit.record(actor, "policy.created", policy, after=after)
    else:
        audit.record(actor, "policy.changed", policy, before=audit_values(before), after=after)


@transaction.atomic
def delete_policy(policy: Policy, *, actor: str) -> None:
    """Its findings and exceptions go with it. The audit log keeps its definition."""
    if policy.is_builtin:
        raise InvalidPolicy("id", "A built-in policy cannot be deleted. Switch it off instead.")
    lock_pipeline()
    audit.record(actor, "policy.deleted", policy, before=audit_values(fields_of(definition_of(policy))))
    discard(policy)


def exported_policies() -> list[PolicySpec]:
    """All in which the organisation differs from a new one."""
    entries = map(entry_of, Policy.objects.order_by("key"))
    return [entry for entry in entries if entry != PolicyAdjustment(entry.key)]


def entry_of(policy: Policy) -> PolicySpec:
    if policy.is_builtin:
        return PolicyAdjustment(policy.key, policy.enabled, policy.score if policy.rescored else None)
    return definition_of(policy)


def audit_values(values: dict[str, Any]) -> dict[str, Any]:
    shown = {name: value for name, value in values.items() if name not in _BOOKKEEPING}
    return {name: float(value) if isinstance(value, Decimal) else value for name, value in shown.items()}


@transaction.atomic
def sync_policies(definitions: Iterable[PolicyDefinition]) -> None:
    """What the organisation switched off or rescored stays so."""
    lock_pipeline()
    stored = {policy.key: policy for policy in Policy.objects.all()}
    rows: list[dict[str, Any]] = [
        fields_of(definition) | {"builtin_score": definition.score} for definition in definitions
    ]
    if not stored:  # a new organisation, with nothing to evaluate
        Policy.objects.bulk_create(Policy(**row) for row in rows)
        return
    for row in rows:
        policy = stored.pop(row["key"], None) or Policy()
        store(policy, row | {"enabled": policy.enabled, "score": policy.score if policy.rescored else row["score"]})
    for policy in stored.values():
        if policy.is_builtin:
            discard(policy)
        elif policy.knowledge_digest:
            store(policy, {"knowledge_digest": knowledge_digest()})
