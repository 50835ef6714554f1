"""Bringing an organisation's copy of the built-in policies up to date with this release."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from jobs.locks import lock_pipeline
from knowledge.known import knowledge_digest
from policies.definitions import Definition
from policies.models import Policy
from policies.storage import discard, fields_of, store


@transaction.atomic
def sync_policies(definitions: Iterable[Definition]) -> None:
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
