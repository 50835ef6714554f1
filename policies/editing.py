"""Changing an organisation's policies. Every write enqueues what it makes stale, and no more."""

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
    FieldImpact,
    InvalidPolicy,
    PolicyAdjustment,
    PolicyDefinition,
    PolicySpec,
    fields_with_impact,
    validate_own_policy,
    validate_score,
)
from policies.models import Policy
from tenants import audit
from tenants.events import EventType

#: An organisation's own policies.
MAX_OWN_POLICIES = 200

_NOT_AUDITED = ("key", "knowledge_digest", "rescored")
_NEED_EVALUATING = {*fields_with_impact(FieldImpact.MATCHES), "knowledge_digest"}
_NEED_RESCORING = set(fields_with_impact(FieldImpact.SCORES, FieldImpact.SUGGESTED_DECISIONS))


@transaction.atomic
def create_policy(spec: PolicySpec, *, actor: str) -> None:
    """Add a policy of the organisation's own. Raise InvalidPolicy if it is not valid or its id is taken."""
    lock_pipeline()
    validate_new_policy(spec)
    save_policy(spec, actor=actor)


@transaction.atomic
def save_policy(spec: PolicySpec, *, actor: str) -> None:
    """Add or change a policy, and audit what changed. Raise InvalidPolicy if it is not valid."""
    lock_pipeline()
    policy = Policy.objects.filter(key=spec.key).first() or Policy()
    is_new = policy.pk is None
    if is_new:
        check_policy_limit(1)
    values = validated_columns(spec, policy)
    before = _update(policy, values)
    if not before:
        return
    after = audit_values({name: values[name] for name in before})
    if is_new:
        audit.record(actor, EventType.POLICY_CREATED, policy, after=after)
    else:
        audit.record(actor, EventType.POLICY_CHANGED, policy, before=audit_values(before), after=after)


@transaction.atomic
def delete_policy(policy: Policy, *, actor: str) -> None:
    """Delete an own policy with its findings and exceptions. The audit log keeps its definition."""
    if policy.is_builtin:
        raise InvalidPolicy("id", "A built-in policy cannot be deleted. Switch it off instead.")
    lock_pipeline()
    audit.record(actor, EventType.POLICY_DELETED, policy, before=audit_values(_columns(policy.definition)))
    _delete(policy)


@transaction.atomic
def sync_policies(definitions: Iterable[PolicyDefinition]) -> None:
    """Bring the organisation's built-in policies up to this release. What it switched off or rescored stays so."""
    lock_pipeline()
    stored = {policy.key: policy for policy in Policy.objects.all()}
    rows: list[dict[str, Any]] = [
        _columns(definition) | {"builtin_score": definition.score} for definition in definitions
    ]
    if not stored:  # a new organisation, with nothing to evaluate
        Policy.objects.bulk_create(Policy(**row) for row in rows)
        return
    for row in rows:
        policy = stored.pop(row["key"], None) or Policy()
        _update(policy, row | {"enabled": policy.enabled, "score": policy.score if policy.rescored else row["score"]})
    for policy in stored.values():
        if policy.is_builtin:
            _delete(policy)
        elif policy.knowledge_digest:
            _update(policy, {"knowledge_digest": knowledge_digest()})


def exported_policies() -> list[PolicySpec]:
    """Return all in which the organisation's policies differ from a new organisation's."""
    specs = (policy.spec for policy in Policy.objects.order_by("key"))
    return [spec for spec in specs if spec != PolicyAdjustment(spec.key)]


def validated_columns(spec: PolicySpec, policy: Policy) -> dict[str, Any]:
    """Return the values that saving a spec would set on its row. Raise InvalidPolicy if it could not be saved."""
    if isinstance(spec, PolicyDefinition):
        validate_own_policy(spec)
        return _columns(spec)
    if policy.builtin_score is None:
        raise InvalidPolicy("id", f"There is no built-in policy {spec.key!r}.")
    score = policy.builtin_score if spec.score is None else spec.score
    validate_score(score)
    return {"enabled": spec.enabled, "score": score, "rescored": score != policy.builtin_score}


def validate_new_policy(spec: PolicySpec) -> None:
    """Raise InvalidPolicy unless a policy is valid and its id is free."""
    if isinstance(spec, PolicyDefinition):
        validate_own_policy(spec)
    if Policy.objects.filter(key=spec.key).exists():
        raise InvalidPolicy("id", "There is already a policy with this id.")


def check_policy_limit(count: int) -> None:
    """Raise InvalidPolicy if `count` more own policies would pass the organisation's limit."""
    if count and Policy.objects.own().count() + count > MAX_OWN_POLICIES:
        raise InvalidPolicy("id", f"An organisation may have {MAX_OWN_POLICIES} policies of its own.")


def audit_values(values: dict[str, Any]) -> dict[str, Any]:
    """Return a policy's values as the audit log and previews show them."""
    audited = {name: value for name, value in values.items() if name not in _NOT_AUDITED}
    return {name: float(value) if isinstance(value, Decimal) else value for name, value in audited.items()}


def _columns(definition: PolicyDefinition) -> dict[str, Any]:
    reads_knowledge = compile_condition(definition.kind, definition.condition).known
    return msgspec.structs.asdict(definition) | {
        "examples": msgspec.json.decode(msgspec.json.encode(definition.examples)),
        "knowledge_digest": knowledge_digest() if reads_knowledge else "",
    }


def _update(policy: Policy, values: dict[str, Any]) -> dict[str, Any]:
    """Save new values on a policy, under the pipeline's lock, and return the earlier value of each that changed."""
    is_new = policy.pk is None
    before = {name: getattr(policy, name) for name, value in values.items() if getattr(policy, name) != value}
    if not before:
        return before
    for name, value in values.items():
        setattr(policy, name, value)
    needs_evaluating = bool(before.keys() & _NEED_EVALUATING)
    if needs_evaluating:
        has_configurations = policy.enabled and Configuration.objects.filter(tool__kind=policy.kind).exists()
        policy.checked_up_to = 0 if has_configurations else None
    policy.save()
    if not is_new and ("kind" in before or not policy.enabled):
        _delete_findings(policy)
    elif not is_new and before.keys() & _NEED_RESCORING:
        _enqueue_rescoring(policy)
    if needs_evaluating and policy.checked_up_to is not None:
        enqueue_for_new_rules({Job.Stage.CONDITION: [policy.pk]})
    return before


def _delete(policy: Policy) -> None:
    _delete_findings(policy)
    policy.delete()


def _delete_findings(policy: Policy) -> None:
    _enqueue_rescoring(policy)
    policy.findings.all().delete()


def _enqueue_rescoring(policy: Policy) -> None:
    enqueue_for_new_rules({Job.Stage.RESCORE: policy.findings.values_list("configuration", flat=True)})
