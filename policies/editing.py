"""An organisation's changes to its policies. Each is audited."""

from decimal import Decimal
from typing import Any

from django.db import transaction

from jobs.locks import lock_pipeline
from policies.definitions import Adjustment, Definition, InvalidPolicy, check_own, check_score
from policies.models import Policy
from policies.policy_files import Entry
from policies.storage import definition_of, discard, fields_of, store
from tenants import audit

MAX_OWN_POLICIES = 200

_BOOKKEEPING = ("key", "knowledge_digest", "rescored")


def values_for(entry: Entry, policy: Policy) -> dict[str, Any]:
    """What saving would set on the policy's row. Raises InvalidPolicy if it could not be saved."""
    if isinstance(entry, Definition):
        check_own(entry)
        return fields_of(entry)
    if policy.builtin_score is None:
        raise InvalidPolicy("id", f"There is no built-in policy {entry.key!r}.")
    score = policy.builtin_score if entry.score is None else entry.score
    check_score(score)
    return {"enabled": entry.enabled, "score": score, "rescored": score != policy.builtin_score}


def check_new(definition: Definition) -> None:
    check_own(definition)
    if Policy.objects.filter(key=definition.key).exists():
        raise InvalidPolicy("id", "There is already a policy with this id.")


def check_room_for(count: int) -> None:
    if count and Policy.objects.filter(builtin_score=None).count() + count > MAX_OWN_POLICIES:
        raise InvalidPolicy("id", f"An organisation may have {MAX_OWN_POLICIES} policies of its own.")


@transaction.atomic
def create_policy(definition: Definition, *, actor: str) -> None:
    lock_pipeline()
    check_new(definition)
    save_policy(definition, actor=actor)


@transaction.atomic
def save_policy(entry: Entry, *, actor: str) -> None:
    lock_pipeline()
    policy = Policy.objects.filter(key=entry.key).first() or Policy()
    is_new = policy.pk is None
    if is_new:
        check_room_for(1)
    values = values_for(entry, policy)
    before = store(policy, values)
    if not before:
        return
    after = for_the_log({name: values[name] for name in before})
    if is_new:
        audit.record(actor, "policy.created", policy, after=after)
    else:
        audit.record(actor, "policy.changed", policy, before=for_the_log(before), after=after)


@transaction.atomic
def delete_policy(policy: Policy, *, actor: str) -> None:
    """Its findings and exceptions go with it. The audit log keeps its definition."""
    if policy.is_builtin:
        raise InvalidPolicy("id", "A built-in policy cannot be deleted. Switch it off instead.")
    lock_pipeline()
    audit.record(actor, "policy.deleted", policy, before=for_the_log(fields_of(definition_of(policy))))
    discard(policy)


def exported_policies() -> list[Entry]:
    """All in which the organisation differs from a new one."""
    entries = map(entry_of, Policy.objects.order_by("key"))
    return [entry for entry in entries if entry != Adjustment(entry.key)]


def entry_of(policy: Policy) -> Entry:
    if policy.is_builtin:
        return Adjustment(policy.key, policy.enabled, policy.score if policy.rescored else None)
    return definition_of(policy)


def for_the_log(values: dict[str, Any]) -> dict[str, Any]:
    shown = {name: value for name, value in values.items() if name not in _BOOKKEEPING}
    return {name: float(value) if isinstance(value, Decimal) else value for name, value in shown.items()}
