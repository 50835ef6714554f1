"""Between a policy's definition and its row. Every write marks what it makes stale, and no more."""

from typing import Any

import msgspec

from inventory.models import Configuration
from jobs.models import Job
from jobs.queue import enqueue_for_new_rules
from knowledge.known import knowledge_digest
from policies.conditions import compile_condition
from policies.definitions import Definition
from policies.models import Policy

_DECIDE_WHAT_MATCHES = {"kind", "condition", "enabled", "knowledge_digest"}
_DECIDE_THE_SCORE = {"group", "score", "recommends_block"}


def fields_of(definition: Definition) -> dict[str, Any]:
    reads_knowledge = compile_condition(definition.kind, definition.condition).known
    return msgspec.structs.asdict(definition) | {
        "examples": msgspec.json.decode(msgspec.json.encode(definition.examples)),
        "knowledge_digest": knowledge_digest() if reads_knowledge else "",
    }


def definition_of(policy: Policy) -> Definition:
    fields = msgspec.structs.fields(Definition)
    return msgspec.convert({field.encode_name: getattr(policy, field.name) for field in fields}, Definition)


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
