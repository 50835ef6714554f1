"""Importing a file of policies: what it would change, and then all of that or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import transaction

from jobs.locks import lock_pipeline
from policies.definitions import PolicyAdjustment, PolicySpec
from policies.editing import audit_values, check_policy_limit, entry_of, save_policy, validated_columns
from policies.files import PolicyFileEntry
from policies.models import Policy
from tenants.previews import check_previewed, preview_digest

RESULTS = ("created", "changed", "unchanged")


@dataclass(frozen=True)
class PolicyChange:
    entry: PolicySpec
    title: str
    result: str
    # Of the fields that change.
    before: dict[str, Any]
    after: dict[str, Any]


@dataclass(frozen=True)
class ImportPreview:
    policies: list[PolicyChange]

    @property
    def counts(self) -> dict[str, int]:
        results = Counter(change.result for change in self.policies)
        return {result: results[result] for result in RESULTS}

    @property
    def digest(self) -> str:
        return preview_digest(self.policies)


def preview_import(file: Sequence[PolicyFileEntry]) -> ImportPreview:
    """Raises the InvalidPolicy that importing would."""
    stored = {policy.key: policy for policy in Policy.objects.all()}
    check_policy_limit(sum(stated.entry.key not in stored for stated in file))
    return ImportPreview([_change(stated, stored.get(stated.entry.key)) for stated in file])


@transaction.atomic
def import_policies(file: Sequence[PolicyFileEntry], *, previewed: str | None = None, actor: str) -> dict[str, int]:
    """Policies that the file does not name stay as they are."""
    lock_pipeline()
    preview = preview_import(file)
    check_previewed(previewed, preview.digest)
    for change in preview.policies:
        save_policy(change.entry, actor=actor)
    return preview.counts


def _change(stated: PolicyFileEntry, policy: Policy | None) -> PolicyChange:
    if policy is None:
        values = validated_columns(stated.entry, Policy())
        given = {name: value for name, value in values.items() if name in stated.fields}
        return PolicyChange(stated.entry, values["title"], "created", {}, audit_values(given))
    entry = _with_choices_of(policy, stated)
    after = {name: value for name, value in validated_columns(entry, policy).items() if getattr(policy, name) != value}
    before = {name: getattr(policy, name) for name in after}
    result = "changed" if after else "unchanged"
    return PolicyChange(entry, policy.title, result, audit_values(before), audit_values(after))


def _with_choices_of(policy: Policy, stated: PolicyFileEntry) -> PolicySpec:
    """A built-in policy that was switched off or rescored stays so unless the file says otherwise."""
    current = entry_of(policy)
    if not isinstance(current, PolicyAdjustment):
        return stated.entry
    kept = {name: getattr(current, name) for name in {"enabled", "score"} - stated.fields}
    return msgspec.structs.replace(stated.entry, **kept)
